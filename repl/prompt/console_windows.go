package prompt

import (
	"bytes"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// typedKeys reads the keyboard as a Unix terminal would send it. Readline's own
// reader for Windows loses parts of characters, and knows only the arrow keys.
func typedKeys() io.Reader { return &console{next: readKeyEvent} }

// A keyEvent is an INPUT_RECORD, laid out as the kind that holds a KEY_EVENT_RECORD.
type keyEvent struct {
	kind      uint16
	isDown    int32
	repeats   uint16
	key       uint16
	_         uint16 // the scan code
	character uint16 // in UTF-16, or 0
	modifiers uint32
}

// Package windows does not have this function.
var readConsoleInput = windows.NewLazySystemDLL("kernel32.dll").NewProc("ReadConsoleInputW")

// readKeyEvent passes over the other events, such as those of the mouse.
func readKeyEvent() (keyEvent, error) {
	for {
		var event keyEvent
		var count uint32
		ok, _, err := readConsoleInput.Call(os.Stdin.Fd(), uintptr(unsafe.Pointer(&event)), 1, uintptr(unsafe.Pointer(&count)))
		if ok == 0 {
			return keyEvent{}, err
		}
		if count == 1 && event.kind == windows.KEY_EVENT {
			return event, nil
		}
	}
}

// A console turns key events into UTF-8 and escape sequences.
type console struct {
	next   func() (keyEvent, error)
	unread bytes.Buffer
	// firstHalf is that of a surrogate pair, whose halves come as two events, or 0.
	firstHalf rune
}

func (c *console) Read(b []byte) (int, error) {
	for c.unread.Len() == 0 {
		event, err := c.next()
		if err != nil {
			return 0, err
		}
		c.unread.WriteString(strings.Repeat(c.textOf(event), max(int(event.repeats), 1)))
	}
	return c.unread.Read(b)
}

const (
	escape = "\x1b"
	ctrlZ  = 0x1a
)

var (
	editingKeys = map[uint16]string{
		windows.VK_UP: escape + "[A", windows.VK_DOWN: escape + "[B", windows.VK_RIGHT: escape + "[C", windows.VK_LEFT: escape + "[D",
		windows.VK_HOME: escape + "[H", windows.VK_END: escape + "[F", windows.VK_DELETE: escape + "[3~",
		windows.VK_ESCAPE: escape + "[F\x15", // End and Ctrl-U, which clear the line as Windows' shells do
	}
	editingKeysWithCtrl = map[uint16]string{
		windows.VK_RIGHT: escape + "f", windows.VK_LEFT: escape + "b",
		windows.VK_SPACE: "", // it switches the Chinese input method
	}
)

// textOf is empty for an event that means nothing to the editor.
func (c *console) textOf(event keyEvent) string {
	ctrl := event.modifiers&(windows.LEFT_CTRL_PRESSED|windows.RIGHT_CTRL_PRESSED) != 0
	alt := event.modifiers&(windows.LEFT_ALT_PRESSED|windows.RIGHT_ALT_PRESSED) != 0
	switch {
	case event.isDown == 0 && event.key == windows.VK_MENU:
		// Releasing Alt ends a code on the number pad. A console pastes in that way what the keyboard lacks.
		return c.decode(event.character)
	case event.isDown == 0:
		return ""
	case event.character == ctrlZ: // readline would wait for ever to be resumed
		return ""
	case alt && event.character == 0:
		return ""
	case alt && !ctrl:
		return escape + c.decode(event.character)
	case alt: // with Ctrl it is AltGr, which types ordinary characters
		return c.decode(event.character)
	}
	if text, found := editingKeysWithCtrl[event.key]; found && ctrl {
		return text
	}
	if text, found := editingKeys[event.key]; found {
		return text
	}
	return c.decode(event.character)
}

// decode gives the character that a unit of UTF-16 completes, if it does.
func (c *console) decode(unit uint16) string {
	const secondHalves = 0xdc00
	r := rune(unit)
	switch {
	case r == 0:
		return ""
	case !utf16.IsSurrogate(r):
		return string(r)
	case r < secondHalves:
		c.firstHalf = r
		return ""
	}
	r = utf16.DecodeRune(c.firstHalf, r)
	c.firstHalf = 0
	return string(r)
}
