package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A storedType is a type whose collection is to be found.
type storedType struct {
	// name is what its documents have in _t.
	name string
	// class is the full name of its C# class, if that is known.
	class string
	// given is the collection that the user has named, if any.
	given string
	// usual is the collection in which the profile stores it.
	usual string
}

// storedTypeOf takes the name of a type, or else of a collection with its namespace.
func storedTypeOf(tree trace.Tree, name, givenCollection string) storedType {
	profile, _ := engine.ParseProfile(tree.Rules().Profile) // the default, if a trace does not say
	t := storedType{name: name, given: givenCollection, usual: store.CollectionName(profile, name)}
	switch declared := liveType(tree, name); {
	case declared != nil && declared.Tools().Counterpart().Class != "":
		t.class = declared.Tools().Counterpart().Class
		t.usual = store.CollectionOfClass(profile, t.class)
	case declared == nil && givenCollection == "" && store.WithoutNamespace(name) != name:
		t.name, t.given = store.WithoutNamespace(name), name
	}
	return t
}

// liveType is nil if the tree has no such type, or is not live.
func liveType(tree trace.Tree, name string) *engine.Type {
	root := recorder.EntityOf(tree.Root())
	if root.IsZero() {
		return nil
	}
	return root.World().Tools().Type(name)
}

// among picks the collections that some release of ET could have named for the type.
func (t storedType) among(collections []string) []string {
	return slices.DeleteFunc(slices.Clone(collections), func(c string) bool {
		if t.class != "" { // then another namespace is another class
			return c != t.class && c != store.WithoutNamespace(t.class)
		}
		return c != t.name && !strings.HasSuffix(c, "."+t.name) && !strings.HasSuffix(c, "+"+t.name)
	})
}

// find gives the type's only collection, or the usual one if it has none yet.
func (t storedType) find(ctx context.Context, documents files.Documents) (files.Collection, error) {
	if t.given != "" {
		return files.Collection{Name: t.given}, nil
	}
	all, err := documents.Collections(ctx)
	if err != nil {
		return files.Collection{}, err
	}
	switch matches := t.among(all); len(matches) {
	case 0:
		unknown := spelling.UnknownError{Name: t.name}
		for _, name := range all {
			unknown.Known = append(unknown.Known, store.WithoutNamespace(name))
		}
		unknown.Known = slices.DeleteFunc(unknown.Known, func(name string) bool { return name == t.name })
		return files.Collection{Name: t.usual, Hint: unknown.Hint()}, nil
	case 1:
		return files.Collection{Name: matches[0]}, nil
	default:
		return files.Collection{}, fmt.Errorf("%d collections may hold %s: %s; choose one, as in --collection %s",
			len(matches), t.name, strings.Join(matches, ", "), syntax.Quote(matches[0]))
	}
}
