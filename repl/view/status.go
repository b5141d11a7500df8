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
			drawings[i] = clip(drawing, width-1)
		}
	}
	if _, err := io.WriteString(s.printer.Err, strings.Join(drawings, "\r")); err != nil {
		return 0, err
	}
	return len(b), nil
}
