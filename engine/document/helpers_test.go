package document_test

import (
	"bytes"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

func TestMain(m *testing.M) {
	// The command line can still choose others.
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.nofailfile", "true"))
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newWorld(profile engine.Profile) *engine.World {
	return must(engine.New(engine.Options{Profile: profile, Logger: slog.New(slog.DiscardHandler)}))
}

func recording(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func readAll(content []byte, format document.Format) (docs [][]byte, err error) {
	err = document.NewReader(bytes.NewReader(content), format, document.DefaultDepth).Each(func(doc []byte) error {
		docs = append(docs, bytes.Clone(doc))
		return nil
	})
	return docs, err
}

func recorded(name string) [][]byte {
	if filepath.Ext(name) == ".json" {
		return must(readAll(recording(name), document.JSON))
	}
	return must(readAll(recording(name), document.BSON))
}

func fromJSON(text string) []byte { return must(readAll([]byte(text), document.JSON))[0] }

func asJSON(doc []byte) string {
	return strings.TrimSpace(string(must(document.Encode(doc, document.JSON))))
}

func sameDocument(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", asJSON(got), asJSON(want))
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func resave(w *engine.World, doc []byte) []byte {
	return must(document.Save(must(document.Restore(w.Root(), doc)))).BSON
}
