// Package command holds the command table, and what each command does. Parsing,
// help, completion and the reference all come from the table. A command returns
// blocks and never prints, so each has every format and works over attach.
package command

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Command is a row of the command table.
type Command struct {
	// Name may have two words, of which the first is that of a family, as in db save.
	Name    string
	Aliases []string
	// Params and Flags are as in [syntax.Signature]. Completion goes by the names of their values.
	Params   string
	Flags    []syntax.Flag
	Summary  string
	Details  string
	Examples []string
	Action   Action

	// Repeats marks a command that Enter repeats at the prompt.
	Repeats bool
	// Checks marks one that tests the run, and may claim a failure or a hazard.
	Checks bool

	rest syntax.Rest
	// ownFormat names a flag that --format also takes, and that draws the result in its own way.
	ownFormat string
	// secret marks one whose argument may hold a password.
	secret bool
	// inner, if set, finds a command inside the rest of the line.
	inner func(rest string) string
	// complete is for a command that takes text. It gets the finished words after the name, and all that text.
	complete func(c *completer, words []syntax.Word, rest string)
}

// Signature says what may follow the command's name.
func (c *Command) Signature() syntax.Signature {
	return syntax.Signature{Name: c.Name, Params: c.Params, Flags: c.Flags, Rest: c.rest}
}

// A Group is a section of the table.
type Group struct {
	Name, About string
	Commands    []*Command
}

type table struct {
	groups []Group
	all    []*Command
	byName map[string]*Command
}

var theTable func() *table

// The commands refer to the table, so it cannot be a plain initializer.
func init() { theTable = sync.OnceValue(newTable) }

func newTable() *table {
	t := &table{byName: map[string]*Command{}, groups: []Group{
		{"Define", "types, systems and handlers", defineCommands()},
		{"Build", "the tree", buildCommands()},
		{"Drive", "run systems", driveCommands()},
		{"View", "look, without changing anything", slices.Concat(treeCommands(), tableCommands(), recordCommands())},
		{"Store", "documents, files and MongoDB", slices.Concat(storeCommands(), databaseCommands())},
		{"Debug", "step, go back, ask why", slices.Concat(stepCommands(), breakCommands(), whyCommands())},
		{"Script", "files, checks and settings", slices.Concat(scriptCommands(), pinCommands())},
	}}
	for _, g := range t.groups {
		t.all = append(t.all, g.Commands...)
	}
	for _, c := range t.all {
		for _, name := range append(c.Aliases, c.Name) {
			t.byName[name] = c
		}
	}
	return t
}

// Groups lists the sections of the table.
func Groups() []Group { return theTable().groups }

// All lists the commands. Do not change the slice.
func All() []*Command { return theTable().all }

func namesOf(commands []*Command) (names []string) {
	for _, c := range commands {
		names = append(names, c.Name)
	}
	return names
}

// family lists the commands whose name has two words, and that one first.
func family(first string) (commands []*Command) {
	for _, c := range All() {
		if rest, found := strings.CutPrefix(c.Name, first); found && strings.HasPrefix(rest, " ") {
			commands = append(commands, c)
		}
	}
	return commands
}

// Find splits a line into its command, in any letter case, and the rest. A line
// without one gives nil.
func Find(line string) (c *Command, rest string, err error) {
	first, rest, err := syntax.Cut(line)
	if first == "" {
		return nil, "", err
	}
	name := strings.ToLower(string(first))
	if c := theTable().byName[name]; c != nil {
		return c, rest, nil
	}
	known := family(name)
	if known == nil {
		known = All()
	} else {
		var second syntax.Word
		second, rest, _ = syntax.Cut(rest)
		name = strings.TrimSpace(name + " " + strings.ToLower(string(second)))
	}
	switch c = theTable().byName[name]; {
	case c != nil:
		return c, rest, nil
	case store.OpensCredentials(name):
		return nil, "", store.ErrMisplacedURI
	}
	return nil, "", &spelling.UnknownError{What: "command", Name: syntax.Brief(upToPunctuation(name)), Known: namesOf(known)}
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
