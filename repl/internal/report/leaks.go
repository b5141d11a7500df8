package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// A leak is a type whose live count keeps growing, and one of the lines that have created its live entities.
type leak struct {
	typeName string
	// counts are those of [trace.History.LiveCounts].
	counts []int64
	maker
	made int64
}

func (l leak) live() int64 { return l.counts[len(l.counts)-1] }

// A maker is a method, a system or a command, at one line.
type maker struct{ name, source string }

// Leaks lists the types whose live count keeps growing, and the coroutines that have waited longest.
func Leaks(s Subject, o Options) Result {
	columns := []string{"type", "live", "growth", "of_them", "creator", "source"}
	types := view.Map(columns, findLeaks(s), func(l leak) view.Row {
		return view.Row{Text(l.typeName), Number(l.live()), growthCell(l.counts, o), Number(l.made), Optional(l.name), Optional(l.source)}
	}).Or(noGrowth(s))
	waits := view.Map([]string{"coroutine", "await", "count", "since", "seconds"}, s.History.Waits(), waitRow).Or(noWaits(s))
	types.Section, waits.Section = "growing", "waiting"
	return append(Result{types, waits}, notesOnFullFile(s.History)...)
}

func notesOnFullFile(history *trace.History) Result {
	tick, isFull := history.FullSince()
	if !isFull {
		return nil
	}
	known := "the live counts are"
	if history.LacksLaterWaits() {
		known = "the live counts and the waiting coroutines are"
	}
	return Result{view.Note(fmt.Sprintf("%s known only up to tick %d, where the file became full; to see more, record with a larger --max-size", known, tick))}
}

func noGrowth(s Subject) string {
	if _, isFull := s.History.FullSince(); isFull {
		return "it is unknown whether a type's live count keeps growing; none did before the file became full"
	}
	return "no type's live count keeps growing"
}

// findLeaks puts the most numerous type first, and within a type its busiest line.
func findLeaks(s Subject) (leaks []leak) {
	growing := map[string][]int64{}
	for _, name := range trace.TypeNames(s.Tree) {
		if counts := s.History.LiveCounts(name); trace.KeepsGrowing(counts) {
			growing[name] = counts
		}
	}
	for name, counts := range growing {
		made := map[maker]int64{}
		for node := range s.Tree.Nodes(name) {
			made[makerOf(s.History.Life(node.Who()).Birth)]++
		}
		for by, count := range made {
			leaks = append(leaks, leak{name, counts, by, count})
		}
	}
	slices.SortFunc(leaks, func(a, b leak) int {
		return cmp.Or(cmp.Compare(b.live(), a.live()), cmp.Compare(a.typeName, b.typeName),
			cmp.Compare(b.made, a.made), cmp.Compare(a.source, b.source), cmp.Compare(a.name, b.name))
	})
	return leaks
}

func makerOf(birth *trace.Cause) maker {
	switch {
	case birth == nil:
		return maker{}
	case birth.Doer() == "" && birth.Command != nil:
		return maker{"`" + birth.Command.Text + "`", birth.At.String()}
	}
	return maker{birth.Doer(), birth.At.String()}
}

// growthCell gives the count at the start of the run, and at the end of each quarter.
func growthCell(counts []int64, o Options) value.Value {
	quarters := min(4, len(counts)-1)
	var numbers []value.Value
	var texts []string
	for quarter := range quarters + 1 {
		count := counts[quarter*(len(counts)-1)/quarters]
		numbers = append(numbers, Number(count))
		texts = append(texts, fmt.Sprint(count))
	}
	if o.Drawn() {
		return Text(strings.Join(texts, " → "))
	}
	return value.List(numbers)
}

func waitRow(wait trace.Wait) view.Row {
	var seconds value.Value
	if wait.Await.By != "" { // a model's has only its tick
		seconds = value.Float(wait.Waited.Round(100 * time.Millisecond).Seconds())
	}
	return view.Row{Text(wait.Await.Doer()), Optional(wait.Await.At.String()), Number(wait.Count), Text(wait.Await.When()), seconds}
}

func noWaits(s Subject) string {
	if s.History.LacksLaterWaits() {
		return "it is unknown whether a coroutine is waiting; none was listed before the file became full"
	}
	if s.IsGame() {
		return "no waiting coroutine is on record; a game lists them every 10 s, and as it ends"
	}
	return "no coroutine is waiting"
}
