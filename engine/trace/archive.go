package trace

import (
	"iter"
	"math"

	"github.com/etctl/etctl/engine"
)

// An archive keeps the last records and writes in a form without pointers,
// which the garbage collector need not scan. What cannot be a number goes in a
// second ring of the same capacity, which therefore never forgets what the
// first still refers to.
type archive struct {
	records ring[keptRecord]
	details ring[*Detail]
	writes  ring[keptWrite]
	boxes   ring[box]

	types      []*engine.Type // by number
	fields     []string
	fieldIndex map[string]int32
	recent     [64]int32 // fields, by a hash that is cheaper than a map's
}

type keptRecord struct {
	tick, instance int64
	system, typ    int32
	detail         uint32
	depth          uint16
	kind           Kind
	hasDetail      bool
}

type keptWrite struct {
	tick, entity, writer int64
	// bits is a number of that kind, or else the number of a box.
	bits          uint64
	system, field int32
	kind          engine.Kind
	inPlace       bool
}

type box struct {
	value   engine.Value
	command *Command
}

func (r *Recorder) keep(record *Record) {
	kept := keptRecord{
		tick: record.Tick, instance: record.Entity.Instance, system: numberOf(record.System),
		depth: uint16(record.Depth), kind: record.Kind, hasDetail: record.Detail != nil,
	}
	if t := record.Entity.Type; t != nil {
		for t.Number() >= len(r.types) {
			r.types = append(r.types, nil)
		}
		r.types[t.Number()], kept.typ = t, int32(t.Number())
	}
	if kept.hasDetail {
		*r.details.next() = record.Detail
		kept.detail = uint32(r.details.count)
	}
	*r.records.next() = kept
}

// numberOf is 0 for nil. A running system is in costs, where systemOf finds it.
func numberOf(s *engine.System) int32 {
	if s == nil {
		return 0
	}
	return int32(s.Number())
}

func (r *Recorder) systemOf(number int32) *engine.System {
	if number == 0 || int(number) >= len(r.costs) {
		return nil
	}
	return r.costs[number].system
}

// Records yields the kept records that follow the one numbered after, with their numbers.
func (r *Recorder) Records(after int64) iter.Seq2[int64, Record] {
	return func(yield func(int64, Record) bool) {
		for number, kept := range r.records.after(after) {
			record := Record{Kind: kept.kind, Depth: int32(kept.depth), Tick: kept.tick, System: r.systemOf(kept.system)}
			if kept.kind == Call {
				record.Entity = Who{record.System.Type, kept.instance}
			} else if kept.typ != 0 {
				record.Entity = Who{r.types[kept.typ], kept.instance}
			}
			if kept.hasDetail {
				record.Detail = *r.details.at(r.details.count - int64(uint32(r.details.count)-kept.detail))
			}
			if !yield(number, record) {
				return
			}
		}
	}
}

func (a *archive) fieldNumber(name string) int32 {
	slot := 0
	if name != "" {
		slot = (len(name) + 7*int(name[0]) + 31*int(name[len(name)-1])) % len(a.recent)
	}
	if n := a.recent[slot]; int(n) < len(a.fields) && a.fields[n] == name {
		return n
	}
	n, known := a.fieldIndex[name]
	if !known {
		n, a.fields = int32(len(a.fields)), append(a.fields, name)
		a.fieldIndex[name] = n
	}
	a.recent[slot] = n
	return n
}

func (r *Recorder) wrote(w *engine.Write) {
	kept := r.writes.next()
	*kept = keptWrite{tick: r.world.Now(), entity: w.Entity.Instance(), field: r.fieldNumber(w.Field), inPlace: w.InPlace}
	if calls := r.world.Calls(); len(calls) > 0 && !r.aside {
		call := &calls[len(calls)-1]
		kept.system, kept.writer, kept.kind = int32(call.System.Number()), self(call).Instance, w.Value.Kind()
	}
	switch kept.kind {
	case engine.KindInt32, engine.KindInt64:
		kept.bits = uint64(w.Value.Int())
	case engine.KindFloat:
		kept.bits = math.Float64bits(w.Value.Float())
	default:
		*r.boxes.next() = box{w.Value, r.command}
		kept.bits = uint64(r.boxes.count)
	}
}

// Writes yields the kept writes, oldest first.
func (r *Recorder) Writes() iter.Seq[Write] {
	return func(yield func(Write) bool) {
		for _, kept := range r.writes.after(0) {
			w := Write{Tick: kept.tick, Entity: kept.entity, Field: r.fields[kept.field], InPlace: kept.inPlace, System: r.systemOf(kept.system), Writer: kept.writer}
			switch kept.kind {
			case engine.KindInt32, engine.KindInt64:
				w.Value = engine.Int(int64(kept.bits))
			case engine.KindFloat:
				w.Value = engine.Float(math.Float64frombits(kept.bits))
			default:
				boxed := r.boxes.at(int64(kept.bits))
				w.Value, w.Command = boxed.value, boxed.command
			}
			if !yield(w) {
				return
			}
		}
	}
}
