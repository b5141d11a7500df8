package repl

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

// A command is a row of the command table, from which parsing, help,
// completion and the reference all come.
type command struct {
	name    string
	aliases []string
	// params lists the arguments as help shows them. One in brackets is optional,
	// and one that ends in ... may repeat. Completion goes by their names.
	params   string
	flags    []flag
	summary  string
	details  string
	examples []string
	access   access
	// A raw command gets the rest of its line unsplit. If it is flagged, that
	// may end in --format or --limit.
	raw, flagged bool
	// runsCode marks one that runs typed code, which may change anything before it fails.
	runsCode bool
	// claims marks one that may claim a failure or a hazard.
	claims bool
	// secret marks one whose argument may hold a password.
	secret bool
	// inner, if set, finds a command inside the rest of the line.
	inner func(rest string) string
	run   func(*call) (result, error)

	group       string
	least, most int
}

// A result is what a command shows. Commands never print.
type result = []view.Block

// A flag is --name, or --name VALUE.
type flag struct{ name, value, about string }

// An access says what a command does to the world, and so how it is run.
type access uint8

const (
	// looks changes nothing that a replay must repeat.
	looks access = iota
	// writes is journaled, and also works while paused.
	writes
	// changes is journaled, and is refused while paused.
	changes
	// moves runs ticks or resumes paused work, and journals its own motion.
	moves
)

type group struct {
	name, about string
	commands    []*command
}

type table struct {
	groups []group
	byName map[string]*command
}

var commands func() *table

// The commands refer to the table, so it cannot be a plain initializer.
func init() { commands = sync.OnceValue(newTable) }

func newTable() *table {
	t := &table{byName: map[string]*command{}, groups: []group{
		{"Define", "types, systems and handlers", defineCommands()},
		{"Build", "the tree", buildCommands()},
		{"Drive", "run systems", driveCommands()},
		{"View", "look, without changing anything", slices.Concat(treeCommands(), tableCommands(), traceCommands())},
		{"Store", "documents, files and MongoDB", slices.Concat(storeCommands(), databaseCommands())},
		{"Debug", "step, go back, ask why", slices.Concat(stepCommands(), breakCommands(), whyCommands())},
		{"Script", "files, checks and settings", slices.Concat(scriptCommands(), pinCommands())},
	}}
	for _, g := range t.groups {
		for _, c := range g.commands {
			c.group = g.name
			c.countParams()
			for _, name := range append(c.aliases, c.name) {
				t.byName[name] = c
			}
		}
	}
	return t
}

func (c *command) countParams() {
	for param := range strings.FieldsSeq(c.params) {
		if c.most++; param[0] != '[' && !strings.HasSuffix(param, "]") {
			c.least++
		}
		if strings.Contains(param, "...") {
			c.most = 1 << 30
		}
	}
}

// outputFlags are taken by every command.
var outputFlags = []flag{
	{"format", "FORMAT", "table, json, csv or markdown"},
	{"limit", "N", "show at most N rows; 0 shows all"},
}

func (c *command) flag(name string) *flag {
	for _, list := range [...][]flag{c.flags, outputFlags} {
		if i := slices.IndexFunc(list, func(f flag) bool { return f.name == name }); i >= 0 {
			return &list[i]
		}
	}
	return nil
}

func (f flag) String() string { return strings.TrimSpace("--" + f.name + " " + f.value) }

func (c *command) usage() string {
	usage := strings.TrimSpace(c.name + " " + c.params)
	for _, f := range c.flags {
		usage += " [" + f.String() + "]"
	}
	return usage
}

func (t *table) names() (names []string) {
	for _, g := range t.groups {
		for _, c := range g.commands {
			names = append(names, c.name)
		}
	}
	return names
}

// find splits a line into its command, in any letter case, and the rest. A line
// without one gives nil.
func (t *table) find(line string) (c *command, rest string, err error) {
	first, rest, err := cutWord(line)
	if first == "" {
		return nil, "", err
	}
	name := strings.ToLower(string(first))
	if name == "db" {
		var second word
		second, rest, _ = cutWord(rest)
		name = strings.TrimSpace(name + " " + strings.ToLower(string(second)))
	}
	if c = t.byName[name]; c != nil {
		return c, rest, nil
	}
	if store.OpensCredentials(name) {
		return nil, "", store.ErrMisplacedURI
	}
	unknown := &spelling.UnknownError{What: "command", Name: briefLine(upToPunctuation(name)), Known: t.names()}
	if strings.HasPrefix(name, "db") {
		unknown.Known = slices.DeleteFunc(unknown.Known, func(n string) bool { return !strings.HasPrefix(n, "db ") })
	}
	return nil, "", unknown
}

// upToPunctuation cuts a mistyped command where an argument, which may be a password, could have run into it.
func upToPunctuation(name string) string {
	for i, r := range name {
		if end := i + utf8.RuneLen(r); !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' && end < len(name) {
			return name[:end] + "…"
		}
	}
	return name
}
