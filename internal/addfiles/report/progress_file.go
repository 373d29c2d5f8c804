package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"
)

var progressLine = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ \S+ \w+: \d+( of \d+)? files, \d+ a second`)

// ProgressLog is the output to which progress is added, line by line.
var ProgressLog = Output{Argument: "progress_file", wrote: progressLine.Match}

// Display shows the progress of any number of jobs, on a terminal as a bar and elsewhere as lines. It is safe for concurrent use.
type Display struct {
	out        io.Writer
	isTerminal bool

	mu sync.Mutex
	// running are the phases that have not ended, in the order in which they began.
	running []phase
	isDrawn bool
}

type phase struct {
	job string
	Progress
}

// IsStream reports whether a path is that of a terminal or a pipe, which holds nothing that could be lost.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(os.ModeCharDevice|os.ModeNamedPipe) != 0
}

// OpenDisplay adds to a file, since a plan and its apply each open it anew. The file stays open until the process ends.
func OpenDisplay(path string) (*Display, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	// Opening a pipe that nobody reads would wait for ever.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, err
	}
	return &Display{out: patient{f}, isTerminal: isTerminal(f)}, nil
}

// isTerminal avoids File.Fd, which would make writes block.
func isTerminal(f *os.File) (is bool) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { is = isatty.IsTerminal(fd) })
	}
	return is
}

// patient gives up a write that a full pipe or a stopped terminal does not take, so that showing the work never holds it up.
type patient struct{ *os.File }

func (p patient) Write(data []byte) (int, error) {
	_ = p.SetWriteDeadline(time.Now().Add(progressBeat / 5)) // A regular file has no deadline, and needs none.
	return p.File.Write(data)
}

// Show takes every beat of a job's meters. A nil Display shows nothing.
func (d *Display) Show(job string, p Progress) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isTerminal {
		d.draw(phase{job, p})
	} else if p.IsDue {
		_, _ = fmt.Fprintf(d.out, "%s %s %s\n", time.Now().UTC().Format(time.RFC3339), job, p)
	}
}

// draw shows the phase that began last, and leaves the cursor at the start of the line, so that Terraform writes over the bar.
func (d *Display) draw(now phase) {
	const clearLine, noWrap, wrapAgain = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
	at := slices.IndexFunc(d.running, func(p phase) bool { return p.job == now.job && p.Phase == now.Phase })
	if at < 0 {
		at, d.running = len(d.running), append(d.running, now)
	}
	d.running[at] = now
	if now.IsOver {
		d.running = slices.Delete(d.running, at, at+1)
	}
	if n := len(d.running); n > 0 {
		last := d.running[n-1]
		_, _ = fmt.Fprintf(d.out, "%s%s%s %s (%s)%s\r", clearLine, noWrap, last.bar(), last.Progress, last.job, wrapAgain)
	} else if d.isDrawn {
		_, _ = io.WriteString(d.out, clearLine)
	}
	d.isDrawn = len(d.running) > 0
}

// bar has a mark that moves while the total is unknown.
func (p Progress) bar() string {
	const width = 12
	if p.Total == 0 {
		at := int(p.Elapsed/progressBeat) % width
		return "[" + strings.Repeat("-", at) + "#" + strings.Repeat("-", width-at-1) + "]"
	}
	filled := int(min(p.Done, p.Total) * width / p.Total)
	return "[" + strings.Repeat("#", filled) + strings.Repeat("-", width-filled) + "]"
}
