package command

import (
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// The completions of the commands that take the rest of their line unsplit.

func completeCode(c *completer, _ []syntax.Word, _ string) { c.code(nil) }

func completeOn(c *completer, words []syntax.Word, rest string) {
	switch {
	case strings.Contains(rest, ":"):
		c.code(c.firstAsType(words))
	case len(words) > 0:
		c.param("PHASE", nil)
	default:
		c.param("TYPE", nil)
	}
}

func completeSubscribe(c *completer, words []syntax.Word, rest string) {
	if strings.Contains(rest, ":") {
		c.code(nil)
	} else if len(words) == 0 {
		c.param("EVENT", nil)
	}
}

func completeBreak(c *completer, words []syntax.Word, _ string) {
	switch {
	case firstWord(words) == "hazard":
		c.offer(" ", hazard.Names()...)
	case slices.Contains(words, "if"):
		c.code(c.firstAsType(words))
	case len(words) > 0:
		c.param("PHASE", nil)
	case strings.ContainsAny(c.stem, "/@"):
		c.entityPath()
	default:
		c.offer(" ", breakSubjects(c.tree)...)
		c.offer(" ", indexFunctions(c.viewer).spellings()...)
	}
}

func completeExpect(c *completer, words []syntax.Word, rest string) {
	switch form := firstWord(words); {
	case form == "error" && len(words) > 1:
		c.line(expectedToFail(rest))
	case form == "hazard":
		c.offer(" ", hazard.Names()...)
	case form == "calls" && len(words)%2 == 1:
		c.offer(" ", report.Names(append(trace.Phases(), trace.Handler))...)
	case form == "calls" && strings.EqualFold(string(words[len(words)-1]), string(trace.Handler)):
		c.offer("", trace.HandledTopics(c.tree)...)
	case form == "calls":
		c.offer("", trace.TypeNames(c.tree)...)
		c.entityPath()
	case len(words) == 0:
		c.offer(" ", "calls", "error", "hazard", "no hazards")
		c.code(nil)
	default:
		c.code(nil)
	}
}

// firstWord is in lower case, and empty if there is none.
func firstWord(words []syntax.Word) string {
	if len(words) == 0 {
		return ""
	}
	return strings.ToLower(string(words[0]))
}

// firstAsType is nil unless the first word names a type.
func (c *completer) firstAsType(words []syntax.Word) *trace.Type {
	if len(words) == 0 {
		return nil
	}
	return c.tree.Type(string(words[0]))
}

// code completes a name, an attribute or a quoted type in Starlark, where self has that type, if it is not nil.
func (c *completer) code(self *trace.Type) {
	inName := func(r rune) bool { return r == '_' || r == '@' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	before := strings.TrimRightFunc(c.stem, inName)
	c.stem = c.stem[len(before):]
	owner, isAttribute := strings.CutSuffix(before, ".")
	owner = owner[len(strings.TrimRightFunc(owner, inName)):]
	switch n, err := c.paths.Entity(owner); {
	case strings.HasSuffix(before, `"`):
		c.offer(`"`, append(trace.TypeNames(c.tree), trace.HandledTopics(c.tree)...)...)
	case !isAttribute:
		c.offer("", append(c.viewer.Names(), "self")...)
	case err == nil:
		c.offer("", append(trace.FieldNames(c.tree, n), script.Attributes()...)...)
	case owner == "self" && self != nil:
		c.offer("", append(trace.DeclaredNames(self), script.Attributes()...)...)
	default:
		c.offer("", script.Attributes()...)
	}
}
