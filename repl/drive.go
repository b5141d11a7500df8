package repl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

func driveCommands() []*command {
	return []*command{{
		name: "tick", params: "[N]", access: moves, run: tick,
		summary: "Run N ticks",
		details: "A tick runs the callbacks that are due, then the start, update and late_update passes. While paused, the " +
			"tick under way counts as the first. A system that passes a limit ends the command after its tick.",
		examples: []string{"tick", "tick 100"},
	}, {
		name: "publish", params: "EVENT [key=value...]", access: changes, run: publish,
		flags:    []flag{{"scene", "E", "publish it in the scene of E, in place of root"}},
		summary:  "Run the handlers of an event",
		examples: []string{"publish Hit target=hero damage=5", "publish Dawn --scene map1"},
	}, {
		name: "change", params: "E", access: changes, run: change,
		summary: "Run an entity's change systems", examples: []string{"change hero"},
	}, {
		name: "eval", params: "CODE", raw: true, access: writes, runsCode: true,
		run:      func(c *call) (result, error) { return nil, c.script.Eval(c.code(c.rest)) },
		summary:  "Run Starlark",
		details:  "It sees names, @7 and the globals of modules, and what it assigns stays for later lines. While paused it also sees self, and may write fields but not change the tree.",
		examples: []string{`eval for u in find("Unit"): u.Gold += 10`, "eval after(3, hero.dispose)"},
	}, {
		name: "print", aliases: []string{"p"}, params: "EXPR", raw: true, flagged: true, access: writes, runsCode: true, run: printValue,
		summary:  "Show the value of a Starlark expression",
		details:  "As in eval, what the expression changes stays changed and is part of the run, also if it then fails.",
		examples: []string{"print hero.Gold", "print [c.type for c in @1.components]"},
	}}
}

func tick(c *call) (result, error) {
	n, err := c.count()
	if err != nil {
		return nil, err
	}
	return c.travel(debug.Runs, c.debugger.Mark().Ended()+n, true, debug.Plan{})
}

// travel is a motion up to the end of a tick. With owed set, continue will
// resume it after a pause.
func (c *call) travel(stride debug.Stride, goal int64, owed bool, plan debug.Plan) (result, error) {
	return c.journaled(stride, func(debug.Plan) (result, error) {
		c.record.motion, plan.Breakpoints = true, true
		if owed {
			c.goal = goal
		}
		from := c.debugger.Mark()
		if plan.Steps == 0 {
			c.session.pulse.start(&task{name: "ticking", total: goal - from.Ended(), done: func() int64 { return c.world.Now() - from.Ended() }})
		}
		blocks, err := c.advance(goal, plan)
		to := c.debugger.Mark()
		if !to.Paused && owed {
			c.goal = min(c.goal, to.Tick)
		}
		c.record.goal = c.goal
		switch {
		case err != nil || to.Paused || to.Tick == from.Ended():
		case to.Call == from.Started():
			blocks = append(blocks, confirm("tick %d ended; no system ran", to.Tick)...)
		case to.Tick < goal && plan.Steps == 0:
			blocks = append(blocks, confirm("stopped after tick %d, in which a limit was passed", to.Tick)...)
		case from.Paused:
			blocks = append(blocks, confirm("tick %d ended", to.Tick)...)
		}
		return blocks, err
	})
}

// advance resumes paused work and runs ticks, until the goal has ended, the
// plan pauses it, or a limit cuts a pass.
func (r *run) advance(goal int64, plan debug.Plan) (blocks result, err error) {
	d := r.debugger
	d.SetPlan(plan)
	r.course = course{until: goal, stepping: plan.Steps > 0}
	if interrupted := r.suspended; r.paused() {
		halt := d.Resume()
		if blocks, err = r.conclude(halt); err != nil && interrupted != nil {
			err = fmt.Errorf("%s: %w", interrupted.record.command.Text, err)
		}
		if halt != nil || r.paused() || interrupted == nil {
			return blocks, err
		}
	}
	more, err := r.conclude(d.Run(r.runTicks))
	return append(blocks, more...), err
}

// A course says how far the ticks are to run. It can change while they are paused.
type course struct {
	until    int64
	stepping bool
}

// runTicks is one piece of work for the debugger, however many ticks it runs,
// since a coroutine for each would cost more than a small tick does.
func (r *run) runTicks() error {
	for r.world.Now() < r.course.until {
		if r.session.pulse.ctx.Err() != nil {
			return fmt.Errorf("%w after tick %d", ErrInterrupted, r.world.Now())
		}
		before := r.debugger.Position()
		if halt := r.world.Tick(); halt != nil {
			return fmt.Errorf("%w in tick %d, whose remaining calls were skipped", halt, r.world.Now())
		}
		if _, waiting := r.world.Tools().Callbacks(0); r.course.stepping && r.debugger.Position() == before && waiting == 0 {
			break // no call will ever come
		}
		if r.world.Now()%1024 == 0 {
			r.debugger.Pulse()
		}
	}
	return nil
}

func publish(c *call) (result, error) {
	from, err := c.entity(cmp.Or(c.flags["scene"], "root"))
	if err != nil {
		return nil, err
	}
	values, err := c.assignments(c.args[1:], valueUse{})
	if err != nil {
		return nil, err
	}
	name, before := c.arg(0), c.debugger.Position().Call
	if err := c.script.Publish(from, name, values); err != nil || c.debugger.Position().Call != before {
		return nil, err
	}
	if len(c.world.Tools().Event(name).Handlers()) > 0 {
		return confirm("no handler of %s is for the scene %s", name, c.label(from.Scene())), nil
	}
	unknown := &spelling.UnknownError{Name: name, Known: c.handledEvents()}
	return confirm("%s has no handlers%s", name, unknown.Hint()), nil
}

func (r *run) handledEvents() (all []string) {
	for _, ev := range r.world.Tools().Events() {
		if len(ev.Handlers()) > 0 {
			all = append(all, ev.Name())
		}
	}
	return all
}

func change(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	if len(e.Type().Tools().Systems(engine.Change)) == 0 {
		return confirm("%s has no change system", e.Type().Name()), nil
	}
	return nil, e.Change()
}

func printValue(c *call) (result, error) {
	const longest = 10_000
	v, shown, err := c.script.Value(c.code(c.rest))
	switch {
	case err != nil:
		return nil, err
	case !c.drawn():
		return result{view.Of([]string{"value"}, view.Row{v})}, nil
	case c.output.Limit > 0 && len(shown) > longest && v.Kind() != value.KindString:
		return result{view.Say("value", strings.ToValidUTF8(shown[:longest], "")), view.Note("… the value is cut; --limit 0 shows all")}, nil
	}
	return result{view.Say("value", shown)}, nil
}
