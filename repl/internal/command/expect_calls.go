package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
)

// An expectedCall is an item of expect calls.
type expectedCall struct {
	phase trace.Phase
	// subject is a type or an event. It is empty if the item is about one entity.
	subject string
	// entity is the one that the item names. With a subject, it is what the type's name means as a path, if anything.
	entity trace.Who
}

// concerns reports whether a call is of the item's entity, type or event, in whatever phase.
func (x expectedCall) concerns(call *trace.Event) bool {
	switch {
	case x.phase == trace.Handler:
		return call.System.Phase == trace.Handler && call.System.Subject == x.subject
	case x.subject != "":
		return call.Entity.Type == x.subject
	}
	return call.Entity == x.entity
}

func (x expectedCall) matches(call *trace.Event) bool {
	return call.System.Phase == x.phase && x.concerns(call)
}

func (x expectedCall) String() string {
	return fmt.Sprintf("%v %s", x.phase, cmp.Or(x.subject, fmt.Sprint("@", x.entity.Number)))
}

func (c expecter) expectCalls(list string) error {
	if c.IsGame() {
		return errors.New("expect calls is about the last command, and a real game has none; trace --entity E lists an entity's calls")
	}
	var want []expectedCall
	for item := range strings.SplitSeq(list, ",") {
		x, err := c.readExpectedCall(item)
		if err != nil {
			return err
		}
		want = append(want, x)
	}
	if c.History.LastCalls().After < c.History.Forgotten() {
		return fmt.Errorf("the last command made more records than the %d that are kept; raise config records", c.History.Capacity())
	}
	err := c.compareCalls(want)
	if err == nil {
		return nil
	}
	if paths, arePaths := asPaths(want); arePaths && c.compareCalls(paths) == nil {
		return nil
	}
	return err
}

// asPaths reads each type as the path to root's one child or component of it, which a type's name also is.
func asPaths(want []expectedCall) (paths []expectedCall, arePaths bool) {
	for _, x := range want {
		if x.entity.IsNobody() {
			return nil, false
		}
		paths = append(paths, expectedCall{phase: x.phase, entity: x.entity})
	}
	return paths, true
}

func (c expecter) readExpectedCall(item string) (expectedCall, error) {
	words := strings.Fields(item)
	if len(words) != 2 {
		return expectedCall{}, fmt.Errorf("expect calls takes PHASE E, PHASE TYPE or event EVENT, with commas between, but found %q", strings.TrimSpace(item))
	}
	subject := words[1]
	_, isTopic := trace.FindTopic(c.Tree, subject)
	if strings.EqualFold(words[0], string(trace.Handler)) {
		if !isTopic {
			return expectedCall{}, &spelling.UnknownError{What: "event", Name: subject, Known: trace.HandledTopics(c.Tree)}
		}
		return expectedCall{phase: trace.Handler, subject: subject}, nil
	}
	phase, err := engine.ParsePhase(words[0])
	if err != nil {
		return expectedCall{}, err
	}
	x := expectedCall{phase: trace.Phase(phase.String())}
	x.entity, err = c.paths.Who(subject)
	var unknown *spelling.UnknownError
	switch t := c.Tree.Type(subject); {
	case t != nil && !c.paths.LooksLikeEntity(subject):
		x.subject = t.Name
		return x, nil
	case err != nil && isTopic:
		return x, fmt.Errorf("%s is an event, which has no phases; write: event %s", subject, subject)
	case errors.As(err, &unknown) && unknown.What == "entity":
		unknown.What, unknown.Known = "entity or type", slices.Concat(unknown.Known, trace.TypeNames(c.Tree))
	}
	return x, err
}

// compareCalls checks the calls of the last command that any of the items concerns.
func (c expecter) compareCalls(want []expectedCall) error {
	const mostExtra = 10
	var got []string
	count, same := 0, true
	span := c.History.LastCalls()
	for seq, record := range c.History.Select(trace.AllTicks(), span.After-c.History.Forgotten()) {
		if seq > span.Last {
			break
		}
		if record.Kind != trace.Call || !slices.ContainsFunc(want, func(x expectedCall) bool { return x.concerns(&record) }) {
			continue
		}
		same = same && count < len(want) && want[count].matches(&record)
		count++
		if len(got) < len(want)+mostExtra {
			got = append(got, describeCall(want, &record))
		}
	}
	if same && count == len(want) {
		return nil
	}
	if count > len(got) {
		got = append(got, fmt.Sprintf("and %d more", count-len(got)))
	}
	wanted := make([]string, len(want))
	for i, x := range want {
		wanted[i] = x.String()
	}
	return fmt.Errorf("expected calls %s, but they were %s", strings.Join(wanted, ", "), cmp.Or(strings.Join(got, ", "), "none"))
}

// describeCall words a call as the list would: by its entity's number only if an item names that entity.
func describeCall(want []expectedCall, call *trace.Event) string {
	described := expectedCall{phase: call.System.Phase, entity: call.Entity}
	if !slices.ContainsFunc(want, func(x expectedCall) bool { return x.subject == "" && x.concerns(call) }) {
		described.subject = call.Subject()
	}
	return described.String()
}
