package trace

import "slices"

// A lineOpenCall is one of the calls that a stall has open.
type lineOpenCall struct {
	System string  `json:"system"`
	Number int     `json:"number"`
	Entity *uint64 `json:"entity"`
	Type   string  `json:"type"`
}

func (l *line) lane() Lane {
	if l.Fiber != nil {
		return Lane{ID: *l.Fiber, Fiber: true}
	}
	return Lane{ID: l.Thread}
}

// isOnlyOfGames reports whether a model has no events of a kind.
func isOnlyOfGames(kind Kind) bool { return kind >= Same && kind < CommandBegan }

// readGameDetail is for the kinds that only a real game has.
func (r *reader) readGameDetail(e *Event, l *line) (err error) {
	switch e.Kind {
	case Same:
		e.Fold = &Fold{From: l.From, Calls: int(l.Calls)}
	case Repeat:
		e.Fold = &Fold{Ticks: l.Ticks}
	case Overflow:
		e.Failure = &Failure{Backtrace: l.Backtrace}
	case Exit:
		e.Count = l.Status
	case Time:
		e.Timing = &Timing{Calls: l.Calls, First: l.First}
		e.System, err = r.systems.numbered(l.Number)
	case Stall:
		e.Hang = &Hang{Busy: l.Busy}
		for _, open := range l.Open {
			e.Hang.Open = append(e.Hang.Open, OpenCall{r.systems.known(open.Number, open.System), r.who(open.Entity, open.Type)})
		}
	default:
	}
	return err
}

// shortenNames is for a game's run that has been read to its end.
func shortenNames(events []Event) {
	var names ShortNames
	for i := range events {
		names.Learn(&events[i])
	}
	for i := range events {
		names.Shorten(&events[i])
	}
}

// inferRules is for a recording whose tables do not name their profile. Only ET 8 has fibers, and 6 and 7 show alike.
func inferRules(events []Event) {
	if !slices.ContainsFunc(events, func(e Event) bool { return e.Lane.Fiber }) {
		return
	}
	for i := range events {
		if e := &events[i]; e.Kind == TablesReplaced && e.Rules.Profile == "" {
			e.Rules = &Rules{Profile: "et8", ChildrenByID: true}
		}
	}
}
