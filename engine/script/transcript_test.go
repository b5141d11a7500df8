package script_test

import (
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/value"
)

// TestTranscripts plays each archive in testdata in a world of its own. An archive
// starts with a transcript, and goes on with the files that the transcript loads.
//
// In a transcript, a line that starts with "> " is a command of [player.do], and the
// lines below it are all that the command must print. Blank lines, and those that
// start with #, are ignored.
func TestTranscripts(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join("testdata", "*.txtar")))
	if len(paths) == 0 {
		t.Fatal("there are no transcripts")
	}
	for _, path := range paths {
		t.Run(script.ModuleName(path), func(t *testing.T) {
			archive := must(txtar.ParseFile(path))
			p := newPlayer(archive.Files)
			for _, e := range parseTranscript(string(archive.Comment)) {
				p.printed = nil
				if err := p.do(e.command); err != nil {
					p.Print("error: " + err.Error())
				}
				if got, want := strings.Join(p.printed, "\n"), strings.Join(e.want, "\n"); got != want {
					t.Errorf("%s:%d: %s\n got: %s\nwant: %s", path, e.line, e.command, got, want)
				}
			}
		})
	}
}

// An exchange is a command of a transcript, and what it must print.
type exchange struct {
	line    int
	command string
	want    []string
}

func parseTranscript(text string) (all []exchange) {
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSuffix(line, "\r")
		if command, found := strings.CutPrefix(line, "> "); found {
			all = append(all, exchange{line: i + 1, command: command})
		} else if line != "" && line[0] != '#' {
			last := &all[len(all)-1]
			last.want = append(last.want, line)
		}
	}
	return all
}

// A player carries out the commands of a transcript. It is the host of its runtime.
type player struct {
	runtime *script.Runtime
	world   *engine.World
	files   []txtar.File
	printed []string
}

func newPlayer(files []txtar.File) *player {
	p := &player{files: files, world: must(engine.New(engine.Options{Logger: slog.New(slog.DiscardHandler)}))}
	p.runtime = script.New(p.world, p)
	p.world.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		switch {
		case n.Kind == engine.Failed:
			p.Print(fmt.Sprintf("%s failed: %v", n.System.Name, n.Err))
		case n.Kind == engine.Restored && !n.Other.IsZero():
			p.runtime.Follow(n.Other, n.Entity)
		}
	}})
	return p
}

func (p *player) Print(text string) { p.printed = append(p.printed, text) }
func (p *player) Poll(bool) error   { return nil }

func (p *player) Read(path string) (string, error) {
	for _, f := range p.files {
		if f.Name == filepath.ToSlash(path) {
			return string(f.Data), nil
		}
	}
	return "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
}

func (p *player) Entity(instance int64) (engine.Entity, error) {
	if e := p.world.Tools().Entity(instance); !e.IsZero() {
		return e, nil
	}
	return engine.Entity{}, fmt.Errorf("there is no @%d", instance)
}

func typedCode(text string) script.Code { return script.Code{Text: text, At: place} }

func (p *player) do(command string) error {
	r := p.runtime
	r.BeginCommand()
	verb, rest, _ := strings.Cut(command, " ")
	first, afterFirst, _ := strings.Cut(rest, " ")
	second, afterSecond, _ := strings.Cut(afterFirst, " ")
	switch verb {
	case "load": // load FILE [MODULE]
		if second == "" {
			second = script.ModuleName(first)
		}
		return r.Load(script.File{Module: second, Path: first})
	case "eval": // eval STATEMENTS
		return r.Eval(typedCode(rest))
	case "value": // value EXPRESSION
		_, text, err := r.Value(typedCode(rest))
		return p.printUnless(err, text)
	case "test": // test EXPRESSION
		holds, found, err := r.Test(typedCode(rest))
		if holds {
			found = "it holds"
		}
		return p.printUnless(err, found)
	case "where": // where ENTITY CONDITION
		condition, err := r.Condition(typedCode(afterFirst))
		if err != nil {
			return err
		}
		holds, err := condition(p.named(first))
		return p.printUnless(err, strconv.FormatBool(holds))
	case "new": // new TYPE NAME
		if err := r.CheckName(second); err != nil {
			return err
		}
		r.Name(must(r.Create(p.world.Root(), p.world.Tools().Type(first), engine.Spec{}, nil)), second)
	case "set": // set ENTITY FIELD LITERAL
		return p.set(p.named(first), second, afterSecond)
	case "stored": // stored ENTITY FIELD
		return p.printStored(p.named(first), second)
	case "on": // on TYPE PHASE STATEMENTS
		return r.On(p.world.Tools().Type(first), []engine.Phase{must(engine.ParsePhase(second))}, typedCode(afterSecond))
	case "subscribe": // subscribe EVENT STATEMENTS
		return r.Subscribe(first, "", typedCode(afterFirst))
	case "tick":
		return p.world.Tick()
	case "limits": // limits STEPS MEGABYTES
		r.SetLimits(script.Limits{Steps: must(strconv.Atoi(first)), Memory: must(strconv.Atoi(second))})
	case "paused": // paused COMMAND
		r.SetPaused(true)
		defer r.SetPaused(false)
		return p.do(rest)
	case "watch": // from now on, every write is printed
		p.world.Tools().Observe(engine.Observer{Wrote: p.printWrite})
	default:
		panic("unknown command " + verb)
	}
	return nil
}

func (p *player) printUnless(err error, text string) error {
	if err == nil {
		p.Print(text)
	}
	return err
}

func (p *player) named(name string) engine.Entity {
	e, _ := p.runtime.Named(name)
	return e
}

func (p *player) set(e engine.Entity, field, text string) error {
	literal, isLiteral, err := p.runtime.ParseLiteral(text, false, place)
	if err != nil {
		return err
	}
	if !isLiteral {
		return fmt.Errorf("%s is not a literal", text)
	}
	literal, err = literal.Fit(field, e.Tools().Shape(field))
	if err != nil {
		return err
	}
	return p.runtime.Set(e, []script.Assignment{{Name: field, Value: literal}})
}

// printStored prints a field as a save holds it, with an L after each int64.
func (p *player) printStored(e engine.Entity, field string) error {
	saved, err := document.Save(e)
	if err != nil {
		return err
	}
	for _, f := range must(document.Summary(saved.BSON, "")).Fields {
		if f.Name == field {
			p.Print(withWidths(f.Value))
		}
	}
	return nil
}

func withWidths(v value.Value) string {
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, withWidths(item))
	}
	for _, p := range v.Pairs() {
		parts = append(parts, withWidths(p.Key)+": "+withWidths(p.Value))
	}
	switch v.Kind() {
	case value.KindInt64:
		return v.String() + "L"
	case value.KindList:
		return "[" + strings.Join(parts, ", ") + "]"
	case value.KindDict:
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return v.String()
	}
}

func (p *player) printWrite(w *engine.Write) {
	field := fmt.Sprintf("@%d.%s", w.Entity.Instance(), w.Field)
	switch {
	case !w.InPlace:
		p.Print(fmt.Sprintf("%s = %v", field, w.Value))
	case len(w.Edits) == 0:
		p.Print(field + " changed")
	}
	ops := map[value.EditOp]string{value.EditPut: "put", value.EditDelete: "delete", value.EditInsert: "insert", value.EditDiscard: "discard"}
	for _, edit := range w.Edits {
		text := fmt.Sprintf("%s %s at %v", field, ops[edit.Op], value.List(edit.Path))
		if edit.Op != value.EditDelete {
			text += ": " + edit.Value.String()
		}
		p.Print(text)
	}
}
