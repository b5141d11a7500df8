package probe

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
)

var little = binary.LittleEndian

// The layout of the file, as in Ring.cs.
const (
	writtenOffset = 0 // how many bytes the probe has written, then whether it has given up
	readOffset    = 64
	headerSize    = 4096
	// ringCapacity is small, because a larger ring would push the game's own data out of the processor's cache.
	ringCapacity = 1 << 20
)

// batchSize is more than the longest record. The probe is given room after each batch.
const batchSize = 256 << 10

var errDamaged = errors.New("a record is damaged")

// A ring is the reading end of the file that the probe has mapped, and writes its records to.
type ring struct {
	file *os.File
	// read counts the bytes of all the records that have been taken out.
	read  int64
	batch []byte
	// failed is why nothing more can be read.
	failed error
}

func newRing() (*ring, error) {
	// The game may have another working folder.
	folder, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, "etctl-probe-*")
	if err != nil {
		return nil, err
	}
	r := &ring{file: file, batch: make([]byte, batchSize)}
	// With a hole in the file, a full disk would kill the game when it came to write there.
	if _, err := file.Write(make([]byte, headerSize+ringCapacity)); err != nil {
		r.remove()
		return nil, err
	}
	return r, nil
}

func (r *ring) remove() {
	r.file.Close()
	_ = os.Remove(r.file.Name()) // the probe usually has
}

// drain hands over records, without their lengths, up to the last that is there as it begins.
// It reports whether the probe has given up after those. After an error it only repeats that error.
func (r *ring) drain(handle func(record []byte) error) (gaveUp bool, err error) {
	if r.failed != nil {
		return false, r.failed
	}
	written, gaveUp, err := r.header()
	for err == nil && r.read < written {
		err = r.takeBatch(written, handle)
	}
	r.failed = err
	return gaveUp, err
}

// header reads until it sees the same twice, because a read of what is being written need not be atomic.
func (r *ring) header() (written int64, gaveUp bool, err error) {
	var last, now [16]byte
	for first := true; first || now != last; first = false {
		last = now
		if _, err := r.file.ReadAt(now[:], writtenOffset); err != nil {
			return 0, false, err
		}
	}
	return int64(little.Uint64(now[:])), little.Uint64(now[8:]) != 0, nil
}

func (r *ring) takeBatch(written int64, handle func([]byte) error) error {
	batch := r.batch[:min(written-r.read, batchSize)]
	start := r.read % ringCapacity
	beforeEnd := min(int64(len(batch)), ringCapacity-start)
	if _, err := r.file.ReadAt(batch[:beforeEnd], headerSize+start); err != nil {
		return err
	}
	if _, err := r.file.ReadAt(batch[beforeEnd:], headerSize); err != nil {
		return err
	}

	// The last record may be incomplete, and is then read again.
	const lengthSize = 4
	rest := batch
	for len(rest) >= lengthSize {
		length := int64(little.Uint32(rest))
		if length <= lengthSize || length > int64(len(rest)) {
			break
		}
		if err := handle(rest[lengthSize:length]); err != nil {
			return err
		}
		rest = rest[length:]
	}
	if len(rest) == len(batch) {
		return errDamaged
	}
	r.read += int64(len(batch) - len(rest))
	return r.giveRoom()
}

// giveRoom writes the count with its complement, by which the probe knows that it has seen all of it.
func (r *ring) giveRoom() error {
	var counts [16]byte
	little.PutUint64(counts[:], uint64(r.read))
	little.PutUint64(counts[8:], ^uint64(r.read))
	_, err := r.file.WriteAt(counts[:], readOffset)
	return err
}
