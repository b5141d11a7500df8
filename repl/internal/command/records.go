package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

func recordCommands() []*Command {
	filters := []syntax.Flag{
		{Name: "tick", Value: "TICKS", About: "a tick, or a range such as 3..7"},
		{Name: "type", Value: "TYPE", About: "a type or an event"},
		{Name: "entity", Value: "E", About: "an entity, alive or not"},
		{Name: "phase", Value: "PHASE", About: "a phase, or event, post, coroutine, timer, message or invoke; several with commas"},
	}
	return []*Command{{
		Name: "trace", Action: looks(listRecords),
		Flags:    append(filters, syntax.Flag{Name: "kind", Value: "RECORD", About: "one of " + strings.Join(report.Names(trace.RecordKinds()), ", ")}),
		Summary:  "List the last calls, failures and hazards",
		Details:  "With --kind it also lists what was created, restored, moved, disposed or published. A limit keeps the newest rows.",
		Examples: []string{"trace", "trace --tick 3..5 --type Minion", "trace --kind dispose"},
	}, {
		Name: "timeline", Flags: filters, Action: looks(timeline),
		Summary:  "Show entities down and ticks across, with the phases in order in each cell",
		Details:  "It shows the last 8 ticks unless --tick says otherwise. What a command does between ticks counts to the tick before.",
		Examples: []string{"timeline", "timeline --type Minion --tick 1..4"},
	}, {
		Name: "hazards", Action: looks(listHazards),
		Summary: "Explain the hazards found so far", Examples: []string{"hazards", "hazards --format json"},
	}, {
		Name: "leaks", Action: looks(leaks),
		Summary: "List the types whose live count keeps growing, and the coroutines that have waited longest",
		Details: "A type has a row for each line that has created its live entities. Its growth is its count at the start of the run, and after each quarter. " +
			"It keeps growing if its lowest count in each eighth of the run never falls and rises at least three times, and if it has grown in the last quarter.",
		Examples: []string{"leaks"},
	}}
}

func whyCommands() []*Command {
	return []*Command{{
		Name: "why", Params: "E", Action: looks(why),
		Summary:  "Follow an entity's causes back to a typed command",
		Details:  "It also says who disposed the entity, if it is gone. In a real game it follows a coroutine back across its awaits.",
		Examples: []string{"why @7"},
	}, {
		Name: "history", Params: "E[.field]", Action: looks(history),
		Summary: "List what happened to an entity, or the writes to a field with their writers",
		Details: "It sees assignments, and each change in place such as self.items.append(1), through whatever variable it is made. " +
			"It does not see what Go code writes; watch does.",
		Examples: []string{"history hero", "history hero.Hp"},
	}}
}

// readFilter reads the flags that select records.
func readFilter(l look, r *Request) (f trace.Filter, err error) {
	f = trace.AllTicks()
	if r.Has("tick") {
		if f.From, f.To, err = syntax.Ticks(r.Flag("tick")); err != nil {
			return f, err
		}
	}
	f.Subject = r.Flag("type")
	if _, isTopic := trace.FindTopic(l.Tree, f.Subject); r.Has("type") && !isTopic {
		t, err := trace.LookupType(l.Tree, f.Subject)
		if err != nil {
			return f, err
		}
		f.Subject = t.Name
	}
	if r.Has("entity") {
		if f.Entity, err = l.paths.Who(r.Flag("entity")); err != nil {
			return f, err
		}
	}
	for _, name := range syntax.CommaList(r.Flag("phase")) {
		phase, err := parseCallPhase(l.Tree, name)
		if err != nil {
			return f, err
		}
		f.Phases = append(f.Phases, phase)
	}
	return f, nil
}

// laneOfTicks is the lane that a filter's ticks count in: its entity's, or else the chosen one.
func laneOfTicks(l look, f trace.Filter) trace.Lane {
	if f.Entity.IsNobody() || !l.IsGame() {
		return l.Lane
	}
	return cmp.Or(l.History.LastLane(f.Entity), l.Lane)
}

// parseCallPhase reads the phase of any call: one of a type's systems, also a game's own, or of a handler or callback.
func parseCallPhase(tree trace.Tree, name string) (trace.Phase, error) {
	plain := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", "")) }
	for _, phase := range append(tree.Phases(), trace.Handler, trace.Callback, trace.Message, trace.Timer, trace.Invoke, trace.Coroutine) {
		if plain(string(phase)) == plain(name) {
			return phase, nil
		}
	}
	return "", &spelling.UnknownError{What: "phase", Name: name, Known: report.Names(tree.Phases())}
}

func listRecords(l look, r *Request) (report.Result, error) {
	f, err := readFilter(l, r)
	if err != nil {
		return nil, err
	}
	if r.Has("tick") {
		f.Lane = laneOfTicks(l, f)
	}
	f.Kinds = []trace.Kind{trace.Call, trace.Error, trace.Hazard}
	if r.Has("kind") {
		known := report.Names(trace.RecordKinds())
		i := slices.Index(known, strings.ToLower(r.Flag("kind")))
		if i < 0 {
			return nil, &spelling.UnknownError{What: "kind of record", Name: r.Flag("kind"), Known: known}
		}
		f.Kinds = []trace.Kind{trace.RecordKinds()[i]}
	}
	return report.Records(l.Subject, f, "no such records", r.Output), nil
}

func timeline(l look, r *Request) (report.Result, error) {
	f, err := readFilter(l, r)
	if err != nil {
		return nil, err
	}
	f.Lane = laneOfTicks(l, f)
	if r.Has("tick") {
		return report.Timeline(l.Subject, f, report.MostTicks, r.Output), nil
	}
	return report.Timeline(l.Subject, f, report.UsualTicks, r.Output), nil
}

func listHazards(l look, r *Request) (report.Result, error) {
	return report.Hazards(l.Subject, r.Output), nil
}

func leaks(l look, r *Request) (report.Result, error) { return report.Leaks(l.Subject, r.Output), nil }

func why(l look, r *Request) (report.Result, error) {
	who, err := l.paths.Who(r.Arg(0))
	if err != nil {
		return nil, err
	}
	return report.Why(l.History, who, r.Output), nil
}

func history(l look, r *Request) (report.Result, error) {
	n, field, err := l.paths.Field(r.Arg(0))
	if err != nil {
		return nil, err
	}
	if field != "" {
		return report.Writes(l.Subject, n.Who(), field, r.Output), nil
	}
	f := trace.AllTicks()
	f.Entity = n.Who()
	return report.Records(l.Subject, f, "nothing is on record for "+n.Who().String(), r.Output), nil
}
