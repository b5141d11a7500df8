package activity

import (
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/repl/internal/report"
)

// Unclaimed holds the failures and hazards of a whole session that no expect has claimed.
type Unclaimed struct {
	failures int64
	hazards  map[*hazard.Kind]bool
}

func (u *Unclaimed) addHazard(kind *hazard.Kind) {
	if u.hazards == nil {
		u.hazards = map[*hazard.Kind]bool{}
	}
	u.hazards[kind] = true
}

// Claim takes out all hazards of a kind so far.
func (u *Unclaimed) Claim(kind *hazard.Kind) { delete(u.hazards, kind) }

// String lists them, and is empty if there are none.
func (u *Unclaimed) String() string {
	var found []string
	if u.failures > 0 {
		found = append(found, report.Counted(u.failures, "failing call"))
	}
	for _, kind := range hazard.Kinds() {
		if u.hazards[kind] {
			found = append(found, "hazard "+kind.Name)
		}
	}
	return strings.Join(found, ", ")
}

// An Expectation is the text of the failures that an expect error waits for.
type Expectation struct {
	Text string
	// FileDepth counts the command files that were running when it was made.
	FileDepth int
	Met       bool
	// Other is the first failure without the text.
	Other string
}

// Matches takes in the message of a failure.
func (e *Expectation) Matches(message string) bool {
	if strings.Contains(message, e.Text) {
		e.Met = true
		return true
	}
	if e.Other == "" {
		e.Other = message
	}
	return false
}

// Expected is the expectation in force, or nil.
func (a *Activity) Expected() *Expectation { return a.expected }

// Expect keeps the failures that match from being reported, until the returned function is called.
func (a *Activity) Expect(e *Expectation) (end func()) {
	outer := a.expected
	a.expected = e
	return func() { a.expected = outer }
}
