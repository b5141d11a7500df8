package repl

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

// A Line is a command, and where it was given.
type Line struct {
	Text string
	At   engine.Source
	// Folder is what its paths are relative to.
	Folder string
	// Final is set if nothing follows it, so that nothing depends on its running to its end.
	Final bool
}

// A call is a parsed line, on its way through a command.
type call struct {
	*run
	command *command
	line    Line
	args    []word
	flags   map[string]string
	rest    string // of a raw command
	output  view.Options
	limited bool // the limit was asked for
	// record is its entry in the journal, if it gets one.
	record *record
}

func (c *call) usageError(format string, args ...any) error {
	return fmt.Errorf("%s; usage: %s", fmt.Sprintf(format, args...), c.command.usage())
}

// parse fills in the arguments and flags. It is ours and not pflag's, which
// would take -5 for a flag and 010 for eight.
func (c *call) parse(text string) error {
	if c.command.raw {
		if c.command.flagged {
			text = c.cutOutputFlags(text)
		}
		c.rest = strings.TrimSpace(text)
		if first, _, _ := cutWord(c.rest); first == "" && c.command.least > 0 {
			return c.usageError("%s needs more", c.command.name)
		}
		return c.readOutputFlags()
	}
	if slices.ContainsFunc(strings.Fields(text), store.OpensCredentials) {
		return store.ErrMisplacedURI
	}
	for {
		w, rest, err := cutWord(text)
		if text = rest; err == nil && strings.HasPrefix(string(w), "--") {
			text, err = c.parseFlag(w, rest)
		} else if w != "" {
			c.args = append(c.args, w)
		}
		if err != nil {
			return err
		}
		if w == "" {
			break
		}
	}
	switch n := len(c.args); {
	case n < c.command.least:
		return c.usageError("%s is missing", strings.Fields(c.command.params)[n])
	case n > c.command.most:
		return c.usageError("unexpected %s", c.args[c.command.most])
	}
	return c.readOutputFlags()
}

func (c *call) parseFlag(w word, rest string) (string, error) {
	name, value, attached := strings.Cut(string(w[2:]), "=")
	f := c.command.flag(strings.ToLower(name))
	switch {
	case f == nil:
		unknown := &spelling.UnknownError{What: "flag", Name: "--" + name, Of: c.command.name}
		for _, f := range slices.Concat(c.command.flags, outputFlags) {
			unknown.Known = append(unknown.Known, "--"+f.name)
		}
		return "", unknown
	case f.value == "" && attached:
		return "", c.usageError("--%s takes no value", f.name)
	case f.value == "EXPR":
		value, rest = unquoteCode(c.cutOutputFlags(strings.TrimSpace(value+rest))), ""
	case f.value != "" && !attached:
		next, after, err := cutWord(rest)
		if err != nil {
			return "", err
		}
		value, rest = next.text(), after
	default:
		value = word(value).text()
	}
	if f.value != "" && (value == "" || f.value != "EXPR" && strings.HasPrefix(value, "--")) {
		return "", c.usageError("--%s needs %s", f.name, f.value)
	}
	c.setFlag(f.name, value)
	return rest, nil
}

func (c *call) setFlag(name, value string) {
	if c.flags == nil {
		c.flags = map[string]string{}
	}
	c.flags[name] = value
}

var trailingFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\s--(format|limit)(?:\s+|=)(\w+)\s*(?:#[^"']*)?$`)
})

// cutOutputFlags takes --format and --limit off the end of an expression.
func (c *call) cutOutputFlags(code string) string {
	for strings.Contains(code, "--") {
		match := trailingFlag().FindStringSubmatch(code)
		if match == nil {
			break
		}
		c.setFlag(strings.ToLower(match[1]), match[2])
		code = strings.TrimSuffix(code, match[0])
	}
	return code
}

func (c *call) readOutputFlags() (err error) {
	console := c.session.console
	c.output = view.Options{Format: console.Format, Quiet: console.Quiet}
	if name, given := c.flags["format"]; given {
		if c.command.name == "tree" && strings.EqualFold(name, "mermaid") {
			c.setFlag("mermaid", "")
		} else if c.output.Format, err = view.ParseFormat(name); err != nil {
			return err
		}
	}
	if c.output.Format == view.Table && !c.has("mermaid") {
		c.output.Limit = console.Limit
	}
	if c.limited = c.has("limit"); c.limited {
		limit, err := parseNumber("--limit", c.flags["limit"], 0, math.MaxInt32)
		c.output.Limit = int(limit)
		return err
	}
	return nil
}

func (c *call) has(flag string) bool {
	_, given := c.flags[flag]
	return given
}

// drawn reports whether the result is for a person at a terminal.
func (c *call) drawn() bool { return c.output.Format == view.Table }

// room is how many rows will be shown.
func (c *call) room() int {
	if c.output.Limit == 0 {
		return math.MaxInt - 1
	}
	return c.output.Limit
}

// arg is the text of an argument, or "" for an optional one that was left out.
func (c *call) arg(i int) string {
	if i < len(c.args) {
		return c.args[i].text()
	}
	return ""
}

// count reads the argument of a command that takes [N], which is 1 by default.
func (c *call) count() (int64, error) {
	if len(c.args) == 0 {
		return 1, nil
	}
	return parseNumber("N", c.arg(0), 1, math.MaxInt64/2)
}

// parseNumber reads a decimal number, with or without _ between its digits.
func parseNumber(what, text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	switch {
	case err == nil && least <= n && n <= most:
		return n, nil
	case least == math.MinInt64:
		return 0, fmt.Errorf("%s must be a whole number that fits 64 bits, not %q", what, text)
	case most < math.MaxInt32 || n > most:
		return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %q", what, least, most, text)
	}
	return 0, fmt.Errorf("%s must be a whole number, %d or more, not %q", what, least, text)
}

func parseID(text string) (int64, error) {
	return parseNumber("an Id", text, math.MinInt64, math.MaxInt64)
}

// path resolves an argument that names a file.
func (c *call) path(i int) string { return script.Resolve(c.line.Folder, c.arg(i)) }

func (c *call) code(text string) script.Code { return script.Code{Text: text, At: c.line.At} }
