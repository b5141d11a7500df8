package view_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// TestMain makes the property tests the same in every run, unless a flag says otherwise.
func TestMain(m *testing.M) {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

const id = "3797762846520049665"

// onTerminal returns what a result shows on a terminal of that width.
func onTerminal(t rapid.TB, width int, colour bool, blocks ...view.Block) string {
	t.Helper()
	var screen strings.Builder
	p := view.Printer{Out: &screen, ColourOut: colour, WidthOut: func() int { return width }}
	if err := p.Print(context.Background(), view.Options{}, blocks...); err != nil {
		t.Fatal(err)
	}
	return screen.String()
}

// table takes the columns and then each row, with a | between cells.
func table(header string, rows ...string) view.Rows {
	return view.Map(strings.Split(header, "|"), rows, func(text string) (row view.Row) {
		for cell := range strings.SplitSeq(text, "|") {
			row = append(row, value.String(cell))
		}
		return row
	})
}

func text(lines ...view.Line) view.Text { return view.Text{Lines: lines} }

func plain(line string) view.Text { return text(view.Styled(view.Plain, line)) }

func TestFitting(t *testing.T) {
	series := table("entity|tick 1|tick 2|tick 3", "Unit @1|start|update|-")
	series.Series = true
	for _, test := range []struct {
		name  string
		width int
		block view.Block
		want  string
	}{
		{"prose gives way to an Id", 40, table("id|about|empty", id+"|one two three four five|"), `
╭─────────────────────┬───────────────╮
│ id                  │ about         │
├─────────────────────┼───────────────┤
│ 3797762846520049665 │ one two three │
│                     │ four five     │
╰─────────────────────┴───────────────╯`},
		{"rows are ruled off if their first cells wrap", 20, table("system", "TimerComponentSystem.Update", "英雄的名字很长很，😀"), `
╭────────────────╮
│ system         │
├────────────────┤
│ TimerComponent │
│ System.Update  │
├────────────────┤
│ 英雄的名字很长 │
│ 很，😀         │
╰────────────────╯`},
		{"too many columns", 30, table("seq|phase|type|id", "1|update|Unit|"+id, "2||Bag|7"), `
seq: 1  phase: update
  type: Unit
  id: 3797762846520049665
seq: 2  type: Bag  id: 7`},
		{"a series", 30, series, `
╭─────────┬────────┬────────╮
│ entity  │ tick 1 │ tick 2 │
├─────────┼────────┼────────┤
│ Unit @1 │ start  │ update │
╰─────────┴────────┴────────╯
╭─────────┬────────╮
│ entity  │ tick 3 │
├─────────┼────────┤
│ Unit @1 │ -      │
╰─────────┴────────╯`},
		{"a note", 20, view.Note("… 12 more; use --limit 0 for all"), "\n… 12 more; use\n    --limit 0 for\n    all"},
		{"a number in a word", 24, plain("Owner=-" + id), "\nOwner=\n    -" + id},
		{"a label", 20, text(view.Paragraph("  In ET: ", "the frame never ends")), "\n  In ET: the frame\n         never ends"},
		{"a list", 20, plain("  tick   Run some more ticks"), "\n  tick   Run some\n         more ticks"},
		{"a tree", 24, plain("│  ├─ LongComponent @1  A=1 B=2"), "\n│  ├─ LongComponent @1\n│  │      A=1 B=2"},
		{"an escape is measured as it is shown", 10, plain("a\nb \x1b c"), "\na\\nb \\x1b\n    c"},
		{"a print", 4, view.Say("print", "one two\nthree"), "\none two\nthree"},
		{"a terminal of unknown width", 0, plain("one two"), "\none two"},
	} {
		if got := "\n" + onTerminal(t, test.width, false, test.block); got != test.want+"\n" {
			t.Errorf("%s: got%s\nwant%s", test.name, got, test.want)
		}
	}
}

func TestEachWrappedLineHasItsOwnColours(t *testing.T) {
	got := onTerminal(t, 10, true, text(view.Styled(view.Failure, "red and red").Add(view.Plain, " plain")))
	if want := "\x1b[31mred and\x1b[0m\n\x1b[2m    \x1b[0m\x1b[31mred\x1b[0m\n\x1b[2m    \x1b[0mplain\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStatusLineIsCut(t *testing.T) {
	var screen strings.Builder
	p := view.Printer{Err: &screen, WidthErr: func() int { return 9 }}
	if _, err := io.WriteString(p.StatusLine(), "\r读取读取\rticking\r1%        \r          \r"); err != nil {
		t.Fatal(err)
	}
	if want := "\r读取…\rticki…\r1%    \r        \r"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}

// content is what is left without spaces and borders, in an order that no layout changes.
func content(text string) []rune {
	return slices.Sorted(slices.Values([]rune(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("╭╮╰╯─│├┤┬┴┼#:", r) {
			return -1
		}
		return r
	}, text))))
}

func TestFittingLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{" ", "  ", "a", "update", "LongName", "/path/", "英雄", "，", "😀", "e\u0301", " " + id + " "})
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 12), func(all []string) string { return strings.Join(all, "") })
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 130).Draw(t, "width")
		cells := rapid.SliceOfN(texts, 1, 9).Draw(t, "cells")
		row := strings.Join(cells, "|")
		all := strings.Join(cells, "")
		for _, block := range []view.Block{table("#"+strings.Repeat("|#", len(cells)-1), row), plain(all)} {
			screen := onTerminal(t, width, false, block)
			for line := range strings.SplitSeq(screen, "\n") {
				if width >= 4 && view.Width(line) > width { // less has no room for an indent and a wide character
					t.Fatalf("%q is too wide in:\n%s", line, screen)
				}
			}
			if !slices.Equal(content(screen), content(all)) {
				t.Fatalf("the text has changed:\n%s", screen)
			}
			if width >= 2*len(id) && strings.Count(screen, id) != strings.Count(all, id) {
				t.Fatalf("an Id is broken:\n%s", screen)
			}
		}
	})
}

func BenchmarkTable(b *testing.B) {
	rows := make([]string, 2000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%d|Unit|%s|Hp=%d Name=\"英雄\" Tags=[\"one\", \"two\", \"three\"] Target=@7", i, id, i)
	}
	for _, width := range []int{0, 120, 80, 40} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			p := view.Printer{Out: io.Discard, WidthOut: func() int { return width }}
			for b.Loop() {
				if err := p.Print(b.Context(), view.Options{}, table("entity|type|id|fields", rows...)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
