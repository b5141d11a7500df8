package script

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// Starlark does not tell when a list or dict is changed in place, and comparing
// copies at every call would cost more than most calls. So the compiler marks
// the attribute in x.items.append(1) or x.stats[k] = 1, by a character that no
// name can hold, and an entity that is asked for it knows what is coming.
const (
	addsMark   = '\x01' // the old contents stay
	resetsMark = '\x02'
)

func editOf(method string) byte {
	switch method {
	case "append", "extend", "insert", "add", "setdefault":
		return addsMark
	case "clear", "pop", "popitem", "remove", "discard", "update":
		return resetsMark
	}
	return 0
}

// prepare marks the edits in parsed code. It refuses code that is so deep, as a
// sum of a million terms is, that compiling it would overflow the stack.
func prepare(root syntax.Node, at engine.Source) (err error) {
	depth := 0
	syntax.Walk(root, func(n syntax.Node) bool {
		if depth > deepestCode {
			err = &Error{At: at, Message: fmt.Sprintf("the code nests more than %d levels deep", deepestCode)}
		}
		if n == nil {
			depth--
		} else if err == nil {
			depth++
		}
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if target, ok := n.LHS.(*syntax.IndexExpr); ok {
				markContainer(target.X, resetsMark)
			}
		case *syntax.CallExpr:
			if method, ok := n.Fn.(*syntax.DotExpr); ok && editOf(method.Name.Name) != 0 {
				markContainer(method.X, editOf(method.Name.Name))
			}
		}
		return err == nil
	})
	return err
}

func markContainer(x syntax.Expr, mark byte) {
	for index, ok := x.(*syntax.IndexExpr); ok; index, ok = x.(*syntax.IndexExpr) {
		x = index.X
	}
	if attribute, ok := x.(*syntax.DotExpr); ok {
		attribute.Name.Name = string(mark) + attribute.Name.Name
	}
}

func cutEditMark(name string) (field string, mark byte) {
	if name != "" && (name[0] == addsMark || name[0] == resetsMark) {
		return name[1:], name[0]
	}
	return name, 0
}

func withoutEditMarks(message string) string {
	return strings.NewReplacer("."+string(addsMark), ".", "."+string(resetsMark), ".").Replace(message)
}

// An edit is a container that the running call changes in place.
type edit struct {
	entity    engine.Entity
	field     string
	container starlark.Value
	resets    bool
}

// lend returns a field that is about to be changed in place.
func (e *entity) lend(field string, mark byte) (starlark.Value, error) {
	r := e.class.runtime
	v, err := e.Attr(field)
	switch declared := e.class.typ.FieldIndex(field) >= 0; {
	case err != nil || !declared && e.ref.Extra(field) == nil:
		return v, err
	case r.exec.readOnly:
		return nil, r.mayChange("changing " + field)
	case declared && e.data == nil:
		return nil, fmt.Errorf("%s is a field of a Go type, which cannot be changed in place; assign a whole new value", field)
	}
	x, next := r.exec, edit{e.ref, field, v, mark == resetsMark}
	for _, known := range x.edits[max(len(x.edits)-4, 0):] {
		if known.entity == next.entity && known.field == field && known.resets == next.resets {
			return v, nil
		}
	}
	if r.world.Observed() {
		x.edits = append(x.edits, next)
	}
	return v, nil
}

// reportEdits tells the observers, as a call ends, of its edits from base on.
func (r *Runtime) reportEdits(x *exec, base int) {
	for _, e := range x.edits[base:] {
		r.world.NotifyWrite(&engine.Write{Entity: e.entity, Field: e.field, Value: snapshot(e.container, traceBudget), InPlace: true, Adds: !e.resets})
	}
	clear(x.edits[base:])
	x.edits = x.edits[:base]
}
