package document

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// Untyped stands for the type of a root that has no _t.
const Untyped = "(untyped)"

// A Place says which document is meant.
type Place struct {
	// File is empty unless several are read.
	File string
	// Document counts from 1 in each file.
	Document int
}

func (p Place) String() string {
	if p.File == "" {
		return fmt.Sprint("document ", p.Document)
	}
	return fmt.Sprint("document ", p.Document, " of ", p.File)
}

// A Stored is one entity of a document.
type Stored struct {
	Place     Place
	Depth     int // 0 for a root
	Type      string
	ID        int64
	HasID     bool
	Component bool
	// Last is set if no sibling follows it, and Leaf if no entity hangs below it.
	Last, Leaf bool
	Fields     []value.Named
}

// A Usage is the space that one type takes, without what hangs below its entities.
type Usage struct {
	Type            string
	Entities, Bytes int64
}

// A Problem is something wrong in stored data. Repeats fold into Count.
type Problem struct {
	Name    string // such as "duplicate-id"
	Place   Place  // of the first occurrence
	Message string
	Count   int64
}

// An Inspector checks a stream of documents in bounded memory. Set its fields,
// call [Inspector.Add] for each document, and always end with [Inspector.Finish].
type Inspector struct {
	// Model, if set, holds the types against which the documents are checked.
	Model *engine.World
	// RootType is the type of roots that have no _t.
	RootType string
	// Visit, if set, gets each entity, parents first, until it returns false.
	Visit func(Stored) bool

	// number counts the documents of all files, and files says where each began.
	number     int
	files      []fileStart
	held       heldObjects
	holders    holderNames
	types      map[string]*storedType
	typeList   []*storedType
	problems   map[problemPlace]*Problem
	order      []*Problem
	duplicates duplicateFinder
	// byDiscriminator holds the model's types, once one has been looked for.
	byDiscriminator map[string][]*engine.Type
}

type fileStart struct {
	name string
	// before counts the documents of the files before it.
	before int
}

type storedType struct {
	Usage
	number uint32
}

type problemPlace struct{ name, typeName, field string }

// maxProblems bounds the memory for documents that use data as keys, in which every key
// would be another unknown field.
const maxProblems = 10_000

func (in *Inspector) report(at problemPlace, format string, args ...any) {
	if in.problems[at] == nil && len(in.order) >= maxProblems {
		at = problemPlace{name: "more"}
		format, args = "further problems are only counted", nil
	}
	if in.problems[at] == nil {
		in.problems[at] = &Problem{Name: at.name, Place: in.placeOf(in.number), Message: fmt.Sprintf(format, args...)}
		in.order = append(in.order, in.problems[at])
	}
	in.problems[at].Count++
}

func (in *Inspector) typeNamed(name []byte) *storedType {
	t := in.types[string(name)]
	if t == nil {
		t = &storedType{Usage{Type: string(name)}, uint32(len(in.typeList))}
		in.types[t.Type] = t
		in.typeList = append(in.typeList, t)
	}
	return t
}

// BeginFile says that the next documents come from another of several files.
func (in *Inspector) BeginFile(name string) { in.files = append(in.files, fileStart{name, in.number}) }

func (in *Inspector) placeOf(number int) Place {
	for _, file := range slices.Backward(in.files) {
		if file.before < number {
			return Place{file.name, number - file.before}
		}
	}
	return Place{Document: number}
}

// Skip passes over a document, so that later ones keep their numbers.
func (in *Inspector) Skip() { in.number++ }

// Add inspects the next document, as a [Reader] returned it.
func (in *Inspector) Add(doc []byte) error {
	in.number++
	if in.types == nil {
		in.types = map[string]*storedType{}
		in.problems = map[problemPlace]*Problem{}
		in.held = heldObjects{}
	}
	root, err := readAnyRoot(doc, in.RootType)
	if err != nil {
		return err
	}
	if root.foreignID != "" {
		in.report(problemPlace{name: "not-an-entity", typeName: string(root.typeName)},
			"its _id is %.60s, so ET cannot read it as an entity (harmless if something else stores it)", root.foreignID)
	}
	in.typeNamed(root.typeName).Bytes += int64(len(doc) - len(root.doc))
	clear(in.held)
	if err := in.entity(&root, true, false); err != nil {
		return err
	}
	return in.checkHeld(&root)
}

