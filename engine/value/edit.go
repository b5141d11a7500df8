package value

// An Edit is one change inside a list, dict or set that a field holds. A set
// counts as the list of its items, in the order in which they were added.
type Edit struct {
	Op EditOp
	// Path holds the keys and indexes that lead from the field to the place.
	Path  []Value
	Value Value
}

// An EditOp says what an [Edit] does at its place.
type EditOp uint8

// The edits.
const (
	EditPut     EditOp = iota // Value stands there, in place of anything that did
	EditDelete                // the item or entry is removed
	EditInsert                // the items of Value are put there, before any that follow
	EditDiscard               // the place is a set, from which Value is removed
)
