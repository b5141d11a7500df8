//go:build linux

package cmd_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/probe/standin"
)

// timedTicks follow as many ticks of warming up.
const timedTicks = "200"

// BenchmarkRecordedFrame's target is an x-plain of at most 2.
func BenchmarkRecordedFrame(b *testing.B) { compareWithPlain(b, "frame", "unit") }

// BenchmarkRecordedCreate's target is at most 2,000 added-ns.
func BenchmarkRecordedCreate(b *testing.B) { compareWithPlain(b, "bursts", "create") }

// BenchmarkRecordedFlood creates without rest, so that the game waits for the file.
func BenchmarkRecordedFlood(b *testing.B) { compareWithPlain(b, "churn", "create") }

// compareWithPlain runs a scenario without and with etctl record in turns, and reports the medians of what the game measures.
// A ratio is taken within each pair, since the speed of a machine drifts.
func compareWithPlain(b *testing.B, name, unit string) {
	for _, shape := range []string{standin.ET6, standin.ET7, standin.ET8} {
		for _, build := range []string{"Release", "Debug"} {
			b.Run("et"+shape+"/"+build, func(b *testing.B) {
				entry := standin.Build(b, shape, build == "Release")
				g := game{filepath.Dir(entry), entry, filepath.Join(b.TempDir(), "game.jsonl")}
				var plains, added, ratios []float64
				for b.Loop() {
					plain := figure(g.plainOutput(b, name))
					probed := figure(g.recordedOutput(b, name))
					plains = append(plains, plain)
					added = append(added, probed-plain)
					ratios = append(ratios, probed/plain)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(plains), "plain-ns/"+unit)
				b.ReportMetric(median(added), "added-ns/"+unit)
				b.ReportMetric(median(ratios), "x-plain")
			})
		}
	}
}

func median(figures []float64) float64 {
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func (g game) plainOutput(b *testing.B, scenario string) string {
	plain := exec.Command(standin.Dotnet(b), g.entry, scenario, timedTicks)
	plain.Dir = g.folder
	return string(must(plain.Output()))
}

// recordedOutput fails unless all of the run was checked and written.
func (g game) recordedOutput(b *testing.B, scenario string) string {
	recorded := etctl(g.folder, append(g.recordArgs(scenario, "--strict"), timedTicks)...)
	if recorded.status != 0 {
		b.Fatal(recorded)
	}
	return recorded.stdout
}

// figure reads a line such as "123.4 ns/unit".
func figure(output string) float64 {
	number, _, _ := strings.Cut(output, " ")
	return must(strconv.ParseFloat(number, 64))
}
