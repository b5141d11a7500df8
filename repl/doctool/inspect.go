package doctool

import (
	"cmp"
	"context"
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/internal/docview"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// An Inspection says what to inspect.
type Inspection struct {
	Path string
	// Modules are the files of the model, if there is one.
	Modules  []string
	RootType string
	// Where, if set, is a condition on a root, which picks the documents.
	Where string
	// Profile decodes the Ids.
	Profile engine.Profile
}

// Inspect draws the stored trees as it reads them, and then counts their types
// and lists their problems.
func (t Tools) Inspect(ctx context.Context, in Inspection) (problems int, err error) {
	found, err := inputs(in.Path, t.From)
	if err != nil {
		return 0, err
	}
	run := inspectionRun{tools: t, Inspection: in, isDump: store.IsFolder(in.Path), ids: idDates{profile: in.Profile}}
	if run.picker, err = newPicker(ctx, in.Where, t.Console.Printer); err != nil {
		return 0, err
	}
	if len(in.Modules) > 0 {
		if run.inspector.Model, err = repl.LoadTypes(ctx, in.Modules); err != nil {
			return 0, err
		}
	}
	var readErr error
	trees := docview.Trees{DecodeID: run.ids.decode, Limit: t.Output.Limit, SeveralFiles: run.isDump}
	// The printer pulls entities as far as its limit, and the reading goes on without it.
	trees.Entities = func(yield func(document.Stored) bool) {
		run.inspector.Visit = yield
		readErr = run.read(ctx, found)
	}
	printErr := t.Console.Printer.Print(ctx, t.Output, trees.Block())
	usage, faults, err := run.inspector.Finish()
	if err := cmp.Or(readErr, printErr, err, run.picker.neverTested()); err != nil {
		return 0, err
	}
	return len(faults), t.Console.Printer.Print(ctx, t.Output, run.summary(usage, faults)...)
}

// An inspectionRun is an [Inspection] under way.
type inspectionRun struct {
	Inspection
	tools     Tools
	isDump    bool
	inspector document.Inspector
	picker    *picker
	ids       idDates
}

func (r *inspectionRun) read(ctx context.Context, found []store.Input) error {
	for _, in := range found {
		if r.isDump {
			r.inspector.BeginFile(in.Path)
		}
		r.inspector.RootType = cmp.Or(r.RootType, in.RootType)
		if err := r.tools.stream(ctx, "inspecting", in.File, r.add); err != nil {
			return err
		}
	}
	return nil
}

func (r *inspectionRun) add(doc []byte) error {
	isPicked, err := r.picker.picks(doc, r.inspector.RootType)
	if err != nil || !isPicked {
		r.inspector.Skip()
		return err
	}
	return r.inspector.Add(doc)
}

func (r *inspectionRun) summary(usage []document.Usage, faults []document.Problem) report.Result {
	result := report.Result{docview.Types(usage)}
	if r.tools.Output.Format == view.Table {
		documents := report.Counted(r.picker.seen, "document")
		if r.Where != "" {
			documents = fmt.Sprint(r.picker.picked, " of ", documents)
		}
		result = append(result, docview.Totals(documents, usage))
		result = append(result, r.ids.notes()...)
	}
	result = append(result, r.picker.notes()...)
	return append(result, docview.Problems(faults, r.isDump))
}
