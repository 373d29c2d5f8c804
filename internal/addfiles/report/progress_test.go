package report

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAFileGetsALineEveryFewSecondsAndAtAPhasesEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "progress.log")
	synctest.Test(t, func(t *testing.T) {
		for range 2 {
			check.NoError(t, ProgressLog.Check(path))
			display, err := OpenDisplay(path)
			check.NoError(t, err)
			m := StartMeter(func(p Progress) {
				p.Retries = p.Done / 30
				display.Show("db.{t}", p)
			}, "planning", 0)
			m.Add(10)
			time.Sleep(3*time.Second - time.Millisecond)
			m.SetTotal(100)
			m.Add(20)
			m.Stop()
		}
	})
	lines := strings.Split(laketest.ReadFile(t, path), "\n")
	check.Equal(t, "the lines of the first run", lines[:2], []string{
		"2000-01-01T00:00:02Z db.{t} planning: 10 files, 5 a second, 0 retries",
		"2000-01-01T00:00:02Z db.{t} planning: 30 of 100 files, 10 a second, about 7s left, 1 retry",
	})
	check.Equal(t, "the lines of both", len(lines)-1, 4)
}

func TestATerminalGetsABarForTheLatestPhaseAndIsLeftClean(t *testing.T) {
	var screen strings.Builder
	d := &Display{out: &screen, isTerminal: true}
	drawn := func(p Progress) string {
		screen.Reset()
		d.Show("db.{t}", p)
		return screen.String()
	}
	check.Contains(t, drawn(Progress{Phase: "listing", Done: 7, Elapsed: time.Second}), "[----#-------] listing: 7 files, 7 a second")
	half := Progress{Phase: "planning", Done: 5, Total: 10, Elapsed: time.Second, Retries: 2}
	const bar = "[######------] planning: 5 of 10 files, 5 a second, about 1s left, 2 retries (db.{t})"
	check.Contains(t, drawn(half), bar)
	check.Contains(t, drawn(Progress{Phase: "listing", IsOver: true}), bar)
	half.IsOver = true
	check.Equal(t, "the last that is written", drawn(half), "\r\x1b[K")
	check.Equal(t, "a phase that ends before its first beat", drawn(half), "")
}
