package repl

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl/view"
)

// writeLongRecording writes so many ticks of one fiber with 10,000 units, of which ten are replaced in each.
// An error shows when w is flushed.
func writeLongRecording(w *bufio.Writer, ticks int) {
	const (
		units, replaced = 10_000, 10
		where           = `"type":"ET.Server.Unit","by":"async ET.Server.UnitFactory.Create","source":"Hotfix/Server/Demo/Map/UnitFactory.cs:14"`
	)
	tick, last := 1, 0
	line := func(kind, keys string, args ...any) {
		_, _ = fmt.Fprintf(w, `{"kind":%q,"fiber":6,"tick":%d,%s}`+"\n", kind, tick, fmt.Sprintf(keys, args...))
	}
	var queue []int
	add := func(count int) {
		for range count {
			last++
			queue = append(queue, last)
			line("create", `"entity":%d,"id":"%d",%s`, last, 1291618727493633+int64(last), where)
			line("call", `"entity":%d,"phase":"update","type":"ET.Server.Unit","system":"ET.Server.UnitSystem+UpdateSystem"`, last)
		}
	}
	_, _ = fmt.Fprintln(w, `{"kind":"header","format":1,"origin":"probe"}`)
	add(units)
	random := rand.New(rand.NewPCG(1, 2))
	for tick = 2; tick <= ticks; tick++ {
		const stretch = units / replaced
		for i := range replaced {
			gone := i*stretch + 1 + random.IntN(stretch-2)
			line("same", `"from":%d,"calls":%d`, i*stretch, gone-i*stretch)
			line("dispose", `"entity":%d,%s`, queue[gone], where)
			line("same", `"from":%d,"calls":%d`, gone+1, (i+1)*stretch-gone-1)
			queue[gone] = 0
		}
		queue = slices.DeleteFunc(queue, func(entity int) bool { return entity == 0 })
		add(replaced)
	}
}

// BenchmarkRecording has 100 million calls, of which one in 200 has a line.
func BenchmarkRecording(b *testing.B) {
	path := filepath.Join(b.TempDir(), "long.jsonl")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	buffered := bufio.NewWriter(file)
	writeLongRecording(buffered, 10_000)
	if err := cmp.Or(buffered.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	open := func(b *testing.B) *Session {
		s, err := Open(b.Context(), &view.Console{Printer: &view.Printer{Out: io.Discard, Err: os.Stderr}, Limit: view.DefaultLimit}, path, 0)
		if err != nil {
			b.Fatal(err)
		}
		return s
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			open(b)
		}
	})
	s := open(b)
	for _, lines := range [][]string{{"trace"}, {"timeline"}, {"stats"}, {"history @5000"}, {"tree"}, {"goto 9000", "goto 1000"}, {"goto end", "back"}} {
		b.Run(strings.Join(lines, ","), func(b *testing.B) {
			for b.Loop() {
				for _, line := range lines {
					if err := s.Execute(b.Context(), Line{Text: line}); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
