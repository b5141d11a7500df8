package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/etctl/etctl/engine/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"db connect mongodb://bob:s3cr3t@host:1/ET":            "db connect mongodb://bob:***@host:1/ET",
		`db conect "mongodb+srv://bob:p@ss w/rd@host"`:         `db conect "mongodb+srv://bob:***@host"`,
		"db connect mongodb://bob:x@host":                      "db connect mongodb://bob:***@host",
		"db connect mongodb://bob:/x/@host":                    "db connect mongodb://bob:***@host",
		"db connect bob:secret@host":                           "db connect bob:***@host",
		"db connect mogodb://bob:secret@host":                  "db connect mogodb://bob:***@host",
		"mongodb://h/?tlsCertificateKeyFilePassword=abc&tls=1": "mongodb://h/?tlsCertificateKeyFilePassword=***&tls=1",
		"db connect mongodb://localhost:27017/ET":              "db connect mongodb://localhost:27017/ET",
		"on Unit update: print(@3)":                            "on Unit update: print(@3)",
	} {
		if got := store.Redact(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestReplaceFollowsLinksAndKeepsTheMode(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	must(0, os.WriteFile(target, []byte("old"), 0o600))
	must(0, os.Chmod(target, 0o664))
	must(0, os.Symlink("target", link))

	abandoned := must(store.Replace(link))
	must(abandoned.Write([]byte("half")))
	abandoned.Discard()
	if got := string(must(os.ReadFile(target))); got != "old" {
		t.Errorf("an abandoned replacement left %q", got)
	}

	must(0, store.WriteFile(link, []byte("new")))
	if got := string(must(os.ReadFile(target))); got != "new" || must(os.Stat(target)).Mode() != 0o664 {
		t.Errorf("the target holds %q, with mode %v", got, must(os.Stat(target)).Mode())
	}
	if must(os.Lstat(link)).Mode()&fs.ModeSymlink == 0 || len(must(os.ReadDir(folder))) != 2 {
		t.Error("the link was replaced, or a temporary file was left")
	}
}
