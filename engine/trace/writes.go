package trace

import (
	"iter"
	"math"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

const (
	// valuesPerWrite bounds the memory of the kept writes: on average, each may hold so many values.
	valuesPerWrite = 20
	// smallValue is the size up to which a changed container is simply copied.
	smallValue = 16
)

// A FieldWrite is a write to a field, with its writer.
type FieldWrite struct {
	Tick int64
	// Value makes a copy of what the field held afterwards, in which a container
	// is cut after so many values. Ask in order, for speed.
	Value   func(most int) value.Value
	InPlace bool
	// System wrote it while running on the entity numbered Writer. If it is nil, Command did.
	System  *System
	Writer  int64
	Command *Command
}

// A writeLog keeps the last writes. Most are numbers that a system wrote, which
// need no more than a keptWrite. Each of the others has a box too.
type writeLog struct {
	kept   Ring[keptWrite]
	boxes  Ring[box]
	fields value.Names
	// size counts the values in the boxes. To keep it in bounds, the boxes and writes up to these numbers were dropped.
	size                        int
	droppedBoxes, droppedWrites int64
	// latest holds the last versions of the large containers that are changed in
	// place, by entity and field.
	latest map[int64]map[string]*version
}

// A keptWrite has no pointers, for the same reason as a [record].
type keptWrite struct {
	tick, entity, writer int64
	field, system        int32
	// bits is a number of that kind, or else the number of a box.
	bits    uint64
	kind    value.Kind
	inPlace bool
}

type box struct {
	// value is what was written, unless version is set.
	value   value.Value
	version *version
	command *Command
	write   int64 // its number
	size    int
}

// A version is a large container after a change. Copying it each time would make
// filling it quadratic, so a version is a copy only now and then, and otherwise
// the edits since the previous one.
type version struct {
	value    value.Value // if there is no previous
	previous *version
	edits    []value.Edit
	// room is how many more values may be edited until a new copy is the smaller.
	room int
}

func newWriteLog() writeLog {
	return writeLog{latest: map[int64]map[string]*version{}}
}

func (l *writeLog) resize(capacity int) {
	l.kept.Resize(capacity)
	l.dropBoxes(l.boxes.count - int64(capacity))
	l.boxes.Resize(capacity)
}

func (l *writeLog) forgotten() int64 { return max(l.kept.forgotten(), l.droppedWrites) }

// forget frees what is kept for the next change of an entity that is going.
func (l *writeLog) forget(number int64) {
	if len(l.latest) > 0 {
		delete(l.latest, number)
	}
}

func (h *History) addWrite(e *Event) {
	l, change := &h.writes, e.Change
	field := l.fields.Add(e.Name)
	kept := l.kept.Next()
	*kept = keptWrite{}
	kept.tick = e.Tick
	kept.entity = e.Entity.Number
	kept.field = int32(field)
	kept.inPlace = change.InPlace
	if e.Depth > 0 && !e.WhilePaused {
		writer := &h.frames[e.Depth-1]
		kept.system = h.records.systems.add(writer.system)
		kept.writer = writer.entity.Number
		kept.kind = change.Value.Kind()
	}
	switch kept.kind {
	case value.KindInt32, value.KindInt64:
		kept.bits = uint64(change.Value.Int())
	case value.KindFloat:
		kept.bits = math.Float64bits(change.Value.Float())
	default:
		b := l.boxFor(e, h.tree)
		b.command, b.write = h.command, l.kept.count
		l.addBox(b)
		kept.bits = uint64(l.boxes.count)
	}
}

func (l *writeLog) boxFor(e *Event, tree Tree) box {
	change := e.Change
	if len(change.Edits) > 0 {
		return l.boxForEdits(e, tree)
	}
	if change.Value.IsContainer() {
		delete(l.latest[e.Entity.Number], e.Name)
	}
	if change.Shared {
		return box{value: change.Value}
	}
	return box{value: change.Value, size: sizeOf(change.Value)}
}

func (l *writeLog) boxForEdits(e *Event, tree Tree) box {
	number, field := e.Entity.Number, e.Name
	size := 0
	for _, edit := range e.Change.Edits {
		size += sizeOf(edit.Value)
	}
	last := l.latest[number][field]
	if last != nil && size <= last.room {
		next := &version{previous: last, edits: e.Change.Edits, room: last.room - size}
		l.latest[number][field] = next
		return box{version: next, size: 2 * size} // with its share of the next copy
	}
	entity := tree.Find(number)
	if entity == nil {
		return box{}
	}
	whole, _ := entity.Get(field) // it has just been changed, so it is there
	wholeSize := sizeOf(whole)
	if wholeSize <= smallValue || entity.Disposed() {
		delete(l.latest[number], field)
		return box{value: whole, size: wholeSize}
	}
	if l.latest[number] == nil {
		l.latest[number] = map[string]*version{}
	}
	copied := &version{value: whole, room: wholeSize}
	l.latest[number][field] = copied
	if last == nil {
		size = wholeSize // no earlier edits have paid for it
	}
	return box{version: copied, size: size}
}

// sizeOf counts values. A long text counts for as many as would fill its memory.
func sizeOf(v value.Value) int {
	const bytesPerValue = 32
	size := 1 + len(v.Text())/bytesPerValue
	for _, item := range v.Items() {
		size += sizeOf(item)
	}
	for _, p := range v.Pairs() {
		size += sizeOf(p.Key) + sizeOf(p.Value)
	}
	return size
}

// addBox always keeps the newest box, however large.
func (l *writeLog) addBox(b box) {
	l.dropBoxes(l.boxes.count + 1 - int64(l.boxes.capacity))
	for (l.size+b.size)/valuesPerWrite > l.boxes.capacity && l.droppedBoxes < l.boxes.count {
		l.dropBoxes(l.droppedBoxes + 1)
	}
	*l.boxes.Next() = b
	l.size += b.size
}

// dropBoxes forgets the boxes up to a number, and with them all writes as old.
func (l *writeLog) dropBoxes(last int64) {
	for l.droppedBoxes < last {
		l.droppedBoxes++
		oldest := l.boxes.at(l.droppedBoxes)
		l.size -= oldest.size
		l.droppedWrites = oldest.write
		*oldest = box{}
	}
}

// ForgottenWrites counts the oldest writes, which are no longer kept.
func (h *History) ForgottenWrites() int64 { return h.writes.forgotten() }

// OldestWrite is the tick of the oldest write that is kept.
func (h *History) OldestWrite() int64 {
	for _, kept := range h.writes.kept.after(h.writes.forgotten()) {
		return kept.tick
	}
	return 0
}

// Writes yields the kept writes to a field of an entity, oldest first.
func (h *History) Writes(number int64, field string) iter.Seq[FieldWrite] {
	return func(yield func(FieldWrite) bool) {
		l := &h.writes
		wanted := int32(l.fields.Find(field))
		var reader versionReader
		for _, kept := range l.kept.after(l.forgotten()) {
			if kept.entity != number || kept.field != wanted {
				continue
			}
			w := FieldWrite{Tick: kept.tick, InPlace: kept.inPlace, System: h.records.systems.system(kept.system), Writer: kept.writer}
			var b box
			switch kept.kind {
			case value.KindInt32, value.KindInt64:
				b.value = value.Int(int64(kept.bits))
			case value.KindFloat:
				b.value = value.Float(math.Float64frombits(kept.bits))
			default:
				b = *l.boxes.at(int64(kept.bits))
			}
			w.Command = b.command
			w.Value = func(most int) value.Value { return reader.read(b, most) }
			if !yield(w) {
				return
			}
		}
	}
}

// A versionReader works out the values of versions. Taken in order, each costs only its own edits.
type versionReader struct {
	at      *version
	replica *Replica
}

func (r *versionReader) read(b box, most int) value.Value {
	if b.version == nil {
		return b.value
	}
	var missing []*version
	for v := b.version; v != r.at && v != nil; v = v.previous {
		missing = append(missing, v)
	}
	for _, v := range slices.Backward(missing) {
		if v.previous == nil {
			r.replica = NewReplica(v.value)
		}
		for _, edit := range v.edits {
			r.replica.Apply(edit)
		}
	}
	r.at = b.version
	return r.replica.Value(most)
}
