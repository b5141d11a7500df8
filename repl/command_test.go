package repl

import (
	"os"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/syntax"
)

func TestEveryCommandHasHelpWithExamplesThatParse(t *testing.T) {
	x := newTester(t)
	for _, c := range command.All() {
		if len(c.Examples) == 0 || !strings.Contains(x.do("help "+c.Name), c.Examples[0]) {
			t.Errorf("help %s has no example", c.Name)
		}
		for _, example := range c.Examples {
			if parsed, err := command.Parse(Line{Text: example}, x.console); err != nil || parsed.Command != c {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
	for _, name := range hazard.Names() {
		if !strings.Contains(x.do("help "+name), "In ET:") {
			t.Errorf("help %s does not say what ET does", name)
		}
	}
}

var sampleWorld = []string{
	"type Unit Hp=10 名字=x", "type Bag", "type Item Count=1", "on Unit update", "subscribe Hit",
	"new Unit --as hero", "component hero Bag", "child hero/Bag Item --count 2",
}

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"saves/a.bson", "my model.star"} {
		_ = os.Mkdir("saves", 0o700)
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	x := newTester(t, sampleWorld...)
	for line, want := range map[string]string{
		"ti":                       "tick |timeline ",
		"db s":                     "save ",
		"new U":                    "Unit ",
		"new Unit --p":             "--pooled ",
		"new Unit 名":               "名字=",
		"set hero Hp=1 H":          "Hp=",
		"show h":                   "hero",
		"show hero/":               "Bag",
		"show hero/Bag/I":          "Item[0]|Item[1]",
		"show @":                   "@0|@1|@2|@3|@4",
		"on Unit start,l":          "late_update|load",
		"on Unit update: self.H":   "Hp",
		"print len(hero.chi":       "children",
		`eval hero.add_child("I`:   `Item"`,
		"watch hero.H":             "Hp ",
		"break H":                  "Hit ",
		"break unit_":              "unit_update ",
		"expect calls event H":     "Hit",
		"expect calls update U":    "Unit",
		"break hazard ru":          "runaway ",
		"expect error x dis":       "dispose ",
		"tree --format m":          "markdown ",
		"config queue s":           "safe ",
		"restore sa":               "saves/",
		`restore saves\`:           "a.bson ",
		`load "my`:                 `my model.star" `,
		"entities Item --where r":  "ref|root",
		"trace --phase la":         "late_update",
		"help stale":               "stale-reference ",
		"publish Hit target=he":    "hero",
		"expect calls update hero": "hero",
	} {
		if _, got := x.Complete(Line{Text: line}); strings.Join(got, "|") != want {
			t.Errorf("%q offers %q", line, got)
		}
	}
}

// FuzzLine covers the lexer, the flags, entity paths, values and completion.
func FuzzLine(f *testing.F) {
	for _, c := range command.All() {
		for _, example := range c.Examples {
			f.Add(example)
		}
	}
	f.Add("show hero/Bag/Item[-1]/../0")
	f.Fuzz(func(t *testing.T, line string) {
		x := newTester(t, "config steps 10000", "config memory 64", "config entities 100")
		x.do(sampleWorld...)
		x.Rehearse(nil)
		// Files, servers and long work are not the parsers' business.
		for _, outside := range []string{"db", "source", "load", "restore", "pin", "config", "tick"} {
			if strings.Contains(strings.ToLower(line), outside) {
				return
			}
		}
		x.Complete(Line{Text: line, Folder: "no such folder"})
		before := x.do("entities --format json")
		err := x.try(line)
		if err != nil && strings.Contains(err.Error(), "etctl has a fault") {
			t.Fatal(err)
		}
		if c, _, _ := command.Find(line); err != nil && c != nil && c.Signature().Rest == syntax.AsWords && x.do("entities --format json") != before {
			t.Fatalf("%v, and yet the world changed", err)
		}
	})
}
