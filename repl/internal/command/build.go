package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

var asFlag = syntax.Flag{Name: "as", Value: "NAME", About: "name it; the name follows a transfer"}

func buildCommands() []*Command {
	pooled := syntax.Flag{Name: "pooled", About: "take it from the pool, and return it there; the pool does not reset fields"}
	childFlags := []syntax.Flag{asFlag, pooled, {Name: "id", Value: "N", About: "its Id, in place of a fresh one"}, {Name: "count", Value: "N", About: "create N of them"}}
	const values = "A value must have the type of its field. The fields are set before awake runs. " +
		"A type that no module declares has the fields that its restored entities were stored with."
	return []*Command{{
		Name: "scene", Params: "NAME", Action: changes(ofTree, addScene),
		Flags:    []syntax.Flag{{Name: "kind", Value: "KIND", About: "its kind, to which a handler can be limited; Map by default"}},
		Summary:  "Add a scene under root, known by its name",
		Examples: []string{"scene map1", "scene gate --kind Gate"},
	}, {
		Name: "new", Params: "TYPE [field=value...]", Flags: childFlags, Action: changes(ofTree, addToRoot),
		Summary: "Add a child of root", Details: values,
		Examples: []string{"new Unit Name=Ann --as hero", "new Bullet --pooled --count 100"},
	}, {
		Name: "child", Params: "E TYPE [field=value...]", Flags: childFlags, Action: changes(ofTree, addChild),
		Summary: "Add a child", Details: values,
		Examples: []string{"child hero/Bag Item Count=3", "child map1 Unit --id 1001"},
	}, {
		Name: "component", Params: "E TYPE [field=value...]", Flags: []syntax.Flag{asFlag, pooled}, Action: changes(ofTree, addComponent),
		Summary: "Add a component, of which an entity has one per type", Details: values,
		Examples: []string{"component hero Bag Capacity=40"},
	}, {
		Name: "remove", Params: "E TYPE", Action: changes(ofTree, removeComponent),
		Summary: "Unlink a component, and then dispose it", Examples: []string{"remove hero Bag"},
	}, {
		Name: "move", Params: "E PARENT", Action: changes(ofTree, move),
		Summary:  "Give a child another parent",
		Details:  "It keeps its instance number and its places in the queues, and no system runs.",
		Examples: []string{"move hero/Bag/Item[0] chest"},
	}, {
		Name: "dispose", Params: "E", Action: changes(ofTree, dispose),
		Summary: "Dispose an entity and all below it", Examples: []string{"dispose @7"},
	}, {
		Name: "set", Params: "E field=value...", Action: changes(ofFields, set),
		Summary: "Write fields, also while paused",
		Details: "A value must have the type of its field: the declared one, or else the one that it was stored with. " +
			"No change system runs; the change command runs those.",
		Examples: []string{"set hero Gold=100 Name=10086 Banned=false Target=@7", `set hero Position={"x": 1.5f, "y": 0f}`},
	}, {
		Name: "append", Params: "E FIELD field=value...", Action: changes(ofFields, appendItem),
		Summary: "Add a document to the list in a field, like those that are in it",
		Details: "It may have the fields that they have, with their types. It gets their _t if they have one, and a fresh _id if they have Ids. " +
			"Where they are of several classes, _t=CLASS picks one.",
		Examples: []string{"append hero/Bag Items ConfigId=5 Count=3"},
	}}
}

func addScene(w *target.Workspace, r *Request) (report.Result, error) {
	name := r.Arg(0)
	if err := w.Scripts.CheckName(name); err != nil {
		return nil, err
	}
	if old, _ := w.Scripts.Named(name); old.IsScene() && !old.Disposed() {
		return nil, fmt.Errorf("there is already a scene named %s: %v", name, old)
	}
	e, err := w.World.Root().AddScene(name, cmp.Or(r.Flag("kind"), "Map"))
	if e.IsZero() {
		return nil, err
	}
	w.Scripts.Name(e, name)
	return report.Confirm("created %s", w.Label(e)), err
}

// checkAs checks the name that --as gives, before anything changes.
func checkAs(w *target.Workspace, r *Request) error {
	if !r.Has("as") {
		return nil
	}
	return w.Scripts.CheckName(r.Flag("as"))
}

func nameAs(w *target.Workspace, r *Request, e engine.Entity) {
	if r.Has("as") {
		w.Scripts.Name(e, r.Flag("as"))
	}
}

func addToRoot(w *target.Workspace, r *Request) (report.Result, error) {
	return create(w, r, "root", r.Words, engine.Spec{})
}

func addChild(w *target.Workspace, r *Request) (report.Result, error) {
	return create(w, r, r.Arg(0), r.Words[1:], engine.Spec{})
}

