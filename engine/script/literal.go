package script

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// A Literal is a value that a command was given.
type Literal struct {
	value starlark.Value
	longs *value.Shape // see [longMark]
}

// An Assignment is the field=value of a command.
type Assignment struct {
	Name  string
	Value Literal
}

// Text is a string as a literal.
func Text(s string) Literal { return Literal{value: starlark.String(s)} }

// Entity is an entity as a literal.
func (r *Runtime) Entity(e engine.Entity) Literal { return Literal{value: r.wrap(e)} }

// Literal is any value as a literal.
func (r *Runtime) Literal(v value.Value) Literal { return Literal{value: r.starlarkValue(v)} }

// Snapshot copies the literal's value.
func (l Literal) Snapshot() value.Value { return snapshot(l.value, fullBudget) }

// Number is a double as a literal.
func Number(f float64) Literal { return Literal{value: starlark.Float(f)} }

// Date is a date as a literal.
func Date(t time.Time) Literal { return Literal{value: &stored{value.Time(t)}} }

var stringOrWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(stringPattern + `|-?[0-9.]+[eE][-+][0-9]+\w*|-?[\pL\w.@]+`)
})

// csharpNumber matches a decimal number, and the suffix that C# may give it.
var csharpNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-?)0*([0-9][0-9_]*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|\.[0-9]+)([lLfFdD]?)$`)
})

// fromCSharp turns the literals of C# and JSON, outside strings, into Starlark's.
func fromCSharp(text string) string {
	return stringOrWord().ReplaceAllStringFunc(text, func(word string) string {
		switch strings.ToLower(word) {
		case "true":
			return "True"
		case "false":
			return "False"
		case "null":
			return "None"
		}
		parts := csharpNumber().FindStringSubmatch(word)
		if parts == nil {
			return word
		}
		number := parts[1] + strings.ReplaceAll(parts[2], "_", "")
		switch strings.ToLower(parts[3]) {
		case "l":
			return "long(" + number + ")"
		case "f":
			return "float32(" + number + ")"
		case "d":
			return "float(" + number + ")"
		}
		return number
	})
}

// ParseLiteral evaluates text if it is a literal of Starlark or C#. Containers
// may hold names and @7. With declaring set, long, float32, pairs and transient
// declare a field's form. Text that only starts like a literal is an error.
func (r *Runtime) ParseLiteral(text string, declaring bool, at engine.Source) (_ Literal, isLiteral bool, err error) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil { // the common case needs no compiler
		return Literal{value: starlark.MakeInt64(i)}, true, nil
	}
	opens := text != "" && strings.ContainsRune(`"'[{(`, rune(text[0]))
	expr, err := r.parseExpr(at, fromCSharp(text))
	if err != nil && opens {
		return Literal{}, true, r.explain(err, 0)
	}
	if err != nil || !opens && (strings.Contains(text, "#") || !isScalarOrDeclaration(expr)) {
		return Literal{}, false, nil
	}
	if declaring {
		r.loading = &loader{module: &module{types: map[string]*declaration{}}}
		defer func() { r.loading = nil }()
	}
	defer r.use(r.newLookingExec("in a value"))()
	v, err := r.evaluate(expr)
	if fault := findOpaque(snapshot(v, fullBudget)); err == nil && fault != "" {
		err = &Error{At: at, Message: "a value cannot hold " + fault}
	}
	return Literal{v, longsIn(expr)}, true, err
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
		return named && slices.Contains([]string{"long", "float32", "pairs", "transient", "set", "float"}, fn.Name)
	}
	return false
}

// Create adds an entity with its own copy of the fields. A bad one changes nothing.
func (r *Runtime) Create(parent engine.Entity, t *engine.Type, spec engine.Spec, fields []Assignment) (engine.Entity, error) {
	return r.create(parent, t, spec, r.classOf(t).copies(fields))
}

// Set writes fields. A bad one changes nothing.
func (r *Runtime) Set(e engine.Entity, fields []Assignment) error {
	target := r.classOf(e.Type()).wrap(e)
	for _, f := range fields {
		if err := target.checkValue(f.Name, f.Value.value); err != nil {
			return err
		}
	}
	return target.assign(target.class.copies(fields))
}

// copies takes values that were typed, in which a dict stands for a struct.
func (c *class) copies(fields []Assignment) (own []Assignment) {
	for _, f := range fields {
		v := clone(f.Value.value)
		if i := c.index(f.Name); i >= 0 {
			v = likeDefault(v, c.defaults[i])
		}
		own = append(own, Assignment{f.Name, Literal{v, f.Value.longs}})
	}
	return own
}
