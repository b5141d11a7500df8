package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// FunctionNames lists, sorted, the functions that the modules and typed code have defined, nested and
// private ones included. Any of them may yet be run as a coroutine, a timer or a callback.
func (r *Runtime) FunctionNames() (names []string) {
	for _, m := range r.modules {
		for path, lines := range m.lines {
			names = append(names, definedIn(path, strings.Join(lines, "\n"))...)
		}
	}
	for _, v := range r.names.values {
		if fn, isFunction := v.(*starlark.Function); isFunction {
			names = append(names, fn.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// definedIn names the functions of a file that has been loaded.
func definedIn(path, text string) (names []string) {
	file, err := dialect.Parse(path, text, 0)
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if def, isDef := n.(*syntax.DefStmt); isDef {
			names = append(names, def.Name.Name)
		}
		return true
	})
	return names
}
