package view_test

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// render returns what a result writes to the output, and what it writes to the errors.
func render(t *testing.T, options view.Options, blocks ...view.Block) (out, errs string) {
	t.Helper()
	var stdout, stderr strings.Builder
	p := view.Printer{Out: &stdout, Err: &stderr}
	if err := p.Print(t.Context(), options, blocks...); err != nil {
		t.Fatal(err)
	}
	return stdout.String(), stderr.String()
}

func numbers(n ...int64) view.Rows {
	return view.Map([]string{"n"}, n, func(i int64) view.Row { return view.Row{value.Int(i)} })
}

func TestFormats(t *testing.T) {
	fields := view.Fields([]value.Named{{Name: "Hp", Value: value.Int(5)}, {Name: "Tag", Value: value.String("a")}})
	units := view.Of([]string{"@entity", "name", "gold", "*fields"},
		view.Row{value.Int(7), value.String("小明"), value.Int(5), fields},
		view.Row{value.Int(12), value.String("Bo"), {}, view.Fields(nil)})
	units.Section = "units"
	for format, want := range map[view.Format]string{
		view.Table: `units
╭────────┬──────┬──────┬──────────────╮
│ entity │ name │ gold │ fields       │
├────────┼──────┼──────┼──────────────┤
│ @7     │ 小明 │    5 │ Hp=5 Tag="a" │
│ @12    │ Bo   │      │              │
╰────────┴──────┴──────┴──────────────╯
`,
		view.JSON: `{"section":"units","entity":7,"name":"小明","gold":5,"fields":{"Hp":5,"Tag":"a"}}
{"section":"units","entity":12,"name":"Bo","gold":null,"fields":{}}
`,
		view.CSV: `entity,name,gold,fields
7,小明,5,"{""Hp"":5,""Tag"":""a""}"
12,Bo,,{}
`,
		view.Markdown: `**units**

| entity | name | gold | fields |
| --- | --- | --- | --- |
| @7 | 小明 | 5 | {"Hp": 5, "Tag": "a"} |
| @12 | Bo |  | {} |
`,
	} {
		if got, errs := render(t, view.Options{Format: format}, units); got != want || errs != "" {
			t.Errorf("%v: got\n%s%s\nwant\n%s", format, got, errs, want)
		}
	}
}

func TestBlocks(t *testing.T) {
	with := func(rows view.Rows, change func(*view.Rows)) view.Rows {
		change(&rows)
		return rows
	}
	uncounted := with(numbers(1, 2), func(r *view.Rows) { r.Count = 0 })
	whole := with(numbers(1, 2), func(r *view.Rows) { r.Whole = true })
	continued := with(numbers(2), func(r *view.Rows) { r.Continued = true })
	apart := with(numbers(1), func(r *view.Rows) { r.Apart = true })
	drawn := with(numbers(1), func(r *view.Rows) { r.Drawing = slices.Values([]view.Line{view.Styled(view.Plain, "one")}) })
	table, json, csv := view.Options{}, view.Options{Format: view.JSON}, view.Options{Format: view.CSV}
	oneRow := view.Options{Format: view.CSV, Limit: 1}
	for _, test := range []struct {
		name      string
		options   view.Options
		blocks    []view.Block
		out, errs string
	}{
		{"the limit", oneRow, []view.Block{numbers(1, 2, 3)}, "n\n1\n", "… 2 more; --limit 0 shows all\n"},
		{"exactly the limit", oneRow, []view.Block{numbers(1)}, "n\n1\n", ""},
		{"the limit without a count", oneRow, []view.Block{uncounted}, "n\n1\n", "… and more; --limit 0 shows all\n"},
		{"exempt from the limit", oneRow, []view.Block{whole}, "n\n1\n2\n", ""},
		{"two tables", csv, []view.Block{numbers(1), numbers(2)}, "n\n1\n\nn\n2\n", ""},
		{"two tables in JSON", json, []view.Block{numbers(1), numbers(2)}, "{\"n\":1}\n{\"n\":2}\n", ""},
		{"a continued table", csv, []view.Block{numbers(1), continued}, "n\n1\n2\n", ""},
		{"a table set apart", csv, []view.Block{apart}, "\nn\n1\n", ""},
		{"no rows", table, []view.Block{numbers().Or("none")}, "none\n", ""},
		{"no rows as data", json, []view.Block{numbers().Or("none")}, "", ""},
		{"a drawing", table, []view.Block{drawn}, "one\n", ""},
		{"a drawing as data", csv, []view.Block{drawn}, "n\n1\n", ""},
		{"a note", table, []view.Block{view.Note("see")}, "see\n", ""},
		{"a note beside data", json, []view.Block{view.Note("see")}, "", "see\n"},
		{"text as data", json, []view.Block{view.Say("text", "a\nb")}, `{"text":"a\nb"}` + "\n", ""},
		{"a confirmation", table, []view.Block{view.Confirm("done")}, "done\n", ""},
		{"quiet", view.Options{Quiet: true}, []view.Block{view.Confirm("done"), view.Say("text", "5")}, "5\n", ""},
	} {
		if out, errs := render(t, test.options, test.blocks...); out != test.out || errs != test.errs {
			t.Errorf("%s: got %q and %q, want %q and %q", test.name, out, errs, test.out, test.errs)
		}
	}
}

