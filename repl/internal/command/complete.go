package command

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// mostCandidates is more than a screen can offer.
const mostCandidates = 200

// Complete returns the end of the line that is being completed, and the words
// that could stand in its place. A word that is complete ends in a space.
func Complete(viewer target.Looker, line syntax.Line) (stem string, candidates []string) {
	c := &completer{viewer: viewer, paths: viewer.Paths(), tree: viewer.Paths().Tree, folder: line.Folder}
	c.line(line.Text)
	slices.Sort(c.found)
	return c.stem, slices.Compact(c.found)
}

type completer struct {
	viewer target.Looker
	paths  syntax.Paths
	tree   trace.Tree
	folder string
	stem   string
	found  []string
}

func (c *completer) offer(suffix string, words ...string) {
	for _, w := range words {
		if strings.HasPrefix(w, c.stem) && len(c.found) < mostCandidates && view.OneLine(w) == w {
			c.found = append(c.found, w+suffix)
		}
	}
}

// narrow leaves in the stem only what follows the last of those characters, and
// returns what came before.
func (c *completer) narrow(separators string) string {
	i := strings.LastIndexAny(c.stem, separators) + 1
	before := c.stem[:i]
	c.stem = c.stem[i:]
	return before
}

// finishedWords returns the words of a line but for one that reaches its end, which becomes the stem.
func (c *completer) finishedWords(text string) (words []syntax.Word) {
	for {
		word, rest, _ := syntax.Cut(text)
		if word == "" || rest == "" {
			c.stem = string(word)
			return words
		}
		words = append(words, word)
		text = rest
	}
}

func (c *completer) line(text string) {
	words := c.finishedWords(text)
	command, rest, _ := Find(strings.TrimSuffix(text, c.stem))
	switch {
	case len(words) == 0:
		for _, name := range namesOf(All()) {
			first, _, _ := strings.Cut(name, " ")
			c.offer(" ", first)
		}
	case command == nil && len(words) == 1:
		for _, name := range namesOf(family(strings.ToLower(string(words[0])))) {
			_, second, _ := strings.Cut(name, " ")
			c.offer(" ", second)
		}
	case command == nil:
	case command.complete != nil:
		command.complete(c, words[1:], rest+c.stem)
	case command.rest == syntax.AsWords:
		c.arguments(command.Signature(), words[len(strings.Fields(command.Name)):])
	}
}

func (c *completer) arguments(signature syntax.Signature, words []syntax.Word) {
	var args []string
	for i := 0; i < len(words); i++ {
		name, isFlag := strings.CutPrefix(string(words[i]), "--")
		switch flag, _ := signature.Flag(name); {
		case !isFlag:
			args = append(args, words[i].Text())
		case flag.Value == "":
		case flag.Value == syntax.Expression:
			c.code(c.tree.Type(append(args, "")[0]))
			return
		case i == len(words)-1:
			c.param(flag.Value, args)
			return
		default:
			i++
		}
	}
	_, most := signature.ArgumentCounts()
	if strings.HasPrefix(c.stem, "-") {
		c.offer(" ", signature.FlagNames()...)
	} else if params := strings.Fields(signature.Params); len(args) < most {
		c.param(strings.Trim(params[min(len(args), len(params)-1)], "[]"), args)
	}
}

// param completes by the name that the command table gives an argument.
func (c *completer) param(name string, before []string) {
	switch name {
	case "E", "PARENT":
		c.entityPath()
	case "E.field", "E[.field":
		c.entityField()
	case "TYPE", "ROOT_TYPE":
		c.offer(" ", trace.TypeNames(c.tree)...)
	case "EVENT":
		c.offer(" ", trace.HandledTopics(c.tree)...)
	case "FILE", "COPY":
		c.file()
	case "MODULE":
		c.module()
	case "PHASE":
		c.narrow(",")
		c.offer("", report.Names(c.tree.Phases())...)
		if c.viewer.Subject().IsGame() {
			c.offer("", report.Names([]trace.Phase{trace.Handler, trace.Message, trace.Timer, trace.Invoke})...)
		}
	case "TICK":
		if _, isTrace := c.viewer.(target.BackSearcher); isTrace {
			c.offer(" ", "start", "end")
		}
	case "FORMAT":
		c.offer(" ", view.FormatNames()...)
	case "FILE_FORMAT":
		c.offer(" ", store.FormatNames()...)
	case "RECORD":
		c.offer(" ", report.Names(trace.RecordKinds())...)
	case "TOPIC...":
		c.offer(" ", helpTopics()...)
	case "KEY":
		c.offer(" ", settingKeys()...)
	case "VALUE":
		c.offer(" ", settingChoices(before[0])...)
	case "field=value...", "key=value...":
		c.assignment(before)
	}
}

