package files

import "io"

// A backgroundWriter lets its caller go on while the disk takes the last piece. A busy
// game makes lines about as fast as a disk takes them, and would otherwise wait for both in turn.
type backgroundWriter struct {
	out io.Writer
	// filling gathers the next piece, while spare is being written.
	filling, spare []byte
	// written gives the result of the write that is under way. It is nil if there is none.
	written chan error
	err     error
}

const pieceSize = 256 << 10

// Write may return the error of an earlier write.
func (w *backgroundWriter) Write(b []byte) (int, error) {
	w.filling = append(w.filling, b...)
	if len(w.filling) >= pieceSize {
		w.handOver()
	}
	return len(b), w.err
}

// Flush returns once all is written, with the first error of any write.
func (w *backgroundWriter) Flush() error {
	w.handOver()
	w.wait()
	return w.err
}

func (w *backgroundWriter) handOver() {
	w.wait()
	piece := w.filling
	w.filling, w.spare = w.spare[:0], piece
	if w.err != nil || len(piece) == 0 {
		return
	}
	written := make(chan error, 1)
	w.written = written
	go func() {
		_, err := w.out.Write(piece)
		written <- err
	}()
}

func (w *backgroundWriter) wait() {
	if w.written != nil {
		w.err = <-w.written
		w.written = nil
	}
}
