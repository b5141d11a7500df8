package trace

// entityTypes gives the type of each entity of a file by its number, as most lines have only that.
type entityTypes struct {
	// inOrder holds those whose numbers have come one after another from 0, as nearly all do. In a
	// trace of a million entities, each look-up in a map would miss the processor's caches.
	inOrder []string
	others  map[int64]string
}

// newEntityTypes knows only the root.
func newEntityTypes() entityTypes {
	return entityTypes{inOrder: []string{SceneType}, others: map[int64]string{}}
}

func (t *entityTypes) of(number int64) (name string, isKnown bool) {
	if number < int64(len(t.inOrder)) {
		return t.inOrder[number], true
	}
	name, isKnown = t.others[number]
	return name, isKnown
}

func (t *entityTypes) set(who Who) {
	switch next := int64(len(t.inOrder)); {
	case who.Number < next:
		t.inOrder[who.Number] = who.Type
	case who.Number == next:
		t.inOrder = append(t.inOrder, who.Type)
	default:
		t.others[who.Number] = who.Type
	}
}
