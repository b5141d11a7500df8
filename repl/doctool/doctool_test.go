package doctool_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/doctool"
	"github.com/etctl/etctl/repl/view"
)

// newTools moves to a new folder with a few documents. The tools write CSV to out.
func newTools(t *testing.T) (_ doctool.Tools, out *strings.Builder) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"hero.json":   `{"_t": "Unit", "_id": 1, "Hp": 10}`,
		"hurt.json":   `{"_t": "Unit", "_id": 1, "Hp": 4}`,
		"other.json":  `{"_t": "Unit", "_id": 2, "Hp": 10}`,
		"broken.json": `{"_t": "Unit", "_id": 1, "Hp": 10} {"_t": `,
		"model.star":  `entity("Unit", fields = {"Hp": ""})`,
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out = &strings.Builder{}
	return doctool.Tools{Console: &view.Console{Printer: &view.Printer{Out: out, Err: out}}, Output: view.Options{Format: view.CSV}}, out
}

func TestDiff(t *testing.T) {
	tools, out := newTools(t)
	differ, err := tools.Diff(t.Context(), "hero.json", "hurt.json", false)
	if !differ || err != nil || out.String() != "change,type,id,field,old,new,root,fields\nchanged,Unit,1,Hp,10,4,Unit 1,\n" {
		t.Errorf("it gives %v, %v and:\n%s", differ, err, out)
	}
}

func TestAConversionKeepsTheDocumentAndReplacesOnlyItsOwnKind(t *testing.T) {
	tools, _ := newTools(t)
	for _, c := range []struct {
		from  string
		force bool
		// fault is a part of the error, and holds is the file that the output is equal to afterwards.
		fault, holds string
	}{
		{"hero.json", false, "", "hero.json"},
		{"hurt.json", false, "", "hurt.json"},
		{"other.json", false, "it starts with the Id 1, and these documents with 2", "hurt.json"},
		{"broken.json", true, "broken.json", "hurt.json"},
		{"out.bson", true, "out.bson and out.bson are the same file", "hurt.json"},
		{"other.json", true, "", "other.json"},
	} {
		err := tools.Convert(t.Context(), doctool.Conversion{In: c.from, Out: "out.bson", Force: c.force})
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v gives %v", c, err)
		}
		if differ, err := tools.Diff(t.Context(), "out.bson", c.holds, true); differ || err != nil {
			t.Errorf("after %+v, the output differs (%v) or cannot be read (%v)", c, differ, err)
		}
	}
}

func TestInspectCountsProblemsAgainstAModel(t *testing.T) {
	tools, out := newTools(t)
	for wanted, modules := range [][]string{0: nil, 1: {"model.star"}} {
		problems, err := tools.Inspect(t.Context(), doctool.Inspection{Path: "hero.json", Modules: modules})
		if problems != wanted || err != nil {
			t.Errorf("with %v it finds %d problems, and %v:\n%s", modules, problems, err, out)
		}
	}
	if _, err := tools.Inspect(t.Context(), doctool.Inspection{Path: "broken.json"}); !errors.As(err, new(*repl.InputError)) {
		t.Errorf("a broken file gives %v", err)
	}
}
