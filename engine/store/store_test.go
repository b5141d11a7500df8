package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/etctl/etctl/engine/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestHideSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"mongodb://bob:s3cr3t@host:1/ET":                       "mongodb://bob:***@host:1/ET",
		"mongodb+srv://bob:密码：1@host":                          "mongodb+srv://bob:***@host",
		"mongodb://a:1,[::1]:2/ET?replicaSet=r&timeoutMS=5":    "mongodb://a:1,[::1]:2/ET?replicaSet=r&timeoutMS=5",
		"mongodb://h/?tlsCertificateKeyFilePassword=abc&tls=1": "mongodb://h/?tlsCertificateKeyFilePassword=***&tls=1",
		"mongodb://h/?pwd=abc&abc":                             "mongodb://h/?pwd=***&***",
		"mongodb+srv://bob:p@ss w/rd@host":                     "***",
		"mongodb://bob:/x/@host":                               "***",
		"mongodb://bob:123 456@host":                           "***",
		"mongodb://bob:secret":                                 "***",
		"mongodb://bob：secret@host":                            "***",
		"mongodb://bob:secret＠host":                            "***",
		"mongodb：／／bob:secret@host":                            "***",
		"mongodb://host/ET -u admin -p secret":                 "***",
		"bob:secret@host":                                      "***",
	} {
		if got := store.HideSecrets(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestReplaceFollowsLinksAndKeepsTheMode(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	must(0, os.WriteFile(target, []byte("old"), 0o600))
	must(0, os.Chmod(target, 0o664))
	mode := must(os.Stat(target)).Mode() // Windows keeps only whether it is read-only
	err := os.Symlink("target", link)
	if _, unread := os.Readlink(link); runtime.GOOS == "windows" && unread != nil {
		t.Skip("Wine makes no symbolic links, and Windows only with a privilege: ", err)
	}
	must(0, err)

	abandoned := must(store.Replace(link))
	must(abandoned.Write([]byte("half")))
	abandoned.Discard()
	if got := string(must(os.ReadFile(target))); got != "old" {
		t.Errorf("an abandoned replacement left %q", got)
	}

	must(0, store.WriteFile(t.Context(), link, []byte("new")))
	if got := string(must(os.ReadFile(target))); got != "new" || must(os.Stat(target)).Mode() != mode {
		t.Errorf("the target holds %q, with mode %v", got, must(os.Stat(target)).Mode())
	}
	if must(os.Lstat(link)).Mode()&fs.ModeSymlink == 0 || len(must(os.ReadDir(folder))) != 2 {
		t.Error("the link was replaced, or a temporary file was left")
	}
}
