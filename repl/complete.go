package repl

import (
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/view"
)

// mostCandidates is more than a screen can offer.
const mostCandidates = 200

// Complete returns the end of the line that is being completed, and the words
// that could stand in its place. A word that is complete ends in a space.
func (s *Session) Complete(line Line) (stem string, candidates []string) {
	c := &completer{run: s.run, folder: line.Folder}
	c.line(line.Text)
	slices.Sort(c.found)
	return c.stem, slices.Compact(c.found)
}

type completer struct {
	*run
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
func (c *completer) narrow(separators string) (before string) {
	i := strings.LastIndexAny(c.stem, separators) + 1
	before, c.stem = c.stem[:i], c.stem[i:]
	return before
}

func (c *completer) line(text string) {
	var words []word
	for rest := text; ; {
		w, after, _ := cutWord(rest)
		if rest = after; w == "" {
			break
		}
		if words = append(words, w); after == "" {
			c.stem, words = string(w), words[:len(words)-1]
		}
	}
	head := strings.TrimSuffix(text, c.stem)
	command, rest, _ := commands().find(head)
	switch {
	case len(words) == 0:
		for _, name := range commands().names() {
			first, _, _ := strings.Cut(name, " ")
			c.offer(" ", first)
		}
	case len(words) == 1 && strings.EqualFold(string(words[0]), "db"):
		for _, command := range databaseCommands() {
			c.offer(" ", strings.TrimPrefix(command.name, "db "))
		}
	case command == nil:
	case command.raw:
		c.raw(command, words[1:], rest+c.stem)
	default:
		c.arguments(command, words[len(strings.Fields(command.name)):])
	}
}

func (c *completer) arguments(command *command, words []word) {
	var args []string
	for i := 0; i < len(words); i++ {
		name, isFlag := strings.CutPrefix(string(words[i]), "--")
		switch f := command.flag(name); {
		case !isFlag:
			args = append(args, words[i].text())
		case f == nil || f.value == "":
		case f.value == "EXPR":
			c.code(c.world.Tools().Type(append(args, "")[0]))
			return
		case i == len(words)-1:
			c.param(f.value, args)
			return
		default:
			i++
		}
	}
	if strings.HasPrefix(c.stem, "-") {
		for _, f := range slices.Concat(command.flags, outputFlags) {
			c.offer(" ", "--"+f.name)
		}
	} else if params := strings.Fields(command.params); len(args) < command.most {
		c.param(strings.Trim(params[min(len(args), len(params)-1)], "[]"), args)
	}
}

// param completes by the name that the command table gives an argument.
func (c *completer) param(name string, before []string) {
	switch name {
	case "E", "PARENT":
		c.entityPath()
	case "E.field", "E[.field":
		if e, err := c.reference(strings.TrimSuffix(c.stem[:strings.LastIndexByte(c.stem, '.')+1], ".")); err == nil {
			c.narrow(".")
			c.offer(" ", fieldNames(e.Type(), e)...)
		} else {
			c.entityPath()
		}
	case "TYPE", "ROOT_TYPE":
		c.offer(" ", c.typeNames()...)
	case "EVENT":
		c.offer(" ", c.handledEvents()...)
	case "FILE", "COPY":
		c.file()
	case "MODULE":
		for _, f := range c.script.Files() {
			c.offer(" ", f.Module)
		}
	case "PHASE":
		c.narrow(",")
		c.offer("", names(engine.Phases())...)
	case "FORMAT":
		c.offer(" ", view.FormatNames()...)
	case "RECORD":
		c.offer(" ", names(recordKinds())...)
	case "TOPIC...":
		c.offer(" ", append(commands().names(), hazardNames()...)...)
	case "KEY", "VALUE":
		for _, s := range allSettings() {
			if len(before) == 0 {
				c.offer(" ", s.key)
			} else if s.key == before[0] {
				c.offer(" ", s.choices...)
			}
		}
	case "field=value...", "key=value...":
		c.assignment(before)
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
	if t := c.world.Tools().Type(last); t != nil {
		c.offer("=", fieldNames(t, engine.Entity{})...)
	} else if e, err := c.entity(last); err == nil {
		c.offer("=", fieldNames(e.Type(), e)...)
	}
}

func fieldNames(t *engine.Type, e engine.Entity) (all []string) {
	for _, f := range t.Tools().Fields() {
		all = append(all, f.Name)
	}
	for _, x := range e.Tools().Extras() {
		all = append(all, x.Name)
	}
	return all
}

func (c *completer) entityPath() {
	if strings.HasPrefix(c.stem, "@") && !strings.Contains(c.stem, "/") {
		for e := range c.world.Tools().Entities() {
			var digits [20]byte
			if n := strconv.AppendInt(digits[:0], e.Instance(), 10); len(n) >= len(c.stem)-1 && string(n[:len(c.stem)-1]) == c.stem[1:] {
				if c.offer("", "@"+string(n)); len(c.found) == mostCandidates {
					break
				}
			}
		}
		return
	}
	above := c.narrow("/")
	if above == "" {
		c.offer("", c.script.Names(true)...)
		return
	}
	if e, err := c.entity(above); err == nil {
		c.steps(e)
	}
}

// steps offers the components of e, and the first children of each type.
func (c *completer) steps(e engine.Entity) {
	const perType = 20
	for component := range e.Components() {
		c.offer("", component.Type().Name())
	}
	counts := map[*engine.Type]int{}
	for child := range firstOf(e.Children(), 100_000) {
		if t := child.Type(); counts[t] < perType {
			c.offer("", t.Name()+"["+strconv.Itoa(counts[t])+"]")
			counts[t]++
		}
	}
}

func firstOf[T any](items iter.Seq[T], most int) iter.Seq[T] {
	return func(yield func(T) bool) {
		left := most
		items(func(item T) bool {
			left--
			return left >= 0 && yield(item)
		})
	}
}

func (c *completer) file() {
	quoted := strings.HasPrefix(c.stem, `"`)
	folder := strings.TrimPrefix(c.narrow(`"/\`), `"`)
	entries, _ := os.ReadDir(script.Resolve(c.folder, strings.ReplaceAll(folder, `\`, "/")+"."))
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' && c.stem == "", !quoted && strings.Contains(name, " "):
		case entry.IsDir():
			c.offer("/", name)
		case quoted:
			c.offer(`" `, name)
		default:
			c.offer(" ", name)
		}
	}
}

// raw completes the commands that take the rest of their line.
func (c *completer) raw(command *command, words []word, rest string) {
	var subject *engine.Type
	first := ""
	if len(words) > 0 {
		first, subject = strings.ToLower(string(words[0])), c.world.Tools().Type(string(words[0]))
	}
	switch name := command.name; {
	case name == "echo" || name == "db connect":
	case name == "expect" && first == "error" && len(words) > 1:
		_, rest, _ = cutWord(rest)
		_, rest, _ = cutWord(rest)
		c.stem = ""
		c.line(rest)
	case (name == "expect" || name == "break") && first == "hazard":
		c.offer(" ", hazardNames()...)
	case name == "expect" && first == "calls" && len(words)%2 == 1:
		c.offer(" ", names(engine.Phases())...)
	case name == "expect" && first == "calls":
		c.entityPath()
	case name == "eval" || name == "print" || name == "expect" || strings.Contains(rest, ":") || slices.Contains(words, "if"):
		if name == "expect" && len(words) == 0 {
			c.offer(" ", "calls", "error", "hazard", "no hazards")
		}
		c.code(subject)
	case len(words) > 0:
		c.param("PHASE", nil)
	case name == "on":
		c.param("TYPE", nil)
	case name == "subscribe":
		c.param("EVENT", nil)
	case strings.ContainsAny(c.stem, "/@"):
		c.entityPath()
	default:
		c.offer(" ", c.breakTargets()...)
	}
}

// code completes a name, an attribute or a quoted type in Starlark, where self has that type.
func (c *completer) code(self *engine.Type) {
	inName := func(r rune) bool { return r == '_' || r == '@' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	before := strings.TrimRightFunc(c.stem, inName)
	c.stem = c.stem[len(before):]
	owner, isAttribute := strings.CutSuffix(before, ".")
	owner = owner[len(strings.TrimRightFunc(owner, inName)):]
	switch e, err := c.entity(owner); {
	case strings.HasSuffix(before, `"`):
		c.offer(`"`, append(c.typeNames(), c.handledEvents()...)...)
	case !isAttribute:
		c.offer("", append(c.script.Names(false), "self")...)
	case err == nil:
		c.offer("", append(fieldNames(e.Type(), e), script.Attributes()...)...)
	case owner == "self" && self != nil:
		c.offer("", append(fieldNames(self, e), script.Attributes()...)...)
	default:
		c.offer("", script.Attributes()...)
	}
}
