package document_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/etctl/etctl/engine/document"
)

var bothFormats = map[string]document.Format{"BSON": document.BSON, "JSON": document.JSON}

// numberedDocuments makes documents with the Ids from 1, each with a text of the size that padding gives.
func numberedDocuments(count int, padding func(id int) int) (docs [][]byte) {
	for id := 1; id <= count; id++ {
		docs = append(docs, must(bson.Marshal(bson.D{{Key: "_id", Value: id}, {Key: "Text", Value: strings.Repeat("x", padding(id))}})))
	}
	return docs
}

func smallDocuments(count int) [][]byte {
	return numberedDocuments(count, func(int) int { return 200 })
}

func fileOf(docs [][]byte, format document.Format) (file []byte) {
	for _, doc := range docs {
		file = must(document.AppendEncoded(file, doc, format))
	}
	return file
}

func newReader(file []byte, format document.Format) *document.Reader {
	return document.NewReader(bytes.NewReader(file), format, document.DefaultDepth)
}

func toJSON(out, doc []byte) ([]byte, error) { return document.AppendEncoded(out, doc, document.JSON) }

func TestDocumentsOfAllSizesKeepTheirOrder(t *testing.T) {
	paddings := map[int]int{1: 1 << 17, 5000: 9 << 20, 5001: 1 << 20, 9000: 1 << 16}
	docs := numberedDocuments(15_000, func(id int) int { return paddings[id] })
	want := fileOf(docs, document.JSON)
	for name, format := range bothFormats {
		var got []byte
		count := 0
		err := newReader(fileOf(docs, format), format).EachConverted(toJSON, func(doc, converted []byte) error {
			if !bytes.Equal(doc, docs[count]) {
				return errors.New("it is another document")
			}
			count++
			got = append(got, converted...)
			return nil
		})
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %d documents give %d bytes of %d, and %v", name, count, len(got), len(want), err)
		}
	}
}

func TestTheFirstFaultOfALongFileIsReported(t *testing.T) {
	const sound = 3000
	docs := smallDocuments(sound)
	asBSON, asJSON := fileOf(docs, document.BSON), fileOf(docs, document.JSON)
	badBool := []byte("\x09\x00\x00\x00\x08a\x00\x02\x00")
	trap := must(bson.Marshal(bson.M{"a": bson.M{"$numberLong": "1"}}))
	for _, c := range []struct {
		format document.Format
		file   []byte
		want   string
	}{
		{document.BSON, slices.Concat(asBSON, badBool, asBSON, badBool), fmt.Sprintf("document 3001: at byte %d: ", len(asBSON)+7)},
		{document.BSON, slices.Concat(asBSON, badBool[:6]), fmt.Sprintf("document 3001: at byte %d: the file is cut", len(asBSON)+6)},
		{document.BSON, slices.Concat(asBSON, trap, badBool), "document 3001: it has a key that starts with $"},
		{document.JSON, slices.Concat(asJSON, []byte("\n{a 1}\n"), asJSON, []byte("oops")), "document 3001: line 3002: unexpected '1'"},
		{document.JSON, slices.Concat(asJSON, []byte("oops")), "document 3001: line 3001: unexpected 'o'"},
	} {
		count := 0
		err := newReader(c.file, c.format).EachConverted(toJSON, func(_, _ []byte) error {
			count++
			return nil
		})
		wantError(t, err, c.want)
		if count != sound {
			t.Errorf("%d documents came before %q", count, c.want)
		}
	}
}

func TestAFailedReadComesAfterTheDocumentsBeforeIt(t *testing.T) {
	failure := errors.New("the disk has failed")
	for name, format := range bothFormats {
		in := io.MultiReader(bytes.NewReader(fileOf(smallDocuments(3000), format)), iotest.ErrReader(failure))
		err := document.NewReader(in, format, 1).Each(func([]byte) error { return nil })
		if !errors.Is(err, failure) || !strings.HasPrefix(err.Error(), "document 3001: ") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestLittleIsReadAhead(t *testing.T) {
	const size, most = 3 << 20, 16 << 20
	docs := numberedDocuments(8, func(int) int { return size })
	for name, format := range bothFormats {
		in := bytes.NewReader(fileOf(docs, format))
		err := document.NewReader(in, format, 1).Each(func([]byte) error { return io.ErrClosedPipe })
		if read := in.Size() - int64(in.Len()); read > most || !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %d bytes were read for the first document, with %v", name, read, err)
		}
	}
}

func TestNoWorkGoesOnAfterAnEarlyEnd(t *testing.T) {
	file := fileOf(smallDocuments(10_000), document.BSON)
	synctest.Test(t, func(t *testing.T) {
		var conversions atomic.Int64
		eachSlowerThanTheLast := func(out, doc []byte) ([]byte, error) {
			time.Sleep(time.Duration(bson.Raw(doc).Lookup("_id").Int32()))
			conversions.Add(1)
			return out, nil
		}
		err := newReader(file, document.BSON).EachConverted(eachSlowerThanTheLast, func(_, _ []byte) error { return io.ErrClosedPipe })
		wantError(t, err, "document 1: ")
		atTheEnd := conversions.Load()
		time.Sleep(time.Hour)
		if later := conversions.Load() - atTheEnd; later > 0 {
			t.Errorf("%d documents were converted afterwards", later)
		}
	})
}
