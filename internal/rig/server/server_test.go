package server

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAServerThatEndsBeforeItIsReadyGivesItsLog(t *testing.T) {
	_, err := Start(t.Context(), t.TempDir(), Spec{Command: []string{"sh", "-c", "echo $REASON"}, Env: []string{"REASON=disk full"}, Ready: func() bool { return false }})
	check.Contains(t, fmt.Sprint(err), "ended before it was ready", "disk full")
}

func TestAServerIsAskedToStopWithItsSignal(t *testing.T) {
	dir := t.TempDir()
	s, err := Start(t.Context(), dir, Spec{
		Command: []string{"sh", "-c", "trap 'echo flushed; exit' TERM; : >ready; while :; do sleep 0.05; done"},
		Signal:  syscall.SIGTERM,
		Ready: func() bool {
			_, err := os.Stat(filepath.Join(dir, "ready"))
			return err == nil
		},
	})
	check.NoError(t, err)
	s.Stop()
	check.Equal(t, "the log", s.Log(), "flushed\n")
}
