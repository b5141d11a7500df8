package view

import (
	"regexp"
	"strings"
)

// markdownRows heads a continued table again if other text has come between its rows.
func (w *writer) markdownRows(r Rows) func(Row) {
	put := func(cell func(i int) string) {
		b := w.scratch
		for i := range r.Columns {
			b = append(append(append(b, "| "...), cell(i)...), ' ')
		}
		w.put(append(b, "|\n"...))
		w.printer.last = markdownRow
	}
	if r.Section != "" {
		w.markdownParagraph("**" + markdownText(OneLine(r.Section)) + "**")
	}
	if last := w.printer.last; !r.Continued || last != markdownRow && last != nothing {
		w.separate()
		put(func(i int) string { return markdownText(columnName(r.Columns[i])) })
		put(func(int) string { return "---" })
	}
	return func(row Row) {
		// A column of fields is written as the dict that it is.
		put(func(i int) string { return markdownText(cellText(strings.TrimPrefix(r.Columns[i], "*"), row[i], 0)) })
	}
}

// markdownLines writes lines as one paragraph.
func (w *writer) markdownLines(lines ...string) {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = markdownText(OneLine(strings.TrimLeft(line, " "))) // an indent would make it code
	}
	text := strings.Join(escaped, "<br>")
	if listStart.MatchString(text) {
		sign := strings.IndexAny(text, "-+.)")
		text = text[:sign] + `\` + text[sign:]
	}
	if text != "" {
		w.markdownParagraph(text)
	}
}

// listStart matches what Markdown would take for an item of a list, or for a rule.
var listStart = regexp.MustCompile(`^(\d+[.)]|[-+]+)( |$)`)

func (w *writer) markdownParagraph(markdown string) {
	w.separate()
	w.put(append(w.scratch, markdown+"\n"...))
	w.printer.last = markdownProse
}

// markdownText escapes all that Markdown would act on within a line.
func markdownText(text string) string {
	text = harmless(text, "\n")
	var b strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			b.WriteString("<br>")
			continue
		case c == '_' && 0 < i && i < len(text)-1 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1]):
		case strings.IndexByte("\\|`*_[]<>&~", c) >= 0, c == '#' && i == 0:
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
