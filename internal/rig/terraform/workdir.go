package terraform

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// StateFile is the name of a working folder's state.
const StateFile = "terraform.tfstate"

// Workdir is a folder in which Terraform or OpenTofu runs the built provider, as for a user.
type Workdir struct {
	Dir string
	CLI string   // the program's path
	Env []string // the whole environment, in which a later entry beats an earlier one
	// Launcher, if set, is a command that is given each subcommand to run, such as one that sets a limit.
	Launcher []string
}

// IsSetting tells whether an entry of the environment points a client at someone's catalog, cloud or Terraform files.
func IsSetting(entry string) bool {
	return slices.ContainsFunc([]string{
		"ICEBERG_", "PYICEBERG_", "CATALOG_", "AWS_", "AZURE_", "GOOGLE_", "STORAGE_EMULATOR_HOST",
		"TF_CLI_", "TF_PLUGIN_CACHE", "TF_DATA_DIR",
	}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// Offline returns the variables that keep clients from asking a service which nobody named.
func Offline() []string { return []string{"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1"} }

// Environment returns that of this process without the developer's settings. The other home folder keeps
// their files away too, and holds the provider's cache.
func Environment(home string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return IsSetting(entry) || strings.HasPrefix(entry, "XDG_") })
	return slices.Concat(env, Offline(), []string{"HOME=" + home, "TF_IN_AUTOMATION=1", "TF_INPUT=0"})
}

// Path returns the path of a file in the folder.
func (w *Workdir) Path(name string) string { return filepath.Join(w.Dir, name) }

// Configure replaces main.tf with RequiredProviders and config.
func (w *Workdir) Configure(config string) error {
	return os.WriteFile(w.Path("main.tf"), []byte(RequiredProviders+config), 0o600)
}

// Init runs `init` with the provider in a folder of plugins.
func (w *Workdir) Init(ctx context.Context, plugins string) error {
	result, err := Run(w.Command(ctx, "init", "-no-color", "-plugin-dir="+plugins), (*exec.Cmd).Run)
	return errors.Join(err, result.Err())
}

// Command returns a subcommand that is not started yet.
func (w *Workdir) Command(ctx context.Context, args ...string) *exec.Cmd {
	words := slices.Concat(w.Launcher, []string{w.CLI}, args)
	return w.Program(ctx, words[0], words[1:]...)
}

// Program is Command for any other program that is to run in the folder, with its environment.
func (w *Workdir) Program(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = w.Dir, slices.Clone(w.Env)
	return cmd
}

// Run has run take a command to its end, and collects what it printed. A failing exit status is a result, not an error.
func Run(cmd *exec.Cmd, run func(*exec.Cmd) error) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := run(cmd); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return Result{}, err
	}
	result := Result{Args: cmd.Args, Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	result.parse()
	return result, nil
}

// CopyPlugins copies a folder of plugins, since a rebuild during a run would fail the checksum in every lock file.
func CopyPlugins(to, from string) error { return os.CopyFS(to, os.DirFS(from)) }
