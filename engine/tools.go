package engine

// Tools is the part of a [World] that is for debuggers, inspectors, scripting
// languages and readers of documents. A game needs none of it. A Tools is only
// another view of its world, so getting one costs nothing.
type Tools struct{ world *World }

// Tools opens the low-level part of the world.
func (w *World) Tools() Tools { return Tools{w} }

// EntityTools is to an [Entity] what [Tools] is to a world. It reads and writes
// fields by name, and tells how the entity is pooled, queued and stored.
type EntityTools struct{ entity Entity }

// Tools opens the low-level part of the entity.
func (e Entity) Tools() EntityTools { return EntityTools{e} }

// TypeTools is to a [Type] what [Tools] is to a world. It describes the type, and
// gives it entities and systems, for code that does not know its Go data.
type TypeTools struct{ typ *Type }

// Tools opens the low-level part of the type.
func (t *Type) Tools() TypeTools { return TypeTools{t} }
