package hazard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
)

// A Silence says that a kind of hazard has been judged in a method of a real game, and is not to be reported.
type Silence struct {
	Kind *Kind
	// Method is as a hazard gives it, or with its namespace. It may be only a class, and * stands for any text.
	Method string
}

// ParseSilences reads lines such as "stale-reference Login.Run # why". Its error starts with a line's number.
func ParseSilences(text string) (silences []Silence, err error) {
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "async" })
		if len(words) == 0 {
			continue
		}
		kind, err := Lookup(words[0])
		if err != nil {
			return nil, fmt.Errorf("%d: %w", i+1, err)
		}
		if len(words) != 2 {
			return nil, fmt.Errorf("%d: a line is a hazard and one method, as in: %s LoginHandler.Run # a reason", i+1, kind.Name)
		}
		silence := Silence{kind, strings.TrimSuffix(words[1], "()")}
		if err := silence.check(); err != nil {
			return nil, fmt.Errorf("%d: %w", i+1, err)
		}
		silences = append(silences, silence)
	}
	return silences, nil
}

// check refuses one that could never match.
func (s Silence) check() error {
	_, badPattern := path.Match(s.Method, "")
	switch {
	case !s.Kind.SeenInGames:
		return fmt.Errorf("a real game is not checked for %s, so there is nothing to silence", s.Kind.Name)
	case isPlace(s.Method):
		return fmt.Errorf("%q is a place in a file; name the method or its class instead, as the last line of the hazard's report does: %s LoginHandler.Run",
			s.Method, s.Kind.Name)
	case badPattern != nil || strings.ContainsAny(s.Method, ":/"):
		return fmt.Errorf("%q is not the name of a method or a class", s.Method)
	}
	return nil
}

// isPlace recognises H.cs, H.cs:54 and H:54, and the compiler's H.cs(54,3).
func isPlace(word string) bool {
	beforeLine := strings.TrimRight(word, "0123456789")
	return strings.HasSuffix(word, ".cs") || strings.Contains(word, ".cs:") || strings.Contains(word, ".cs(") ||
		beforeLine != word && strings.HasSuffix(beforeLine, ":")
}

// String gives it as a line of the file.
func (s Silence) String() string { return s.Kind.Name + " " + s.Method }

// Event gives the form in which a recording keeps it.
func (s Silence) Event() *trace.Event {
	return &trace.Event{Kind: trace.Silence, Detail: &trace.Detail{Name: s.Kind.Name, Message: s.Method}}
}

func (s Silence) covers(kind *Kind, method string) bool {
	if kind != s.Kind || method == "" {
		return false
	}
	method = strings.ToLower(strings.TrimPrefix(method, "async "))
	class, _, _ := strings.Cut(method, ".")
	// A method goes without its namespace, so each ending of the pattern is tried. Its class must then be
	// spelled out, or Login.Run* would also be read as the classes Run* of the namespace Login.
	parts := strings.Split(strings.ToLower(s.Method), ".")
	for first := range parts {
		pattern := strings.Join(parts[first:], ".")
		if (first == 0 || !strings.ContainsAny(parts[first], "*?[")) && (matches(pattern, method) || matches(pattern, class)) {
			return true
		}
	}
	return false
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matched
}

func (f *Finder) noteSilence(e *trace.Event) {
	if kind, err := Lookup(e.Name); err == nil {
		f.silences = append(f.silences, Silence{kind, e.Message})
	}
}

// isSilenced counts the place if it is.
func (f *Finder) isSilenced(at place) bool {
	if !f.silenced[at] && slices.ContainsFunc(f.silences, at.isCoveredBy) {
		f.silenced[at] = true
	}
	return f.silenced[at]
}

func (p place) isCoveredBy(s Silence) bool {
	return s.covers(p.kind, p.methodName()) || s.covers(p.kind, p.otherMethod)
}

// UnusedSilences lists those that cover nothing that has been found.
func (f *Finder) UnusedSilences() []Silence {
	unused := slices.Clone(f.silences)
	for at := range f.silenced {
		unused = slices.DeleteFunc(unused, at.isCoveredBy)
	}
	return unused
}

// Silenced counts the hazards that have been found and not reported.
func (f *Finder) Silenced() int { return max(len(f.silenced), f.silencedInAll) }
