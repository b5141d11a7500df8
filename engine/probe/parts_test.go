package probe

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

func TestEveryCSharpFileIsEmbedded(t *testing.T) {
	var onDisk []string
	err := fs.WalkDir(os.DirFS("."), "csharp", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "obj" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".cs") {
			onDisk = append(onDisk, path)
		}
		return err
	})
	if compiled := slices.Sorted(slices.Values(sourceFiles())); err != nil || !slices.Equal(compiled, onDisk) {
		t.Errorf("compiled: %q\non disk: %q\n%v", compiled, onDisk, err)
	}
}

func TestPhasesAreNamedAfterTheirInterfaces(t *testing.T) {
	for name, want := range map[string]trace.Phase{
		"IAwakeSystem": trace.Awake, "ILateUpdateSystem": trace.LateUpdate, "IChangeSystem": trace.Changed,
		"ILSUpdateSystem": "ls_update", "IGetComponentSysSystem": "get_component_sys", "IIdleSystem": "idle",
		"ITimerSystem": "timer_system", "": "system",
	} {
		if got := phaseOf(name); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestOnlyTheGamesOwnAssembliesAndTheSerializerAreLeftOut(t *testing.T) {
	content, leftOut, err := withoutOwnAssemblies([]byte(`{
		"targets": {"net8": {
			"App/1": {"runtime": {"App.dll": {}}}, "Core/1": {"runtime": {"Core.dll": {}}, "resources": {"de/Core.resources.dll": {}}},
			"Kit/1": {"runtime": {"Kit.dll": {}}}, "NLog/5": {"runtime": {"lib/NLog.dll": {}}}, "Odd/1": 3,
			"MongoDB.Bson/2.17.1": {"runtime": {"lib/MongoDB.Bson.dll": {}}}}},
		"libraries": {"App/1": {"type": "project"}, "Core/1": {"type": "project"}, "Kit/1": {"type": "reference"}, "NLog/5": {"type": "package"}}
	}`), "App.dll", true)
	if err != nil || !slices.Equal(leftOut, []string{"Core", "Kit", "MongoDB.Bson"}) {
		t.Fatalf("left out: %q, %v", leftOut, err)
	}
	for file, kept := range map[string]bool{"App.dll": true, "lib/NLog.dll": true, "Core.resources.dll": true, "Core.dll": false, "Kit.dll": false} {
		if bytes.Contains(content, []byte(file)) != kept {
			t.Errorf("%s is to be kept: %v, in %s", file, kept, content)
		}
	}
}

func TestTheReportOfAnOverflow(t *testing.T) {
	const rule = "--------------------------------\n"
	cycle := "   at G.Pong(Int32)\n   at G.Handler`1[[A.B, Model, Version=1.0.0.0]].Run[[System.__Canon, Lib]](Int32[])\n"
	for _, c := range []struct {
		name, text string
		want       []string
		reported   bool
	}{
		{"none", "Unhandled exception.\n   at G.Main()\n", nil, false},
		{"no frames", "Stack overflow.\r\n", nil, true},
		{"folded", "   at G.Earlier()\nStack overflow.\nRepeat 9 times:\n" + rule + cycle + rule + "   at G.Main()\n", []string{"G.Handler.Run", "G.Pong"}, true},
		{"unfolded", "Stack overflow.\n   at G.Leaf()\n   at Etctl.Hooks.Publish()\n" + strings.Repeat(cycle, 5000) + "   at G.Main()\n", []string{"G.Handler.Run", "G.Pong"}, true},
		{"no cycle", strings.Repeat("x", 3*longestLine) + "\nStack overflow.\n   at G.Huge()\n   at G.Main()\n", []string{"G.Huge", "G.Main"}, true},
	} {
		var passed bytes.Buffer
		w := &overflowWatcher{out: &passed}
		for piece := range slices.Chunk([]byte(c.text), 7) {
			_, _ = w.Write(piece)
		}
		if got, reported := w.overflow(); reported != c.reported || !slices.Equal(got, c.want) || passed.String() != c.text {
			t.Errorf("%s: %q, %v, and %d of %d bytes passed on", c.name, got, reported, passed.Len(), len(c.text))
		}
	}
}

func TestStandardErrorIsReadThoughItCannotBePassedOn(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	if n, err := (&overflowWatcher{out: closed}).Write([]byte("text")); n != 4 || err != nil {
		t.Errorf("%d, %v", n, err)
	}
}

func TestTheRingWrapsAndNoticesDamage(t *testing.T) {
	r, err := newRing()
	if err != nil {
		t.Fatal(err)
	}
	defer r.remove()
	written := int64(ringCapacity - 6)
	r.read = written
	write := func(data ...byte) {
		for _, b := range data {
			_, _ = r.file.WriteAt([]byte{b}, headerSize+written%ringCapacity)
			written++
		}
		_, _ = r.file.WriteAt(little.AppendUint64(nil, uint64(written)), writtenOffset)
	}
	var got []string
	collect := func(record []byte) error {
		got = append(got, string(record))
		return nil
	}
	write(8, 0, 0, 0, 'w', 'r', 'a', 'p', 5, 0, 0, 0, '!')
	if _, err := r.drain(collect); err != nil || !slices.Equal(got, []string{"wrap", "!"}) {
		t.Errorf("%q, %v", got, err)
	}
	write(0, 0, 0, 0, 0)
	if _, err := r.drain(collect); !errors.Is(err, errDamaged) {
		t.Errorf("a record of no length gives %v", err)
	}
}

// FuzzDecode stands for a game that has scribbled over the ring.
func FuzzDecode(f *testing.F) {
	for kind := range byte(cutRecord + 2) {
		for _, fill := range []byte{0, 1, 0xff} {
			f.Add(append([]byte{kind}, bytes.Repeat([]byte{fill}, 43)...))
		}
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		_ = newDecoder(func(e *trace.Event) {
			if e.Kind == trace.Call && e.System == nil {
				t.Error("a call has no system")
			}
		}).decode(record)
	})
}
