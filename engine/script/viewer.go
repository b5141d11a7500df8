package script

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A Moment is the point of a trace at which a [Viewer] evaluates.
type Moment interface {
	Mirror() *trace.Mirror
	// FinalTypes lists the types as they are at the end of the run.
	FinalTypes() []*trace.Type
	// OpenCalls lists the calls that it is paused in, outermost first.
	OpenCalls() []trace.Event
}

// A Viewer evaluates expressions on the tree of a trace. They read as they did in
// the live run, but can change nothing, and none of the run's own code is there to call.
type Viewer struct {
	// runtime has an empty world, and lends its compiler and its limits.
	runtime *Runtime
	moment  Moment
	// builtins holds what is there before any of the trace's names.
	builtins starlark.StringDict
	// copies holds those of large containers, which a condition may read for one entity after another.
	copies map[containerID]starlark.Value
}

// A containerID is the same only for the same container, since a value never changes.
type containerID struct {
	firstItem *value.Value
	firstPair *value.Pair
	length    int
}

// largeContainerID tells the Id of a container that has many items, or holds one that has.
func largeContainerID(v value.Value) (id containerID, isLarge bool) {
	const many = 32
	if items := v.Items(); len(items) > 0 {
		id = containerID{firstItem: &items[0], length: len(items)}
	} else if pairs := v.Pairs(); len(pairs) > 0 {
		id = containerID{firstPair: &pairs[0], length: len(pairs)}
	}
	holdsLarge := func(inner value.Value) bool {
		_, isLarge := largeContainerID(inner)
		return isLarge
	}
	return id, id.length > many || slices.ContainsFunc(v.Items(), holdsLarge) ||
		slices.ContainsFunc(v.Pairs(), func(p value.Pair) bool { return holdsLarge(p.Value) })
}

// inTrace is where nothing that changes the tree is allowed.
const inTrace = "in a trace, which can only be read"

// NewViewer never calls the host's Read or Entity.
func NewViewer(moment Moment, host Host) (*Viewer, error) {
	empty, err := engine.New(engine.Options{})
	if err != nil {
		return nil, err
	}
	v := &Viewer{runtime: New(empty, host), moment: moment, copies: map[containerID]starlark.Value{}}
	v.runtime.exec = v.runtime.newLookingExec(inTrace)
	v.runtime.wrapReference = func(ref value.Value) starlark.Value {
		who, _ := ref.Referent().(trace.Who)
		return &recordedEntity{v, who}
	}
	v.builtins = v.runtime.names.values
	for name, body := range map[string]builtin{"now": v.now, "time": noTime, "find": v.find, atName: v.at} {
		v.builtins[name] = starlark.NewBuiltin(name, body)
	}
	return v, nil
}

// Value is [Runtime.Value].
func (v *Viewer) Value(code Code) (_ value.Value, text string, _ error) {
	if err := v.prepare(code); err != nil {
		return value.Value{}, "", err
	}
	result, text, err := v.runtime.Value(code)
	return result, text, explainReadOnly(err)
}

// Test is [Runtime.Test].
func (v *Viewer) Test(code Code) (holds bool, found string, _ error) {
	if err := v.prepare(code); err != nil {
		return false, "", err
	}
	holds, found, err := v.runtime.Test(code)
	return holds, found, explainReadOnly(err)
}

// Condition is [Runtime.Condition]. Self may be nil.
func (v *Viewer) Condition(code Code) (func(self trace.Node) (bool, error), error) {
	if err := v.prepare(code); err != nil {
		return nil, err
	}
	test, err := v.runtime.compileCondition(code, v)
	if err != nil {
		return nil, err
	}
	return func(self trace.Node) (bool, error) { return test(v.wrap(self)) }, nil
}

// CheckTime is [Runtime.CheckTime].
func (v *Viewer) CheckTime(began time.Time) error { return v.runtime.CheckTime(began) }

// Names lists what typed code can refer to.
func (v *Viewer) Names() []string {
	v.showNames()
	return v.runtime.Names(false)
}

// prepare refuses code that needs a value which the trace does not hold.
func (v *Viewer) prepare(code Code) error {
	v.runtime.BeginCommand()
	v.showNames()
	expr, err := v.runtime.parseExpr(code.At, code.Text)
	if err != nil {
		return v.runtime.explain(err, 0)
	}
	var missing error
	note := func(name string) bool {
		if held := v.moment.Mirror().Variables()[name]; held.Kind() == value.KindOpaque && missing == nil {
			missing = fmt.Errorf("%s was %s, and of the names of a run a trace holds only entities and constant values", name, held.Text())
		}
		return true
	}
	_, _ = resolve.ExprOptions(dialect, expr, note, starlark.Universe.Has) // evaluating it reports any other fault
	return missing
}

