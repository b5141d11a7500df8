package document

import (
	"fmt"
	"iter"
	"slices"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/etctl/etctl/engine"
)

// Saved is the result of saving a tree.
type Saved struct {
	BSON     []byte
	Entities int
	// Left lists the entities that were left out, each with all below it.
	Left []engine.Entity
}

// Save writes e, and below it the entities that are saved with their parents
// (see [engine.EntityTools.SavedWithParent]), as one BSON document.
func Save(e engine.Entity) (Saved, error) {
	if err := e.Check(); err != nil {
		return Saved{}, err
	}
	var s saver
	doc, err := s.entity(nil, e)
	if err != nil {
		return Saved{}, err
	}
	s.report(e, engine.LeftBehind)
	return Saved{doc, s.count, s.left}, nil
}

type saver struct {
	count int
	left  []engine.Entity
	// order, if not nil, collects the saved entities: each, then its children,
	// then its components.
	order []engine.Entity
}

func (s *saver) report(root engine.Entity, kind engine.NoticeKind) {
	for _, e := range s.left {
		root.World().Tools().Notify(engine.Notice{Kind: kind, Entity: e, Other: root})
	}
}

func (s *saver) entity(b []byte, e engine.Entity) (_ []byte, err error) {
	t := e.Type()
	s.count++
	if s.order != nil {
		s.order = append(s.order, e)
	}
	if cap(b)-len(b) < 256 {
		b = slices.Grow(b, max(len(b), 4096)) // append alone would grow it by only a quarter
	}
	start, b := bsoncore.AppendDocumentStart(b)
	b = bsoncore.AppendString(append(b, "\x02"+typeKey+"\x00"...), t.Name())
	b = bsoncore.AppendInt64(append(b, "\x12"+idKey+"\x00"...), e.ID())
	if !e.Tools().IsLeaf() {
		if b, err = s.list(b, childrenKey, e.Children()); err != nil {
			return nil, err
		}
		if b, err = s.list(b, componentsKey, e.Components()); err != nil {
			return nil, err
		}
	}
	fields := t.Tools().Fields()
	for i := range fields {
		f := &fields[i]
		if f.Transient {
			continue
		}
		v, err := e.Tools().Stored(i)
		if err == nil && (f.OmittedWhen == nil || !v.Equal(*f.OmittedWhen)) {
			b, err = appendValue(beginElement(b, f.Name), len(b), v, 0)
		}
		if err != nil {
			return nil, fieldError(e, f.Name, err)
		}
	}
	for _, x := range e.Tools().Extras() {
		if b, err = appendValue(beginElement(b, x.Name), len(b), x.Stored(), 0); err != nil {
			return nil, fieldError(e, x.Name, err)
		}
	}
	return endDocument(b, start)
}

func fieldError(e engine.Entity, field string, err error) error {
	return fmt.Errorf("cannot save field %s of %v: %w", field, e, err)
}

// list writes the entities that are saved as an array, or nothing if there are none.
func (s *saver) list(b []byte, key string, entities iter.Seq[engine.Entity]) (_ []byte, err error) {
	var start int32
	count := 0
	for e := range entities {
		if !e.Tools().SavedWithParent() {
			s.left = append(s.left, e)
			continue
		}
		if count == 0 {
			start, b = bsoncore.AppendArrayElementStart(b, key)
		}
		if b, err = s.entity(beginItem(b, bsoncore.TypeEmbeddedDocument, count), e); err != nil {
			return nil, err
		}
		count++
	}
	if count == 0 {
		return b, nil
	}
	return endDocument(b, start)
}

// IsAsSaved reports whether a document starts as [Save] starts one. One from
// MongoDB does not, as its _id comes first.
func IsAsSaved(doc []byte) bool {
	if prefixedSize(doc, 5, 0) != len(doc) {
		return false
	}
	var first []element
	for e := range elementsOf(doc) {
		first = append(first, e)
		if len(first) == 2 || e.Type == broken {
			break
		}
	}
	return len(first) == 2 && first[1].Type == bsoncore.TypeInt64 && string(first[0].key()) == typeKey && string(first[1].key()) == idKey
}
