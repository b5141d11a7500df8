package probe_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/trace"
)

// timedTicks follow as many ticks of warming up.
const timedTicks = "200"

// BenchmarkFrame's target is an x-plain of at most 2.
func BenchmarkFrame(b *testing.B) { compare(b, "frame", "unit") }

// BenchmarkCreateAndDispose's target is at most 2,000 added-ns.
func BenchmarkCreateAndDispose(b *testing.B) { compare(b, "churn", "create") }

// compare runs a scenario without and with the probe in turns, and reports the medians of what the game measures.
// A ratio is taken within each pair, since the speed of a machine drifts.
func compare(b *testing.B, name, unit string) {
	for _, shape := range shapes {
		for _, build := range []string{"Release", "Debug"} {
			b.Run("et"+shape+"/"+build, func(b *testing.B) {
				entry := standin.Build(b, shape, build == "Release")
				var plains, added, ratios []float64
				for b.Loop() {
					plain := figure(b, plainOutput(b, entry, name, timedTicks))
					probed := figure(b, probedOutput(b, entry, name, timedTicks))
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

// probedOutput has every event decoded, and drops it.
func probedOutput(b *testing.B, entry string, arguments ...string) string {
	var output bytes.Buffer
	options := scenario(entry, arguments...).Options
	options.Stdout = &output
	game, err := probe.Start(b.Context(), options)
	check(b, err)
	game.Follow(func(e *trace.Event) {
		if e.Kind == trace.Cut || e.Kind == trace.Missing && !strings.Contains(e.Message, "optimized") {
			b.Errorf("not all was recorded: %v %s", e.Kind, e.Message)
		}
	}, nil)
	return output.String()
}

// figure reads a line such as "123.4 ns/unit".
func figure(b *testing.B, output string) float64 {
	number, _, _ := strings.Cut(output, " ")
	nanoseconds, err := strconv.ParseFloat(number, 64)
	check(b, err)
	return nanoseconds
}
