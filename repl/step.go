package repl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

func stepCommands() []*command {
	const replays = "It replays the run from its recorded inputs, writes nothing again, and forgets the later commands. Ctrl-C leaves the run as it was."
	return []*command{{
		name: "step", aliases: []string{"s"}, params: "[N]", access: moves, run: step,
		summary: "Stop before the next call, nested ones included",
		details: "It starts a tick if none is under way. While paused, every viewing command works, and so do set and print; " +
			"commands that would change the tree or the tables are refused. At the prompt, Enter repeats a stepping command.",
		examples: []string{"step", "s 10"},
	}, {
		name: "next", aliases: []string{"n"}, access: moves, run: next,
		summary: "Stop before the next call that is not nested in this one", examples: []string{"next"},
	}, {
		name: "finish", access: moves, run: finish,
		summary: "Run to the end of the tick, or of the paused command", examples: []string{"finish"},
	}, {
		name: "continue", aliases: []string{"c"}, access: moves, run: carryOn,
		summary:  "Resume the interrupted command",
		details:  "When attached, it lets the program run, and waits for the next breakpoint if there is one.",
		examples: []string{"continue"},
	}, {
		name: "where", aliases: []string{"bt"}, run: where,
		summary: "Show the nesting of the paused call", examples: []string{"where"},
	}, {
		name: "back", params: "[N]", run: back,
		summary: "Undo N steps", details: "After a command that is not a step, it goes back N calls. " + replays,
		examples: []string{"back", "back 5"},
	}, {
		name: "goto", params: "TICK", run: goTo,
		summary: "Return to the end of a tick", details: "Tick 0 is all that came before the first. " + replays,
		examples: []string{"goto 6"},
	}, {
		name: "pause", run: pauseHost,
		summary: "Stop the loop of an attached program", details: "It runs again when you resume, continue or leave.",
		examples: []string{"pause"},
	}, {
		name: "resume", access: moves, run: resumeHost,
		summary: "Restart the loop of an attached program", examples: []string{"resume"},
	}}
}

// stepGoal lets a step run into the next tick, but not out of a paused command.
func (c *call) stepGoal() int64 {
	c.session.host.hold(c.session.console)
	if c.suspended != nil {
		return c.world.Now()
	}
	return math.MaxInt64
}

func step(c *call) (result, error) {
	n, err := c.count()
	if err != nil {
		return nil, err
	}
	return c.travel(debug.StepsIn, c.stepGoal(), false, debug.Plan{Steps: n})
}

func next(c *call) (result, error) {
	return c.travel(debug.StepsOut, c.stepGoal(), false, debug.Plan{Steps: 1, MaxDepth: max(len(c.world.Tools().Calls()), 1)})
}

func finish(c *call) (result, error) {
	if !c.paused() {
		return confirm("no tick is under way"), nil
	}
	return c.travel(debug.Runs, c.world.Now(), false, debug.Plan{})
}

func carryOn(c *call) (result, error) {
	if h := c.session.host; h != nil {
		blocks, err := resumeHost(c)
		h.waits = err == nil && !c.paused() && len(c.session.breakpoints.All()) > 0
		return blocks, err
	}
	if !c.paused() && c.goal <= c.world.Now() {
		return confirm("nothing is paused; step starts a tick and pauses in it, and tick runs whole ones"), nil
	}
	return c.travel(debug.Runs, max(c.goal, c.world.Now()), true, debug.Plan{})
}

// describeCall reads as in "update of Unit @3".
func describeCall(c engine.Call) string { return trace.Role(c.System, trace.WhoIs(c.Entity)) }

