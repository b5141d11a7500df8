package script

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// The hints in this file are for those who write C# out of habit.

const (
	awaitHint  = "Starlark has no await or async: call a function that waits, such as sleep(100), from a handler or from a function that spawn(fn) starts"
	fieldsHint = `in place of Awake's arguments, pass fields by name, as in add_child("Unit", Hp = 10); they are set before awake runs`
)

// hintForName is empty unless a name that is not defined is one of C#'s.
func hintForName(name string) string {
	switch name {
	case "null":
		return "Starlark writes None"
	case "true":
		return "Starlark writes True"
	case "false":
		return "Starlark writes False"
	case "this":
		return "a system's entity is its parameter, self"
	case "Log", "Console":
		return "use print(...) to log, or fail(...) for an error"
	case "await":
		return awaitHint
	}
	return ""
}

var (
	stringOrComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(stringPattern + `|#.*`) })
	csharpSyntax    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`&&|\|\||!=?|\b(?:await|async)\b|(\w+)<\s*([\pL\w.]+)[\pL\w.,<> ]*>\s*\(`)
	})
)

// hintForLine is for the first piece of C# in a line that does not parse. It is empty if there is none.
func hintForLine(line string) string {
	for _, found := range csharpSyntax().FindAllStringSubmatch(stringOrComment().ReplaceAllString(line, `""`), -1) {
		switch found[0] {
		case "!=":
		case "&&":
			return `Starlark writes "and" for &&`
		case "||":
			return `Starlark writes "or" for ||`
		case "!":
			return `Starlark writes "not x" for !x`
		case "await", "async":
			return awaitHint
		default:
			return hintForGeneric(found[1], found[2])
		}
	}
	return ""
}

// counterpartOf words ET's generic method, called with a type, in Starlark. It is empty for another method.
func counterpartOf(method, typeName string) string {
	switch method {
	case "AddComponent", "AddChild", "GetComponent", "RemoveComponent", "add_component", "add_child", "get_component", "remove_component":
		return fmt.Sprintf("%s(%q)", snakeCase(method), typeName)
	case "AddComponentWithId":
		return fmt.Sprintf("add_component(%q)", typeName)
	case "AddChildWithId":
		return fmt.Sprintf("add_child(%q, id = ...)", typeName)
	case "GetChild", "get_child":
		return "get_child(id)"
	case "GetParent":
		return "parent"
	}
	return ""
}

func hintForGeneric(method, typeName string) string {
	if counterpart := counterpartOf(method, typeName); counterpart != "" {
		return fmt.Sprintf("Starlark writes %s for %s<%s>()", counterpart, method, typeName)
	}
	return "Starlark has no type arguments; a type is given by its name, in quotes"
}

// prepare instruments code that has been parsed from text, or else adds any hint to the parser's error.
func (r *Runtime) prepare(root syntax.Node, parseErr error, at engine.Source, text string) error {
	if parseErr != nil {
		return withSyntaxHint(parseErr, at, text)
	}
	if err := r.instrument(root, at); err != nil {
		return err
	}
	return refuseTypeArguments(root)
}

func withSyntaxHint(err error, at engine.Source, text string) error {
	var parse syntax.Error
	if !errors.As(err, &parse) {
		return err
	}
	lines := strings.Split(text, "\n")
	i := int(parse.Pos.Line) - max(at.Line, 1)
	if i < 0 || i >= len(lines) {
		return err
	}
	if hint := hintForLine(lines[i]); hint != "" {
		parse.Msg += "; " + hint
	}
	return parse
}

// refuseTypeArguments finds AddComponent<Bag, int>(5), which parses as two comparisons.
func refuseTypeArguments(root syntax.Node) (err error) {
	syntax.Walk(root, func(n syntax.Node) bool {
		less, isBinary := n.(*syntax.BinaryExpr)
		if !isBinary || less.Op != syntax.LT {
			return err == nil
		}
		method, isMethod := less.X.(*syntax.DotExpr)
		argument, isName := less.Y.(*syntax.Ident)
		if isMethod && isName && strings.HasPrefix(method.Name.Name, "Add") && counterpartOf(method.Name.Name, argument.Name) != "" {
			err = &Error{At: sourceOf(less.OpPos), Message: hintForGeneric(method.Name.Name, argument.Name) + "; " + fieldsHint}
		}
		return err == nil
	})
	return err
}

// withFieldsHint is for the error of add_child or add_component about their arguments without names.
func (a builtinArgs) withFieldsHint(err error) error {
	if len(a.args) < 2 {
		return err
	}
	return fmt.Errorf("%w; %s", err, fieldsHint)
}

// RefuseCSharp returns an error for the name of a C# source file.
func RefuseCSharp(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".cs") {
		return nil
	}
	return fmt.Errorf("%s is C#, and a model is Starlark; etctl record traces the built game as it runs, and etctl import makes a module of its types", path)
}
