package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine/value"
)

// A longMark says which integers of a value were written as long(...).
//
// Starlark has one kind of integer, so outside a declaration long(5) is just 5. The
// compiler therefore finds long(...) in the code of a value, and when that value is
// written to a field, the entity is told which integers to store as int64.
type longMark struct {
	// keyword names the argument of add_child or add_component that has the value. It is
	// empty for any other write.
	keyword string
	shape   *value.Shape
	// depth is the stack depth of the function that writes the value. It keeps a function
	// that runs before that write from taking the mark for a write of its own.
	depth int
}

// longsIn says where long(...) stands in an expression, or returns nil.
func longsIn(x syntax.Expr) *value.Shape {
	switch x := x.(type) {
	case *syntax.ParenExpr:
		return longsIn(x.X)
	case *syntax.CallExpr:
		fn, _ := x.Fn.(*syntax.Ident)
		if fn != nil && fn.Name == "long" {
			return &value.Shape{Kind: value.KindInt64}
		}
		if fn != nil && (fn.Name == "pairs" || fn.Name == "set") && len(x.Args) == 1 {
			return longsIn(x.Args[0])
		}
	case *syntax.ListExpr:
		return longsInList(x.List)
	case *syntax.TupleExpr:
		return longsInList(x.List)
	case *syntax.DictExpr:
		return longsInDict(x.List)
	case *syntax.Comprehension:
		if x.Curly {
			return longsInDict([]syntax.Expr{x.Body})
		}
		return longsInList([]syntax.Expr{x.Body})
	}
	return nil
}

func longsInList(items []syntax.Expr) *value.Shape {
	list := &value.Shape{Kind: value.KindList}
	for _, item := range items {
		longs := longsIn(item)
		list.Positions = append(list.Positions, longs)
		list.Item = list.Item.Or(longs)
	}
	if list.Item == nil {
		return nil
	}
	if !list.Item.IsContainer() && slices.Contains(list.Positions, nil) { // a tuple, such as [1000, long(5)]
		list.Item = nil
	} else {
		list.Positions = nil
	}
	return list
}

func longsInDict(entries []syntax.Expr) *value.Shape {
	dict := &value.Shape{Kind: value.KindDict, Members: map[string]*value.Shape{}}
	for _, x := range entries {
		entry := x.(*syntax.DictEntry)
		dict.Key = dict.Key.Or(longsIn(entry.Key))
		longs := longsIn(entry.Value)
		switch key, _ := entry.Key.(*syntax.Literal); {
		case longs == nil:
		case key != nil && key.Token == syntax.STRING:
			dict.Members[value.String(key.Value.(string)).String()] = longs
		default: // no class has such a key, so this is a dictionary, whose values have one type
			dict.Item = dict.Item.Or(longs)
			dict.Uniform = true
		}
	}
	if dict.Key == nil && dict.Item == nil && len(dict.Members) == 0 {
		return nil
	}
	dict.Uniform = dict.Uniform || dict.Key != nil
	return dict
}

// markLongs passes x through the hook if it has longs.
func (r *Runtime) markLongs(x syntax.Expr, keyword string, at syntax.Position) syntax.Expr {
	longs := longsIn(x)
	if longs == nil {
		return x
	}
	number := &syntax.Literal{Token: syntax.INT, TokenPos: at, Value: int64(len(r.longMarks))}
	r.longMarks = append(r.longMarks, longMark{keyword: keyword, shape: longs})
	return throughHook(longsHook, &syntax.TupleExpr{List: []syntax.Expr{number, x}}, at)
}

// markLongArguments marks the arguments that a method puts in a field.
func (r *Runtime) markLongArguments(expr *syntax.CallExpr) {
	method, _ := expr.Fn.(*syntax.DotExpr)
	if method == nil || len(expr.Args) == 0 {
		return
	}
	switch last := &expr.Args[len(expr.Args)-1]; method.Name.Name {
	case "append", "insert", "add", "extend", "update", "setdefault":
		*last = r.markLongs(*last, "", expr.Lparen)
	case "add_child", "add_component":
		for _, argument := range expr.Args {
			if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
				named.Y = r.markLongs(named.Y, named.X.(*syntax.Ident).Name, expr.Lparen)
			}
		}
	}
}

// noteLongs is the hook for a tuple of a mark's number and a value. It keeps the mark
// for the coming write, and returns the value.
func (r *Runtime) noteLongs(marked starlark.Value) (starlark.Value, error) {
	number, err := starlark.AsInt32(marked.(starlark.Tuple)[0])
	mark := r.longMarks[number]
	mark.depth = r.exec.functionDepth()
	r.exec.longs = append(r.exec.longs, mark)
	return marked.(starlark.Tuple)[1], err
}

// functionDepth is the depth of the Starlark stack, not counting a builtin on top of it.
func (x *exec) functionDepth() int {
	depth := x.thread.CallStackDepth()
	if depth > 0 {
		if _, inBuiltin := x.thread.DebugFrame(0).Callable().(*starlark.Builtin); inBuiltin {
			depth--
		}
	}
	return depth
}

// longsAt is [longsUnder] for one item of a list that may be a tuple, such as [1000, long(5)].
func longsAt(index, length int, longs *value.Shape) *value.Shape {
	const longestTuple = 4
	if longs == nil || length > longestTuple {
		return longsUnder(pathStep{length: length}, longs)
	}
	list := &value.Shape{Kind: value.KindList, Positions: make([]*value.Shape, length)}
	list.Positions[index] = longs
	return list
}

// takeLongs returns the longs of the value that is being written, if it has any.
func (x *exec) takeLongs(keyword string) *value.Shape {
	for i, mark := range slices.Backward(x.longs) {
		if mark.keyword == keyword && mark.depth == x.functionDepth() {
			x.longs = slices.Delete(x.longs, i, i+1)
			return mark.shape
		}
	}
	return nil
}

// longsUnder describes a container that has longs in its part at a key or index.
func longsUnder(step pathStep, longs *value.Shape) *value.Shape {
	switch {
	case longs == nil:
		return nil
	case step.length > 0:
		return &value.Shape{Kind: value.KindList, Item: longs}
	case step.key.Kind() == value.KindString:
		return &value.Shape{Kind: value.KindDict, Members: map[string]*value.Shape{step.key.String(): longs}}
	}
	return &value.Shape{Kind: value.KindDict, Item: longs, Uniform: true}
}
