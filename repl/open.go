package repl

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// Open starts a session at the end of a JSON Lines trace, and says on standard
// error what the file lacks. Run chooses one of its runs, counted from 1; 0 is the last.
func Open(ctx context.Context, console *view.Console, path string, run int) (_ *Session, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = &InputError{Err: fmt.Errorf("etctl has a fault (%v) in opening %s; please report it", fault, path)}
		}
	}()
	file, err := files.ReadTrace(ctx, console.Progress, path)
	if err != nil {
		return nil, err
	}
	return openRun(ctx, console, path, file, run)
}

// OpenEmbedded is [Open] for a trace that comes with etctl. The session then reads from embedded, as after [Session.Rehearse].
func OpenEmbedded(ctx context.Context, console *view.Console, embedded fs.FS, path string) (*Session, error) {
	content, err := fs.ReadFile(embedded, path)
	if err != nil {
		return nil, err
	}
	file, err := files.DecodeTrace(path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	s, err := openRun(ctx, console, path, file, 0)
	if err == nil {
		s.Rehearse(embedded)
	}
	return s, err
}

func openRun(ctx context.Context, console *view.Console, path string, file *trace.File, run int) (_ *Session, err error) {
	runs := len(file.Runs)
	if run > runs {
		return nil, &InputError{Err: fmt.Errorf("there is no run %d: %s holds %s%s", run, path, report.Counted(runs, "run"), listLabels(file))}
	}
	notes := notesOnFile(file)
	if run == 0 && runs > 1 {
		notes = append(notes, fmt.Sprintf("it holds %d runs%s, and this is the last; --run N opens another", runs, listLabels(file)))
	}
	index := cmp.Or(run, runs) - 1
	s := newSession(console)
	defer s.monitor.Begin(ctx, console.Progress)()
	if s.target, err = target.NewRecording(s.surroundings(), path, file, index); err != nil {
		return nil, err
	}
	for _, note := range append(notes, notesOnRun(file.Runs[index])...) {
		console.Printer.Warn(view.Styled(view.Warning, path+": ").Add(view.Plain, note))
	}
	return s, nil
}

// listLabels reads as in " (from 1: queue drain, from 5: queue safe)". It is empty if the runs have none.
func listLabels(file *trace.File) string {
	var parts []string
	for i, label := range file.Labels {
		if label != "" && (i == 0 || label != file.Labels[i-1]) {
			parts = append(parts, fmt.Sprintf("from %d: %s", i+1, label))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// notesOnRun says what its events say is missing.
func notesOnRun(events []trace.Event) (notes []string) {
	const most = 10
	for i := range events {
		switch e := &events[i]; e.Kind {
		case trace.Missing:
			notes = append(notes, e.Message)
		case trace.Cut:
			notes = append(notes, report.CutTick(e))
		case trace.Full:
			notes = append(notes, "it reached its limit of size, and of what came later holds only the hazards and the last list of waiting coroutines")
		case trace.Exit:
			if note := report.UnusualExit(e); note != "" {
				notes = append(notes, note)
			}
		case trace.LeftPaused:
			if i == len(events)-1 {
				notes = append(notes, "its run was left while paused, so it ends in the middle of its work")
			}
		default:
		}
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("and %d more such notes", len(notes)-most))
	}
	return notes
}

func notesOnFile(file *trace.File) (notes []string) {
	if file.CutAt > 0 {
		notes = append(notes, fmt.Sprintf("it ends in the middle of line %d, and is open up to there", file.CutAt))
	}
	isExit := func(e trace.Event) bool { return e.Kind == trace.Exit }
	if file.Producer == trace.ByProbe && file.CutAt == 0 && !slices.ContainsFunc(file.Runs[len(file.Runs)-1], isExit) {
		notes = append(notes, "it does not hold the game's end, so the recording was broken off or is still going on")
	}
	if file.GapAt > 0 {
		notes = append(notes, fmt.Sprintf("lines are missing before line %d, so what it shows may be wrong", file.GapAt))
	}
	if file.Producer == trace.ByEarlierEtctl {
		notes = append(notes, "an earlier etctl wrote it, without parents, Ids, names, fields, commands or source lines; every entity is shown under root")
	}
	if file.WentBackRoughly {
		notes = append(notes, "its run went back, and it says only to which tick; what was undone within that tick still shows")
	}
	return notes
}
