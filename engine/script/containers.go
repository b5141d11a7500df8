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
	c.tookItem(l.List, i)
	c.record(value.EditPut, starlark.MakeInt(i), l.Index(i))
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
	c.tookEntry(d.Dict, key)
	if c.longs != nil {
		c.longs = longsUnder(pathStep{key: snapshot(key, fullBudget)}, c.longs)
	}
	c.end()
	return nil
}

func (r *Runtime) watchInPlace(right starlark.Value) (starlark.Value, error) {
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

// guardedValue is the x of x.append. Its methods are the guarded ones, which stay so wherever they are passed.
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

// callNative calls Starlark's own method.
func (r *Runtime) callNative(receiver starlark.Value, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	method, err := receiver.(starlark.HasAttrs).Attr(name)
	if err != nil {
		return nil, err
	}
	return method.(*starlark.Builtin).CallInternal(r.exec.thread, args, kwargs)
}

// A methodCall is a call of a method that may change its receiver.
type methodCall struct {
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
	result starlark.Value
	// length is the receiver's before the call, and removed the index that remove finds in a list.
	length, removed int
}

func (r *Runtime) changeByMethod(container starlark.Value, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	c, err := r.beginChange(container)
	if err != nil {
		return nil, err
	}
	call := methodCall{name: name, args: args, kwargs: kwargs, length: starlark.Len(container)}
	if name == "extend" || name == "update" {
		if err := r.checkGrowth(container, name, args); err != nil {
			return nil, err
		}
	}
	if list, ok := container.(*starlark.List); ok && name == "remove" && c.observed() {
		index, _ := r.callNative(list, "index", args, kwargs) // remove has the same error
		if index != nil {
			call.removed, _ = starlark.AsInt32(index)
		}
	}
	call.result, err = r.callNative(container, name, args, kwargs)
	switch {
	case !c.indexed():
	case err != nil && name == "update": // which may have got half way
		c.tookAll()
	case err != nil:
	case name == "clear" && call.length > 0:
		c.record(value.EditPut, nil, container)
	default:
		c.describe(call)
	}
	c.end()
	return call.result, explainFrozen(err)
}

// tookAll is for a change of which nothing is known.
func (c *change) tookAll() {
	if dict, ok := c.container.(*starlark.Dict); ok {
		for _, key := range dict.Keys() {
			c.tookEntry(dict, key)
		}
	}
	c.edits = nil
	c.record(value.EditPut, nil, c.container)
}

func (c *change) describe(call methodCall) {
	switch container := c.container.(type) {
	case *starlark.List:
		c.describeListCall(container, call)
	case *starlark.Dict:
		c.describeDictCall(container, call)
	case *starlark.Set:
		c.describeSetCall(container, call)
	}
	switch call.name {
	case "append", "insert", "add":
		c.longs = longsUnder(pathStep{length: 1}, c.longs)
	case "setdefault":
		c.longs = longsUnder(pathStep{key: snapshot(call.args[0], fullBudget)}, c.longs)
	}
}

func (c *change) describeListCall(list *starlark.List, call methodCall) {
	index := -1 // as pop takes it
	if len(call.args) > 0 && (call.name == "insert" || call.name == "pop") {
		_ = starlark.AsInt(call.args[0], &index) // the method has accepted it
	}
	if index < 0 {
		index += call.length
	}
	index = min(max(index, 0), call.length)
	switch call.name {
	case "append", "extend":
		c.inserted(list, call.length, list.Len())
	case "insert":
		c.shifted()
		c.inserted(list, index, index+1)
	case "pop":
		if index < list.Len() {
			c.shifted()
		}
		c.record(value.EditDelete, starlark.MakeInt(index), nil)
	case "remove":
		c.shifted()
		c.record(value.EditDelete, starlark.MakeInt(call.removed), nil)
	}
}

func (c *change) describeDictCall(dict *starlark.Dict, call methodCall) {
	switch {
	case call.name == "update":
		entries := new(starlark.Dict)
		_, _ = c.callNative(entries, "update", call.args, call.kwargs) // it has worked once
		for _, key := range entries.Keys() {
			c.tookEntry(dict, key)
		}
	case dict.Len() == call.length:
	case call.name == "setdefault":
		c.tookEntry(dict, call.args[0])
	case call.name == "pop":
		c.record(value.EditDelete, call.args[0], nil)
	case call.name == "popitem":
		c.record(value.EditDelete, call.result.(starlark.Tuple)[0], nil)
	}
}

func (c *change) describeSetCall(set *starlark.Set, call methodCall) {
	switch {
	case set.Len() == call.length || !c.observed():
	case call.name == "add":
		c.record(value.EditInsert, starlark.MakeInt(call.length), call.args)
	case call.name == "update":
		added := slices.Collect(set.Elements())[call.length:]
		c.record(value.EditInsert, starlark.MakeInt(call.length), starlark.Tuple(added))
	case call.name == "pop":
		c.record(value.EditDiscard, nil, call.result)
	default:
		c.record(value.EditDiscard, nil, call.args[0])
	}
}
