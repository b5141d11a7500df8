package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
)

// Paths finds the entities that arguments name: root, @7, a name, or a path such as hero/Bag/Item[0].
type Paths struct {
	Tree trace.Tree
	// History tells what became of an entity that is gone.
	History *trace.History
}

// Entity finds an entity that can still be used.
func (p Paths) Entity(path string) (trace.Node, error) {
	n, err := p.Reference(path)
	if err == nil && !n.Usable() {
		return nil, p.Gone(n)
	}
	return n, err
}

// Gone explains a disposed entity, without the hazard that using it would raise.
func (p Paths) Gone(n trace.Node) error {
	if death := p.History.Life(n.Who()).Death; death != nil {
		return fmt.Errorf("%v was disposed in tick %d by %v", n.Who(), death.Tick, death)
	}
	return fmt.Errorf("%v is disposed", n.Who())
}

// Reference is [Paths.Entity], except that a name or a number may be of a disposed one.
func (p Paths) Reference(path string) (trace.Node, error) {
	steps := strings.Split(strings.TrimSuffix(path, "/"), "/")
	n, err := p.startOf(steps[0])
	for _, step := range steps[1:] {
		if err != nil {
			break
		}
		if !n.Usable() {
			return nil, p.Gone(n)
		}
		n, err = p.stepFrom(n, step)
	}
	return n, err
}

// Who is [Paths.Reference] for a filter or a check, which needs only the entity's number.
func (p Paths) Who(path string) (trace.Who, error) {
	n, err := p.Reference(path)
	return trace.WhoIs(n), err
}

// Numbered finds @number, also if it is disposed, as long as it is on record.
func (p Paths) Numbered(number int64) (trace.Node, error) {
	n, err := trace.LookupNumber(p.Tree, number)
	if errors.As(err, new(*trace.ForgottenError)) && p.History.Capacity() != trace.Everything {
		err = fmt.Errorf("%w, and older than the last %d disposed entities, which are all that is kept", err, p.History.Capacity())
	}
	return n, err
}

// LooksLikeEntity reports whether a value starts with root, a number or a name.
func (p Paths) LooksLikeEntity(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	_, numbered := EntityNumber(first)
	return numbered || p.Tree.Named(first) != nil
}

func (p Paths) startOf(step string) (trace.Node, error) {
	if number, numbered := EntityNumber(step); numbered {
		return p.Numbered(number)
	}
	if n := p.Tree.Named(step); n != nil {
		return n, nil
	}
	if name, _, _ := strings.Cut(step, "["); p.Tree.Type(name) != nil {
		return p.stepFrom(p.Tree.Root(), step)
	}
	if _, numbered := EntityNumber("@" + step); numbered {
		return nil, fmt.Errorf("unknown entity %q; did you mean \"@%s\"?", step, step)
	}
	return nil, &spelling.UnknownError{What: "entity", Name: step, Known: p.Tree.Names()}
}

// stepFrom takes one step of a path: .., a component's type, a child's type with
// an index unless it is the only one, a child's Id, or a child's name.
func (p Paths) stepFrom(n trace.Node, step string) (trace.Node, error) {
	if step == ".." && n.Parent() != nil {
		return n.Parent(), nil
	}
	if id, err := strconv.ParseInt(step, 10, 64); err == nil {
		if child := n.Child(id); child != nil {
			return child, nil
		}
		return nil, fmt.Errorf("%v has no child with Id %d", n.Who(), id)
	}
	if name, _, _ := strings.Cut(step, "["); p.Tree.Type(name) != nil { // which may be a full name
		step = p.Tree.Type(name).Name + step[len(name):]
	}
	if component := n.Component(step); component != nil {
		return component, nil
	}
	if named := p.Tree.Named(step); named != nil && named.Parent() == n {
		return named, nil
	}
	return childOfType(n, step)
}

// childOfType reads Item, Item[0] or Item[-1].
func childOfType(n trace.Node, step string) (trace.Node, error) {
	name, index, indexed := strings.Cut(step, "[")
	want, err := strconv.Atoi(strings.TrimSuffix(index, "]"))
	if indexed && (err != nil || !strings.HasSuffix(index, "]")) {
		return nil, fmt.Errorf("%s should read like %s[0]", step, name)
	}
	var matches []trace.Node
	for child := range n.Children(name) {
		if name == trace.AnyType || want >= 0 && len(matches)-1 > want {
			break
		}
		matches = append(matches, child)
	}
	if want < 0 {
		want += len(matches)
	}
	switch {
	case len(matches) == 0:
		return nil, &spelling.UnknownError{What: "child or component", Name: name, Of: n.Who().String(), Known: typesBelow(n)}
	case !indexed && len(matches) > 1:
		return nil, fmt.Errorf("%v has several %s children; say which, as in %s[0]", n.Who(), name, name)
	case want < 0 || want >= len(matches):
		return nil, fmt.Errorf("there is no %s: %v has %d, counted from 0", step, n.Who(), len(matches))
	}
	return matches[want], nil
}

// typesBelow names the types of an entity's components and children.
func typesBelow(n trace.Node) (names []string) {
	seen := map[string]bool{}
	for below := range trace.Below(n) {
		if name := below.Who().Type; !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// Field splits E.field, where E may be disposed, and the field may be left out.
// The dots of a path's .. and of a type's namespace do not count.
func (p Paths) Field(text string) (n trace.Node, field string, err error) {
	n, err = p.Reference(text)
	dot := strings.LastIndexByte(text, '.')
	if err == nil || dot <= strings.LastIndexByte(text, '/')+1 {
		return n, "", err
	}
	field = text[dot+1:]
	n, err = p.Reference(text[:dot])
	if err != nil {
		return nil, field, err
	}
	known := trace.FieldNames(p.Tree, n)
	mayHaveHadIt := !n.Usable() && p.Tree.Type(n.Who().Type).Has(trace.Placeholder)
	if !slices.Contains(known, field) && !mayHaveHadIt {
		return nil, field, &spelling.UnknownError{What: "field", Name: field, Of: n.Who().Type, Known: known}
	}
	return n, field, nil
}

// PathOf writes a path that leads to an entity.
func PathOf(n trace.Node) string {
	var steps []string
	for ; n.Parent() != nil && n.Name() == ""; n = n.Parent() {
		steps = append(steps, stepTo(n))
	}
	if n.Who().Number == 0 {
		steps = append(steps, "root")
	} else {
		steps = append(steps, n.Name())
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

func stepTo(n trace.Node) string {
	typeName := n.Who().Type
	if n.Role() == trace.RoleComponent {
		return typeName
	}
	index := 0
	for sibling := range n.Parent().Children(typeName) {
		if sibling == n {
			break
		}
		index++
	}
	return typeName + "[" + strconv.Itoa(index) + "]"
}
