package progress_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etctl/etctl/repl/internal/progress"
)

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestAnInterruptedTickGetsAMomentToEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := progress.NewMonitor()
		m.Begin(cancelled(), nil)
		if !m.Interrupts(false) || m.Interrupts(true) {
			t.Error("at first, only work outside a tick is to be halted")
		}
		time.Sleep(time.Second)
		if !m.Interrupts(true) {
			t.Error("a tick that goes on is not halted")
		}
	})
}

func TestDisposableWorkIsHaltedAtOnce(t *testing.T) {
	m := progress.NewMonitor()
	end := m.Begin(cancelled(), nil)
	m.StartDisposable(&progress.Task{})
	if !m.Interrupts(true) {
		t.Error("it waits for the tick")
	}
	end()
	if m.Interrupts(false) {
		t.Error("the interrupt outlives its command")
	}
}

func TestOnlyTheOutermostTaskShowsAndOnlyAfterADelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		m := progress.NewMonitor()
		end := m.Begin(context.Background(), &terminal)
		for _, name := range []string{"outer", "inner"} {
			m.Start(&progress.Task{Name: name, Total: 10, Done: func() int64 { return 3 }})
		}
		m.Interrupts(false)
		time.Sleep(progress.Delay)
		m.Interrupts(false)
		if terminal.Len() > 0 {
			t.Fatalf("quick work shows %q", &terminal)
		}
		for range 2 {
			time.Sleep(time.Second)
			m.Interrupts(false)
		}
		end()
		shown := terminal.String()
		if !strings.Contains(shown, "outer") || strings.Contains(shown, "inner") || !strings.Contains(shown, "3/10") || !strings.HasSuffix(shown, " \r") {
			t.Errorf("long work shows %q", shown)
		}
	})
}