func (in *Inspector) entity(n *node, last, duplicate bool) error {
	t := in.typeNamed(n.typeName)
	t.Entities++
	t.Bytes += int64(len(n.doc))
	if n.hasID && !n.component && !duplicate {
		if err := in.duplicates.add(occurrence{n.id, t.number, inTree, uint32(in.number)}); err != nil {
			return err
		}
	}
	if err := in.fields(n, t, last); err != nil || n.children == nil && n.components == nil {
		return err
	}

	var siblings siblingSet
	end := lastItem(n.components, lastItem(n.children, nil))
	return n.below(DefaultDepth, func(below node) error {
		t.Bytes -= int64(len(below.doc))
		duplicate := siblings.add(&below)
		switch {
		case duplicate && below.component:
			in.report(problemPlace{"duplicate-component", t.Type, string(below.typeName)},
				"%s %d has two %s components; ET throws when it is restored", t.Type, n.id, below.typeName)
		case duplicate:
			in.report(problemPlace{"duplicate-id", t.Type, ""},
				"%s %d has two children with the Id %d; ET throws when it is restored", t.Type, n.id, below.id)
		}
		return in.entity(&below, len(end) > 0 && &below.doc[0] == &end[0], duplicate)
	})
}

// lastItem returns the last value of an array, or else otherwise.
func lastItem(list, otherwise []byte) []byte {
	if list != nil {
		for e := range elementsOf(list) {
			otherwise = e.data()
		}
	}
	return otherwise
}

// A siblingSet notices a second child with an Id, or component of a type.
type siblingSet struct {
	ascending []int64 // the Ids so far, while they ascend
	ids       map[int64]bool
	types     map[string]bool
}

// add notes a sibling, and reports whether an earlier one had its Id or, for a
// component, its type.
func (s *siblingSet) add(n *node) (duplicate bool) {
	switch {
	case n.component:
		if s.types == nil {
			s.types = map[string]bool{}
		}
		duplicate = s.types[string(n.typeName)]
		s.types[string(n.typeName)] = true
	case !n.hasID:
	case len(s.ascending) == 0 || n.id > s.ascending[len(s.ascending)-1]:
		s.ascending = append(s.ascending, n.id)
	default:
		if s.ids == nil {
			s.ids = map[int64]bool{}
		}
		_, duplicate = slices.BinarySearch(s.ascending, n.id)
		duplicate = duplicate || s.ids[n.id]
		s.ids[n.id] = true
	}
	return duplicate
}

func (in *Inspector) fields(n *node, t *storedType, last bool) error {
	for e := range n.fieldElements() {
		in.held.collect(e, t.Type, e.key())
	}
	declared := in.checkType(n, t.Type)
	if in.Visit == nil && declared == nil {
		return nil
	}
	fields, err := n.fields()
	if err != nil {
		return err
	}
	for i := 0; declared != nil && i < len(fields); i++ {
		in.checkField(declared, n.id, fields[i].Name, fields[i].Value)
	}
	if in.Visit == nil {
		return nil
	}
	stored := Stored{
		Place: in.placeOf(in.number), Depth: n.depth - 1, Type: t.Type, ID: n.id, HasID: n.hasID, Component: n.component,
		Last: last, Leaf: len(n.children) <= emptySize && len(n.components) <= emptySize, Fields: fields,
	}
	if !in.Visit(stored) {
		in.Visit = nil
	}
	return nil
}

// Finish returns the types, largest first, and the problems in order of discovery.
func (in *Inspector) Finish() (usage []Usage, problems []Problem, err error) {
	err = in.duplicates.repeats(func(first, again occurrence) {
		t := in.typeList[first.kind].Type
		in.number = int(again.document)
		if again.holder != inTree {
			in.reportHeld(t, first.id, in.holders.names[again.holder-1])
			return
		}
		in.report(problemPlace{"stored-twice", t, ""},
			"%s %d is stored twice, in %v and %v (harmless only if the game chooses such Ids itself)",
			t, first.id, in.placeOf(int(first.document)), in.placeOf(in.number))
	})
	for _, name := range slices.Sorted(maps.Keys(in.types)) {
		if t := in.types[name]; t.Entities > 0 {
			usage = append(usage, t.Usage)
		}
	}
	slices.SortStableFunc(usage, func(a, b Usage) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, p := range in.order {
		problems = append(problems, *p)
	}
	return usage, problems, err
}

// Summary reads only the root of a document, which has the type rootType if it names none.
func Summary(doc []byte, rootType string) (root Stored, err error) {
	if err := validate(doc, DefaultDepth); err != nil {
		return root, err
	}
	n, err := readRoot(doc)
	if err != nil {
		return root, err
	}
	root = Stored{Place: Place{Document: 1}, Type: cmp.Or(string(n.typeName), rootType, Untyped), ID: n.id, HasID: n.hasID}
	root.Fields, err = n.fields()
	return root, err
}
