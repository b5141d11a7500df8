package engine

// SceneType is the name of the built-in type of scenes.
const SceneType = "Scene"

type scene struct {
	Name string
	Kind string
}

func (w *World) addRoot() Entity {
	h, _ := w.scenes.take(false)
	n := w.node(h)
	*n = node{tag: tag(uint8(h))}
	root := w.ref(h)
	w.register(root, n)
	*w.scenes.at(root) = scene{Name: "root", Kind: "Process"}
	return root
}

// AddScene adds a child that is its own domain. A handler can be limited to
// one kind of scene.
func (e Entity) AddScene(name, kind string) (Entity, error) {
	if e.page == nil {
		return Entity{}, ErrNoEntity
	}
	return e.page.world.scenes.AddChild(e, func(s *scene) { *s = scene{name, kind} })
}

// IsScene reports whether the entity is a scene.
func (e Entity) IsScene() bool { return e.page != nil && e.page.typ == e.page.world.scenes.Type }

// Scene is the entity's domain: itself if it is a scene, or else its parent's.
func (e Entity) Scene() Entity {
	if e.node() == nil {
		return Entity{}
	}
	w := e.page.world
	return w.expose(w.sceneOf(e.handle()))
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

func (e Entity) isOfKind(kind string) bool {
	s := e.page.world.scenes.Get(e)
	return s != nil && s.Kind == kind
}
