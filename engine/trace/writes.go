package trace

import (
	"iter"
	"math"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

const (
	// valuesPerWrite bounds the memory of the kept writes: on average, each may hold so many values.
	valuesPerWrite = 20
	// smallValue is the size up to which a changed container is simply copied.
	smallValue = 16
)

// A writeLog keeps the last writes. As in the [archive], what cannot be a number
// goes in a second ring.
type writeLog struct {
	kept  ring[keptWrite]
	boxes ring[box]
	// size counts the values in the boxes. To keep it in bounds, the boxes and writes up to these numbers were dropped.
	size                        int
	droppedBoxes, droppedWrites int64
	// latest holds the last versions of the large containers that are changed in
	// place, by instance number and field.
	latest map[int64]map[int32]*version

	fields     []string
	fieldIndex map[string]int32
	recent     [64]int32 // fields, by a hash that is cheaper than a map's
}

type keptWrite struct {
	tick, entity, writer int64
	// bits is a number of that kind, or else the number of a box.
	bits          uint64
	system, field int32
	kind          value.Kind
	inPlace       bool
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
	return writeLog{fieldIndex: map[string]int32{}, latest: map[int64]map[int32]*version{}}
}

func (l *writeLog) resize(capacity int) {
	l.kept.resize(capacity)
	l.dropBoxes(l.boxes.count - int64(capacity))
	l.boxes.resize(capacity)
}

func (l *writeLog) forgotten() int64 { return max(l.kept.forgotten(), l.droppedWrites) }

// forget frees what is kept for the next change of an entity that is going.
func (l *writeLog) forget(e engine.Entity) {
	if len(l.latest) > 0 {
		delete(l.latest, e.Instance())
	}
}

func (l *writeLog) fieldNumber(name string) int32 {
	slot := 0
	if name != "" {
		slot = (len(name) + 7*int(name[0]) + 31*int(name[len(name)-1])) % len(l.recent)
	}
	if n := l.recent[slot]; int(n) < len(l.fields) && l.fields[n] == name {
		return n
	}
	n, known := l.fieldIndex[name]
	if !known {
		n, l.fields = int32(len(l.fields)), append(l.fields, name)
		l.fieldIndex[name] = n
	}
	l.recent[slot] = n
	return n
}

func (r *Recorder) wrote(w *engine.Write) {
	l := &r.writes
	kept := l.kept.next()
	*kept = keptWrite{tick: r.world.Now(), entity: w.Entity.Instance(), field: l.fieldNumber(w.Field), inPlace: w.InPlace}
	if calls := r.world.Tools().Calls(); len(calls) > 0 && !r.aside {
		call := &calls[len(calls)-1]
		kept.system, kept.writer, kept.kind = int32(call.System.Number()), self(call).Instance, w.Value.Kind()
	}
	switch kept.kind {
	case value.KindInt32, value.KindInt64:
		kept.bits = uint64(w.Value.Int())
	case value.KindFloat:
		kept.bits = math.Float64bits(w.Value.Float())
	default:
		b := l.boxFor(w, kept.field)
		b.command, b.write = r.command, l.kept.count
		l.addBox(b)
		kept.bits = uint64(l.boxes.count)
	}
}

func (l *writeLog) boxFor(w *engine.Write, field int32) box {
	instance := w.Entity.Instance()
	if !w.InPlace {
		if w.Value.IsContainer() {
			delete(l.latest[instance], field)
		}
		if w.Shared {
			return box{value: w.Value}
		}
		return box{value: w.Value, size: sizeOf(w.Value)}
	}
	size := 0
	for _, edit := range w.Edits {
		size += sizeOf(edit.Value)
	}
	if last := l.latest[instance][field]; last != nil && size > 0 && size <= last.room {
		next := &version{previous: last, edits: w.Edits, room: last.room - size}
		l.latest[instance][field] = next
		return box{version: next, size: 2 * size} // with its share of the next copy
	}
	whole, _ := w.Entity.Tools().Get(w.Field) // it has just been changed, so it is there
	wholeSize := sizeOf(whole)
	if wholeSize <= smallValue || w.Entity.Disposed() || size == 0 {
		delete(l.latest[instance], field)
		return box{value: whole, size: wholeSize}
	}
	if l.latest[instance] == nil {
		l.latest[instance] = map[int32]*version{}
	}
	copied := &version{value: whole, room: wholeSize}
	if l.latest[instance][field] == nil {
		size = wholeSize // no earlier edits have paid for it
	}
	l.latest[instance][field] = copied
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
	for l.size+b.size > valuesPerWrite*l.boxes.capacity && l.droppedBoxes < l.boxes.count {
		l.dropBoxes(l.droppedBoxes + 1)
	}
	*l.boxes.next() = b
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

// OldestWrite is the tick of the oldest write that is kept.
func (r *Recorder) OldestWrite() int64 {
	for _, kept := range r.writes.kept.after(r.writes.forgotten()) {
		return kept.tick
	}
	return 0
}

// Writes yields the kept writes to a field of an entity, oldest first.
func (r *Recorder) Writes(instance int64, field string) iter.Seq[Write] {
	return func(yield func(Write) bool) {
		l := &r.writes
		var reader versionReader
		for _, kept := range l.kept.after(l.forgotten()) {
			if kept.entity != instance || l.fields[kept.field] != field {
				continue
			}
			w := Write{Tick: kept.tick, InPlace: kept.inPlace, System: r.systemOf(kept.system), Writer: kept.writer}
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
