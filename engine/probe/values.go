package probe

import (
	"math"
	"time"

	"github.com/etctl/etctl/engine/value"
)

// The tags of values, as in ValueWriter.cs.
const (
	nullTag = iota
	falseTag
	trueTag
	intTag
	longTag
	floatTag
	textTag
	bytesTag
	timeTag
	listTag
	setTag
	dictionaryTag
	entityTag
	descriptionTag
	endTag
)

// namedValues reads the rest of a record: a length, and then each field's name and value.
func (d *decoder) namedValues() (named []value.Named) {
	f := &d.record
	f.count()
	for len(f.rest) > 0 && !f.damaged {
		named = append(named, value.Named{Name: f.text(), Value: d.value(f.byte())})
	}
	return named
}

func (d *decoder) value(tag byte) value.Value {
	f := &d.record
	switch tag {
	case nullTag:
	case falseTag, trueTag:
		return value.Bool(tag == trueTag)
	case intTag:
		return value.Int(int64(f.int()))
	case longTag:
		return value.Long(f.long())
	case floatTag:
		return value.Float(math.Float64frombits(uint64(f.long())))
	case textTag:
		return value.String(f.text())
	case bytesTag:
		return value.Bytes([]byte(f.text()))
	case timeTag:
		return value.Time(time.UnixMilli(f.long()))
	case listTag:
		return value.List(d.items())
	case setTag:
		return value.Set(d.items())
	case dictionaryTag:
		return value.Dict(pairsOf(d.items()))
	case entityTag:
		return value.Ref(d.who())
	case descriptionTag:
		return value.Opaque(f.text())
	default:
		f.damaged = true
	}
	return value.Value{}
}

func (d *decoder) items() []value.Value {
	f := &d.record
	items := []value.Value{}
	for tag := f.byte(); tag != endTag && !f.damaged; tag = f.byte() {
		items = append(items, d.value(tag))
	}
	return items
}

// pairsOf takes keys and values in turns.
func pairsOf(items []value.Value) []value.Pair {
	pairs := make([]value.Pair, len(items)/2)
	for i := range pairs {
		pairs[i] = value.Pair{Key: items[2*i], Value: items[2*i+1]}
	}
	return pairs
}
