package cmd_test

import (
	"compress/gzip"
	"io"
	"regexp"
	"strings"
	"testing"
)

// traceOfAHero writes the trace of so many ticks, and returns the bytes of its file.
func traceOfAHero(t *testing.T, folder, name, ticks string) string {
	t.Helper()
	args := run("type 英雄 Hp=10", "on 英雄 update: self.Hp -= 1", "new 英雄 --as hero", "tick "+ticks)
	etctl(folder, append(args, "--quiet", "--trace-file", name)...).want(t, 0)
	return read(folder, name)
}

func TestTracesAsPeopleSaveThem(t *testing.T) {
	folder := t.TempDir()
	text := traceOfAHero(t, folder, "run.jsonl", "3")
	for _, way := range []string{"BOM", "CRLF", "trailing spaces", "no final newline", "UTF-16LE", "UTF-16BE"} {
		write(folder, "saved.jsonl", savedAs[way](text))
		if got := etctl(folder, "open", "saved.jsonl", "-e", "print hero, hero.Hp"); got != (outcome{stdout: "(英雄 @1, 7)\n"}) {
			t.Errorf("with %s it gives %v", way, got)
		}
	}
}

func TestACutTraceOpensUpToThere(t *testing.T) {
	folder := t.TempDir()
	plain := traceOfAHero(t, folder, "run.jsonl", "2000")
	compressed := traceOfAHero(t, folder, "run.jsonl.gz", "2000")
	unpacked := string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(compressed))))))
	if got, want := strings.Count(unpacked, "\n"), strings.Count(plain, "\n"); got != want {
		t.Errorf("the compressed trace has %d lines, and the plain one %d", got, want)
	}
	firstHalf, _, _ := strings.Cut(plain, `"tick":1000,`)
	write(folder, "cut.jsonl", firstHalf)
	write(folder, "cut.jsonl.gz", compressed[:len(compressed)/2])
	for _, name := range []string{"cut.jsonl", "cut.jsonl.gz"} {
		args := each([]string{"open", name}, "expect 500 < now() and now() < 1500", "goto 500", "expect hero.Hp == -490")
		etctl(folder, args...).want(t, 0, name+": it ends in the middle of line ")
	}
}

// Package time would give each of these calls no time on Windows, or a whole step of its clock.
func TestShortCallsHaveTimesOfTheirOwn(t *testing.T) {
	times := map[string]bool{}
	for _, elapsed := range regexp.MustCompile(`"ns":(\d+)`).FindAllStringSubmatch(traceOfAHero(t, t.TempDir(), "run.jsonl", "10"), -1) {
		times[elapsed[1]] = true
	}
	if len(times) < 2 || times["1"] {
		t.Errorf("the times are %v", times)
	}
}
