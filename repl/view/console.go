package view

import "io"

// A Console is where one person's results go, and how they are written by default.
type Console struct {
	Printer *Printer
	Format  Format
	// Limit caps tables; 0 is no cap.
	Limit int
	Quiet bool
	// Progress, if set, is a terminal on which long work shows its progress.
	Progress io.Writer
	// Owner tells apart the people who share an attached session.
	Owner int
}
