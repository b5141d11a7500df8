package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// gameFolder has the folders scripts and saves. Rooted is its path without the drive.
func gameFolder(t *testing.T) (folder, drive, rooted string) {
	folder = t.TempDir()
	must(0, os.Mkdir(filepath.Join(folder, "scripts"), 0o700))
	must(0, os.Mkdir(filepath.Join(folder, "saves"), 0o700))
	drive = filepath.VolumeName(folder)
	return folder, drive, strings.TrimPrefix(folder, drive)
}

func TestPathsWithOnlyARootOrOnlyADrive(t *testing.T) {
	folder, drive, rooted := gameFolder(t)
	write(folder, "saves/hp.star", "HP = 7")
	write(folder, "saves/new.et", "new Hero --as hero")
	write(folder, "scripts/model.star", `load(r"`+rooted+`\saves\hp.star", "HP")`+"\nentity('Hero', fields = {'Hp': HP})")
	write(folder, "scripts/main.et", strings.Join([]string{
		"load " + drive + "model.star",
		`source "` + rooted + `\saves\new.et"`,
		`save hero "` + rooted + `\saves\c.bson"`,
		"scene m",
		`restore "` + filepath.ToSlash(rooted) + `/saves/c.bson" m --as again`,
		`export "` + rooted + `\saves\bug.et"`,
	}, "\r\n"))
	etctl(folder, "run", drive+`scripts\main.et`, "-e", "expect again.Hp == 7").want(t, 0)
	etctl(folder, "inspect", rooted+`\saves\c.bson`).want(t, 0, "Hero")

	export := read(folder, "saves", "bug.et")
	must(0, os.RemoveAll(filepath.Join(folder, "saves")))
	elsewhere := t.TempDir()
	etctl(elsewhere, "run", write(elsewhere, "bug.et", export), "-e", "expect again.Hp == 7").want(t, 0)
}

func TestLetterCaseDoesNotMakeAnotherFile(t *testing.T) {
	folder := t.TempDir()
	write(folder, "types.star", "entity('Hero', fields = {'Hp': 0})\nONE = 1")
	write(folder, "model.star", "load('types.star', 'ONE')\nload('TYPES.star', UNO = 'ONE')\ndef heal(self):\n    self.Hp += ONE\nsystem('Hero', 'update', heal)")
	etctl(folder, run("load model.star", "load MODEL.star", "new Hero", "tick", "expect @1.Hp == 1")...).want(t, 0)

	write(folder, "loop.star", "load('LOOP.star', 'x')")
	etctl(folder, "run", "loop.star").want(t, 1, "the files load each other: loop.star loads LOOP.star")

	write(folder, "pinned.et", "pin only.star\n| entity('Pinned')\nload ONLY.star\nnew Pinned")
	etctl(folder, "run", "pinned.et").want(t, 0, "created Pinned")

	write(folder, "rehearsed.et", "type A\nnew A --as a\nsave a a.bson\nscene m\nrestore A.BSON m")
	etctl(folder, "compare", "rehearsed.et", "--queue", "drain,safe").want(t, 0)
}

func TestAFileThatIsOpenElsewhereIsKeptAndNamed(t *testing.T) {
	folder := t.TempDir()
	held := must(os.Open(write(folder, "old.json", "{}")))
	defer held.Close()
	got := etctl(folder, run("type A", "new A --as a", "save a old.json --force")...).want(t, 1, "cannot write old.json: ")
	if strings.Contains(got.stderr, ".tmp") || read(folder, "old.json") != "{}" || len(must(os.ReadDir(folder))) != 1 {
		t.Errorf("the old file has changed, or a temporary one is left or named: %v", got)
	}
}
