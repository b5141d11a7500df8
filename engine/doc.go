// Package engine is an entity engine modelled on ET, the C# game framework: a
// tree of entities, and systems that run on them in ET's order. It needs only
// the standard library, and has no package-level state.
//
// # By task
//
//   - Start: [New] with [Options]; [Profile], [Policy] and [Limits].
//   - Define types and events: [Define], [DefineEvent].
//   - Give them behaviour: [NewModule], [Class.On], [Topic.Subscribe], then
//     [World.Load], which also replaces a module.
//   - Build the tree: [Class.AddChild], [Class.AddComponent], [Class.Add],
//     [Entity.AddScene], [Entity.Move], [Entity.RemoveComponent], [Entity.Dispose].
//   - Get around it: [World.Root], [World.Self], [Entity.Parent], [Entity.Child],
//     [Entity.Children], [Class.Get], [Class.Of], [Type.Entities].
//   - Run: [World.Tick], or [World.Run] for ET's main loop; [Topic.Publish],
//     [Entity.Change], [World.After], and [World.Post] from other goroutines.
//   - Fail in a system: panic, or [World.Fail].
//   - Save, restore and transfer: package document. Attach etctl: package repl/remote.
//
// # For tools
//
// A game needs none of the rest. Debuggers watch through an [Observer] and take
// over the loop with a [Driver]; inspectors read any type through [Entity.Values]
// and [Value]; scripting languages define types with [DefineSchema]; and readers
// of documents build a [Draft].
//
// # References and pointers
//
// An [Entity] is a checked reference, so a stale one is an error and never
// another entity. A pointer to an entity's data is good for one call.
package engine
