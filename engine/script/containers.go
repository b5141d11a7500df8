package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine/value"
)

// These are all the ways in which Starlark can change a list, dict or set. Each
// lets Starlark do it, and then tells a [change] what has happened.

// A watchedList is the x of x[i] = v.
type watchedList struct {
	*starlark.List
	runtime *Runtime
}

// A watchedDict is the x of x[k] = v.
type watchedDict struct {
	*starlark.Dict
	runtime *Runtime
}

func (r *Runtime) watchItems(v starlark.Value) (starlark.Value, error) {
	r.containerChanges++
	switch v := v.(type) {
	case *starlark.List:
		return watchedList{v, r}, nil
	case *starlark.Dict:
		return watchedDict{v, r}, nil
	}
	return v, nil
}

func (l watchedList) SetIndex(i int, v starlark.Value) error {
	c, err := l.runtime.beginChange(l.List)
	if err != nil {
		return err
	}
	if err := l.List.SetIndex(i, v); err != nil {
		return explainFrozen(err)
	}
	c.noteItem(l.List, i)
	c.addEdit(value.EditPut, starlark.MakeInt(i), l.Index(i))
	c.longs = longsAt(i, l.Len(), c.longs)
	c.end()
	return nil
}

func (d watchedDict) SetKey(key, v starlark.Value) error {
	c, err := d.runtime.beginChange(d.Dict)
	if err != nil {
		return err
	}
	old, _, _ := d.Get(key) // SetKey has the same error
	if err := d.Dict.SetKey(key, v); err != nil {
		return explainFrozen(err)
	}
	if isMutable(v) && v == old { // as after x[k] += [1], which was a change of its own
		return nil
	}
	c.noteEntry(d.Dict, key)
	if c.longs != nil {
		c.longs = longsUnder(pathStep{key: snapshot(key, fullBudget)}, c.longs)
	}
	c.end()
	return nil
}

func (r *Runtime) watchInPlace(right starlark.Value) (starlark.Value, error) {
	r.containerChanges++
	return r.exec.inPlace.unlessNumber(right), nil
}

// applyInPlace is += and |=, which are extend on a list and update on a dict.
func (r *Runtime) applyInPlace(op syntax.Token, left, right starlark.Value) (starlark.Value, error) {
	_, toList := left.(*starlark.List)
	_, toDict := left.(*starlark.Dict)
	_, ofItems := right.(starlark.Iterable)
	_, ofDict := right.(*starlark.Dict)
	var err error
	switch {
	case op == syntax.PLUS && toList && ofItems:
		_, err = r.changeByMethod(left, "extend", starlark.Tuple{right}, nil)
	case op == syntax.PIPE && toDict && ofDict:
		_, err = r.changeByMethod(left, "update", starlark.Tuple{right}, nil)
	default:
		return r.concatenate(op, left, right)
	}
	return left, err
}

var changingMethods = []string{"add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update"}

func (r *Runtime) newGuardedMethods() map[string]*starlark.Builtin {
	methods := r.boundedMethods()
	for _, name := range changingMethods {
		methods[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return r.changeByMethod(b.Receiver(), name, args, kwargs)
		})
	}
	return methods
}

// A guardedValue is the x of x.append. It gives our guarded methods in place of
// Starlark's own, so they stay guarded when they are stored or passed on.
type guardedValue struct {
	starlark.HasAttrs
	runtime *Runtime
}

func (r *Runtime) watchMethods(v starlark.Value) (starlark.Value, error) {
	switch v.(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set, starlark.String:
		return guardedValue{v.(starlark.HasAttrs), r}, nil
	}
	return v, nil
}

func (v guardedValue) Attr(name string) (starlark.Value, error) {
	method, err := v.HasAttrs.Attr(name)
	if guarded := v.runtime.guardedMethods[name]; method != nil && guarded != nil {
		return guarded.BindReceiver(v.HasAttrs), nil
	}
	return method, err
}

// invokeNative calls Starlark's own method.
func (r *Runtime) invokeNative(receiver starlark.Value, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	method, err := receiver.(starlark.HasAttrs).Attr(name)
	if err != nil {
		return nil, err
	}
	return method.(*starlark.Builtin).CallInternal(r.exec.thread, args, kwargs)
}

