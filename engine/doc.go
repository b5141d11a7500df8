// Package engine is an entity engine modelled on ET, the C# game framework: a
// tree of entities, and systems that run on them in ET's order. It needs nothing
// from outside this module but the standard library, and has no package-level state.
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
// A game needs none of the rest. It stands behind one door: [World.Tools],
// [Entity.Tools] and [Type.Tools].
//
//   - Watch: [Tools.Observe] with an [Observer], which gets each [Call], [Write]
//     and [Notice].
//   - Take over the loop: [Tools.SetDriver], [Tools.Control], [Tools.Halt].
//   - Inspect any type: [Tools.Types], [TypeTools.Fields], [EntityTools.Values].
//     The values are those of package [value], which needs no world.
//   - Add a scripting language: [DefineSchema], [TypeTools.Create],
//     [TypeTools.OnEntity], [Tools.NotifyWrite].
//   - Read and write documents: [TypeTools.Draft], [EntityTools.Stored].
//
// # References and pointers
//
// An [Entity] is a checked reference, so a stale one is an error and never
// another entity. A pointer to an entity's data is good for one call.
package engine
