package laketest

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Root returns the repository's top folder.
func Root() string { return checkout.Root() }

var tools sync.Map

// Tool returns the path of a program that scripts/tool knows, installing it if need be.
func Tool(t testing.TB, name string) string {
	t.Helper()
	find, _ := tools.LoadOrStore(name, Shared(func(t testing.TB) string {
		path, err := checkout.Tool(context.WithoutCancel(t.Context()), name)
		check.NoError(t, err)
		return path
	}))
	return find.(func(testing.TB) string)(t)
}

// CLI returns the name of the tool that tests drive: "terraform", or "tofu" if LAKETEST_CLI says so.
func CLI() string {
	if name := os.Getenv("LAKETEST_CLI"); name != "" {
		return name
	}
	return "terraform"
}

// PluginDir returns a folder for `init -plugin-dir` with the provider built from the working tree,
// or the folder that LAKETEST_PLUGIN_DIR names.
func PluginDir(t testing.TB) string {
	t.Helper()
	return pluginDir(t)
}

var pluginDir = Shared(func(t testing.TB) string {
	if dir := os.Getenv("LAKETEST_PLUGIN_DIR"); dir != "" {
		return dir
	}
	Output(t, "make", "-C", Root(), "build")
	dir := SharedDir(t, "plugins")
	check.NoError(t, terraform.CopyPlugins(dir, filepath.Join(Root(), ".tools", "plugins")))
	return dir
})

// Output runs a program that must succeed, and returns what it printed.
func Output(t testing.TB, program string, args ...string) string {
	t.Helper()
	printed, err := checkout.Output(context.WithoutCancel(t.Context()), program, args...)
	check.NoError(t, err)
	return printed
}
