package repl

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/view"
)

var asFlag = flag{"as", "NAME", "name it; the name follows a transfer"}

func buildCommands() []*command {
	pooled := flag{"pooled", "", "take it from the pool, and return it there; the pool does not reset fields"}
	childFlags := []flag{asFlag, pooled, {"id", "N", "its Id, in place of a fresh one"}, {"count", "N", "create N of them"}}
	const values = "A value must have the type of its field. The fields are set before awake runs."
	return []*command{{
		name: "scene", params: "NAME", access: changes, run: addScene,
		flags:    []flag{{"kind", "KIND", "its kind, to which a handler can be limited; Map by default"}},
		summary:  "Add a scene under root, known by its name",
		examples: []string{"scene map1", "scene gate --kind Gate"},
	}, {
		name: "new", params: "TYPE [field=value...]", flags: childFlags, access: changes,
		run:     func(c *call) (result, error) { return c.create("root", c.args, engine.Spec{}) },
		summary: "Add a child of root", details: values,
		examples: []string{"new Unit Name=Ann --as hero", "new Bullet --pooled --count 100"},
	}, {
		name: "child", params: "E TYPE [field=value...]", flags: childFlags, access: changes,
		run:     func(c *call) (result, error) { return c.create(c.arg(0), c.args[1:], engine.Spec{}) },
		summary: "Add a child", details: values,
		examples: []string{"child hero/Bag Item Count=3", "child map1 Unit --id 1001"},
	}, {
		name: "component", params: "E TYPE [field=value...]", flags: []flag{asFlag, pooled}, access: changes,
		run:     func(c *call) (result, error) { return c.create(c.arg(0), c.args[1:], engine.Spec{Component: true}) },
		summary: "Add a component, of which an entity has one per type", details: values,
		examples: []string{"component hero Bag Capacity=40"},
	}, {
		name: "remove", params: "E TYPE", access: changes, run: removeComponent,
		summary: "Unlink a component, and then dispose it", examples: []string{"remove hero Bag"},
	}, {
		name: "move", params: "E PARENT", access: changes, run: move,
		summary:  "Give a child another parent",
		details:  "It keeps its instance number and its places in the queues, and no system runs.",
		examples: []string{"move hero/Bag/Item[0] chest"},
	}, {
		name: "dispose", params: "E", access: changes, run: dispose,
		summary: "Dispose an entity and all below it", examples: []string{"dispose @7"},
	}, {
		name: "set", params: "E field=value...", access: writes, run: set,
		summary: "Write fields, also while paused",
		details: "A value must have the type of its field: the declared one, or else the one that it was stored with. " +
			"No change system runs; the change command runs those.",
		examples: []string{"set hero Gold=100 Name=10086 Banned=false Target=@7", `set hero Position={"x": 1.5f, "y": 0f}`},
	}}
}

func addScene(c *call) (result, error) {
	name := c.arg(0)
	if err := c.script.CheckName(name); err != nil {
		return nil, err
	}
	if old, _ := c.script.Named(name); old.IsScene() && !old.Disposed() {
		return nil, fmt.Errorf("there is already a scene named %s: %v", name, old)
	}
	e, err := c.world.Root().AddScene(name, cmp.Or(c.flags["kind"], "Map"))
	if e.IsZero() {
		return nil, err
	}
	c.script.Name(e, name)
	return confirm("created %s", c.label(e)), err
}

// checkAs checks the name that --as gives, before anything changes.
func (c *call) checkAs() error {
	if !c.has("as") {
		return nil
	}
	return c.script.CheckName(c.flags["as"])
}

func (c *call) nameAs(e engine.Entity) {
	if c.has("as") && !e.IsZero() {
		c.script.Name(e, c.flags["as"])
	}
}

// create takes the type and then its fields.
func (c *call) create(parentPath string, words []word, spec engine.Spec) (result, error) {
	parent, err := c.entity(parentPath)
	if err != nil {
		return nil, err
	}
	t, err := c.world.Tools().LookupType(words[0].text())
	if err != nil {
		return nil, err
	}
	fields, err := c.assignments(words[1:], valueUse{shapeOf: t.Tools().Shape})
	if err != nil {
		return nil, err
	}
	count, err := c.readSpec(&spec)
	if err != nil {
		return nil, err
	}
	var first, last engine.Entity
	var made int64
	if count > 1 {
		c.session.pulse.start(&task{name: "creating", total: count, done: func() int64 { return made }})
	}
	for ; made < count && err == nil; made++ {
		if last, err = c.script.Create(parent, t, spec, fields); last.IsZero() {
			return nil, err
		}
		first = cmp.Or(first, last)
		err = cmp.Or(err, c.debugger.Point(false))
	}
	c.nameAs(first)
	switch {
	case c.output.Quiet:
		return nil, err
	case made > 1:
		return confirm("created %d of %s, from @%d to @%d", made, t.Name(), first.Instance(), last.Instance()), err
	case first.Disposed():
		return confirm("created %s, which is already disposed", c.label(first)), err
	}
	return confirm("created %s", c.label(first)), err
}

func (c *call) readSpec(spec *engine.Spec) (count int64, err error) {
	if count, spec.Pooled, spec.HasID = 1, c.has("pooled"), c.has("id"); spec.HasID {
		if spec.ID, err = parseID(c.flags["id"]); err != nil {
			return 0, err
		}
	}
	if c.has("count") {
		if count, err = parseNumber("--count", c.flags["count"], 1, math.MaxInt64); err != nil {
			return 0, err
		}
	}
	switch most := c.world.Options().Limits.Entities; {
	case count > 1 && (spec.HasID || c.has("as")):
		return 0, errors.New("--id and --as are for one entity, so they cannot go with --count")
	case count > int64(most-c.world.Len()+1):
		return 0, fmt.Errorf("that would make %w", &engine.LimitError{Limit: engine.LimitEntities, Max: most})
	}
	return count, c.checkAs()
}

func removeComponent(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	t, err := c.world.Tools().LookupType(c.arg(1))
	if err != nil {
		return nil, err
	}
	component := e.Component(t)
	if component.IsZero() {
		return confirm("%s has no %s component, so nothing was removed", c.label(e), t.Name()), nil
	}
	return confirm("removed %v from %s", component, c.label(e)), e.RemoveComponent(t)
}

// twoEntities reads the first two arguments.
func (c *call) twoEntities() (e, other engine.Entity, err error) {
	if e, err = c.entity(c.arg(0)); err == nil {
		other, err = c.entity(c.arg(1))
	}
	return e, other, err
}

func move(c *call) (result, error) {
	e, parent, err := c.twoEntities()
	if err == nil {
		err = e.Move(parent)
	}
	if err != nil {
		return nil, err
	}
	return confirm("moved %s under %s", c.label(e), c.label(parent)), nil
}

func dispose(c *call) (result, error) {
	if instance, numbered := instanceOf(c.arg(0)); numbered && instance < c.world.Tools().Registered() && c.world.Tools().Entity(instance).IsZero() {
		return confirm("@%d was already disposed", instance), nil
	}
	e, err := c.reference(c.arg(0))
	if err != nil {
		return nil, err
	}
	if e.Disposed() {
		return confirm("%s was already disposed", c.label(e)), nil
	}
	if err := e.Dispose(); !e.Disposed() {
		return nil, err
	}
	return result{view.Confirm("disposed " + c.label(e))}, nil
}

func set(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	fields, err := c.assignments(c.args[1:], valueUse{shapeOf: e.Tools().Shape})
	if err != nil {
		return nil, err
	}
	return nil, c.script.Set(e, fields)
}