func addComponent(w *target.Workspace, r *Request) (report.Result, error) {
	return create(w, r, r.Arg(0), r.Words[1:], engine.Spec{Component: true})
}

// create takes the words of the type and then of its fields.
func create(w *target.Workspace, r *Request, parentPath string, words []syntax.Word, spec engine.Spec) (report.Result, error) {
	parent, err := w.Entity(parentPath)
	if err != nil {
		return nil, err
	}
	t, err := w.World.Tools().LookupType(words[0].Text())
	if err != nil {
		return nil, withAppendHint(err, parent, parentPath)
	}
	fields, err := assignments(w, r, words[1:], valueUse{shapeOf: t.Tools().ShapeForNew})
	if err != nil {
		return nil, err
	}
	count, err := readSpec(w, r, &spec)
	if err != nil {
		return nil, err
	}
	var first, last engine.Entity
	var made int64
	if count > 1 {
		w.ShowProgress(&progress.Task{Name: "creating", Total: count, Done: func() int64 { return made }})
	}
	for ; made < count && err == nil; made++ {
		last, err = w.Scripts.Create(parent, t, spec, fields)
		if last.IsZero() {
			return nil, err
		}
		first = cmp.Or(first, last)
		err = cmp.Or(err, w.Point())
	}
	nameAs(w, r, first)
	if r.Output.Quiet {
		return nil, err
	}
	return append(confirmCreated(w, first, last, made), notGiven(t.Tools().StoredFields(), fields)...), err
}

func confirmCreated(w *target.Workspace, first, last engine.Entity, made int64) report.Result {
	switch {
	case made > 1:
		return report.Confirm("created %d of %s, from @%d to @%d", made, first.Type().Name(), first.Instance(), last.Instance())
	case first.Disposed():
		return report.Confirm("created %s, which is already disposed", w.Label(first))
	}
	return report.Confirm("created %s", w.Label(first))
}

// readSpec fills in what the flags say, and returns how many entities they ask for.
func readSpec(w *target.Workspace, r *Request, spec *engine.Spec) (count int64, err error) {
	spec.Pooled, spec.HasID = r.Has("pooled"), r.Has("id")
	if spec.HasID {
		if spec.ID, err = syntax.ID(r.Flag("id")); err != nil {
			return 0, err
		}
	}
	count, err = syntax.Number("--count", cmp.Or(r.Flag("count"), "1"), 1, math.MaxInt64)
	switch most := w.World.Options().Limits.Entities; {
	case err != nil:
		return 0, err
	case count > 1 && (spec.HasID || r.Has("as")):
		return 0, errors.New("--id and --as are for one entity, so they cannot go with --count")
	case count > int64(most-w.World.Len()+1):
		return 0, fmt.Errorf("that would make %w", &engine.LimitError{Limit: engine.LimitEntities, Max: most})
	}
	return count, checkAs(w, r)
}

func removeComponent(w *target.Workspace, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	t, err := w.World.Tools().LookupType(r.Arg(1))
	if err != nil {
		return nil, err
	}
	component := e.Component(t)
	if component.IsZero() {
		return report.Confirm("%s has no %s component, so nothing was removed", w.Label(e), t.Name()), nil
	}
	removed := report.Confirm("removed %v from %s", component, w.Label(e))
	return removed, e.RemoveComponent(t)
}

// twoEntities reads the first two arguments.
func twoEntities(w *target.Workspace, r *Request) (e, other engine.Entity, err error) {
	e, err = w.Entity(r.Arg(0))
	if err == nil {
		other, err = w.Entity(r.Arg(1))
	}
	return e, other, err
}

func move(w *target.Workspace, r *Request) (report.Result, error) {
	e, parent, err := twoEntities(w, r)
	if err == nil {
		err = e.Move(parent)
	}
	if err != nil {
		return nil, err
	}
	return report.Confirm("moved %s under %s", w.Label(e), w.Label(parent)), nil
}

func dispose(w *target.Workspace, r *Request) (report.Result, error) {
	world := w.World.Tools()
	if number, numbered := syntax.EntityNumber(r.Arg(0)); numbered && number < world.Registered() && world.Entity(number).IsZero() {
		return report.Confirm("@%d was already disposed", number), nil
	}
	e, err := w.Reference(r.Arg(0))
	if err != nil {
		return nil, err
	}
	if e.Disposed() {
		return report.Confirm("%s was already disposed", w.Label(e)), nil
	}
	// Once the disposal has begun, an error is that of a system, which reports it.
	err = e.Dispose()
	if !e.Disposed() {
		return nil, err
	}
	return report.Confirm("disposed %s", w.Label(e)), nil
}

func set(w *target.Workspace, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	fields, err := assignments(w, r, r.Words[1:], valueUse{shapeOf: e.Tools().Shape})
	if err != nil {
		return nil, err
	}
	return nil, w.Scripts.Set(e, fields)
}
