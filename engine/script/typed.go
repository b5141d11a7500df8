package script

import (
	"strings"
	"unicode"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// TypedModule is the module that the type, on and subscribe commands write to.
const TypedModule = "repl"

// A typedModule holds the systems and handlers that were typed at the prompt, and their
// code by its place.
type typedModule struct {
	module  *engine.Module
	systems map[tableKey]*engine.System
	lines   map[engine.Source]string
}

// A tableKey names one table: a type and a phase, or an event and [engine.Handler]. The
// typed module has at most one system in each.
type tableKey struct {
	subject string
	phase   engine.Phase
}

// Code is Starlark that was given on a command line.
type Code struct {
	Text string
	At   engine.Source
}

// DeclareType declares or redeclares a type. No load pass runs.
func (r *Runtime) DeclareType(name string, fields []Assignment, marks engine.Mark, at engine.Source) error {
	d, err := r.newDeclaration(name, fields, marks, at)
	if err != nil {
		return err
	}
	_, err = r.define(d)
	if err != nil || r.typed.module != nil {
		return err
	}
	return r.installTyped(nil)
}

// On makes code the typed system of a type for each phase. No load pass runs.
func (r *Runtime) On(t *engine.Type, phases []engine.Phase, code Code) error {
	var bindings []binding
	for _, phase := range phases {
		fn, err := r.compileFunction(snakeCase(t.Name())+"_"+phase.String(), "self", code)
		if err != nil {
			return err
		}
		bindings = append(bindings, binding{subject: t.Name(), phase: phase, fn: fn})
	}
	return r.installTyped(&code, bindings...)
}

// Subscribe makes code the typed handler of an event, in scenes of one kind or in all.
func (r *Runtime) Subscribe(event, sceneKind string, code Code) error {
	if err := checkTypeName("an event", event); err != nil {
		return err
	}
	fn, err := r.compileFunction("on_"+snakeCase(event), "event", code)
	if err != nil {
		return err
	}
	return r.installTyped(&code, binding{subject: event, phase: engine.Handler, fn: fn, sceneKind: sceneKind})
}

// installTyped puts each binding in the typed module, in place of the one for the same
// table, and installs that module.
func (r *Runtime) installTyped(code *Code, bindings ...binding) error {
	t := &r.typed
	if t.module == nil {
		*t = typedModule{engine.NewModule(TypedModule), map[tableKey]*engine.System{}, map[engine.Source]string{}}
	}
	for _, b := range bindings {
		s, err := r.addSystem(t.module, b)
		if err != nil {
			return err
		}
		if old := t.systems[tableKey{b.subject, b.phase}]; old != nil {
			t.module.Remove(old)
		}
		t.systems[tableKey{b.subject, b.phase}] = s
		t.lines[s.Source] = code.Text
	}
	return r.world.Tools().Install(t.module)
}

// compileFunction compiles code as the body of a function. It looks names up as it
// runs, so that they follow a transfer.
func (r *Runtime) compileFunction(name, parameter string, code Code) (starlark.Callable, error) {
	file, err := r.parse(code.At, rewriteRefs(code.Text))
	if err != nil {
		return nil, r.explain(err, 0)
	}
	path := code.At.File
	at := syntax.MakePosition(&path, int32(max(code.At.Line, 1)), 1)
	file.Stmts = []syntax.Stmt{&syntax.DefStmt{
		Def:    at,
		Name:   &syntax.Ident{NamePos: at, Name: name},
		Params: []syntax.Expr{&syntax.Ident{NamePos: at, Name: parameter}},
		Body:   append(file.Stmts, &syntax.BranchStmt{Token: syntax.PASS, TokenPos: at}),
	}}
	globals, err := r.runFile(new(starlark.Thread), file, r.names.values)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	return globals[name].(starlark.Callable), nil
}

// snakeCase turns BagComponent into bag_component, and AIBrain into ai_brain.
func snakeCase(name string) string {
	var b strings.Builder
	runes := []rune(strings.ReplaceAll(name, ".", ""))
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' &&
			(!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
