// Package progress shows that long work is going on, and tells it when to stop.
package progress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/etctl/etctl/repl/view"
)

const (
	// grace is how long an interrupted tick may take to end by itself, which
	// leaves the world as a shorter command would have.
	grace = 300 * time.Millisecond
	// Delay is how long work runs before it shows any sign of life.
	Delay = 400 * time.Millisecond
	// Unknown is the total of a task whose end cannot be foreseen.
	Unknown = -1

	redrawEvery = 100 * time.Millisecond
)

// ErrInterrupted ends work that the user has stopped.
var ErrInterrupted = errors.New("interrupted")

// A Monitor watches over the command that is running: it shows its progress and notices Ctrl-C.
type Monitor struct {
	ctx       context.Context
	terminal  io.Writer
	task      *Task
	cancelled time.Time
	// disposable is set while the work is done in a world that an interrupt would throw away.
	disposable bool
}

// NewMonitor returns one for which no command is running.
func NewMonitor() *Monitor { return &Monitor{ctx: context.Background()} }

// Begin starts a command, which may be within another, and returns what ends it.
// The terminal may be nil.
func (m *Monitor) Begin(ctx context.Context, terminal io.Writer) (end func()) {
	outer := *m
	*m = Monitor{ctx: ctx, terminal: terminal}
	return func() {
		m.EndTask()
		*m = outer
	}
}

// Context ends when the running command is to stop.
func (m *Monitor) Context() context.Context { return m.ctx }

// Start shows the progress of t, unless it is part of a larger task.
func (m *Monitor) Start(t *Task) {
	if m.task == nil {
		m.task = t
	}
}

// StartDisposable is Start for work that is thrown away if it is interrupted, so that no tick need end first.
func (m *Monitor) StartDisposable(t *Task) { m.task, m.disposable = t, true }

// During shows the progress of t while the caller is blocked, until it calls end. The
// task's Done is called from another goroutine.
func (m *Monitor) During(t *Task) (end func()) {
	if m.terminal == nil || m.task != nil {
		return func() {}
	}
	terminal, ended := m.terminal, make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		defer t.Hide()
		for {
			t.Show(terminal)
			select {
			case <-ended:
				return
			case <-time.After(redrawEvery):
			}
		}
	})
	return func() {
		close(ended)
		showing.Wait()
	}
}

// Interrupts shows the progress, and reports whether the work should be halted now.
func (m *Monitor) Interrupts(ticking bool) bool {
	m.task.Show(m.terminal)
	if m.ctx.Err() == nil {
		return false
	}
	if m.cancelled.IsZero() {
		m.cancelled = time.Now()
	}
	return !ticking || m.disposable || time.Since(m.cancelled) > grace
}

// Hide clears the bar for now, so that other output can take its line.
func (m *Monitor) Hide() { m.task.Hide() }

// EndTask clears the bar for good.
func (m *Monitor) EndTask() {
	m.task.Hide()
	m.task = nil
}

// A Task is work whose progress can be shown. Its methods do nothing on nil.
type Task struct {
	Name  string
	Total int64
	Done  func() int64
	// InBytes says that it counts bytes.
	InBytes bool

	since    time.Time
	terminal io.Writer
	bar      *progressbar.ProgressBar
}

// Show draws the bar, once the task has taken long enough. The terminal may be nil.
func (t *Task) Show(terminal io.Writer) {
	switch {
	case t == nil || terminal == nil:
	case t.since.IsZero():
		t.since, t.terminal = time.Now(), terminal
	case t.bar != nil:
		_ = t.bar.Set64(t.done()) // a terminal that fails shows it elsewhere
	case time.Since(t.since) > Delay && (t.Total > 0 || t.Total == Unknown):
		t.bar = progressbar.NewOptions64(t.Total,
			progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription(t.Name), progressbar.OptionSetWidth(20),
			progressbar.OptionShowBytes(t.InBytes), progressbar.OptionShowCount(), progressbar.OptionThrottle(redrawEvery), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	}
}

func (t *Task) done() int64 {
	if t.Total == Unknown {
		return t.Done()
	}
	return min(t.Done(), t.Total)
}

// Hide clears the bar.
func (t *Task) Hide() {
	if t != nil && t.bar != nil {
		_ = t.bar.Clear()
		// That leaves the ^C which the terminal has echoed after it.
		_, _ = fmt.Fprintf(t.terminal, "\r%*s\r", view.Width(t.bar.String())+4, "")
	}
}
