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
	return line
}

const progressInterval = 2 * time.Second

// Meter reports one phase every few seconds, and when it is stopped. It is safe for concurrent use.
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
		for running := show != nil; running; {
			select {
			case <-m.stopping:
				running = false
			case <-time.After(progressInterval):
			}
			show(Progress{Phase: phase, Done: m.done.Load(), Total: m.total.Load(), Elapsed: time.Since(started)})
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
