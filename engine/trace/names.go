package trace

import (
	"regexp"
	"strings"
	"sync"

	"github.com/etctl/etctl/engine/value"
)

// ShortNames takes the namespaces off the C# names in a game's events, and the folders off
// its files. Those that would then share a name keep theirs whole. The zero value is ready to use.
type ShortNames struct {
	// owners holds the full names that each short one has been seen to stand for.
	owners map[string]map[string]bool
	// given and methods hold the names that have been handed out, which never change.
	given, methods map[string]string
	systems        map[*System]*System
}

var namespaces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\pL\pN_]+\.)+`) })

func withoutNamespaces(name string) string { return namespaces().ReplaceAllString(name, "") }

// withoutFolders takes a path of any system.
func withoutFolders(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

func (n *ShortNames) prepare() {
	if n.owners == nil {
		*n = ShortNames{map[string]map[string]bool{}, map[string]string{}, map[string]string{}, map[*System]*System{}}
	}
}

// Learn takes in the classes that an event describes, and its file. Two that share a
// short name both stay whole only if both are learnt before either is shortened.
func (n *ShortNames) Learn(e *Event) {
	n.prepare()
	switch {
	case e.Kind == TypeDefined:
		n.learn(e.Type.Name, withoutNamespaces)
	case e.Kind == SystemInstalled:
		n.learn(e.Installed.Name, withoutNamespaces)
		n.learn(e.Installed.Subject, withoutNamespaces)
		n.learn(e.Installed.Source.File, withoutFolders)
	case e.Detail != nil && e.At.File != "":
		n.learn(e.At.File, withoutFolders)
	}
}

func (n *ShortNames) learn(full string, shorten func(string) string) (short string) {
	short = shorten(full)
	if n.owners[short] == nil {
		n.owners[short] = map[string]bool{}
	}
	n.owners[short][full] = true
	return short
}

func (n *ShortNames) class(full string) string { return n.give(full, withoutNamespaces) }
func (n *ShortNames) file(full string) string  { return n.give(full, withoutFolders) }

func (n *ShortNames) give(full string, shorten func(string) string) string {
	name, known := n.given[full]
	if !known {
		name = n.learn(full, shorten)
		if len(n.owners[name]) > 1 {
			name = full
		}
		n.given[full] = name
	}
	return name
}

// method keeps the class of a method, as in "async RouterHelper.Connect".
func (n *ShortNames) method(full string) string {
	name, known := n.methods[full]
	if !known {
		dot := strings.LastIndexByte(full, '.')
		class := strings.TrimSuffix(full[:max(dot, 0)], ".") // a constructor's name starts with one
		name = withoutNamespaces(class) + full[len(class):]
		n.methods[full] = name
	}
	return name
}

func (n *ShortNames) who(who Who) Who {
	if !who.IsNobody() {
		who.Type = n.class(who.Type)
	}
	return who
}

func (n *ShortNames) system(full *System) *System {
	if full == nil {
		return nil
	}
	short := n.systems[full]
	if short == nil {
		short = new(*full)
		short.Name, short.Subject = n.class(full.Name), n.class(full.Subject)
		short.Source.File, short.Path = n.file(full.Source.File), full.Source.File
		n.systems[full] = short
	}
	return short
}

// Shorten changes an event and its [Detail] in place. Systems and types, which events share, are replaced by copies.
func (n *ShortNames) Shorten(e *Event) {
	n.prepare()
	e.Entity, e.System = n.who(e.Entity), n.system(e.System)
	if e.Detail == nil {
		return
	}
	e.Other, e.Installed = n.who(e.Other), n.system(e.Installed)
	if e.By != "" {
		e.By, e.At.File = n.method(e.By), n.file(e.At.File)
	}
	n.shortenChecks(e.Detail)
	switch e.Kind {
	case Publish:
		e.Name = n.class(e.Name)
	case Create, Restore:
		e.Birth.PreviousLife = n.who(e.Birth.PreviousLife)
	case TypeDefined:
		e.Type = n.shortType(e.Type)
	case Stall:
		for i, open := range e.Hang.Open {
			e.Hang.Open[i] = OpenCall{n.system(open.System), n.who(open.Entity)}
		}
	default:
	}
}

func (n *ShortNames) shortenChecks(d *Detail) {
	if use := d.Use; use != nil {
		use.Holder, use.KeptAt.File, use.Await.File = n.method(use.Holder), n.file(use.KeptAt.File), n.file(use.Await.File)
		n.shortenChain(use.Callers)
	}
	for _, wait := range d.Waits {
		n.shortenChain(wait.Await)
	}
	for i := range d.Values {
		d.Values[i].Value = n.shortValue(d.Values[i].Value)
	}
}

func (n *ShortNames) shortenChain(cause *Cause) {
	for ; cause != nil && !cause.hasShortNames; cause = cause.Outer {
		cause.hasShortNames = true
		cause.System, cause.Entity = n.system(cause.System), n.who(cause.Entity)
		cause.By, cause.At.File = n.method(cause.By), n.file(cause.At.File)
	}
}

// shortValue changes the containers in place.
func (n *ShortNames) shortValue(v value.Value) value.Value {
	if who, isEntity := v.Referent().(Who); isEntity {
		return value.Ref(n.who(who))
	}
	for i, item := range v.Items() {
		v.Items()[i] = n.shortValue(item)
	}
	for i, pair := range v.Pairs() {
		v.Pairs()[i] = value.Pair{Key: n.shortValue(pair.Key), Value: n.shortValue(pair.Value)}
	}
	return v
}

// shortType also drops the interfaces of .NET itself, which every entity has.
func (n *ShortNames) shortType(full *Type) *Type {
	short := *full
	short.Name, short.FullName, short.Base = n.class(full.Name), full.Name, withoutNamespaces(full.Base)
	short.Source.File = n.file(full.Source.File)
	short.Marks = nil
	for _, mark := range full.Marks {
		if !strings.HasPrefix(string(mark), "System.") {
			short.Marks = append(short.Marks, Mark(withoutNamespaces(string(mark))))
		}
	}
	return &short
}
