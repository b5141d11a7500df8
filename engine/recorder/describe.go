package recorder

import (
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
)

// descriptions holds what has to be said before the next event. It waits until
// then, so that a hundred commands which each replace a system describe the tables once.
type descriptions struct {
	// pending is set while anything is waiting here, so that a call need test only one field.
	pending bool
	// command is the one that has begun. The zero Command is the program's own loop.
	command *trace.Command
	// tablesChanged is set if the systems or the rules may have. Types and topics hold the new ones.
	tablesChanged bool
	types         []*engine.Type
	topics        []*engine.Event
	// changed holds the entities whose fields have changed with no write.
	changed []engine.Entity
}

// describedTables is what the events so far have said of the tables.
type describedTables struct {
	rules trace.Rules
	// places holds the index of each system in its table. It is nil until the tables are first described.
	places map[*engine.System]int
}

// SetCommand names the command that causes what follows. The zero Command is the program's own loop.
func (r *Recorder) SetCommand(c trace.Command) { r.command, r.pending = &c, true }

// DescribeAgain repeats the tables before the next event, for a listener that has missed them.
func (r *Recorder) DescribeAgain() {
	r.described = describedTables{}
	r.tablesChanged, r.pending = true, true
}

func (r *Recorder) describeFieldsOf(entities ...engine.Entity) {
	r.changed = append(r.changed, entities...)
	r.pending = true
}

func (r *Recorder) noteDefinition(n *engine.Notice) {
	if !r.complete {
		return
	}
	r.pending = true
	switch {
	case n.Kind == engine.Installed || n.Kind == engine.Configured:
		r.tablesChanged = true
	case n.Event != nil:
		r.topics = append(r.topics, n.Event)
	default:
		r.types = append(r.types, n.Type)
	}
}

// redefined describes at once the entities that have got other fields. Were that
// to wait for the next event, they might already hold what that event reports.
func (r *Recorder) redefined(n *engine.Notice) {
	old := r.Tree.forgetType(n.Type)
	r.types = append(r.types, n.Type)
	r.pending = true
	if !r.complete || n.Type.Tools().Counts().Live == 0 {
		return
	}
	sameField := func(a, b trace.Field) bool { return a.Name == b.Name && a.Form == b.Form }
	if !slices.EqualFunc(old.Fields, r.Tree.describeType(n.Type).Fields, sameField) {
		r.describeFieldsOf(n.Type.Entities()...)
		r.Describe()
	}
}

// Describe sends the descriptions that are waiting. Any other event does so first by itself.
func (r *Recorder) Describe() {
	waiting := r.descriptions
	r.descriptions = descriptions{}
	if waiting.command != nil {
		e := r.blank(trace.CommandBegan)
		e.Message, e.At = waiting.command.Text, waiting.command.Source
		r.send(e)
	}
	r.describeTables(&waiting)
	for _, entity := range waiting.changed {
		e := r.begin(trace.Fields, entity)
		e.Values = entity.Tools().Values()
		r.send(e)
	}
}

// describeTables says only what is new, unless something that was said no longer holds.
func (r *Recorder) describeTables(waiting *descriptions) {
	types, topics := waiting.types, waiting.topics
	if waiting.tablesChanged && !r.tablesHaveOnlyGrown() {
		r.described = describedTables{r.Tree.Rules(), map[*engine.System]int{}}
		e := r.blank(trace.TablesReplaced)
		e.Rules = &r.described.rules
		r.send(e)
		// A placeholder that has had no entity yet is not among the world's types.
		hidden := slices.DeleteFunc(types, func(t *engine.Type) bool { return r.world.Type(t.Name()) != nil })
		types, topics = append(r.world.Types(), hidden...), r.world.Events()
	}
	for _, t := range types {
		r.describeType(t)
	}
	for _, topic := range topics {
		r.describeTopic(topic)
	}
	if waiting.tablesChanged {
		r.describeNewSystems()
	}
}

// installed yields every system and handler, with its index in its table.
func (r *Recorder) installed(yield func(int, *engine.System) bool) {
	var tables [][]*engine.System
	phases := engine.Phases()
	for _, t := range r.world.Types() {
		for _, phase := range phases {
			if table := t.Tools().Systems(phase); len(table) > 0 {
				tables = append(tables, table)
			}
		}
	}
	for _, topic := range r.world.Events() {
		tables = append(tables, topic.Handlers())
	}
	for _, table := range tables {
		for i, s := range table {
			if !yield(i, s) {
				return
			}
		}
	}
}

// tablesHaveOnlyGrown reports whether each system that has been described is still in its place.
func (r *Recorder) tablesHaveOnlyGrown() bool {
	inPlace := 0
	for i, s := range r.installed {
		if place, described := r.described.places[s]; described && place == i {
			inPlace++
		}
	}
	return r.described.places != nil && inPlace == len(r.described.places) && r.described.rules == r.Tree.Rules()
}

func (r *Recorder) describeType(t *engine.Type) {
	e := r.blank(trace.TypeDefined)
	e.Type = r.Tree.describeType(t)
	r.send(e)
}

func (r *Recorder) describeTopic(topic *engine.Event) {
	e := r.blank(trace.TopicDefined)
	e.Name = topic.Name()
	r.send(e)
}

func (r *Recorder) describeNewSystems() {
	for i, s := range r.installed {
		if _, described := r.described.places[s]; !described {
			r.described.places[s] = i
			e := r.blank(trace.SystemInstalled)
			e.Installed = r.Tree.System(s)
			r.send(e)
		}
	}
}
