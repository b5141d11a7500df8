package engine

import (
	"slices"
	"strings"
)

// SceneType is the name of the built-in type of scenes.
const SceneType = "Scene"

// AllKinds is the [System.SceneKind] that stands for every kind of scene, as ET 8's SceneType.All does.
const AllKinds = "All"

type scene struct {
	Name string
	Kind string
}

func (w *World) addRoot() Entity {
	root := w.scenes.take()
	root.page.scenes[uint8(root.tag)] = root.handle()
	w.register(root, root.occupy())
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
func (e Entity) IsScene() bool { return e.page != nil && e.page.typ.isScene }

// Scene is the entity's domain: itself if it is a scene, or else its parent's. It is zero
// until a restored entity is registered, and once the entity's destroy systems have run.
func (e Entity) Scene() Entity {
	if n := e.node(); n != nil && (n.state == alive || n.state == disposing) {
		return e.lastScene()
	}
	return Entity{}
}

// LastScene is [Entity.Scene] for as long as the entity's fields are usable. It is where
// the entity's events go, also from a system that has just disposed it.
func (tools EntityTools) LastScene() Entity {
	if e := tools.entity; e.isUsable() {
		return e.lastScene()
	}
	return Entity{}
}

func (e Entity) lastScene() Entity { return e.page.world.ref(e.page.scenes[uint8(e.tag)]) }

// parseKinds reads a [System.SceneKind]. It returns nil if that stands for every kind.
func parseKinds(text string) (kinds []string) {
	if text == "" {
		return nil
	}
	kinds = []string{text} // a scene's kind may have any character
	if strings.Contains(text, "|") {
		for listed := range strings.SplitSeq(text, "|") {
			kinds = append(kinds, strings.TrimSpace(listed))
		}
	}
	if slices.Contains(kinds, AllKinds) {
		return nil
	}
	return kinds
}

// isOfKind reports whether e is a scene of one of those kinds.
func (e Entity) isOfKind(kinds []string) bool {
	s := e.page.world.scenes.Get(e)
	return s != nil && slices.Contains(kinds, s.Kind)
}
