package probe

import (
	"strings"
	"testing"
)

func TestAFailedImportNamesItsUsualCause(t *testing.T) {
	for _, c := range []struct{ exception, message, want string }{
		{"TypeLoadException", "Could not load type 'ET.Mail'", "different builds"},
		{"Exception", "action type duplicate: TimerCallback 5", "two timers or invokers have that key"},
		{"Exception", "no", ""},
	} {
		if hint := hintFor(c.exception, c.message); !strings.Contains(hint, c.want) || c.want == "" && hint != "" {
			t.Errorf("the hint for %q is %q", c.message, hint)
		}
	}
}
