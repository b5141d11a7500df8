package repl

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
)

func defineCommands() []*command {
	return []*command{{
		name: "load", params: "FILE", access: changes, run: load,
		flags:   []flag{{"module", "NAME", "the module's name; the file's by default"}},
		summary: "Load a Starlark module, or replace the one of its name",
		details: "Every table is rebuilt from all modules in order, and a load pass runs. Entities keep their data and " +
			"their places in the queues. A module that fails to load changes nothing.",
		examples: []string{"load model.star", "load fix2.star --module hotfix"},
	}, {
		name: "reload", params: "[MODULE]", access: changes, run: reload,
		summary:  "Load one module's file again, or all of them",
		details:  "Live entities keep their values by field name, and new fields get their defaults. A restored entity also keeps the stored fields that are no longer declared.",
		examples: []string{"reload", "reload model"},
	}, {
		name: "type", params: "NAME [field=default...]", access: changes, run: declareType,
		flags: []flag{
			{"serialize", "", "save it with its parent (ISerializeToEntity)"},
			{"transfer", "", "as a component, follow its owner in a transfer (ITransfer)"},
			{"unsaved", "", "declare that leaving it out of a save is intended (serialize = False)"},
		},
		summary:  "Declare a type, or declare it again",
		details:  "A default may be wrapped in long, float32, pairs or transient, as in a module. No load pass runs.",
		examples: []string{"type Unit Name=\"\" Gold=long(0)", "type Bag by_id=transient({}) --serialize"},
	}, {
		name: "on", params: "TYPE PHASE[,PHASE...][: CODE]", raw: true, access: changes, run: on,
		summary: "Give a type a system",
		details: "The code sees self. Without code, the call only shows in the trace. Typing it again replaces the earlier " +
			"one for that type and phase. The phases are " + strings.Join(names(engine.Phases()), ", ") + ".",
		examples: []string{"on Minion start,update", `on Spawner update: root.add_child("Minion"); self.dispose()`},
	}, {
		name: "subscribe", params: "EVENT[: CODE]", raw: true, access: changes, run: subscribe,
		flags:    []flag{{"scene", "KIND", "before the colon: only for events published in that kind of scene"}},
		summary:  "Give an event a handler",
		details:  "The code sees event. Typing it again replaces the earlier one.",
		examples: []string{"subscribe Hit: event.target.Hp -= event.damage", "subscribe Died --scene Map: print(event.scene)"},
	}}
}

func load(c *call) (result, error) {
	path := c.path(0)
	file := script.File{Module: cmp.Or(c.flags["module"], script.ModuleName(path)), Path: path}
	c.record.exported = func(x *exporter) string {
		return "load " + x.path(path) + " --module " + quoteWord(file.Module)
	}
	return c.loadModules("loaded", file)
}

func reload(c *call) (result, error) {
	files := c.script.Files()
	if name := c.arg(0); name != "" {
		unknown := &spelling.UnknownError{What: "module file", Name: name}
		for _, f := range files {
			unknown.Known = append(unknown.Known, f.Module)
		}
		if files = slices.DeleteFunc(files, func(f script.File) bool { return f.Module != name && f.Path != c.path(0) }); len(files) == 0 {
			return nil, unknown
		}
		c.record.exported = func(*exporter) string { return "reload " + quoteWord(files[0].Module) }
	}
	if len(files) == 0 {
		return nil, errors.New("no module has been loaded from a file")
	}
	return c.loadModules("reloaded", files...)
}

func (c *call) loadModules(verb string, files ...script.File) (blocks result, _ error) {
	if err := c.script.Load(files...); err != nil {
		return nil, err
	}
	for _, m := range c.world.Tools().Modules() {
		if slices.ContainsFunc(files, func(f script.File) bool { return f.Module == m.Name() }) {
			systems, handlers := countSystems(m)
			blocks = append(blocks, confirm("%s module %s: %s, %s", verb, m.Name(), counted(systems, "system"), counted(handlers, "handler"))...)
		}
	}
	return blocks, nil
}

func countSystems(m *engine.Module) (systems, handlers int) {
	for _, s := range m.Systems() {
		if s.Event != nil {
			handlers++
		}
	}
	return len(m.Systems()) - handlers, handlers
}

func declareType(c *call) (result, error) {
	fields, err := c.assignments(c.args[1:], valueUse{declaring: true})
	if err != nil {
		return nil, err
	}
	if c.has("serialize") && c.has("unsaved") {
		return nil, errors.New("a type cannot be both --serialize and --unsaved")
	}
	var marks engine.Mark
	for flag, mark := range map[string]engine.Mark{"serialize": engine.Serialize, "transfer": engine.Transfer, "unsaved": engine.Unsaved} {
		if c.has(flag) {
			marks |= mark
		}
	}
	return nil, c.script.DeclareType(c.arg(0), fields, marks, c.line.At)
}

// cutCode splits a raw command at the colon before its code, unless that is in a comment.
func (c *call) cutCode() (head []word, code script.Code, err error) {
	before, after, _ := strings.Cut(c.rest, ":")
	if strings.Contains(before, " #") || strings.Contains(before, "\t#") {
		after = ""
	}
	wideColon := string(fullwidth.Of(':'))
	if i := strings.Index(before, wideColon); i >= 0 && !strings.Contains(before[:i], "#") {
		return nil, code, errors.New("expected a colon before the code" + fullwidth.Hint(wideColon))
	}
	head, err = splitWords(before)
	return head, c.code(strings.TrimSpace(after)), err
}

func on(c *call) (result, error) {
	head, code, err := c.cutCode()
	if err != nil {
		return nil, err
	}
	if len(head) < 2 {
		return nil, c.usageError("PHASE is missing")
	}
	t, err := c.world.Tools().LookupType(head[0].text())
	if err != nil {
		return nil, err
	}
	phases, err := parsePhases(head[1:])
	if err != nil {
		return nil, err
	}
	return nil, c.script.On(t, phases, code)
}

// parsePhases reads phases with commas between them, and perhaps spaces.
func parsePhases(words []word) (phases []engine.Phase, err error) {
	for _, w := range words {
		for name := range strings.FieldsFuncSeq(w.text(), func(r rune) bool { return r == ',' }) {
			phase, err := engine.ParsePhase(name)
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

func subscribe(c *call) (result, error) {
	head, code, err := c.cutCode()
	if err != nil {
		return nil, err
	}
	kind := ""
	if len(head) == 3 && strings.EqualFold(string(head[1]), "--scene") {
		head, kind = head[:1], head[2].text()
	}
	if len(head) != 1 {
		return nil, c.usageError("expected one event before the colon")
	}
	return nil, c.script.Subscribe(head[0].text(), kind, code)
}
