package hazard

import (
	"fmt"
	"testing"
)

func TestWhatALineSilences(t *testing.T) {
	const method = "async RouterSystem+Awake.CheckAsync"
	for line, want := range map[string]bool{
		"stale-reference RouterSystem+Awake.CheckAsync":              true,
		" Stale-Reference\tasync routersystem+awake.checkasync() \r": true,
		"stale-reference ET.Client.RouterSystem+Awake.CheckAsync #x": true,
		"stale-reference RouterSystem+Awake":                         true,
		"stale-reference Router*":                                    true,
		"stale-reference *.CheckAsync":                               true,
		"stale-reference *":                                          true,
		"dirty-pool RouterSystem+Awake.CheckAsync":                   false,
		"stale-reference RouterSystem+Awake.Check":                   false,
		"stale-reference Other.CheckAsync":                           false,
		"stale-reference ET.Client.RouterSystem+Awake.Check*":        true,
		"stale-reference Other.Router*":                              false,
		"stale-reference Other.*":                                    false,
		"stale-reference Other.*Async":                               false,
	} {
		silences, err := ParseSilences("# judged\n\n" + line)
		if err != nil || len(silences) != 1 {
			t.Fatalf("%q gives %v, %v", line, silences, err)
		}
		if got := silences[0].covers(staleReference, method); got != want {
			t.Errorf("%q silences it: %v", line, got)
		}
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\nstale-referense A.B": `2: unknown hazard "stale-referense"; did you mean "stale-reference"?`,
		"dirty-pool":            "1: a line is a hazard and one method, as in: dirty-pool LoginHandler.Run # a reason",
		"dirty-pool A.B why":    "1: a line is a hazard and one method, as in: dirty-pool LoginHandler.Run # a reason",
		"dirty-pool A[":         `1: "A[" is not the name of a method or a class`,
	} {
		if _, err := ParseSilences(text); fmt.Sprint(err) != want {
			t.Errorf("%q gives: %v", text, err)
		}
	}
}
