//go:build linux

package cmd_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fence      = regexp.MustCompile("(?ms)^```(etctl|console|python|json) ?([^\n]*)\n(.*?)^```$")
	promptLine = regexp.MustCompile(`(?m)^et\[[^\]]*\]> (.*)$`)
	shellLine  = regexp.MustCompile(`(?m)^\$ (.*)$`)
	link       = regexp.MustCompile(`\]\(([^):#]+\.md)`)
)

// TestDocs runs each page from the top, in a folder of its own. A python or json block
// with a name is a file, a console block is shell commands with their output,
// and the etctl blocks are one session at the prompt, unless one says "fresh" or names a recording.
func TestDocs(t *testing.T) {
	for _, path := range append(must(filepath.Glob("../docs/*.md")), "../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page, folder := read(path), t.TempDir()
			var session *process
			fresh := fence.ReplaceAllStringFunc(page, func(block string) string {
				parts := fence.FindStringSubmatch(block)
				kind, name, body := parts[1], parts[2], parts[3]
				switch {
				case (kind == "python" || kind == "json") && name != "":
					write(folder, name, body)
				case kind == "console":
					body = transcribeShell(folder, body)
				case kind == "etctl":
					if strings.HasSuffix(name, ".gz") {
						session = onTerminal(t, folder, nil, "open", must(filepath.Abs("testdata/recordings/"+name)))
					} else if session == nil || name == "fresh" {
						session = onTerminal(t, folder, nil, "repl", "--clock", "2027-01-02T13:14:52Z", "--process", "1")
					}
					body = transcribePrompt(t, session, body)
				}
				return strings.TrimSuffix(block, parts[3]+"```") + body + "```"
			})
			if *update {
				must(0, os.WriteFile(path, []byte(fresh), 0o600))
			} else if fresh != page {
				t.Errorf("the output is not what the page shows; see what changes with: go test ./cmd -run Docs -update")
			}
			for _, target := range link.FindAllStringSubmatch(page, -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func transcribeShell(folder, block string) (transcript string) {
	for _, line := range shellLine.FindAllStringSubmatch(block, -1) {
		transcript += line[0] + "\n" + shell(folder, line[1]).stdout
	}
	return transcript
}

// transcribePrompt types the block's commands, and returns what the terminal shows.
func transcribePrompt(t *testing.T, p *process, block string) (transcript string) {
	t.Helper()
	lastLine := func() (before, prompt string) {
		p.enter(t, "")
		screen := p.screen.String()
		end := strings.LastIndex(screen, "\n") + 1
		return screen[:end], strings.TrimRight(screen[strings.LastIndex(screen, "et["):], " \b")
	}
	for _, line := range promptLine.FindAllStringSubmatch(block, -1) {
		_, prompt := lastLine()
		p.seen = len(p.screen.String())
		p.enter(t, line[1]+"\r", "\n")
		output, _ := lastLine()
		transcript += prompt + " " + line[1] + "\n" + strings.ReplaceAll(output[p.seen:], "\r\n", "\n")
	}
	return transcript
}
