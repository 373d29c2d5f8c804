package provider

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// command is the run of Terraform that started the provider. The protocol does not tell a plan
// from the second plan that an apply makes, but the command line does.
type command struct {
	// id is the same for the providers of one run, and "" if nothing is known of it.
	id string
	// applies is set for an apply, and hasPlanFile if that is of a saved plan.
	applies, hasPlanFile bool
}

func parentCommand() command {
	parent, err := process.NewProcess(int32(os.Getppid()))
	if err != nil {
		return command{}
	}
	words, err := parent.CmdlineSlice()
	started, startErr := parent.CreateTime()
	if err != nil || startErr != nil {
		return command{}
	}
	// Terraform takes further arguments from its environment, which it hands down.
	more := strings.Fields(os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_apply"))
	return commandOf(fmt.Sprint(parent.Pid, " ", started), words, more...)
}

// commandOf takes the program's name, then global options, the subcommand and its arguments.
func commandOf(id string, words []string, more ...string) command {
	c := command{id: id}
	if len(words) == 0 {
		return c
	}
	words = words[1:]
	subcommand := slices.IndexFunc(words, func(word string) bool { return word != "" && word[0] != '-' })
	c.applies = subcommand >= 0 && words[subcommand] == "apply"
	c.hasPlanFile = c.applies && isPlanFile(strings.Trim(last(slices.Concat(more, words[subcommand+1:])), `"'`))
	return c
}

func last(words []string) string { return strings.Join(words[max(len(words)-1, 0):], "") }

// isPlanFile tells a plan, which is a ZIP archive unless OpenTofu has encrypted it, from the value of an option such as -var-file.
func isPlanFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	head, _ := io.ReadAll(io.LimitReader(f, 1<<16))
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.Contains(head, []byte(`"encrypted_data"`))
}

// follows reports whether this run carries out a plan that a run made.
func (c command) follows(planner string) bool {
	return c.hasPlanFile || c.applies && c.id == planner
}
