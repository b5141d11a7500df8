// Speed prints the tables of docs/performance.md. Run it from the project's root.
//
//	go run ./scripts/speed          the benchmarks, as multiples of their floors
//	go run ./scripts/speed -scale   the commands, at growing sizes
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A benchmark is measured beside its floor. ET's figure and the target are 0 where it has none.
type benchmark struct {
	pkg, name  string
	et, target float64
}

var benchmarks = []benchmark{
	{"engine", "Frame", 104, 15},
	{"engine", "FrameShapes/Small", 0, 0},
	{"engine", "FrameShapes/Large", 0, 0},
	{"engine", "FrameShapes/Handlers", 0, 0},
	{"engine", "FrameShapes/Deep", 0, 0},
	{"engine", "FrameShapes/Start", 0, 0},
	{"engine", "FrameShapes/Pooled", 0, 0},
	{"engine", "FrameShapes/Bullets", 0, 0},
	{"engine", "Tick/1k", 13, 1.7},
	{"engine", "Tick/100k", 15, 1.7},
	{"engine", "Tick/1M", 18, 2.6},
	{"engine", "TickTwoSystems", 20, 3.5},
	{"engine", "TickChurned", 0, 3.5},
	{"engine", "TickMixed", 21, 8},
	{"engine", "TickObserved", 0, 12},
	{"engine", "Churn", 55, 27},
	{"engine", "GetComponent", 5.5, 2.2},
	{"engine", "Publish", 3.6, 5},
	{"engine", "Save", 990, 100},
	{"engine", "Restore", 1830, 260},
	{"engine", "Memory", 192, 96},
	{"repl", "StarlarkFrame", 0, 675},
	{"repl", "StarlarkUpdate", 0, 0},
	{"repl", "StarlarkCall", 0, 0},
	{"repl", "StarlarkResume", 0, 0},
}

func main() {
	rounds := flag.Int("rounds", 7, "how often each is measured; the least counts")
	only := flag.String("only", "", "measure only what has this in its name")
	scale := flag.Bool("scale", false, "time the commands at growing sizes")
	flag.Parse()
	log.SetFlags(0)
	folder := must(os.MkdirTemp("", "etctl-speed"))
	defer os.RemoveAll(folder)
	if *scale {
		printScale(folder, *only)
	} else {
		printRatios(folder, *only, *rounds)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func run(program string, args ...string) { runIn(".", program, args...) }

func runIn(folder, program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Dir = folder
	out, err := command.CombinedOutput()
	if err != nil {
		log.Panicf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

var metric = regexp.MustCompile(`([0-9.]+) (?:ns|B)/item`)

func printRatios(folder, only string, rounds int) {
	for _, pkg := range []string{"engine", "repl"} {
		run("go", "test", "-c", "-o", filepath.Join(folder, pkg+".exe"), "./"+pkg)
	}
	least := map[string]float64{}
	measure := func(pkg, name string) {
		pattern := "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
		out := runIn(pkg, filepath.Join(folder, pkg+".exe"), "-test.run=^$", "-test.benchtime=150ms", "-test.bench="+pattern)
		if value := must(strconv.ParseFloat(metric.FindStringSubmatch(out)[1], 64)); least[name] == 0 || value < least[name] {
			least[name] = value
		}
	}
	for range rounds {
		for _, b := range benchmarks {
			if strings.Contains(b.name, only) {
				measure("engine", "Floor")
				measure(b.pkg, b.name)
			}
		}
	}
	fmt.Print("| Benchmark | Per item | Floors | Target | Real ET | Gain on ET |\n|---|--:|--:|--:|--:|--:|\n")
	for _, b := range benchmarks {
		if least[b.name] > 0 {
			printRow(b, least[b.name], least["Floor"])
		}
	}
	fmt.Printf("\nFloor: %.2f ns.\n", least["Floor"])
	if only == "" {
		printStartup(folder)
	}
}

func printRow(b benchmark, value, floor float64) {
	ratio, perItem, unit := value/floor, fmt.Sprintf("%.1f ns", value), ""
	if b.name == "Memory" {
		ratio, perItem, unit = value, fmt.Sprintf("%.0f B", value), " B"
	}
	var target, et, gain string
	if b.target > 0 {
		target = fmt.Sprint(b.target, unit)
	}
	if b.target > 0 && ratio > b.target {
		target += " (missed)"
	}
	if b.et > 0 {
		et, gain = fmt.Sprint(b.et, unit), fmt.Sprintf("%.1f×", b.et/ratio)
	}
	decimals := 1
	if ratio >= 100 {
		decimals = 0
	}
	fmt.Printf("| `%s` | %s | %.*f%s | %s | %s | %s |\n", b.name, perItem, decimals, ratio, unit, target, et, gain)
}

func printStartup(folder string) {
	etctl, empty, script := filepath.Join(folder, "etctl.exe"), filepath.Join(folder, "empty.exe"), filepath.Join(folder, "empty.et")
	must(0, os.WriteFile(empty+".go", []byte("package main\nfunc main() {}\n"), 0o600))
	must(0, os.WriteFile(script, nil, 0o600))
	run("go", "build", "-o", empty, empty+".go")
	run("go", "build", "-o", etctl, ".")
	least := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for range 300 {
		for i, command := range [][]string{{empty}, {etctl, "run", script}} {
			start := time.Now()
			run(command[0], command[1:]...)
			least[i] = min(least[i], time.Since(start))
		}
	}
	fmt.Printf("Start-up: etctl run on an empty file takes %.1f ms, %.1f times an empty Go program (target: 3).\n",
		least[1].Seconds()*1e3, float64(least[1])/float64(least[0]))
}
