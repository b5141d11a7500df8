package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

// The keys under which a document has its class and its Id.
const classKey, idKey = "_t", "_id"

func appendItem(w *target.Workspace, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	field := r.Arg(1)
	list, err := storedValue(e, field)
	if err != nil {
		return nil, err
	}
	class, words := cutClass(r.Words[2:])
	siblings, err := documentsOfClass(list, class, field)
	if err != nil {
		return nil, err
	}
	like := engine.FieldsShownBy(membersOf(siblings))
	shapeOf := func(name string) *value.Shape {
		if i := slices.IndexFunc(like, func(f engine.StoredField) bool { return f.Name == name }); i >= 0 {
			return like[i].Shape
		}
		return nil
	}
	members, err := assignments(w, r, words, valueUse{shapeOf: shapeOf})
	if err != nil {
		return nil, err
	}
	members, err = script.FitItem(field, like, members)
	if err != nil {
		return nil, err
	}
	if err := checkNewID(field, list, members); err != nil {
		return nil, err
	}
	if id := shapeOf(idKey); id != nil && id.Kind == value.KindInt64 && !assigns(members, idKey) {
		members = slices.Insert(members, 0, script.Assignment{Name: idKey, Value: w.Scripts.Literal(value.Long(w.NewID()))})
	}
	if stored := memberOf(siblings[0], classKey); stored.Kind() != value.KindNull {
		members = slices.Insert(members, 0, script.Assignment{Name: classKey, Value: w.Scripts.Literal(stored)})
	}
	if err := w.Scripts.Append(e, field, members); err != nil {
		return nil, err
	}
	return append(report.Confirm("added %s[%d] to %s", field, len(list.Items()), w.Label(e)), notGiven(like, members)...), nil
}

// checkNewID refuses an _id that an item of the list has already.
func checkNewID(field string, list value.Value, members []script.Assignment) error {
	given := slices.IndexFunc(members, func(a script.Assignment) bool { return a.Name == idKey })
	if given < 0 {
		return nil
	}
	id := members[given].Value.Snapshot()
	if i := slices.IndexFunc(list.Items(), func(item value.Value) bool { return memberOf(item, idKey).Equal(id) }); i >= 0 {
		return fmt.Errorf("%s[%d] has the _id %v already", field, i, id)
	}
	return nil
}

// storedValue is a field as a save would write it, which shows the widths of its integers.
func storedValue(e engine.Entity, field string) (value.Value, error) {
	if i := e.Type().Tools().FieldIndex(field); i >= 0 {
		return e.Tools().Stored(i)
	}
	if x := e.Tools().Extra(field); x != nil {
		return x.Stored(), nil
	}
	return e.Tools().Get(field) // which words the error
}

// cutClass takes _t=CLASS out of the words.
func cutClass(words []syntax.Word) (class string, others []syntax.Word) {
	for _, word := range words {
		if name, found := strings.CutPrefix(string(word), classKey+"="); found {
			class = syntax.Word(name).Text()
		} else {
			others = append(others, word)
		}
	}
	return class, others
}

// documentsOfClass picks those that a new item takes after. Class may be "" if the list has only one.
func documentsOfClass(list value.Value, class, field string) ([]value.Value, error) {
	byClass := map[string][]value.Value{}
	for _, item := range documentsIn(list) {
		byClass[item.Discriminator()] = append(byClass[item.Discriminator()], item)
	}
	classes := slices.Sorted(maps.Keys(byClass))
	switch {
	case len(classes) == 0:
		return nil, fmt.Errorf("%s is no list with a document that a new one could take after; set or eval can give it any value", field)
	case byClass[class] != nil:
		return byClass[class], nil
	case class != "":
		return nil, &spelling.UnknownError{What: "class", Name: class, Of: "the items of " + field, Known: classes}
	case len(classes) > 1:
		return nil, fmt.Errorf("the items of %s are of several classes: %s; choose one, as in _t=%s", field, strings.Join(classes, ", "), classes[0])
	}
	return byClass[classes[0]], nil
}

func documentsIn(list value.Value) []value.Value {
	return slices.DeleteFunc(slices.Clone(list.Items()), func(item value.Value) bool { return item.Kind() != value.KindDict })
}

func membersOf(documents []value.Value) (members []value.Named) {
	for _, document := range documents {
		for _, p := range document.Pairs() {
			members = append(members, value.Named{Name: p.Key.Text(), Value: p.Value})
		}
	}
	return members
}

// memberOf is null for a key that the document lacks.
func memberOf(document value.Value, key string) value.Value {
	for _, p := range document.Pairs() {
		if p.Key.Text() == key {
			return p.Value
		}
	}
	return value.Value{}
}

func assigns(fields []script.Assignment, name string) bool {
	return slices.ContainsFunc(fields, func(a script.Assignment) bool { return a.Name == name })
}

// notGiven names the fields that the stored siblings have and a newcomer lacks. They are
// not made up, since only the game's class knows their defaults.
func notGiven(stored []engine.StoredField, given []script.Assignment) report.Result {
	var lacking []string
	for _, f := range stored {
		if !assigns(given, f.Name) {
			lacking = append(lacking, f.Name)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return report.Confirm("not given, so left to the defaults of the game's class: %s", strings.Join(lacking, ", "))
}

// withAppendHint adds to the error for an unknown type that the parent may keep such things in a list.
func withAppendHint(err error, parent engine.Entity, path string) error {
	var lists []string
	for _, f := range parent.Tools().Values() {
		if len(documentsIn(f.Value)) > 0 {
			lists = append(lists, f.Name)
		}
	}
	if len(lists) == 0 && parent.Type().Tools().Has(engine.Placeholder) {
		return fmt.Errorf("%w; to add one with no model, first restore a tree that has one, such as another player", err)
	}
	if len(lists) == 0 {
		return err
	}
	return fmt.Errorf("%w; to add to the documents in %s, use append, as in append %s %s field=value", err, strings.Join(lists, " or "), path, lists[0])
}