func (c *completer) module() {
	world, isLive := c.viewer.(target.Inspector)
	if !isLive {
		return
	}
	for _, m := range world.Modules() {
		if m.File != "" {
			c.offer(" ", m.Name)
		}
	}
}

func (c *completer) assignment(before []string) {
	if c.narrow("=") != "" {
		c.entityPath()
		return
	}
	before = slices.DeleteFunc(before, func(arg string) bool { return strings.Contains(arg, "=") })
	if len(before) == 0 {
		return
	}
	last := before[len(before)-1]
	if t := c.tree.Type(last); t != nil {
		c.offer("=", trace.DeclaredNames(t)...)
	} else if n, err := c.paths.Entity(last); err == nil {
		c.offer("=", trace.FieldNames(c.tree, n)...)
	}
}

func (c *completer) entityField() {
	n, err := c.paths.Reference(c.stem[:max(strings.LastIndexByte(c.stem, '.'), 0)])
	if err != nil {
		c.entityPath()
		return
	}
	c.narrow(".")
	c.offer(" ", trace.FieldNames(c.tree, n)...)
}

func (c *completer) entityPath() {
	if strings.HasPrefix(c.stem, "@") && !strings.Contains(c.stem, "/") {
		c.entityNumber()
		return
	}
	above := c.narrow("/")
	if above == "" {
		c.offer("", c.tree.Names()...)
	} else if n, err := c.paths.Entity(above); err == nil {
		c.steps(n)
	}
}

func (c *completer) entityNumber() {
	text := []byte{'@'}
	for n := range c.tree.Nodes(trace.AnyType) {
		text = strconv.AppendInt(text[:1], n.Who().Number, 10)
		if len(text) >= len(c.stem) && string(text[:len(c.stem)]) == c.stem {
			c.offer("", string(text))
		}
		if len(c.found) == mostCandidates {
			break
		}
	}
}

// steps offers the components of an entity, and its first children of each type.
func (c *completer) steps(n trace.Node) {
	const perType, mostSeen = 20, 100_000
	for component := range n.Components() {
		c.offer("", component.Who().Type)
	}
	counts, seen := map[string]int{}, 0
	for child := range n.Children(trace.AnyType) {
		if name := child.Who().Type; counts[name] < perType {
			c.offer("", name+"["+strconv.Itoa(counts[name])+"]")
			counts[name]++
		}
		seen++
		if seen == mostSeen {
			break
		}
	}
}

func (c *completer) file() {
	quoted := strings.HasPrefix(c.stem, `"`)
	folder := strings.TrimPrefix(c.narrow(`"/\`), `"`)
	if drive := filepath.VolumeName(c.stem); folder == "" && drive != "" {
		folder = c.narrow(":")
	}
	separator := "/"
	if strings.HasSuffix(folder, `\`) {
		separator = `\`
	}
	entries, _ := os.ReadDir(script.Resolve(c.folder, strings.ReplaceAll(folder, `\`, "/")+"."))
	for _, entry := range entries {
		switch name := paths.Respelled(entry.Name(), c.stem); {
		case name[0] == '.' && c.stem == "", !quoted && strings.Contains(name, " "):
		case entry.IsDir():
			c.offer(separator, name)
		case quoted:
			c.offer(`" `, name)
		default:
			c.offer(" ", name)
		}
	}
}
