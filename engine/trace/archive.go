package trace

import (
	"iter"

	"github.com/etctl/etctl/engine"
)

// An archive keeps the last records in a form without pointers,
// which the garbage collector need not scan. What cannot be a number goes in a
// second ring of the same capacity, which therefore never forgets what the
// first still refers to.
type archive struct {
	records ring[keptRecord]
	details ring[*Detail]
	types   []*engine.Type // by number
}

type keptRecord struct {
	tick, instance int64
	system, typ    int32
	detail         uint32
	depth          uint16
	kind           Kind
	hasDetail      bool
}

func (r *Recorder) keep(record *Record) {
	kept := keptRecord{
		tick: record.Tick, instance: record.Entity.Instance, system: numberOf(record.System),
		depth: uint16(record.Depth), kind: record.Kind, hasDetail: record.Detail != nil,
	}
	if t := record.Entity.Type; t != nil {
		for t.Tools().Number() >= len(r.types) {
			r.types = append(r.types, nil)
		}
		r.types[t.Tools().Number()], kept.typ = t, int32(t.Tools().Number())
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
