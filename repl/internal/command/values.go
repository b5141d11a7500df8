package command

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

// A valueUse says what the values of a command are for.
type valueUse struct {
	// shapeOf gives the type of a field. It is nil for values that go to none.
	shapeOf func(field string) *value.Shape
	// declaring says that they are defaults.
	declaring bool
}

// assignments reads field=value words.
func assignments(w *target.Workspace, r *Request, words []syntax.Word, use valueUse) ([]script.Assignment, error) {
	var all []script.Assignment
	for _, word := range words {
		name, text, found := strings.Cut(string(word), "=")
		switch {
		case !found || name == "":
			return nil, fmt.Errorf("expected name=value, with no spaces around =, but found %s", word)
		case slices.ContainsFunc(all, func(a script.Assignment) bool { return a.Name == name }):
			return nil, fmt.Errorf("%s is given twice", name)
		}
		var shape *value.Shape
		if use.shapeOf != nil {
			shape = use.shapeOf(name)
		}
		v, err := readValue(w, r, text, shape, use.declaring)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, WithoutPlace(err, r.Line.At))
		}
		if v, err = v.Fit(name, shape); err != nil {
			return nil, err
		}
		all = append(all, script.Assignment{Name: name, Value: v})
	}
	return all, nil
}

// readValue reads a literal, an entity, or else a bare word by the type of its field.
func readValue(w *target.Workspace, r *Request, text string, shape *value.Shape, declaring bool) (script.Literal, error) {
	if shape != nil && shape.Kind == value.KindString && isBareText(text) {
		return bareText(text, listsFields(text) || fullwidth.Opens(text))
	}
	literal, isLiteral, err := w.Scripts.ParseLiteral(text, declaring, r.Line.At)
	switch {
	case err != nil && shape != nil && shape.Kind == value.KindString && strings.IndexAny(text, "[{(") == 0:
		return literal, fmt.Errorf("text that starts with a bracket needs quotes, as in %q", text)
	case isLiteral:
		return literal, err
	}
	if w.Paths.LooksLikeEntity(text) {
		e, err := w.Reference(text)
		return w.Scripts.Entity(e), err
	}
	if listsFields(text) || fullwidth.Opens(text) || shape == nil {
		return bareText(text, listsFields(text) || fullwidth.Opens(text) || nearlyNumber(text))
	}
	return bareValue(text, shape)
}

// isBareText reports whether a word for a string field is its text as it stands.
func isBareText(text string) bool {
	_, numbered := syntax.EntityNumber(text)
	isQuoted := strings.IndexAny(strings.TrimPrefix(text, "r"), `"'`) == 0
	return text != "None" && text != "null" && !numbered && !isQuoted && strings.IndexAny(text, "[{(") != 0
}

func bareText(text string, mistyped bool) (script.Literal, error) {
	if mistyped {
		return script.Literal{}, fmt.Errorf("%s looks mistyped%s; values are separated by spaces, and text like this needs quotes", text, fullwidth.Hint(text))
	}
	return script.Text(text), nil
}

// bareValue reads a word that is no literal, for a field that is no string.
func bareValue(text string, shape *value.Shape) (script.Literal, error) {
	advice := fullwidth.Hint(text)
	switch shape.Kind {
	case value.KindTime:
		if t, ok := syntax.Time(text); ok {
			return script.Date(t), nil
		}
		advice = "; write one like 2027-01-02T13:14:52Z"
	case value.KindFloat:
		if f, err := strconv.ParseFloat(text, 64); err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return script.Number(f), nil
		}
	case value.KindBool:
		advice = "; write true or false"
	default:
	}
	return script.Literal{}, fmt.Errorf("the field is %v, and %q is not one%s", shape, text, advice)
}

// listsFields reports whether a word runs on into the next field, as in 1,y=2.
func listsFields(text string) bool {
	narrow := fullwidth.Narrow(text)
	at := strings.IndexAny(narrow, ",;")
	name, _, assigns := strings.Cut(narrow[at+1:], "=")
	return at >= 0 && assigns && script.IsName(name)
}

// nearlyNumber reports whether a word is a number in full-width characters, or
// one but for a single character, as 12O and 5; are.
func nearlyNumber(text string) bool {
	const longest = 32
	isNumber := func(s string) bool {
		_, err := strconv.ParseFloat(s, 64)
		return err == nil && strings.IndexAny(strings.TrimLeft(s, "+-."), "0123456789") == 0
	}
	runes := []rune(fullwidth.Narrow(text))
	if len(runes) > longest || strings.IndexAny(strings.TrimLeft(string(runes), "+-."), "0123456789") != 0 {
		return false
	}
	for i := range runes {
		if runes[i] < utf8.RuneSelf && isNumber(string(runes[:i])+string(runes[i+1:])) {
			return true
		}
	}
	return isNumber(string(runes))
}