// describeStop shows a pause: why, the call, its source line, and what waits.
func (r *run) describeStop() result {
	if r.silent {
		return nil
	}
	stop, calls := r.debugger.Stop(), r.world.Tools().Calls()
	r.session.host.stopped(stop, r.session.console)
	place := "in tick " + fmt.Sprint(r.world.Now())
	if r.suspended != nil {
		place = "in `" + r.suspended.record.command.Text + "`"
	}
	var call engine.Call
	if len(calls) > 0 {
		relation := " inside "
		if call = calls[len(calls)-1]; stop.Before {
			relation = " before "
		}
		place += relation + describeCall(call)
	}
	lines := []view.Line{view.Styled(view.Strong, "paused "+view.OneLine(place))}
	for _, hit := range stop.Hits {
		lines = append(lines, view.Styled(view.Warning, fmt.Sprintf("  breakpoint %d", hit.ID)).Add(view.Plain, ": "+cmp.Or(hit.Detail, hit.Label)))
	}
	if call.System != nil {
		lines = append(lines, view.Styled(view.Accent, "  "+call.System.Name).Add(view.Faint, "  "+call.System.Source.String()))
		lines = append(lines, r.sourceLines(call.System)...)
	}
	if pass, active := r.world.Tools().Pass(); active {
		halves, counts := r.queueHalves(pass.Phase, 6)
		lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("  waiting for %v: ", pass.Phase)).Add(view.Plain, cmp.Or(listEntities(halves[0], counts[0]), "nobody")))
	}
	return result{view.Text{Key: "paused", Lines: lines}}
}

// sourceLines shows the start of a system's function.
func (r *run) sourceLines(s *engine.System) (lines []view.Line) {
	const most = 4
	lineAt := r.script.Line
	if !s.ReportsWrites {
		data, _ := os.ReadFile(s.Source.File) // a program need not run beside its source
		all := strings.Split(string(data), "\n")
		lineAt = func(at engine.Source) (string, bool) { return all[min(at.Line, len(all))-1], at.Line <= len(all) }
	}
	for at := s.Source; at.Line > 0 && len(lines) < most; at.Line++ {
		source, _ := lineAt(at)
		source = strings.ReplaceAll(strings.TrimRight(source, " \t\r"), "\t", "    ")
		if source == "" || len(lines) > 0 && (source[0] != ' ' || s.Module == script.TypedModule) {
			break
		}
		lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("  %4d │ ", at.Line)).Add(view.Plain, source))
	}
	return lines
}

func where(c *call) (result, error) {
	if !c.paused() {
		return result{view.Note("nothing is paused")}, nil
	}
	calls := c.world.Tools().Calls()
	var rows []view.Row
	for depth, call := range slices.Backward(calls) {
		s, state, who := call.System, "running", trace.Who{}
		if depth == len(calls)-1 && c.debugger.Stop().Before {
			state = "about to run"
		}
		if s.Type != nil {
			who = trace.WhoIs(call.Entity)
		}
		rows = append(rows, view.Row{number(depth), text(s.Phase.String()), text(s.Subject()), whoCell(who), text(s.Name), text(s.Source.String()), text(state)})
	}
	within := fmt.Sprintf("the callbacks of tick %d", c.world.Now())
	if pass, active := c.world.Tools().Pass(); c.suspended != nil {
		within = "`" + c.suspended.record.command.Text + "`"
	} else if active {
		within = fmt.Sprintf("the %v pass of tick %d", pass.Phase, c.world.Now())
	}
	return result{view.Of([]string{"depth", "phase", "type", "@entity", "system", "source", "state"}, rows...), view.Note("within " + within)}, nil
}

func back(c *call) (result, error) {
	n, err := c.count()
	if err != nil {
		return nil, err
	}
	return c.goBack(func() error { return c.journal.Back(n, c.session.rewind) })
}

func goTo(c *call) (result, error) {
	tick, err := parseNumber("TICK", c.arg(0), 0, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return c.goBack(func() error {
		err := c.journal.Goto(tick, c.session.rewind)
		if err == nil {
			c.session.run.goal = 0
		}
		return err
	})
}

func (c *call) goBack(rewind func() error) (result, error) {
	if c.session.host != nil {
		return nil, fmt.Errorf("%s is unavailable when attached: it replays the run, and what a live program did cannot be replayed", c.command.name)
	}
	if err := rewind(); errors.Is(err, c.session.pulse.ctx.Err()) && err != nil {
		return nil, fmt.Errorf("%w; the run is as it was", ErrInterrupted)
	} else if err != nil {
		return nil, err
	}
	r := c.session.run
	switch {
	case r.paused():
		return r.describeStop(), nil
	case r.world.Now() == 0:
		return confirm("back before the first tick"), nil
	}
	return confirm("back after tick %d", r.world.Now()), nil
}
