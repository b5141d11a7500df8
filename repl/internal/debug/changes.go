package debug

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// shownBytes is how much of a value the stop of a watch shows.
const shownBytes = 80

func describeWrite(who trace.Who, watch *Breakpoint, change string, writer *trace.Cause) string {
	return fmt.Sprintf("%v.%s%v: %s, written by %v", who, watch.Name, watch.Keys, change, writer)
}

// describeDifference is empty if what is watched has not changed.
func describeDifference(old, now sight) string {
	switch {
	case old.absent == now.absent && now.value.Equal(old.value):
		return ""
	case old.absent:
		return "absent → " + now.value.Brief(shownBytes)
	case now.absent:
		return old.value.Brief(shownBytes) + " → absent"
	}
	return describeChange(old.value, now.value)
}

// describeChange shows two values, or if they start alike for too long, the part where they differ.
func describeChange(old, now value.Value) string {
	const context = 20
	if old.Brief(shownBytes) != now.Brief(shownBytes) {
		return old.Brief(shownBytes) + " → " + now.Brief(shownBytes)
	}
	before, after := old.String(), now.String()
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	from := max(same-context, 0)
	return excerpt(before, from) + " → " + excerpt(after, from)
}

func excerpt(text string, from int) string {
	if len(text) > from+shownBytes {
		text = text[:from+shownBytes] + "…"
	}
	return "…" + strings.ToValidUTF8(text[from:], "")
}

func describeEdit(edit value.Edit) string {
	at := Keys(edit.Path)
	switch edit.Op {
	case value.EditPut:
		return strings.TrimSpace(at.String() + " became " + edit.Value.Brief(shownBytes))
	case value.EditInsert:
		return edit.Value.Brief(shownBytes) + " was inserted at " + at.String()
	case value.EditDelete:
		return at.String() + " was removed"
	default:
		return edit.Value.Brief(shownBytes) + " was removed"
	}
}
