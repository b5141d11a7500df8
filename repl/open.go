package repl

import (
	"context"
	"fmt"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// Open starts a session at the end of a JSON Lines trace, and says on standard
// error what the file lacks. Run chooses one of its runs, counted from 1; 0 is the last.
func Open(ctx context.Context, console *view.Console, path string, run int) (*Session, error) {
	file, err := files.ReadTrace(ctx, console.Progress, path)
	if err != nil {
		return nil, err
	}
	runs := len(file.Runs)
	if run > runs {
		return nil, &InputError{Err: fmt.Errorf("there is no run %d: %s holds %s", run, path, report.Counted(runs, "run"))}
	}
	notes := notesOn(file)
	if run == 0 {
		run = runs
		if runs > 1 {
			notes = append(notes, fmt.Sprintf("it holds %d runs, and this is the last; --run N opens another", runs))
		}
	}
	s := newSession(console)
	defer s.monitor.Begin(ctx, console.Progress)()
	if s.target, err = target.NewRecording(s.surroundings(), file, run-1); err != nil {
		return nil, err
	}
	for _, note := range notes {
		console.Printer.Warn(view.Styled(view.Warning, path+": ").Add(view.Plain, note))
	}
	return s, nil
}

func notesOn(file *trace.File) (notes []string) {
	if file.CutAt > 0 {
		notes = append(notes, fmt.Sprintf("it ends in the middle of line %d, and is open up to there", file.CutAt))
	}
	if file.Origin == "" {
		notes = append(notes, "an earlier etctl wrote it, without parents, Ids, names, fields, commands or source lines; every entity is shown under root")
	}
	if file.Blurred {
		notes = append(notes, "its run went back, and it says only to which tick; what was undone within that tick still shows")
	}
	return notes
}
