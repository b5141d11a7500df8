package prompt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl"
)

// offering is a backend that completes the stem 背 with its candidates.
type offering struct {
	Backend
	candidates []string
}

func (o offering) Complete(repl.Line) (string, []string) { return "背", o.candidates }

func TestCompletionLeavesOutWhatIsTooWideToList(t *testing.T) {
	const wide = "背包包包包包"
	for _, c := range []struct {
		candidates []string
		want       string
	}{
		{[]string{"背包", "背景"}, "[[包] [景]] 1"},
		{[]string{wide}, "[[包 包 包 包 包]] 1"},
		{[]string{"背包", wide, "背景"}, "[[包] [景]] 1"},
		{[]string{"背包", wide}, "[] 0"},
	} {
		p := &Prompt{backend: offering{candidates: c.candidates}, width: 12}
		additions, stemLength := p.Do([]rune("new 背"), 5)
		if got := fmt.Sprintf("%c %d", additions, stemLength); got != c.want {
			t.Errorf("%v gives %s", c.candidates, got)
		}
	}
}

func TestPaintMovesBackOverTheSecondCellOfWideCharacters(t *testing.T) {
	for _, c := range []struct {
		cursor, width int
		want          string
	}{{0, 80, "a背包\b\b"}, {2, 80, "a背包\b"}, {3, 80, "a背包"}, {0, 20, "a背包"}} {
		p := &Prompt{width: c.width}
		if got := string(p.Paint([]rune("a背包"), c.cursor)); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
	p := &Prompt{width: 80}
	if got := string(p.Paint([]rune("，😀"), 0)); got != "，😀\b\b" {
		t.Errorf("a comma and an emoji give %q", got)
	}
}

func TestOnlyCtrlDAndTheRealEndCountAsTheEndOfInput(t *testing.T) {
	k := &keyboard{in: strings.NewReader("a\x00\x04~"), beforeKey: func() {}}
	var got []string
	for range 4 {
		buffer := make([]byte, 8)
		n, _ := k.Read(buffer)
		got = append(got, fmt.Sprintf("%q %v", buffer[:n], k.ended.Load()))
	}
	if text := strings.Join(got, ", "); text != `"a" false, "\x04" true, "~" false, "" true` {
		t.Errorf("it reads %s", text)
	}
}