func TestCellsAreMadeHarmless(t *testing.T) {
	for _, test := range []struct {
		cell          value.Value
		csv, markdown string
	}{
		{value.String("=1+1"), "'=1+1", "=1+1"},
		{value.String(" ＠x"), "' ＠x", " ＠x"},
		{value.String("-5"), "'-5", "-5"},
		{value.Int(-5), "-5", "-5"},
		{value.Float(math.Inf(1)), "Inf", "+Inf"},
		{value.String("\x1b[2J"), `\x1b[2J`, `\\x1b\[2J`},
		{value.String("a|b\nc"), "\"a|b\nc\"", `a\|b<br>c`},
		{value.String("#late_update _x_ <b>"), "#late_update _x_ <b>", `\#late_update \_x\_ \<b\>`},
	} {
		rows := view.Of([]string{"cell"}, view.Row{test.cell})
		rows.Continued = true
		if got, _ := render(t, view.Options{Format: view.CSV}, rows); got != test.csv+"\n" {
			t.Errorf("%v in CSV: got %q, want %q", test.cell, got, test.csv)
		}
		if got, _ := render(t, view.Options{Format: view.Markdown}, rows); got != "| "+test.markdown+" |\n" {
			t.Errorf("%v in Markdown: got %q, want %q", test.cell, got, test.markdown)
		}
	}
}

func TestEndlessRowsStopWithTheContext(t *testing.T) {
	endless := view.Rows{Columns: []string{"n"}, All: func(yield func(view.Row) bool) {
		for more := true; more; {
			more = yield(view.Row{value.Int(1)})
		}
	}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range []view.Format{view.Table, view.JSON, view.CSV, view.Markdown} {
		p := view.Printer{Out: io.Discard, Err: io.Discard}
		if err := p.Print(ctx, view.Options{Format: format}, endless); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: got %v, want the context's error", format, err)
		}
	}
}

func TestAClosedPipeIsNoFailure(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	p := view.Printer{Out: writer, Err: io.Discard}
	if err := p.Print(t.Context(), view.Options{}, numbers(1)); err != nil || !p.Unread() {
		t.Errorf("without a reader: got %v, and Unread is %v", err, p.Unread())
	}

	writer.Close()
	p = view.Printer{Out: writer, Err: io.Discard}
	err = p.Print(t.Context(), view.Options{}, numbers(1))
	if !errors.As(err, new(*view.WriteError)) || !errors.Is(err, os.ErrClosed) || p.Unread() {
		t.Errorf("any other failure: got %v, and Unread is %v", err, p.Unread())
	}
}
