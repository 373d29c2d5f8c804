package laketest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// process holds what all tests of one test binary share.
var process struct {
	dir   string
	names atomic.Int64

	mu    sync.Mutex
	stops []func()
}

// Main runs a package's tests, cut off from the developer's own catalogs, clouds and Terraform
// settings, and then stops the servers that they shared.
func Main(m *testing.M) {
	if err := isolate(); err != nil {
		fmt.Fprintln(os.Stderr, "laketest:", err)
		os.Exit(1)
	}
	code := m.Run()
	for _, stop := range slices.Backward(process.stops) {
		stop()
	}
	_ = os.RemoveAll(process.dir)
	os.Exit(code)
}

func isolate() (err error) {
	if process.dir, err = os.MkdirTemp("", "laketest"); err != nil {
		return err
	}
	empty := filepath.Join(process.dir, "empty")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		return err
	}
	for _, entry := range os.Environ() {
		if terraform.IsSetting(entry) {
			name, _, _ := strings.Cut(entry, "=")
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	// The home folder stays, for the sake of Go's caches, so each client is told not to look there.
	homeless := []string{"AWS_CONFIG_FILE=" + empty, "AWS_SHARED_CREDENTIALS_FILE=" + empty, "TF_CLI_CONFIG_FILE=" + empty, "PYICEBERG_HOME=" + process.dir}
	for _, entry := range slices.Concat(homeless, terraform.Offline(), seaweed.Credentials()) {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// Acceptance skips a test that needs servers or Terraform unless TF_ACC is set, as `make test` does.
func Acceptance(t testing.TB) {
	t.Helper()
	if os.Getenv("TF_ACC") == "" {
		t.Skip("acceptance test: run `make testacc`, or set TF_ACC=1")
	}
}

// Unique returns a name that no other test of this process has, fit for a namespace or a folder.
// All names of one prefix are equally long, so text that holds them aligns alike in every run.
func Unique(prefix string) string {
	return fmt.Sprintf("%s%04d", prefix, process.names.Add(1))
}

// AtExit has Main call stop after the last test.
func AtExit(stop func()) {
	process.mu.Lock()
	defer process.mu.Unlock()
	process.stops = append(process.stops, stop)
}

// SharedDir returns a new folder that outlives the calling test.
func SharedDir(t testing.TB, prefix string) string {
	t.Helper()
	if process.dir == "" {
		t.Fatal("this package's TestMain must call laketest.Main")
	}
	dir := filepath.Join(process.dir, Unique(prefix))
	check.NoError(t, os.Mkdir(dir, 0o750))
	return dir
}

// Shared turns start into a function that starts something once, for the first test that asks.
func Shared[T any](start func(t testing.TB) T) func(t testing.TB) T {
	var (
		once    sync.Once
		value   T
		first   string
		started bool
	)
	return func(t testing.TB) T {
		t.Helper()
		once.Do(func() {
			first = t.Name()
			value = start(t)
			started = true
		})
		if !started {
			t.Fatalf("shared set-up failed in %s", first)
		}
		return value
	}
}
