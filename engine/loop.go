package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

var errNilContext = errors.New("the context is nil")

type loop struct {
	running atomic.Bool
	control chan func()
	driver  Driver
}

// A Driver takes over the ticks of [World.Run], as a debugger must.
type Driver interface {
	// Tick is called in place of [World.Tick] whenever one is due.
	Tick()
	// Stop is called as Run ends. It must end any tick that it has paused.
	Stop()
}

// Run is ET's main loop. It ticks at the interval until ctx ends, and then
// returns nil. A tick that overruns delays the next; missed ticks are not made
// up. Failures and passed limits go to the logger, and the loop goes on.
func (w *World) Run(ctx context.Context, interval time.Duration) error {
	if ctx == nil {
		return errNilContext
	}
	if interval <= 0 {
		return fmt.Errorf("the interval must be positive, not %v", interval)
	}
	if !w.loop.running.CompareAndSwap(false, true) {
		return errors.New("the world is already running")
	}
	defer w.loop.running.Store(false)
	if w.busy() {
		return ErrBusy
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case fn := <-w.loop.control:
			fn()
		case <-ticker.C:
			if w.loop.driver != nil {
				w.loop.driver.Tick()
			} else {
				_ = w.Tick() // a limit was logged where it was passed
			}
		}
	}
	if w.loop.driver != nil {
		w.loop.driver.Stop()
	}
	return nil
}

// Control runs fn on the goroutine of [World.Run] without waiting for a tick,
// and returns when fn has. It gives up if ctx ends before fn starts. Any other
// goroutine may call it. It is meant for tools; game code wants [World.Post].
func (tools Tools) Control(ctx context.Context, fn func()) error {
	if ctx == nil {
		return errNilContext
	}
	if fn == nil {
		return errNilFunction
	}
	done := make(chan struct{})
	select {
	case tools.world.loop.control <- func() { defer close(done); fn() }:
		<-done
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SetDriver hands the ticks of [World.Run] to d, or takes them back if d is nil.
func (tools Tools) SetDriver(d Driver) { tools.world.loop.driver = d }
