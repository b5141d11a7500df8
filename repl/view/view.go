// Package view writes what commands return as a table, JSON Lines, CSV or
// Markdown. It is where users' text is made harmless for each.
package view

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A Format is a way to write results.
type Format uint8

// The formats.
const (
	Table Format = iota
	JSON
	CSV
	Markdown
)

// FormatNames lists the formats as users write them.
func FormatNames() []string { return []string{"table", "json", "csv", "markdown"} }

func (f Format) String() string { return FormatNames()[f] }

// ParseFormat accepts any letter case.
func ParseFormat(name string) (Format, error) {
	i := slices.Index(FormatNames(), strings.ToLower(name))
	if i < 0 {
		return 0, &spelling.UnknownError{What: "format", Name: name, Known: FormatNames()}
	}
	return Format(i), nil
}

// DefaultLimit is how many rows a table shows unless asked for more.
const DefaultLimit = 50

// Options say how one result is written.
type Options struct {
	Format Format
	// Limit caps the rows of each block; 0 is no cap.
	Limit int
	// Quiet leaves out confirmations.
	Quiet bool
}

// A Block is one part of a result: [Rows], [Text], a [Note] or a [Flowchart].
type Block interface{ write(*writer) }

// A Row has a value for each column.
type Row []value.Value

// Rows is a block of rows.
type Rows struct {
	// Section tells apart the blocks of one result: it titles a table, and is a key in JSON.
	Section string
	// Columns are the keys. One that starts with @ holds instance numbers, and
	// one that starts with * a dict of fields; the sign is not part of the name.
	Columns []string
	All     iter.Seq[Row]
	// Count is the number of rows, or 0 if that would take long to find.
	Count int
	// Empty is said in place of a table without rows.
	Empty string
	// Drawing, if set, stands for the rows in the table format.
	Drawing iter.Seq[Line]
	// Series says that the columns after the first are alike, as ticks are. Those that a
	// terminal has no room for go to further tables, which repeat the first.
	Series bool
	// Whole exempts the rows from the limit, because the command has applied it.
	Whole bool
	// Continued leaves out the header, because an earlier block had it.
	Continued bool
	// Apart puts a blank line before the block although it is the first of its result,
	// because an earlier result has written a table.
	Apart bool
}

// Of returns a block that holds those rows.
func Of(columns []string, rows ...Row) Rows {
	return Rows{Columns: columns, All: slices.Values(rows), Count: len(rows)}
}

// Map returns a block with a row for each item.
func Map[T any](columns []string, items []T, row func(T) Row) Rows {
	return Rows{Columns: columns, Count: len(items), All: func(yield func(Row) bool) {
		for _, item := range items {
			if !yield(row(item)) {
				return
			}
		}
	}}
}

// Or sets what is said in place of a table without rows.
func (r Rows) Or(empty string) Rows {
	r.Empty = empty
	return r
}

// Text is a block of lines. In JSON and CSV they are one value under Key.
type Text struct {
	Key   string
	Lines []Line
	// Confirms marks what only says that a command worked.
	Confirms bool
	// Verbatim keeps the lines from being wrapped, so that they can be copied.
	Verbatim bool
}

// Say returns a block of text that the user has asked to see as it is, as print does.
// Its line breaks are kept, so it is not for a message that quotes a name.
func Say(key, text string) Text {
	block := Text{Key: key, Verbatim: true}
	for line := range strings.SplitSeq(text, "\n") {
		block.Lines = append(block.Lines, Styled(Plain, line))
	}
	return block
}

// Confirm returns a confirmation.
func Confirm(text string) Text {
	return Text{Key: "message", Lines: []Line{Styled(Faint, text)}, Confirms: true}
}

// A Note is a remark on the blocks before it. In JSON and CSV it goes to
// standard error, so that the data stays clean.
type Note string

// More is the note for that many rows that a limit hides.
func More(rows int) Note { return Note(fmt.Sprintf("… %d more; --limit 0 shows all", rows)) }

// moreUncounted is [More] for rows whose number is not known.
const moreUncounted Note = "… and more; --limit 0 shows all"
