package hazard

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/trace"
)

var staleReference = &Kind{
	Name: "stale-reference",
	When: "A disposed entity is used after its fields stopped being usable, or after the pool reused it: " +
		"after an await, through a stored reference or an EntityRef that became null, or by a timer.",
	InET: "the reference silently reads a dead object or, after the pool reused it, another entity, whose IsDisposed is false.",
	Fix:  "keep ref(entity), or the Id, and look the entity up; or check disposed first, and for a pooled entity compare instance with the one you kept.",
	FixInCSharp: "keep InstanceId and compare it before the use, or hold the entity in an EntityRef and test that for null; " +
		"remove an entity's timers in its Destroy.",
	SeenInGames: true,
}

func (f *Finder) findStaleReference(e *trace.Event) {
	how := "was used"
	if e.Kind == trace.TrustedStale {
		how = "was asked if it is disposed"
	}
	at, user := placeOfLine(staleReference, e, how), *f.history.CauseOf(e)
	if e.Use != nil && e.Use.Callers != nil { // a method that is given a stale entity is not the one at fault
		giver := e.Use.Callers.Root()
		at.method, at.line, at.otherMethod = giver.By, giver.At, e.By
		user.By, user.At = giver.By, giver.At
	}
	f.raise(e, at, e.Entity, func(h *Hazard) {
		sentences := []string{fmt.Sprintf("The disposed %v %s by %v.", e.Entity, how, &user)}
		if e.Use != nil {
			sentences = append(sentences, describeUse(e))
			sentences = append(sentences, describeKeeper(e.Use)...)
		}
		sentences = append(sentences, f.disposal(e.Entity))
		if e.Use != nil && e.Use.Await.File != "" {
			sentences = append(sentences, fmt.Sprintf("That was during the await at %v.", e.Use.Await))
		}
		if pause := f.history.PauseDuring(e.Entity); pause.File != "" {
			sentences = append(sentences, fmt.Sprintf("That was during the pause at %v.", pause))
		}
		if !e.Other.IsNobody() {
			sentences = append(sentences, fmt.Sprintf("The pool has given its object to %v.", e.Other))
		}
		if birth := f.history.Life(e.Entity).Birth; birth != nil && e.Use != nil {
			sentences = append(sentences, fmt.Sprintf("%v had been made in %s by %v.", e.Entity, birth.When(), birth))
		}
		h.Message = strings.Join(sentences, " ")
	})
}

// describeUse says what a real game did with the entity, from the line that is at fault inwards.
func describeUse(e *trace.Event) string {
	if e.Use.Access == trace.Saves {
		return "That line saves it, but it lost its components and children before its document was written: await a save before disposing."
	}
	deed := fmt.Sprintf("%s %s.", e.Use.Access, e.Use.Member)
	called := &trace.Cause{By: e.By, At: e.At}
	for caller := e.Use.Callers; caller != nil; caller = caller.Outer {
		deed = fmt.Sprintf("calls %v, which %s", called, deed)
		called = caller
	}
	return "That line " + deed
}

// describeKeeper says how the reference came to outlast its entity, if that is known.
func describeKeeper(use *trace.Use) []string {
	at := ""
	if use.KeptAt.File != "" {
		at = fmt.Sprintf(" at %v", use.KeptAt)
	}
	switch {
	case use.Keeper == trace.KeptByTimer:
		return []string{"The entity is the target of a timer that was set" + at + "."}
	case use.Keeper == trace.KeptByEntityRef:
		return []string{strings.TrimSpace("The EntityRef "+use.Holder) + " gave null for it" + at + ", so the use throws."}
	case use.Holder != "":
		return []string{"The reference had been stored in " + use.Holder + at + "."}
	}
	return nil
}
