package fullwidth_test

import (
	"testing"

	"github.com/etctl/etctl/engine/fullwidth"
)

func TestDetection(t *testing.T) {
	for _, test := range []struct {
		text, hint, narrow string
		opens              bool
	}{
		{"剑=1", "", "剑=1", false},
		{"a：１", " ('：' is full-width; type the ASCII ':')", "a:1", false},
		{"“剑”", ` ('“' is full-width; type the ASCII '"')`, "“剑”", true},
		{"＠7", " ('＠' is full-width; type the ASCII '@')", "@7", true},
		{`'\u3000'`, " (it is a full-width space; type the ASCII one)", `'\u3000'`, false},
	} {
		hint, narrow, opens := fullwidth.Hint(test.text), fullwidth.Narrow(test.text), fullwidth.Opens(test.text)
		if hint != test.hint || narrow != test.narrow || opens != test.opens {
			t.Errorf("%s: got %q, %q and %v", test.text, hint, narrow, opens)
		}
	}
}

func TestEveryASCIICharacterHasAFullWidthForm(t *testing.T) {
	for ascii := '!'; ascii <= '~'; ascii++ {
		want := ascii - '!' + '！'
		back, found := fullwidth.ASCII(want)
		if wide := fullwidth.Of(ascii); wide != want || !found || back != ascii {
			t.Errorf("%c became %c, and %c became %c", ascii, wide, want, back)
		}
	}
}

func TestOtherCharacters(t *testing.T) {
	const none = 0
	for r, want := range map[rune]rune{
		'\u3000': ' ', '。': '.', '、': '/', '’': '\'', '】': ']', '《': '<', '—': '-',
		'a': none, ',': none, '剑': none, 'é': none, 'ア': none, '￥': none,
	} {
		if got, found := fullwidth.ASCII(r); got != want || found != (want != none) {
			t.Errorf("%q: got %q and %v, want %q", r, got, found, want)
		}
	}
}
