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

type typedModule struct {
	module  *engine.Module
	systems map[duty]*engine.System
	lines   map[engine.Source]string
}

type duty struct {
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
	return r.retype(nil)
}

// On makes code the typed system of a type for each phase. No load pass runs.
func (r *Runtime) On(t *engine.Type, phases []engine.Phase, code Code) error {
	var bindings []binding
	for _, phase := range phases {
		fn, err := r.function(snakeCase(t.Name())+"_"+phase.String(), "self", code)
		if err != nil {
			return err
		}
		bindings = append(bindings, binding{subject: t.Name(), phase: phase, fn: fn})
	}
	return r.retype(&code, bindings...)
}

// Subscribe makes code the typed handler of an event, in scenes of one kind or in all.
func (r *Runtime) Subscribe(event, sceneKind string, code Code) error {
	if err := checkTypeName("an event", event); err != nil {
		return err
	}
	fn, err := r.function("on_"+snakeCase(event), "event", code)
	if err != nil {
		return err
	}
	return r.retype(&code, binding{subject: event, phase: engine.Handler, fn: fn, sceneKind: sceneKind})
}

func (r *Runtime) retype(code *Code, bindings ...binding) error {
	t := &r.typed
	if t.module == nil {
		*t = typedModule{engine.NewModule(TypedModule), map[duty]*engine.System{}, map[engine.Source]string{}}
	}
	for _, b := range bindings {
		s, err := r.addSystem(t.module, b)
		if err != nil {
			return err
		}
		if old := t.systems[duty{b.subject, b.phase}]; old != nil {
			t.module.Remove(old)
		}
		t.systems[duty{b.subject, b.phase}] = s
		t.lines[s.Source] = code.Text
	}
	return r.world.Tools().Install(t.module)
}

// function compiles code as the body of a function. It looks names up as it
// runs, so that they follow a transfer.
func (r *Runtime) function(name, parameter string, code Code) (starlark.Callable, error) {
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
	program, err := starlark.FileProgram(file, r.names.values.Has)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	globals, err := program.Init(new(starlark.Thread), r.names.values)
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
