package document

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
)

// A sighting is one appearance of an Id.
type sighting struct {
	id       int64
	kind     uint32 // the number of a type, or inField plus that of a field
	document uint32
}

const (
	inField       = 1 << 31
	sightingBytes = 16
	bucketBits    = 8
	// bucketSpill sightings in each bucket come to 16 MB in all.
	bucketSpill = 4096
)

// A census finds the Ids that appear twice among more than fit in memory. It
// deals them into buckets, spills full ones to a temporary file, and at the end
// sorts one bucket at a time.
type census struct {
	buckets [1 << bucketBits]struct {
		recent  []sighting
		spilled []int64 // offsets in the file
	}
	file *os.File
	size int64
	io   []byte
}

func (c *census) add(s sighting) (err error) {
	b := &c.buckets[uint64(s.id)*0x9E3779B97F4A7C15>>(64-bucketBits)]
	b.recent = append(b.recent, s)
	if len(b.recent) < bucketSpill {
		return nil
	}
	if c.file == nil {
		if c.file, err = os.CreateTemp("", "etctl-inspect-"); err != nil {
			return fmt.Errorf("keeping the Ids seen so far: %w", err)
		}
		_ = os.Remove(c.file.Name()) // where an open file can be, so that a kill leaves nothing
	}
	c.io = c.io[:0]
	for _, s := range b.recent {
		c.io = binary.LittleEndian.AppendUint64(c.io, uint64(s.id))
		c.io = binary.LittleEndian.AppendUint64(c.io, uint64(s.kind)<<32|uint64(s.document))
	}
	b.recent = b.recent[:0]
	b.spilled = append(b.spilled, c.size)
	c.size += int64(len(c.io))
	_, err = c.file.Write(c.io)
	return err
}

// repeats reports each later sighting of an entity of the tree, and ends the census.
func (c *census) repeats(report func(first, again sighting)) (err error) {
	if c.file != nil {
		defer func() {
			err = errors.Join(err, c.file.Close())
			_ = os.Remove(c.file.Name()) // already gone on most systems
		}()
	}
	var all []sighting
	sweepAt := 1 << 20
	for i := range c.buckets {
		all = append(all[:0], c.buckets[i].recent...)
		for _, offset := range c.buckets[i].spilled {
			if _, err := c.file.ReadAt(c.io, offset); err != nil {
				return err
			}
			for b := range slices.Chunk(c.io, sightingBytes) {
				rest := binary.LittleEndian.Uint64(b[8:])
				all = append(all, sighting{int64(binary.LittleEndian.Uint64(b)), uint32(rest >> 32), uint32(rest)})
			}
			if len(all) > sweepAt { // one Id repeated without end must not fill memory
				all = sweep(all, report)
				sweepAt = max(sweepAt, 2*len(all))
			}
		}
		sweep(all, report)
	}
	return nil
}

// sweep reports the repeats among sightings, and returns the rest.
func sweep(all []sighting, report func(first, again sighting)) []sighting {
	slices.SortFunc(all, func(a, b sighting) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.document, b.document))
	})
	rest := all[:0]
	for _, s := range all {
		if n := len(rest) - 1; n >= 0 && rest[n].id == s.id && rest[n].kind&inField == 0 && (rest[n].kind == s.kind || s.kind&inField != 0) {
			report(rest[n], s)
		} else {
			rest = append(rest, s)
		}
	}
	return rest
}
