package activity_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/view"
)

var (
	unit  = trace.Who{Type: "Unit", Number: 1}
	think = &trace.System{Name: "think", Phase: trace.Update, Subject: "Unit", Source: source.Place{File: "m.star", Line: 3}}
)

// A fixture is an activity that has begun a command.
type fixture struct {
	*activity.Activity
	printer     *view.Printer
	out, errors strings.Builder
	halted      error
}

func newFixture(options view.Options) *fixture {
	f := &fixture{}
	f.printer = &view.Printer{Out: &f.out, Err: &f.errors}
	f.Activity = activity.New(progress.NewMonitor(), func(err error) { f.halted = err })
	f.Begin(activity.Output{Printer: f.printer, Options: options})
	return f
}

func (f *fixture) failingCall(message string) {
	f.Event(&trace.Event{Kind: trace.Call, Tick: 2, InTick: true, Entity: unit, System: think})
	f.Event(&trace.Event{Kind: trace.Error, Tick: 2, InTick: true, Entity: unit, System: think, Detail: &trace.Detail{Message: message, Failure: &trace.Failure{}}})
}

func (f *fixture) raise(h *hazard.Hazard) {
	h.Count++
	f.Hazard(h)
}

// shownBy returns what a function writes to standard error.
func (f *fixture) shownBy(report func()) string {
	f.errors.Reset()
	report()
	return f.errors.String()
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got:\n%s\nwant:\n%s", got, wanted)
	}
}

func TestQuietLeavesOutCallsButNotPrints(t *testing.T) {
	for quiet, wanted := range map[bool]string{false: "tick 2\n  update      Unit @1  think  ! failed\nhello\n", true: "hello\n"} {
		f := newFixture(view.Options{Quiet: quiet})
		f.failingCall("boom")
		f.Print("hello")
		blocks, endErr := f.End()
		if err := errors.Join(endErr, f.printer.Print(context.Background(), view.Options{Quiet: quiet}, blocks...)); err != nil {
			t.Fatal(err)
		}
		want(t, f.out.String(), wanted)
	}
}

func TestFailuresAreCountedByTheirMessage(t *testing.T) {
	f := newFixture(view.Options{})
	for _, message := range []string{"boom", "bang", "boom"} {
		f.failingCall(message)
	}
	want(t, f.shownBy(f.Report), "error: think failed (update of Unit @1, tick 2, 2 times): m.star:3: boom\n"+
		"error: think failed (update of Unit @1, tick 2): m.star:3: bang\n")

	for n := range 25 {
		f.failingCall(fmt.Sprint(n))
	}
	_, rest, _ := strings.Cut(f.shownBy(f.Report), "m.star:3: 19\n")
	want(t, rest, "error: 5 other failures; trace --kind error lists them\n")
	want(t, f.Unclaimed.String(), "28 failing calls")
}

func TestAnExpectedFailureIsNotReported(t *testing.T) {
	f := newFixture(view.Options{})
	expected := &activity.Expectation{Text: "oo"}
	end := f.Expect(expected)
	f.failingCall("boom")
	want(t, f.shownBy(f.Report), "")
	f.failingCall("bang")
	end()
	f.failingCall("boom")
	f.Report()
	want(t, fmt.Sprintf("%v, %s, %v", expected.Met, expected.Other, &f.Unclaimed), "true, bang, 2 failing calls")
}

func TestAHazardIsExplainedOnceAndTakesThePlaceOfItsFailure(t *testing.T) {
	runaway, _ := hazard.Lookup("runaway")
	h := &hazard.Hazard{Kind: runaway, Tick: 2, Message: "It feeds itself.", FromLimit: true}
	f := newFixture(view.Options{})
	f.failingCall("the limit")
	f.raise(h)
	first, _, _ := strings.Cut(f.shownBy(f.Report), "  In ET:")
	want(t, first, "hazard runaway (tick 2)\n  It feeds itself.\n")
	f.raise(h)
	f.raise(h)
	want(t, f.shownBy(f.Report), "hazard runaway: again, 2 times; hazards has the details\n")
	f.raise(h)
	want(t, f.shownBy(f.ReportNew), "")
	want(t, f.Unclaimed.String(), "hazard runaway")
	f.Unclaimed.Claim(runaway)
	want(t, f.Unclaimed.String(), "")
}

func TestAProgramsOwnTicksReportEachSystemOnce(t *testing.T) {
	const shown = "error: think failed (update of Unit @1, tick 2): m.star:3: boom\n"
	f := newFixture(view.Options{})
	tick := func() {
		f.failingCall("boom")
		f.ReportNew()
	}
	want(t, f.shownBy(tick), shown)
	want(t, f.shownBy(tick), "")
	f.ForgetShown()
	want(t, f.shownBy(tick), shown)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestAFailedWriteHaltsALongCommand(t *testing.T) {
	f := newFixture(view.Options{})
	f.printer.Out = fullDisk{}
	for n := 0; n < 100_000 && f.halted == nil; n++ {
		f.Print("hello")
	}
	_, err := f.End()
	if f.halted == nil || !errors.Is(err, f.halted) {
		t.Errorf("it is halted with %v, and ends with %v", f.halted, err)
	}
}