// A methodUse is one use of a method that may change its receiver, with its arguments
// and its result.
type methodUse struct {
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
	result starlark.Value
	// length is the receiver's length before the method ran. Removed is the index of the
	// item that a list's remove takes out.
	length, removed int
}

func (r *Runtime) changeByMethod(container starlark.Value, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r.containerChanges++
	c, err := r.beginChange(container)
	if err != nil {
		return nil, err
	}
	use := methodUse{name: name, args: args, kwargs: kwargs, length: starlark.Len(container)}
	if name == "extend" || name == "update" {
		if err := r.checkGrowth(container, name, args); err != nil {
			return nil, err
		}
	}
	if list, ok := container.(*starlark.List); ok && name == "remove" && c.observed() {
		index, _ := r.invokeNative(list, "index", args, kwargs) // remove has the same error
		if index != nil {
			use.removed, _ = starlark.AsInt32(index)
		}
	}
	use.result, err = r.invokeNative(container, name, args, kwargs)
	switch {
	case !c.indexed():
	case err != nil && name == "update": // which may have got half way
		c.noteUnknownChange()
	case err != nil:
	case name == "clear" && use.length > 0:
		c.addEdit(value.EditPut, nil, container)
	default:
		c.describe(use)
	}
	c.end()
	return use.result, explainFrozen(err)
}

// noteUnknownChange reports the whole container as replaced, when it is not known which
// parts have changed.
func (c *change) noteUnknownChange() {
	if dict, ok := c.container.(*starlark.Dict); ok {
		for _, key := range dict.Keys() {
			c.noteEntry(dict, key)
		}
	}
	c.edits = nil
	c.addEdit(value.EditPut, nil, c.container)
}

// describe works out the edits that a method has made.
func (c *change) describe(use methodUse) {
	switch container := c.container.(type) {
	case *starlark.List:
		c.describeListMethod(container, use)
	case *starlark.Dict:
		c.describeDictMethod(container, use)
	case *starlark.Set:
		c.describeSetMethod(container, use)
	}
	switch use.name {
	case "append", "insert", "add":
		c.longs = longsUnder(pathStep{length: 1}, c.longs)
	case "setdefault":
		c.longs = longsUnder(pathStep{key: snapshot(use.args[0], fullBudget)}, c.longs)
	}
}

func (c *change) describeListMethod(list *starlark.List, use methodUse) {
	index := -1 // as pop takes it
	if len(use.args) > 0 && (use.name == "insert" || use.name == "pop") {
		_ = starlark.AsInt(use.args[0], &index) // the method has accepted it
	}
	if index < 0 {
		index += use.length
	}
	index = min(max(index, 0), use.length)
	switch use.name {
	case "append", "extend":
		c.noteInserted(list, use.length, list.Len())
	case "insert":
		c.noteShifted()
		c.noteInserted(list, index, index+1)
	case "pop":
		if index < list.Len() {
			c.noteShifted()
		}
		c.addEdit(value.EditDelete, starlark.MakeInt(index), nil)
	case "remove":
		c.noteShifted()
		c.addEdit(value.EditDelete, starlark.MakeInt(use.removed), nil)
	}
}

func (c *change) describeDictMethod(dict *starlark.Dict, use methodUse) {
	switch {
	case use.name == "update":
		entries := new(starlark.Dict)
		_, _ = c.invokeNative(entries, "update", use.args, use.kwargs) // it has worked once
		for _, key := range entries.Keys() {
			c.noteEntry(dict, key)
		}
	case dict.Len() == use.length:
	case use.name == "setdefault":
		c.noteEntry(dict, use.args[0])
	case use.name == "pop":
		c.addEdit(value.EditDelete, use.args[0], nil)
	case use.name == "popitem":
		c.addEdit(value.EditDelete, use.result.(starlark.Tuple)[0], nil)
	}
}

func (c *change) describeSetMethod(set *starlark.Set, use methodUse) {
	switch {
	case set.Len() == use.length || !c.observed():
	case use.name == "add":
		c.addEdit(value.EditInsert, starlark.MakeInt(use.length), use.args)
	case use.name == "update":
		added := slices.Collect(set.Elements())[use.length:]
		c.addEdit(value.EditInsert, starlark.MakeInt(use.length), starlark.Tuple(added))
	case use.name == "pop":
		c.addEdit(value.EditDiscard, nil, use.result)
	default:
		c.addEdit(value.EditDiscard, nil, use.args[0])
	}
}
