// Package importer writes a module from a real game's compiled code, and says what in
// that code ET would fail to store, and what a model cannot express.
package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/view"
)

// Options say what to import, and where to.
type Options struct {
	// Folder holds the game's assemblies, or is as near to them as [probe.Import] allows.
	Folder string
	// Module is the file to write. Without Force, it may replace only an import that nobody has edited.
	Module string
	Force  bool
	// All also reports the problems of types that nothing shows to be stored.
	All bool
	// Roots name further classes that the game stores.
	Roots  []string
	Output view.Options
}

// Import writes the module, prints what it has found, and returns the number of problems among that.
func Import(ctx context.Context, printer *view.Printer, o Options) (problems int, err error) {
	if err := guard(o); err != nil {
		return 0, err
	}
	say := func(text string) { printer.Warn(view.Styled(view.Faint, "etctl: "+text)) }
	survey, err := probe.Import(ctx, o.Folder, say)
	if err != nil {
		return 0, &files.InputError{Err: view.MultilineError{Err: err}} // it may quote the compiler or the runtime
	}
	m := newModel(survey)
	roots, err := m.findRoots(o.Roots)
	if err != nil {
		return 0, &files.InputError{Err: err}
	}
	if err := guard(o); err != nil { // an editor may have saved it meanwhile
		return 0, err
	}
	warnings := slices.Clone(m.warnings)
	if old := releaseOfImport(o.Module); old != 0 && old != survey.Release {
		warnings = append(warnings, fmt.Sprintf("%s held the import of an ET %d game, and now holds one of ET %d", o.Module, old, survey.Release))
	}
	if err := store.WriteFile(ctx, o.Module, []byte(seal(m.text()))); err != nil {
		return 0, err
	}
	for _, warning := range warnings {
		printer.Warn(view.WarningLine(warning))
	}
	reported := m.reported(o.All, roots...)
	return len(reported), printer.Print(ctx, o.Output, m.summary(o, reported)...)
}
