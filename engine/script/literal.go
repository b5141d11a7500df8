package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// A Literal is a value that a command was given.
type Literal struct{ value starlark.Value }

// An Assignment is the field=value of a command.
type Assignment struct {
	Name  string
	Value Literal
}

// Text is a string as a literal.
func Text(s string) Literal { return Literal{starlark.String(s)} }

// Entity is an entity as a literal.
func (r *Runtime) Entity(e engine.Entity) Literal { return Literal{r.wrap(e)} }

// ParseLiteral evaluates text if it is a Starlark literal. Containers may hold
// names and @7. With declaring set, long, float32, pairs and transient declare
// a field's form. Text that only starts like a literal is an error.
func (r *Runtime) ParseLiteral(text string, declaring bool, at engine.Source) (_ Literal, isLiteral bool, err error) {
	opens := text != "" && strings.ContainsRune(`"'[{(`, rune(text[0]))
	expr, err := parseExpr(at, text)
	if err != nil && opens {
		return Literal{}, true, r.explain(err, 0)
	}
	if err != nil || !opens && (strings.Contains(text, "#") || !isScalarOrDeclaration(expr)) {
		return Literal{}, false, nil
	}
	if scalar, ok := expr.(*syntax.Literal); ok { // the common case needs no compiler
		switch v := scalar.Value.(type) {
		case int64:
			return Literal{starlark.MakeInt64(v)}, true, nil
		case float64:
			return Literal{starlark.Float(v)}, true, nil
		}
	}
	if declaring {
		r.loading = &loader{module: &module{types: map[string]*declaration{}}}
		defer func() { r.loading = nil }()
	}
	defer r.use(r.newExec("in a value", true))()
	v, err := r.evaluate(expr)
	if fault := findOpaque(snapshot(v, fullBudget)); err == nil && fault != "" {
		err = &Error{At: at, Message: "a value cannot hold " + fault}
	}
	return Literal{v}, true, err
}

func isScalarOrDeclaration(expr syntax.Expr) bool {
	switch x := expr.(type) {
	case *syntax.Literal:
		return true
	case *syntax.UnaryExpr:
		_, ofLiteral := x.X.(*syntax.Literal)
		return ofLiteral && (x.Op == syntax.MINUS || x.Op == syntax.PLUS)
	case *syntax.Ident:
		return x.Name == "True" || x.Name == "False" || x.Name == "None"
	case *syntax.CallExpr:
		fn, named := x.Fn.(*syntax.Ident)
		return named && slices.Contains([]string{"long", "float32", "pairs", "transient", "set"}, fn.Name)
	}
	return false
}

// Create adds an entity with its own copy of the fields. A bad one changes nothing.
func (r *Runtime) Create(parent engine.Entity, t *engine.Type, spec engine.Spec, fields []Assignment) (engine.Entity, error) {
	return r.create(parent, t, spec, copies(fields))
}

// Set writes fields. A bad one changes nothing.
func (r *Runtime) Set(e engine.Entity, fields []Assignment) error {
	target := r.classOf(e.Type()).wrap(e)
	for _, f := range fields {
		if err := target.checkValue(f.Name, f.Value.value); err != nil {
			return err
		}
	}
	return target.assign(copies(fields))
}

func copies(fields []Assignment) (own []Assignment) {
	for _, f := range fields {
		own = append(own, Assignment{f.Name, Literal{clone(f.Value.value)}})
	}
	return own
}