// showNames gives the runtime the names of the present moment.
func (v *Viewer) showNames() {
	names := maps.Clone(v.builtins)
	for name := range v.moment.Mirror().Variables() {
		names[name] = v.variable(name)
	}
	if len(v.moment.OpenCalls()) > 0 {
		names["self"], names["event"] = v.self(), v.currentEvent()
	}
	v.runtime.names.values = names
}

func (v *Viewer) variable(name string) starlark.Value {
	if held, known := v.moment.Mirror().Variables()[name]; known {
		return v.frozen(held)
	}
	return v.builtins[name]
}

// frozen makes a copy that refuses changes, as they would be lost.
func (v *Viewer) frozen(held value.Value) starlark.Value {
	const mostKept = 16
	id, isLarge := largeContainerID(held)
	if kept := v.copies[id]; kept != nil {
		return kept
	}
	copied := v.runtime.starlarkValue(held)
	copied.Freeze()
	if isLarge {
		if len(v.copies) == mostKept {
			clear(v.copies)
		}
		v.copies[id] = copied
	}
	return copied
}

func (v *Viewer) mayBeField(name string) bool {
	// Neither a placeholder nor a real game's class declares its fields.
	mayHave := func(t *trace.Type) bool { return t.Field(name) != nil || t.Has(trace.Placeholder) || t.FullName != "" }
	return slices.ContainsFunc(append(v.moment.Mirror().Types(), v.moment.FinalTypes()...), mayHave)
}

// self is the entity of the innermost system.
func (v *Viewer) self() starlark.Value {
	if who := trace.Self(v.moment.OpenCalls()); !who.IsNobody() {
		return &recordedEntity{v, who}
	}
	return starlark.None
}

func (v *Viewer) currentEvent() starlark.Value {
	for _, open := range slices.Backward(v.moment.OpenCalls()) {
		if open.System.Phase != trace.Handler {
			continue
		}
		published := &event{name: open.System.Subject, scene: v.wrap(v.moment.Mirror().Find(open.Other.Number))}
		for _, carried := range open.Values {
			published.values = append(published.values, Assignment{carried.Name, Literal{value: v.frozen(carried.Value)}})
		}
		return published
	}
	return starlark.None
}

// wrap returns None for nil.
func (v *Viewer) wrap(n trace.Node) starlark.Value {
	if n == nil {
		return starlark.None
	}
	return &recordedEntity{v, n.Who()}
}

func (v *Viewer) wrapAll(nodes iter.Seq[trace.Node]) starlark.Value {
	var list []starlark.Value
	for n := range nodes {
		list = append(list, v.wrap(n))
	}
	v.runtime.charge(entitySteps * len(list))
	return starlark.NewList(list)
}

func (v *Viewer) typeArgument(b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (name string, _ error) {
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "type", &name); err != nil {
		return "", err
	}
	_, err := trace.LookupType(v.moment.Mirror(), name)
	return name, err
}

func (v *Viewer) now(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return starlark.MakeInt64(v.moment.Mirror().Now()), starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 0)
}

func (v *Viewer) find(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	name, err := v.typeArgument(b, args, kwargs)
	if err != nil {
		return nil, err
	}
	tree := v.moment.Mirror()
	v.runtime.charge(int(tree.Registered()) / entitySteps) // which it looks through
	return v.wrapAll(tree.Nodes(name)), nil
}

func (v *Viewer) at(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var number int64
	if err := starlark.UnpackPositionalArgs("@", args, kwargs, 1, &number); err != nil {
		return nil, err
	}
	n, err := trace.LookupNumber(v.moment.Mirror(), number)
	return v.wrap(n), err
}

// explainReadOnly gives the true reason why a container of a trace cannot be changed.
func explainReadOnly(err error) error {
	var inScript *Error
	if errors.As(err, &inScript) && strings.Contains(inScript.Message, " frozen ") {
		inScript.Message = "changing a field is not allowed " + inTrace
	}
	return err
}

func noTime(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
	return nil, errors.New("a trace does not have time(); now() gives the tick")
}
