package prompt

import (
	"io"
	"testing"
	"testing/iotest"
	"unsafe"

	"golang.org/x/sys/windows"
)

func down(key, character uint16, modifiers uint32) keyEvent {
	return keyEvent{isDown: 1, repeats: 1, key: key, character: character, modifiers: modifiers}
}

func up(key, character uint16) keyEvent { return keyEvent{repeats: 1, key: key, character: character} }

func TestKeyEventsBecomeWhatATerminalSends(t *testing.T) {
	const ctrl, alt, altGr = windows.LEFT_CTRL_PRESSED, windows.LEFT_ALT_PRESSED, windows.LEFT_CTRL_PRESSED | windows.RIGHT_ALT_PRESSED
	pressAlt := down(windows.VK_MENU, 0, alt)
	for name, c := range map[string]struct {
		events []keyEvent
		want   string
	}{
		"an input method":  {[]keyEvent{down(windows.VK_PROCESSKEY, 0, 0), down(0, '英', 0), up(0, '英'), down(0, '雄', 0)}, "英雄"},
		"a surrogate pair": {[]keyEvent{down(0, 0xd83d, 0), up(0, 0xd83d), down(0, 0xde00, 0), up(0, 0xde00)}, "😀"},
		"half a pair":      {[]keyEvent{down(0, 0xde00, 0), down('A', 'a', 0)}, "\ufffda"},
		"pasted as codes": {[]keyEvent{
			pressAlt, down(windows.VK_NUMPAD6, 0, alt), up(windows.VK_MENU, 0xd842), pressAlt, down(windows.VK_HOME, 0, alt), up(windows.VK_MENU, 0xdfb7),
		}, "𠮷"},
		"a held key":        {[]keyEvent{{isDown: 1, repeats: 3, key: 'A', character: 'a'}}, "aaa"},
		"Home, End, Delete": {[]keyEvent{down(windows.VK_HOME, 0, 0), down(windows.VK_END, 0, 0), down(windows.VK_DELETE, 0, 0)}, "\x1b[H\x1b[F\x1b[3~"},
		"by words":          {[]keyEvent{down(windows.VK_LEFT, 0, ctrl), down(windows.VK_RIGHT, 0, ctrl), down('D', 'd', alt)}, "\x1bb\x1bf\x1bd"},
		"Escape":            {[]keyEvent{down(windows.VK_ESCAPE, 0x1b, 0)}, "\x1b[F\x15"},
		"AltGr":             {[]keyEvent{down('Q', '@', altGr)}, "@"},
		"after Alt-Tab":     {[]keyEvent{pressAlt, down('B', 'b', 0)}, "b"},
		"Ctrl-Space":        {[]keyEvent{down(windows.VK_SPACE, ' ', ctrl), down(windows.VK_SPACE, ' ', 0)}, " "},
		"Ctrl-Z, Ctrl-D":    {[]keyEvent{down('Z', 0x1a, ctrl), down('D', 4, ctrl)}, "\x04"},
	} {
		keys := &console{next: func() (keyEvent, error) {
			if len(c.events) == 0 {
				return keyEvent{}, io.EOF
			}
			event := c.events[0]
			c.events = c.events[1:]
			return event, nil
		}}
		if got, err := io.ReadAll(iotest.OneByteReader(keys)); string(got) != c.want || err != nil {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}

func TestAKeyEventIsAsLargeAsWhatWindowsWrites(t *testing.T) {
	if size := unsafe.Sizeof(keyEvent{}); size != 20 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestPaintMovesOnFromAFullRow(t *testing.T) {
	p := &Prompt{width: 10}
	p.promptWidth.Store(6)
	for line, want := range map[string]string{"": "", "英a": "英a", "英雄": "英雄 \b", "英雄a": "英雄a"} {
		if got := string(p.Paint([]rune(line), len([]rune(line)))); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}
