package document

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
)

// An occurrence is one appearance of an Id in a document.
type occurrence struct {
	id int64
	// kind is the number of the entity's type.
	kind uint32
	// holder is the number of the field that holds the entity, or inTree.
	holder   uint32
	document uint32
}

const (
	inTree          = 0
	occurrenceBytes = 20
	bucketBits      = 8
	// bucketSpill is how many occurrences a bucket holds in memory. All buckets together
	// then take 24 MB.
	bucketSpill = 4096
)

// A duplicateFinder finds the Ids that appear twice, even among more Ids than fit in
// memory. It hashes them into buckets, spills full ones to a temporary file, and at the
// end sorts one bucket at a time.
type duplicateFinder struct {
	buckets [1 << bucketBits]struct {
		recent  []occurrence
		spilled []int64 // offsets in the file
	}
	file   *os.File
	size   int64
	buffer []byte
}

func (f *duplicateFinder) add(s occurrence) (err error) {
	b := &f.buckets[uint64(s.id)*0x9E3779B97F4A7C15>>(64-bucketBits)]
	b.recent = append(b.recent, s)
	if len(b.recent) < bucketSpill {
		return nil
	}
	if f.file == nil {
		if f.file, err = os.CreateTemp("", "etctl-inspect-"); err != nil {
			return fmt.Errorf("keeping the Ids seen so far: %w", err)
		}
		// Most systems let an open file be removed, and then a kill leaves nothing behind.
		_ = os.Remove(f.file.Name())
	}
	f.buffer = f.buffer[:0]
	for _, s := range b.recent {
		f.buffer = binary.LittleEndian.AppendUint64(f.buffer, uint64(s.id))
		f.buffer = binary.LittleEndian.AppendUint32(f.buffer, s.kind)
		f.buffer = binary.LittleEndian.AppendUint32(f.buffer, s.holder)
		f.buffer = binary.LittleEndian.AppendUint32(f.buffer, s.document)
	}
	b.recent = b.recent[:0]
	b.spilled = append(b.spilled, f.size)
	f.size += int64(len(f.buffer))
	_, err = f.file.Write(f.buffer)
	return err
}

// repeats reports each repeated occurrence of an entity of the tree. It removes the
// temporary file, so it can be called only once.
func (f *duplicateFinder) repeats(report func(first, again occurrence)) (err error) {
	if f.file != nil {
		defer func() {
			err = errors.Join(err, f.file.Close())
			_ = os.Remove(f.file.Name()) // already gone on most systems
		}()
	}
	var all []occurrence
	reportAt := 1 << 20
	for i := range f.buckets {
		all = append(all[:0], f.buckets[i].recent...)
		for _, offset := range f.buckets[i].spilled {
			if _, err := f.file.ReadAt(f.buffer, offset); err != nil {
				return err
			}
			for b := range slices.Chunk(f.buffer, occurrenceBytes) {
				order := binary.LittleEndian
				all = append(all, occurrence{int64(order.Uint64(b)), order.Uint32(b[8:]), order.Uint32(b[12:]), order.Uint32(b[16:])})
			}
			if len(all) > reportAt { // one Id repeated without end must not fill memory
				all = reportRepeats(all, report)
				reportAt = max(reportAt, 2*len(all))
			}
		}
		reportRepeats(all, report)
	}
	return nil
}

// reportRepeats reports the occurrences that repeat an earlier one, and returns the
// others.
func reportRepeats(all []occurrence, report func(first, again occurrence)) []occurrence {
	slices.SortFunc(all, func(a, b occurrence) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.holder, b.holder), cmp.Compare(a.document, b.document))
	})
	rest := all[:0]
	for _, s := range all {
		if n := len(rest) - 1; n >= 0 && rest[n].id == s.id && rest[n].kind == s.kind && rest[n].holder == inTree {
			report(rest[n], s)
		} else {
			rest = append(rest, s)
		}
	}
	return rest
}
