package probe

// fields reads a record as Record.cs writes it. Past its end there are zeros, and it is damaged.
type fields struct {
	rest    []byte
	damaged bool
}

var zeros [8]byte

// take is for at most eight bytes.
func (f *fields) take(size int) []byte {
	if size > len(f.rest) {
		f.damaged = true
		return zeros[:]
	}
	taken := f.rest
	f.rest = f.rest[size:]
	return taken
}

func (f *fields) byte() byte  { return f.take(1)[0] }
func (f *fields) flag() bool  { return f.byte() != 0 }
func (f *fields) int() int    { return int(int32(little.Uint32(f.take(4)))) }
func (f *fields) long() int64 { return int64(little.Uint64(f.take(8))) }

// count reads the length of something whose items take at least a byte each.
func (f *fields) count() int {
	n := f.int()
	if n < 0 || n > len(f.rest) {
		f.damaged = true
		return 0
	}
	return n
}

func (f *fields) text() string {
	size := f.count()
	text := string(f.rest[:size])
	f.rest = f.rest[size:]
	return text
}

func (f *fields) texts() (texts []string) {
	for range f.count() {
		texts = append(texts, f.text())
	}
	return texts
}

// pick gives the item that a number in a record stands for.
func pick[T any](f *fields, items []T, number int) (item T) {
	if number < 0 || number >= len(items) {
		f.damaged = true
		return item
	}
	return items[number]
}
