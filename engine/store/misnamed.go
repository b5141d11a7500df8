package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/etctl/etctl/engine/document"
)

// startSize is how much of a file [File.explain] looks at.
const startSize = 64

const archiveAdvice = "load it into a spare server with mongorestore --archive=FILE, and use db connect, or mongodump --out FOLDER"

// explain words the fault of a file of which not even one document could be read. The
// content never decides how a file is read, but its start may show what to do instead.
func (f File) explain(fault error, start []byte) error {
	e, _, _ := extensionOf(f.Path)
	switch {
	case bytes.HasPrefix(start, []byte("\x6d\xe2\x99\x81")):
		return errors.New("it is a mongodump archive, which is not read; " + archiveAdvice)
	case bytes.HasPrefix(start, []byte("\x1f\x8b\x08")):
		return errors.New("it is compressed; end its name in .gz, or add --from json.gz or --from bson.gz")
	case f.Format == document.BSON && startsLikeJSON(start):
		return errors.New("it is not BSON; if it is JSON, name it .json, or add --from json")
	case f.Format == document.JSON && startsLikeBSON(start):
		return errors.New("it is not JSON; if it is BSON, name it .bson, or add --from bson")
	case f.Format == document.BSON && e.text == ".bytes" && !startsLikeBSON(start):
		return errors.New("it is not BSON. ET 6 and 7 write a config's .bytes as Protobuf, which only the game's classes can read; " +
			"open the .txt that the exporter writes to its Json folder")
	case f.Format == document.BSON && e.text == ".bytes":
		return fmt.Errorf("%w; if it is a config in Protobuf, open the .txt that the exporter writes to its Json folder", fault)
	}
	return fault
}

func startsLikeJSON(start []byte) bool {
	text, _ := io.ReadAll(TextReader(bytes.NewReader(start))) // memory cannot fail
	text = bytes.TrimSpace(text)
	return len(text) > 0 && bytes.ContainsAny(text[:1], "{[/") && !bytes.Contains(text, []byte{0})
}

// startsLikeBSON looks for the length of a stored document, and then the type of an element.
func startsLikeBSON(start []byte) bool {
	const largestStored, lastType = 16 << 20, 0x13
	return len(start) > 4 && binary.LittleEndian.Uint32(start) <= largestStored && start[4] <= lastType
}
