package stacktest

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// mainJob runs the first guide's example with a bare init, so the CLI must find the provider by itself.
func mainJob(t *testing.T, cli, home string) {
	t.Helper()
	w := laketest.EmptyWorkdir(t).With("HOME=" + home)
	w.CLI = cli
	s := copyExample(t, w, "guides/first-migration")
	s.Put(files{"orders/a.parquet": order(1), "orders/b.parquet": order(2), "users/a.parquet": order(3)})

	w.Run("init", "-no-color").OK()
	w.Plan().OK()
	w.ApplyPlan().OK()
	w.Converged()

	s.HoldsAll("orders", "users")
}

func TestInstallsFromAnArchive(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	const prefix = "terraform-provider-iceberg_0.1.0_"
	dist, home, platform := t.TempDir(), t.TempDir(), runtime.GOOS+"_"+runtime.GOARCH
	laketest.Output(t, "make", "-C", laketest.Root(), "dist", "DIST="+dist, "PLATFORMS="+platform)

	read := func(name string) string { return laketest.ReadFile(t, dist, prefix+name) }
	for _, name := range []string{platform + ".zip", "manifest.json"} {
		check.Contains(t, read("SHA256SUMS"), fmt.Sprintf("%x  %s%s\n", sha256.Sum256([]byte(read(name))), prefix, name))
	}
	archive, err := zip.OpenReader(filepath.Join(dist, prefix+platform+".zip"))
	check.NoError(t, err)
	defer archive.Close()
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "terraform-provider-iceberg_v0.1.0" }) {
		t.Error("the archive has no program of the name that the Registry expects")
	}

	mirror := filepath.Join(home, ".terraform.d", "plugins", "terraform.local", "addfiles", "iceberg")
	check.NoError(t, laketest.Raw(read(platform+".zip")).Save(filepath.Join(mirror, prefix+platform+".zip")))
	mainJob(t, laketest.Tool(t, "terraform"), home)
	mainJob(t, laketest.Tool(t, "tofu"), home)
}

// The clone holds what is committed, not the working tree.
func TestInstallsFromAClone(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	clone, home := t.TempDir(), t.TempDir()
	laketest.Output(t, "git", "clone", "--quiet", "--depth", "1", "file://"+laketest.Root(), clone)
	// Another home folder, but this machine's Go caches.
	env := []string{"HOME=" + home}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		env = append(env, name+"="+laketest.Output(t, "go", "env", name))
	}
	laketest.Output(t, "env", append(env, "make", "-C", clone, "install")...)
	check.NoError(t, os.RemoveAll(clone))

	mainJob(t, laketest.Tool(t, "terraform"), home)
	mainJob(t, laketest.Tool(t, "tofu"), home)
}
