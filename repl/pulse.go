package repl

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/etctl/etctl/repl/view"
)

const (
	// grace is how long an interrupted tick may take to end by itself, which
	// leaves the world as a shorter command would have.
	grace = 300 * time.Millisecond
	// patience is how long work runs before it shows progress.
	patience = 400 * time.Millisecond
)

// A pulse is the sign of life in a long command: it shows progress and notices Ctrl-C.
type pulse struct {
	ctx       context.Context
	terminal  io.Writer
	task      *task
	cancelled time.Time
	// hasty gives a tick no grace, because its world will be thrown away.
	hasty bool
}

// A task is work whose progress can be shown.
type task struct {
	name  string
	total int64
	done  func() int64
	bytes bool

	since    time.Time
	terminal io.Writer
	bar      *progressbar.ProgressBar
}

// begin starts a command, which may be within another, and returns what ends it.
func (p *pulse) begin(ctx context.Context, terminal io.Writer) (end func()) {
	outer := *p
	*p = pulse{ctx: ctx, terminal: terminal}
	return func() {
		p.endProgress()
		*p = outer
	}
}

// start shows the progress of t, unless it is part of a larger task.
func (p *pulse) start(t *task) {
	if p.task == nil {
		p.task = t
	}
}

// interrupts reports whether the work should be halted now.
func (p *pulse) interrupts(ticking bool) bool {
	p.task.show(p.terminal)
	if p.ctx.Err() == nil {
		return false
	}
	if p.cancelled.IsZero() {
		p.cancelled = time.Now()
	}
	return !ticking || p.hasty || time.Since(p.cancelled) > grace
}

func (p *pulse) endProgress() {
	p.task.hide()
	p.task = nil
}

func (t *task) show(terminal io.Writer) {
	switch {
	case t == nil || terminal == nil:
	case t.since.IsZero():
		t.since, t.terminal = time.Now(), terminal
	case t.bar != nil:
		_ = t.bar.Set64(min(t.done(), t.total)) // a terminal that fails shows it elsewhere
	case time.Since(t.since) > patience && t.total > 0:
		t.bar = progressbar.NewOptions64(t.total,
			progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription(t.name), progressbar.OptionSetWidth(20),
			progressbar.OptionShowBytes(t.bytes), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	}
}

// hide clears the bar, so that other output can take its line.
func (t *task) hide() {
	if t != nil && t.bar != nil {
		_ = t.bar.Clear()
		// That leaves the ^C which the terminal has echoed after it.
		_, _ = fmt.Fprintf(t.terminal, "\r%*s\r", view.Width(t.bar.String())+4, "")
	}
}
