package syntax

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/etctl/etctl/engine/spelling"
)

// A Signature says what may follow the name of a command.
type Signature struct {
	Name string
	// Params lists the arguments as help shows them. One in brackets is optional,
	// and one that ends in ... may repeat.
	Params string
	Flags  []Flag
	Rest   Rest
}

// A Rest says how a command takes the rest of its line.
type Rest uint8

// The ways to take it.
const (
	AsWords        Rest = iota
	AsText              // unsplit
	AsTextAndFlags      // unsplit, but it may end in --format or --limit
)

// A Flag is --name, or --name VALUE. One whose value is [Expression] takes the rest of the line.
type Flag struct{ Name, Value, About string }

// Expression is the value of a flag that takes Starlark.
const Expression = "EXPR"

func (f Flag) String() string { return strings.TrimSpace("--" + f.Name + " " + f.Value) }

// outputFlags are taken by every command.
var outputFlags = []Flag{
	{"format", "FORMAT", "table, json, csv or markdown"},
	{"limit", "N", "show at most N rows; 0 shows all"},
}

// Flag finds one of the command's own flags, or of those that every command takes.
func (s Signature) Flag(name string) (Flag, bool) {
	for _, list := range [...][]Flag{s.Flags, outputFlags} {
		if i := slices.IndexFunc(list, func(f Flag) bool { return f.Name == name }); i >= 0 {
			return list[i], true
		}
	}
	return Flag{}, false
}

// FlagNames lists all its flags, as they are typed.
func (s Signature) FlagNames() (names []string) {
	for _, f := range slices.Concat(s.Flags, outputFlags) {
		names = append(names, "--"+f.Name)
	}
	return names
}

// Usage is the command's name with all that may follow it.
func (s Signature) Usage() string {
	usage := strings.TrimSpace(s.Name + " " + s.Params)
	for _, f := range s.Flags {
		usage += " [" + f.String() + "]"
	}
	return usage
}

// ArgumentCounts gives the fewest and the most arguments that it takes.
func (s Signature) ArgumentCounts() (least, most int) {
	for param := range strings.FieldsSeq(s.Params) {
		most++
		if param[0] != '[' && !strings.HasSuffix(param, "]") {
			least++
		}
	}
	if strings.Contains(s.Params, "...") {
		most = math.MaxInt
	}
	return least, most
}

// Args is what has followed the name of a command.
type Args struct {
	Words []Word
	// Rest is set in place of Words for a command that takes text.
	Rest      string
	signature Signature
	flags     map[string]string
}

// Parse reads what follows the name. The parser is ours and not pflag's, which
// would take -5 for a flag and 010 for eight.
func (s Signature) Parse(text string) (*Args, error) {
	a := &Args{signature: s}
	least, most := s.ArgumentCounts()
	if s.Rest != AsWords {
		if s.Rest == AsTextAndFlags {
			text = a.cutOutputFlags(text)
		}
		a.Rest = strings.TrimSpace(text)
		if first, _, _ := Cut(a.Rest); first == "" && least > 0 {
			return nil, a.UsageError("%s needs more", s.Name)
		}
		return a, nil
	}
	if err := a.readWords(text); err != nil {
		return nil, err
	}
	switch n := len(a.Words); {
	case n < least:
		return nil, a.UsageError("%s is missing", strings.Fields(s.Params)[n])
	case n > most:
		return nil, a.UsageError("unexpected %s", a.Words[most])
	}
	return a, nil
}

func (a *Args) readWords(text string) error {
	for {
		w, rest, err := Cut(text)
		if w == "" || err != nil {
			return err
		}
		if strings.HasPrefix(string(w), "--") {
			rest, err = a.readFlag(w, rest)
		} else {
			a.Words = append(a.Words, w)
		}
		if err != nil {
			return err
		}
		text = rest
	}
}

// readFlag returns what is left of the line after the flag and its value.
func (a *Args) readFlag(w Word, rest string) (string, error) {
	name, value, attached := strings.Cut(string(w[2:]), "=")
	f, known := a.signature.Flag(strings.ToLower(name))
	switch {
	case !known:
		return "", &spelling.UnknownError{What: "flag", Name: "--" + name, Of: a.signature.Name, Known: a.signature.FlagNames()}
	case f.Value == "" && attached:
		return "", a.UsageError("--%s takes no value", f.Name)
	case f.Value == Expression:
		value = UnquoteCode(a.cutOutputFlags(strings.TrimSpace(value + rest)))
		rest = ""
	case f.Value != "" && !attached:
		next, after, err := Cut(rest)
		if err != nil {
			return "", err
		}
		value, rest = next.Text(), after
	default:
		value = Word(value).Text()
	}
	if f.Value != "" && (value == "" || f.Value != Expression && strings.HasPrefix(value, "--")) {
		return "", a.UsageError("--%s needs %s", f.Name, f.Value)
	}
	a.SetFlag(f.Name, value)
	return rest, nil
}

var trailingFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\s--(format|limit)(?:\s+|=)(\w+)\s*(?:#[^"']*)?$`)
})

// cutOutputFlags takes --format and --limit off the end of an expression.
func (a *Args) cutOutputFlags(code string) string {
	for strings.Contains(code, "--") {
		match := trailingFlag().FindStringSubmatch(code)
		if match == nil {
			break
		}
		a.SetFlag(strings.ToLower(match[1]), match[2])
		code = strings.TrimSuffix(code, match[0])
	}
	return code
}

// SetFlag acts as if the flag had been given.
func (a *Args) SetFlag(name, value string) {
	if a.flags == nil {
		a.flags = map[string]string{}
	}
	a.flags[name] = value
}

// Has reports whether a flag was given.
func (a *Args) Has(flag string) bool {
	_, given := a.flags[flag]
	return given
}

// Flag is the value of a flag, or "" if it was not given.
func (a *Args) Flag(name string) string { return a.flags[name] }

// FlagText writes the flags that were given, of those named, each after a space.
func (a *Args) FlagText(names ...string) (text string) {
	for _, name := range names {
		if a.Has(name) {
			text += " --" + name
		}
		if a.Flag(name) != "" {
			text += " " + Quote(a.Flag(name))
		}
	}
	return text
}

// Arg is the text of an argument, or "" for an optional one that was left out.
func (a *Args) Arg(i int) string {
	if i < len(a.Words) {
		return a.Words[i].Text()
	}
	return ""
}

// Count reads the argument of a command that takes [N], which is 1 by default.
func (a *Args) Count() (int64, error) {
	if len(a.Words) == 0 {
		return 1, nil
	}
	return Number("N", a.Arg(0), 1, math.MaxInt64/2)
}

// UsageError is an error that ends with the command's usage.
func (a *Args) UsageError(format string, args ...any) error {
	return fmt.Errorf("%s; usage: %s", fmt.Sprintf(format, args...), a.signature.Usage())
}
