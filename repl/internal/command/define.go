package command

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

func defineCommands() []*Command {
	return []*Command{{
		Name: "load", Params: "FILE", Action: changes(ofTree, load),
		Flags:   []syntax.Flag{{Name: "module", Value: "NAME", About: "the module's name; the file's by default"}},
		Summary: "Load a Starlark module, or replace the one of its name",
		Details: "Every table is rebuilt from all modules in order, and a load pass runs. Entities keep their data and " +
			"their places in the queues. A module that fails to load changes nothing.",
		Examples: []string{"load model.star", "load fix2.star --module hotfix"},
	}, {
		Name: "reload", Params: "[MODULE]", Action: changes(ofTree, reload),
		Summary:  "Load one module's file again, or all of them",
		Details:  "Live entities keep their values by field name, and new fields get their defaults. A restored entity also keeps the stored fields that are no longer declared.",
		Examples: []string{"reload", "reload model"},
	}, {
		Name: "type", Params: "NAME [field=default...]", Action: changes(ofTree, declareType),
		Flags: []syntax.Flag{
			{Name: "serialize", About: "save it with its parent (ISerializeToEntity)"},
			{Name: "transfer", About: "as a component, follow its owner in a transfer (ITransfer)"},
			{Name: "unsaved", About: "declare that leaving it out of a save is intended (serialize = False)"},
		},
		Summary:  "Declare a type, or declare it again",
		Details:  "A default may be wrapped in long, float32, pairs or transient, as in a module. No load pass runs.",
		Examples: []string{"type Unit Name=\"\" Gold=long(0)", "type Bag by_id=transient({}) --serialize"},
	}, {
		Name: "on", Params: "TYPE PHASE[,PHASE...][: CODE]", rest: syntax.AsText, Action: changes(ofTree, on), complete: completeOn,
		Summary: "Give a type a system",
		Details: "The code sees self. Without code, the call only shows in the trace. Typing it again replaces the earlier " +
			"one for that type and phase. The phases are " + strings.Join(report.Names(engine.Phases()), ", ") + ".",
		Examples: []string{"on Minion start,update", `on Spawner update: root.add_child("Minion"); self.dispose()`},
	}, {
		Name: "subscribe", Params: "EVENT[: CODE]", rest: syntax.AsText, Action: changes(ofTree, subscribe), complete: completeSubscribe,
		Flags:    []syntax.Flag{{Name: "scene", Value: "KIND", About: "before the colon: only for events published in that kind of scene"}},
		Summary:  "Give an event a handler",
		Details:  "The code sees event. Typing it again replaces the earlier one.",
		Examples: []string{"subscribe Hit: event.target.Hp -= event.damage", "subscribe Died --scene Map: print(event.scene)"},
	}}
}

func load(w *target.Workspace, r *Request) (report.Result, error) {
	path := r.path(0)
	file := script.File{Module: cmp.Or(r.Flag("module"), script.ModuleName(path)), Path: path}
	w.ExportAs(func(pathOf func(string) string) string {
		return "load " + pathOf(path) + " --module " + syntax.Quote(file.Module)
	})
	return loadModules(w, "loaded", file)
}

func reload(w *target.Workspace, r *Request) (report.Result, error) {
	loaded := w.Scripts.Files()
	if len(r.Words) == 0 && len(loaded) == 0 {
		return nil, errors.New("no module has been loaded from a file")
	}
	if len(r.Words) == 0 {
		return loadModules(w, "reloaded", loaded...)
	}
	unknown := &spelling.UnknownError{What: "module file", Name: r.Arg(0)}
	var chosen []script.File
	for _, file := range loaded {
		unknown.Known = append(unknown.Known, file.Module)
		if file.Module == r.Arg(0) || paths.Key(file.Path) == paths.Key(r.path(0)) {
			chosen = append(chosen, file)
		}
	}
	if len(chosen) == 0 {
		return nil, unknown
	}
	w.ExportAs(func(func(string) string) string { return "reload " + syntax.Quote(chosen[0].Module) })
	return loadModules(w, "reloaded", chosen...)
}

func loadModules(w *target.Workspace, verb string, modules ...script.File) (result report.Result, _ error) {
	if err := w.Scripts.Load(modules...); err != nil {
		return nil, err
	}
	for _, m := range w.Modules() {
		if slices.ContainsFunc(modules, func(f script.File) bool { return f.Module == m.Name }) {
			result = append(result, report.Confirm("%s module %s: %s, %s", verb, m.Name, report.Counted(m.Systems, "system"), report.Counted(m.Handlers, "handler"))...)
		}
	}
	return result, nil
}

func declareType(w *target.Workspace, r *Request) (report.Result, error) {
	fields, err := assignments(w, r, r.Words[1:], valueUse{declaring: true})
	if err != nil {
		return nil, err
	}
	if r.Has("serialize") && r.Has("unsaved") {
		return nil, errors.New("a type cannot be both --serialize and --unsaved")
	}
	var marks engine.Mark
	for flag, mark := range map[string]engine.Mark{"serialize": engine.Serialize, "transfer": engine.Transfer, "unsaved": engine.Unsaved} {
		if r.Has(flag) {
			marks |= mark
		}
	}
	return nil, w.Scripts.DeclareType(r.Arg(0), fields, marks, r.Line.At)
}

// cutCode splits the rest of a line at the colon before its code, unless that is in a comment.
func cutCode(r *Request) (head []syntax.Word, code script.Code, err error) {
	before, after, _ := strings.Cut(r.Rest, ":")
	if strings.Contains(before, " #") || strings.Contains(before, "\t#") {
		after = ""
	}
	wideColon := string(fullwidth.Of(':'))
	if i := strings.Index(before, wideColon); i >= 0 && !strings.Contains(before[:i], "#") {
		return nil, code, errors.New("expected a colon before the code" + fullwidth.Hint(wideColon))
	}
	head, err = syntax.Split(before)
	return head, r.code(strings.TrimSpace(after)), err
}

func on(w *target.Workspace, r *Request) (report.Result, error) {
	head, code, err := cutCode(r)
	if err != nil {
		return nil, err
	}
	if len(head) < 2 {
		return nil, r.UsageError("PHASE is missing")
	}
	t, err := w.World.Tools().LookupType(head[0].Text())
	if err != nil {
		return nil, err
	}
	phases, err := parsePhases(head[1:], engine.ParsePhase)
	if err != nil {
		return nil, err
	}
	return nil, w.Scripts.On(t, phases, code)
}

// parsePhases reads phases with commas between them, and perhaps spaces.
func parsePhases[P comparable](words []syntax.Word, parse func(string) (P, error)) (phases []P, _ error) {
	for _, word := range words {
		for _, name := range syntax.CommaList(word.Text()) {
			phase, err := parse(name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(phases, phase) {
				phases = append(phases, phase)
			}
		}
	}
	if len(phases) == 0 && len(words) > 0 {
		return nil, errors.New("a phase is missing")
	}
	return phases, nil
}

func subscribe(w *target.Workspace, r *Request) (report.Result, error) {
	head, code, err := cutCode(r)
	if err != nil {
		return nil, err
	}
	kind := ""
	if len(head) == 3 && strings.EqualFold(string(head[1]), "--scene") {
		kind = head[2].Text()
		head = head[:1]
	}
	if len(head) != 1 {
		return nil, r.UsageError("expected one event before the colon")
	}
	return nil, w.Scripts.Subscribe(head[0].Text(), kind, code)
}
