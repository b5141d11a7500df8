package paths

import (
	"path/filepath"
	"runtime"
	"testing"
)

func TestFrom(t *testing.T) {
	type example struct {
		folder, path, want string
		isRelative         bool
	}
	examples := []example{
		{"game", "saves/c.bson", "game/saves/c.bson", true},
		{"game", "../c.bson", "c.bson", true},
		{"game", "", "game", true},
		{"game", "/saves/c.bson", "/saves/c.bson", false},
		{"game", `C:c.bson`, `game/C:c.bson`, true},
	}
	if runtime.GOOS == "windows" {
		here := driveOf(".")
		examples = []example{
			{`D:\game`, `saves/c.bson`, `D:\game\saves\c.bson`, true},
			{`D:\game`, ``, `D:\game`, true},
			{`D:\game`, `E:\c.bson`, `E:\c.bson`, false},
			{`D:\game`, `\\host\share\c.bson`, `\\host\share\c.bson`, false},
			{`D:\game`, `\saves\c.bson`, `D:\saves\c.bson`, false},
			{`D:\game`, `/saves/c.bson`, `D:\saves\c.bson`, false},
			{`\\host\share\game`, `\saves\c.bson`, `\\host\share\saves\c.bson`, false},
			{`game`, `\saves\c.bson`, `\saves\c.bson`, false},
			{`D:\game`, `d:c.bson`, `D:\game\c.bson`, false},
			{`D:\game`, `E:c.bson`, `E:c.bson`, false},
			{`game`, here + `c.bson`, `game\c.bson`, false},
		}
	}
	for _, e := range examples {
		if got := From(e.folder, e.path); got != e.want || IsRelative(e.path) != e.isRelative {
			t.Errorf("%+v gives %s, and %v", e, got, IsRelative(e.path))
		}
	}
}

func TestLetterCaseCountsExceptOnWindows(t *testing.T) {
	if Key("a/./b/../存档.bson") != Key(filepath.Join("a", "存档.bson")) || Key("a.bson") == Key("b.bson") {
		t.Error("the key does not follow the file")
	}
	if same := Key("Saves/Élan.bson") == Key("saves/élan.BSON"); same != (runtime.GOOS == "windows") {
		t.Errorf("that the keys are the same is %v", same)
	}
}

func TestANameIsRespelledOnlyWhereCaseDoesNotCount(t *testing.T) {
	want := "Model.star"
	if runtime.GOOS == "windows" {
		want = "model.star"
	}
	if got := Respelled("Model.star", "mo"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Respelled("Model.star", "x"); got != "Model.star" {
		t.Errorf("another start gives %s", got)
	}
}
