package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// connect takes its line unsplit, so that no error can quote a piece of a password that has a space in it.
func connect(l look, database *files.Database, r *Request) (report.Result, error) {
	choice, err := database.Connect(l.ctx, uriArgument(r.Rest))
	if err != nil {
		return nil, err
	}
	if choice.InUse == nil {
		// These are confirmations, so that a script which goes on to db use has only its own data in its output.
		return slices.Concat(
			report.Confirm("connected to %s, which has %s", choice.Server, listDatabaseNames(choice)),
			report.Confirm("%s", adviceToChoose(choice))), nil
	}
	return append(report.Confirm("connected to %v", choice.InUse), remarksOn(choice)...), nil
}

func listDatabaseNames(choice files.Choice) string {
	return report.Counted(len(choice.Known), "database") + ": " + choice.KnownNames()
}

func adviceToChoose(choice files.Choice) string {
	return "the URI names none; choose one, as in db use " + choice.Known[0]
}

// remarksOn says what a user may not expect of the database in use.
func remarksOn(choice files.Choice) report.Result {
	name := choice.InUse.Name()
	switch {
	case choice.Caution() != "":
		return report.Confirm("%s", choice.Caution())
	case choice.IsDefault && len(choice.Known) == 0:
		return report.Confirm("the URI names no database and the server shows none, so %s is in use; db use NAME chooses another", name)
	case len(choice.Known) > 0 && !slices.Contains(choice.Known, name):
		hint := (&spelling.UnknownError{Name: name, Known: choice.Known}).Hint()
		return report.Confirm("%s does not exist until something is saved in it; the server has %s%s", name, listDatabaseNames(choice), hint)
	}
	return nil
}

func useDatabase(l look, database *files.Database, r *Request) (report.Result, error) {
	choice, err := database.Use(l.ctx, r.Arg(0))
	if err != nil {
		return nil, err
	}
	if r.Arg(0) == "" {
		return listDatabases(choice), nil
	}
	return append(report.Confirm("using %v", choice.InUse), remarksOn(choice)...), nil
}

func listDatabases(choice files.Choice) report.Result {
	table := view.Map([]string{"database", "used"}, choice.Known, func(name string) view.Row {
		return view.Row{report.Text(name), value.Bool(choice.InUse != nil && choice.InUse.Name() == name)}
	}).Or(choice.Server + " shows no databases")
	if choice.InUse == nil && len(choice.Known) > 0 {
		return report.Result{table, view.Note(adviceToChoose(choice))}
	}
	return report.Result{table}
}

func listStored(l look, database *files.Database, r *Request) (report.Result, error) {
	ofOneType := len(r.Words) > 0 || r.Has("collection")
	if r.Has("filter") && !ofOneType {
		return nil, r.UsageError("--filter needs a TYPE or a --collection")
	}
	if ofOneType {
		return listDocuments(l, database, r)
	}
	choice, err := database.Choice(l.ctx)
	if err != nil {
		return nil, err
	}
	if choice.InUse == nil {
		return listDatabases(choice), nil
	}
	return listCollections(l.ctx, database)
}

func listCollections(ctx context.Context, database *files.Database) (report.Result, error) {
	var table view.Rows
	err := database.With(ctx, func(db *store.Database) error {
		names, err := db.Collections(ctx)
		if err != nil {
			return err
		}
		var rows []view.Row
		for _, name := range names {
			count, err := db.Count(ctx, name)
			switch {
			case errors.Is(err, store.ErrNotPermitted):
				rows = append(rows, view.Row{report.Text(name), {}})
			case err != nil:
				return err
			default:
				rows = append(rows, view.Row{report.Text(name), report.Number(count)})
			}
		}
		table = view.Of([]string{"collection", "documents"}, rows...).Or(fmt.Sprintf("%v has no collections", db))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return withCaution(table, database.Documents), nil
}

func listDocuments(l look, database *files.Database, r *Request) (report.Result, error) {
	filter, empty, err := documentFilter(r)
	if err != nil {
		return nil, err
	}
	t := storedTypeOf(l.Tree, r.Arg(0), r.Flag("collection"))
	in, err := t.find(l.ctx, database.Documents)
	if err != nil {
		return nil, err
	}
	most := 0
	if r.Output.Limit > 0 {
		most = r.Output.Limit + 1
	}
	var rows []view.Row
	err = database.With(l.ctx, func(db *store.Database) error {
		return db.Each(l.ctx, in.Name, filter, most, func(doc []byte) { rows = append(rows, documentRow(doc, t.name)) })
	})
	if err != nil {
		return nil, err
	}
	table := view.Of([]string{"id", "type", "bytes", "*fields"}, rows...).Or("collection " + in.Name + " " + empty + in.Hint)
	table.Count = 0 // only the first were fetched
	return withCaution(table, database.Documents), nil
}

// documentFilter also words what to say of a collection in which nothing is found.
func documentFilter(r *Request) (filter store.Filter, empty string, err error) {
	if !r.Has("filter") {
		return filter, "has no documents", nil
	}
	filter, err = store.ParseFilter(r.Flag("filter"))
	empty = "has no documents that match"
	if filter.Tests("Id") {
		empty += "; an entity's Id is stored as _id"
	}
	return filter, empty, err
}

func documentRow(doc []byte, typeName string) view.Row {
	root, err := document.Summary(doc, typeName)
	if err != nil {
		root.Fields = []value.Named{{Name: "error", Value: report.Text(err.Error())}}
	}
	return view.Row{report.IDCell(root.ID), report.Text(root.Type), report.Number(len(doc)), view.Fields(root.Fields)}
}

func withCaution(table view.Rows, documents files.Documents) report.Result {
	if documents.Caution() == "" {
		return report.Result{table}
	}
	return report.Result{table, view.Note(documents.Caution())}
}
