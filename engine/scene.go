package engine

import "strings"

// SceneType is the name of the built-in type of scenes.
const SceneType = "Scene"

// AllKinds is the [System.SceneKind] that stands for every kind of scene, as ET 8's SceneType.All does.
const AllKinds = "All"

type scene struct {
	Name string
	Kind string
}

func (w *World) addRoot() Entity {
	h := w.scenes.take()
	n := w.node(h)
	*n = node{tag: tag(uint8(h))}
	root := w.ref(h)
	w.register(root, n)
	*w.scenes.at(root) = scene{Name: "root", Kind: "Process"}
	return root
}

// AddScene adds a child that is its own domain. A handler can be limited to
// some kinds of scene: see [System.SceneKind].
func (e Entity) AddScene(name, kind string) (Entity, error) {
	if e.page == nil {
		return Entity{}, ErrNoEntity
	}
	return e.page.world.scenes.AddChild(e, func(s *scene) { *s = scene{name, kind} })
}

// IsScene reports whether the entity is a scene.
func (e Entity) IsScene() bool { return e.page != nil && e.page.typ == e.page.world.scenes.Type }

// Scene is the entity's domain: itself if it is a scene, or else its parent's. It is zero
// until a restored entity is registered, and once the entity's destroy systems have run.
func (e Entity) Scene() Entity {
	if n := e.node(); n == nil || n.state != alive && n.state != disposing {
		return Entity{}
	}
	w := e.page.world
	return w.ref(w.sceneOf(e.handle()))
}

// LastScene is [Entity.Scene] for as long as the entity's fields are usable. It is where
// the entity's events go, also from a system that has just disposed it.
func (tools EntityTools) LastScene() Entity {
	e := tools.entity
	if e.node() == nil {
		return Entity{}
	}
	w := e.page.world
	return w.expose(w.sceneOf(e.handle()))
}

// sceneOf returns the nearest scene at or above h. Walking up the tree costs less than
// keeping a scene in every node.
func (w *World) sceneOf(h handle) handle {
	if w.scenes.created == 1 {
		return w.root.handle()
	}
	for w.pages[h>>pageBits].typ != w.scenes.Type {
		h = w.node(h).parent
	}
	return h
}

// isOfKind reports whether e is a scene in which a handler with that [System.SceneKind] runs.
func (e Entity) isOfKind(kinds string) bool {
	s := e.page.world.scenes.Get(e)
	return s != nil && (s.Kind == kinds || kinds == AllKinds || isList(kinds) && listsKind(kinds, s.Kind))
}

// isList reports whether kinds has a "|". Every publish asks this of each handler for
// another scene, and on so short a name a loop costs less than [strings.Contains].
func isList(kinds string) bool {
	for i := range len(kinds) {
		if kinds[i] == '|' {
			return true
		}
	}
	return false
}

func listsKind(kinds, kind string) bool {
	for listed := range strings.SplitSeq(kinds, "|") {
		if listed = strings.TrimSpace(listed); listed == kind || listed == AllKinds {
			return true
		}
	}
	return false
}
