package view

import (
	"io"
	"strings"
)

// StatusLine returns Err for a line that is drawn over and over, such as a progress bar.
// It cuts what is too long, since a carriage return cannot go back over a wrapped line.
func (p *Printer) StatusLine() io.Writer { return statusLine{p} }

type statusLine struct{ printer *Printer }

func (s statusLine) Write(b []byte) (int, error) {
	drawings := strings.Split(string(b), "\r")
	if width := s.printer.WidthErr.Cells(); width > 0 {
		for i, drawing := range drawings {
			drawings[i] = fitStatus(drawing, width-1)
		}
	}
	if _, err := io.WriteString(s.printer.Err, strings.Join(drawings, "\r")); err != nil {
		return 0, err
	}
	return len(b), nil
}

// fitStatus leaves room for the ^C that a terminal echoes. Only the spaces that erase it go that far.
func fitStatus(drawing string, width int) string {
	if strings.TrimSpace(drawing) == "" {
		return clip(drawing, width)
	}
	room := width - len("^C")
	if visibleWidth(drawing) <= room {
		return clip(drawing, room)
	}
	return clip(drawing, room-Width("…")) + "…"
}
