package report

import (
	"fmt"
	"sync/atomic"
	"time"
)

// Progress is the state of a phase, counted in files.
type Progress struct {
	Phase string
	// Total is 0 while it is unknown.
	Done, Total int64
	Elapsed     time.Duration
	// Retries counts the requests and commits that the job has had to repeat.
	Retries int64
	// IsDue is set every few seconds, for those who write lines, and IsOver at the phase's end, which is due too.
	IsDue, IsOver bool
}

// PerSecond is the rate so far.
func (p Progress) PerSecond() float64 { return float64(p.Done) / max(p.Elapsed.Seconds(), 1e-6) }

// Left estimates the time to the phase's end. It is 0 if there is no telling.
func (p Progress) Left() time.Duration {
	if p.Done == 0 || p.Total <= p.Done {
		return 0
	}
	return time.Duration(float64(p.Total-p.Done) / p.PerSecond() * float64(time.Second))
}

func (p Progress) String() string {
	line := fmt.Sprintf("%s: %d", p.Phase, p.Done)
	if p.Total > 0 {
		line += fmt.Sprintf(" of %d", p.Total)
	}
	line += fmt.Sprintf(" files, %.0f a second", p.PerSecond())
	if p.Left() > 0 {
		line += fmt.Sprintf(", about %s left", p.Left().Round(time.Second))
	}
	if p.Retries == 1 {
		return line + ", 1 retry"
	}
	return line + fmt.Sprintf(", %d retries", p.Retries)
}

const (
	progressBeat = 250 * time.Millisecond
	beatsPerLine = 8
)

// Meter reports one phase several times a second, and when it is stopped. It is safe for concurrent use.
type Meter struct {
	done, total       atomic.Int64
	stopping, stopped chan struct{}
}

// StartMeter starts a phase. show may be nil.
func StartMeter(show func(Progress), phase string, total int) *Meter {
	m := &Meter{stopping: make(chan struct{}), stopped: make(chan struct{})}
	m.SetTotal(total)
	started := time.Now()
	go func() {
		defer close(m.stopped)
		for beat, running := 1, show != nil; running; beat++ {
			select {
			case <-m.stopping:
				running = false
			case <-time.After(progressBeat):
			}
			show(Progress{
				Phase: phase, Done: m.done.Load(), Total: m.total.Load(), Elapsed: time.Since(started),
				IsDue: !running || beat%beatsPerLine == 0, IsOver: !running,
			})
		}
	}()
	return m
}

// Add counts files as done.
func (m *Meter) Add(files int) { m.done.Add(int64(files)) }

// SetTotal says how many files the phase has, once that is known.
func (m *Meter) SetTotal(files int) { m.total.Store(int64(files)) }

// Stop reports for the last time.
func (m *Meter) Stop() {
	close(m.stopping)
	<-m.stopped
}
