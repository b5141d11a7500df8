package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip" // it compresses JSON more than twice as fast as the standard library

	"github.com/etctl/etctl/engine/document"
)

// A File is a file of documents, with how it holds them.
type File struct {
	// Path may be [Standard].
	Path    string
	Format  document.Format
	Gzipped bool
}

// Name is how messages name the file when it is read.
func (f File) Name() string {
	if f.Path == Standard {
		return "standard input"
	}
	return f.Path
}

// EachDocument passes the documents in the file's content to visit, one at a
// time. Trees may be that deep. Errors name the file.
func (f File) EachDocument(content io.Reader, depth int, visit func(doc []byte) error) error {
	return f.EachConverted(content, depth, nil, func(doc, _ []byte) error { return visit(doc) })
}

// EachConverted is to [File.EachDocument] what [document.Reader.EachConverted] is to Each.
func (f File) EachConverted(content io.Reader, depth int, convert document.Converter, visit func(doc, converted []byte) error) error {
	content, err := f.unpack(content)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	buffered := bufio.NewReaderSize(content, 1<<16)
	start, err := buffered.Peek(startSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	start, content = bytes.Clone(start), buffered
	if f.Format == document.JSON {
		content = TextReader(content)
	}
	reader := document.NewReader(content, f.Format, depth)
	reader.OneAtATime = f.isPipe()
	err = reader.EachConverted(convert, visit)
	if err != nil && reader.Count() == 0 {
		err = f.explain(err, start)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	return nil
}

// isPipe reports whether a read may have to wait for another program.
func (f File) isPipe() bool {
	info, err := os.Stat(f.Path)
	return f.Path == Standard || err == nil && !info.Mode().IsRegular()
}

func (f File) unpack(content io.Reader) (io.Reader, error) {
	if !f.Gzipped {
		return content, nil
	}
	unpacked, err := gzip.NewReader(content)
	switch {
	case errors.Is(err, io.EOF):
		return content, nil // which is empty
	case err != nil:
		return nil, fmt.Errorf("it is not compressed with gzip (%w); take .gz off its name", err)
	}
	return gzipReader{unpacked}, nil
}

// A gzipReader says that a fault lies in the compression, and not in a document.
type gzipReader struct{ io.Reader }

func (r gzipReader) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the compressed data is cut or damaged: %w", err)
	}
	return n, err
}

// Pack returns a writer for the file's encoded documents. Closing it leaves out open.
func (f File) Pack(out io.Writer) io.WriteCloser {
	if f.Gzipped {
		return gzip.NewWriter(out)
	}
	return unpacked{out}
}

type unpacked struct{ io.Writer }

func (unpacked) Close() error { return nil }

// Encode returns the file with just that document in it.
func (f File) Encode(doc []byte) ([]byte, error) {
	encoded, err := document.Encode(doc, f.Format)
	if err != nil || !f.Gzipped {
		return encoded, err
	}
	var content bytes.Buffer
	packer := f.Pack(&content)
	_, err = packer.Write(encoded)
	err = errors.Join(err, packer.Close())
	return content.Bytes(), err
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
