package view

import (
	"fmt"
	"iter"
	"strings"
)

// A Flowchart is a block of Mermaid's statements, one for each node. It is for a program
// to read, so it is never wrapped, and a limit ends it with a comment.
type Flowchart struct {
	Statements iter.Seq[string]
	// Fenced makes it a block of code in a Markdown document.
	Fenced bool
}

func (f Flowchart) write(w *writer) {
	put := func(text string) { w.unwrapped(Styled(Plain, text)) }
	if f.Fenced {
		w.separate()
		put("```mermaid")
	}
	put("flowchart TD")
	if _, more := limited(w, Rows{}, f.Statements, func(statement string) { put("  " + statement) }); more {
		put("  %% " + string(moreUncounted))
	}
	if f.Fenced {
		put("```")
		w.printer.last = markdownProse
	}
}

// MermaidText escapes a label by Mermaid's entity codes.
func MermaidText(text string) string {
	var b strings.Builder
	for _, r := range OneLine(text) {
		if strings.ContainsRune("\"#<>&`%\\:$*", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	// Mermaid takes any line with "direction TB" in it for that statement, even within quotes.
	return strings.ReplaceAll(b.String(), "direction", "directio#110;")
}
