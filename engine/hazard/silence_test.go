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
		"\nstale-rxference A.B": `2: unknown hazard "stale-rxference"; did you mean "stale-reference"?`,
		"dirty-pool":            "1: a line is a hazard and one method, as in: dirty-pool LoginHandler.Run # a reason",
		"dirty-pool A.B why":    "1: a line is a hazard and one method, as in: dirty-pool LoginHandler.Run # a reason",
		"dirty-pool A::B":       `1: "A::B" is not the name of a method or a class`,
		"double-transfer A":     "1: a real game is not checked for double-transfer, so there is nothing to silence",
		"dirty-pool A[":         `1: "A[" is not the name of a method or a class`,
	} {
		if _, err := ParseSilences(text); fmt.Sprint(err) != want {
			t.Errorf("%q gives: %v", text, err)
		}
	}
}

func TestAPlaceInAFileIsRefused(t *testing.T) {
	for _, place := range []string{"H.cs:54", "My/H.cs", "H:54", "H.cs(54,3)", "(H.cs:54)", `C:\Game\H.cs:54`} {
		want := fmt.Sprintf("1: %q is a place in a file; name the method or its class instead, "+
			"as the last line of the hazard's report does: stale-reference LoginHandler.Run", place)
		if _, err := ParseSilences("stale-reference " + place); fmt.Sprint(err) != want {
			t.Errorf("%q gives: %v", place, err)
		}
	}
}
