package command

import (
	"strings"

	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
)

func stepCommands() []*Command {
	const replays = "A model replays its run from the recorded inputs, writes nothing again, and forgets the later commands. Ctrl-C leaves the run as it was."
	return []*Command{{
		Name: "step", Aliases: []string{"s"}, Params: "[N]", Action: moves(step), Repeats: true,
		Summary: "Stop before the next call, nested ones included",
		Details: "It starts a tick if none is under way. While paused, every viewing command works, and so do set and print; " +
			"commands that would change the tree or the tables are refused. At the prompt, Enter repeats a stepping command.",
		Examples: []string{"step", "s 10"},
	}, {
		Name: "next", Aliases: []string{"n"}, Action: moves(next), Repeats: true,
		Summary: "Stop before the next call that is not nested in this one", Examples: []string{"next"},
	}, {
		Name: "finish", Action: moves(finish), Repeats: true,
		Summary: "Run to the end of the tick, or of the paused command", Examples: []string{"finish"},
	}, {
		Name: "continue", Aliases: []string{"c"}, Action: moves(continueMotion), Repeats: true,
		Summary: "Resume the interrupted command",
		Details: "When attached, it lets the program run, and waits for the next breakpoint if there is one. " +
			"In a trace, it goes to the next breakpoint, or else to the end.",
		Examples: []string{"continue"},
	}, {
		Name: "where", Aliases: []string{"bt"}, Action: looks(where),
		Summary: "Show the nesting of the paused call", Examples: []string{"where"},
	}, {
		Name: "back", Params: "[N]", Action: needing(target.Seek, back), Repeats: true,
		Summary: "Undo N steps", Details: "In a trace, and after a command that is not a step, it goes back N calls. " + replays,
		Examples: []string{"back", "back 5"},
	}, {
		Name: "goto", Params: "TICK", Action: needing(target.Seek, goTo),
		Summary:  "Return to the end of a tick",
		Details:  "Tick 0 is all that came before the first. In a trace it also goes forward, and takes start and end. " + replays,
		Examples: []string{"goto 6"},
	}, {
		Name: "rerun", Action: needing(target.Restart, rerun),
		Summary: "Run the commands so far again, with the modules as their files are now",
		Details: "It starts a new run, with the same clock and documents, and writes no file or database again. Breakpoints stay, and do not stop it. " +
			"A command that now fails is reported by its line, and the rest still run. If a module does not load, the run stays as it was.",
		Examples: []string{"rerun"},
	}, {
		Name: "previous", Aliases: []string{"prev"}, Action: needing(target.SearchBack, previous), Repeats: true,
		Summary: "In a trace, go back to the last call that is nested no deeper than this one", Examples: []string{"previous"},
	}, {
		Name: "rewind", Aliases: []string{"rw"}, Action: needing(target.SearchBack, rewind), Repeats: true,
		Summary:  "In a trace, go back to the last breakpoint or watch, or else to the start",
		Details:  "It is continue in the other direction. After `watch hero.Hp`, it finds the last write that changed the field.",
		Examples: []string{"rewind"},
	}, {
		Name: "fibers", Aliases: []string{"fiber"}, Params: "[LANE...]", Action: needing(target.ChooseLane, fibers),
		Summary:  "In a real game's recording, list the fibers and threads, or choose one",
		Details:  "Each has its own ticks. goto, tick, step, back and timeline count in the chosen one, and a breakpoint chooses the one that it stops in.",
		Examples: []string{"fibers", "fibers 6", "fibers Map", "fibers thread 1"},
	}, {
		Name: "pause", Action: needing(target.HoldLoop, pauseLoop),
		Summary: "Stop the loop of an attached program", Details: "It runs again when you resume, continue or leave.",
		Examples: []string{"pause"},
	}, {
		Name: "resume", Action: needing(target.HoldLoop, resumeLoop),
		Summary: "Restart the loop of an attached program", Examples: []string{"resume"},
	}}
}

func step(m target.Mover, r *Request) (report.Result, error) {
	calls, err := r.Count()
	if err != nil {
		return nil, err
	}
	return m.Step(r.Line, calls)
}

func next(m target.Mover, r *Request) (report.Result, error)           { return m.Next(r.Line) }
func finish(m target.Mover, r *Request) (report.Result, error)         { return m.Finish(r.Line) }
func continueMotion(m target.Mover, r *Request) (report.Result, error) { return m.Continue(r.Line) }

func where(l look, _ *Request) (report.Result, error) { return report.Where(l.viewer.Pause()), nil }

func back(t target.Seeker, r *Request) (report.Result, error) {
	steps, err := r.Count()
	if err != nil {
		return nil, err
	}
	return t.Back(steps)
}

func goTo(t target.Seeker, r *Request) (report.Result, error) { return t.Goto(r.Arg(0)) }

func rerun(model target.Restarter, _ *Request) (report.Result, error) { return model.Rerun() }

func previous(t target.BackSearcher, _ *Request) (report.Result, error) { return t.Previous() }
func rewind(t target.BackSearcher, _ *Request) (report.Result, error)   { return t.Rewind() }

func fibers(t target.LaneChooser, r *Request) (report.Result, error) {
	if len(r.Words) == 0 {
		all, chosen := t.Lanes()
		return report.Lanes(all, chosen, r.Output), nil
	}
	if err := t.ChooseLane(strings.TrimSpace(r.Arg(0) + " " + r.Arg(1))); err != nil {
		return nil, err
	}
	_, chosen := t.Lanes()
	return report.Confirm("ticks and steps now count in %v", chosen), nil
}

func pauseLoop(program target.Looper, _ *Request) (report.Result, error) {
	return program.PauseLoop(), nil
}
func resumeLoop(program target.Looper, r *Request) (report.Result, error) {
	return program.ResumeLoop(r.Line)
}
