package hazard

import (
	"strings"

	"github.com/etctl/etctl/engine/spelling"
)

// A Kind is one of the hazards that can be found.
type Kind struct {
	Name string
	// When says what raises it, InET what real ET does then, and Fix what to change.
	When, InET, Fix string
}

var (
	updateBeforeStart = &Kind{
		Name: "update-before-start",
		When: "update or late_update runs on an entity that is still waiting for start.",
		InET: "the same, silently: the start pass is over by then, so start waits for the next frame.",
		Fix:  "do the setup in awake, create the entity in a callback with after(1, ...), or use --queue safe.",
	}
	runaway = &Kind{
		Name: "runaway",
		When: "A pass keeps feeding itself with newcomers. The pass is cut, the rest of its queue waits, and the tick finishes.",
		InET: "the frame never ends: the process hangs until its memory runs out.",
		Fix:  "give the cycle an end, or create the next entity in a callback with after(1, ...). Under --queue safe every tick ends.",
	}
	recursion = &Kind{
		Name: "recursion",
		When: "Systems or events nest past the limit. The calls are unwound, and the pass is cut.",
		InET: "a stack overflow, which kills the process and cannot be caught.",
		Fix:  "give the cycle an end, or break it with after(1, ...).",
	}
	notQueued = &Kind{
		Name: "not-queued",
		When: "A type gains its first system for a queued phase while entities of it are alive.",
		InET: "the same, silently: an entity joins the queues only when it is registered.",
		Fix:  "define the system before creating the entities (an empty one will do), or create or restore them again.",
	}
	ranAfterDispose = &Kind{
		Name: "ran-after-dispose",
		When: "A system other than destroy runs on an entity that an earlier one disposed.",
		InET: "the same: it checks IsDisposed once per entity, not once per system.",
		Fix:  "dispose in the last system of the phase, merge the systems, or defer it with after(1, self.dispose).",
	}
	staleReference = &Kind{
		Name: "stale-reference",
		When: "A disposed entity is used after its fields stopped being usable, or disposed is read after the pool reused it.",
		InET: "the reference silently reads a dead object or, after the pool reused it, another entity, whose IsDisposed is false.",
		Fix:  "keep the Id and look the entity up; or check disposed first, and for a pooled entity compare instance with the one you kept.",
	}
	dirtyPool = &Kind{
		Name: "dirty-pool",
		When: "After awake, a pooled entity holds a value from its last life that differs from the default and was not set again.",
		InET: "the same, silently: the pool does not reset fields.",
		Fix:  "reset the field in destroy, or set it in awake.",
	}
	teardownMutation = &Kind{
		Name: "teardown-mutation",
		When: "Something is added or moved under an entity that is being disposed. It is refused.",
		InET: "the newcomer leaks and keeps updating, or the teardown throws half way.",
		Fix:  "check disposed on the parent first, or add it to an entity that lives on, such as the scene.",
	}
	lostOnSave = &Kind{
		Name: "lost-on-save",
		When: "save or transfer leaves an entity behind. Types marked transfer, or declared serialize = False, are exempt unless they hide a marked one.",
		InET: "the same, silently: only ISerializeToEntity is saved, and only ITransfer components travel.",
		Fix:  "mark the type serialize (or transfer, for a component that only travels), or declare serialize = False if that is intended.",
	}
	emptyAfterRestore = &Kind{
		Name: "empty-after-restore",
		When: "A restored or transferred entity has children, an empty transient container and no deserialize system.",
		InET: "the same, silently: Awake does not run on a restored entity, so nothing fills the container.",
		Fix:  "rebuild the container from self.children in a deserialize system (an empty one declares that none is needed).",
	}
	doubleTransfer = &Kind{
		Name: "double-transfer",
		When: "A transferred component has both marks, serialize and transfer. It travels once.",
		InET: "it is sent twice, and adding the second copy throws.",
		Fix:  "keep one mark: serialize alone already travels with its owner.",
	}
)

// Kinds lists every hazard.
func Kinds() []*Kind {
	return []*Kind{
		updateBeforeStart, runaway, recursion, notQueued, ranAfterDispose, staleReference,
		dirtyPool, teardownMutation, lostOnSave, emptyAfterRestore, doubleTransfer,
	}
}

// Lookup finds a hazard by name, in any letter case.
func Lookup(name string) (*Kind, error) {
	unknown := &spelling.UnknownError{What: "hazard", Name: name}
	for _, kind := range Kinds() {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
		unknown.Known = append(unknown.Known, kind.Name)
	}
	return nil, unknown
}
