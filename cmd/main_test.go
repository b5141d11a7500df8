package cmd_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tests of this package run the real binaries, from this folder.
var binaries string

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script and in the docs")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// TestMain builds the binaries, unless ETCTL_BINARIES names a folder that has them.
func TestMain(m *testing.M) {
	binaries = filepath.FromSlash(os.Getenv("ETCTL_BINARIES"))
	if binaries == "" {
		binaries = must(os.MkdirTemp("", "etctl-test"))
		defer os.RemoveAll(binaries)
		buildBinaries()
	}
	for name, value := range map[string]string{
		"PATH": binaries + string(os.PathListSeparator) + os.Getenv("PATH"), "GORACE": "atexit_sleep_ms=0 halt_on_error=1", "ETCTL_MONGO_URI": "",
	} {
		must(0, os.Setenv(name, value))
	}
	m.Run()
}

func buildBinaries() {
	args := []string{"build", "-o", binaries}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "..", "../scripts/arena")...).CombinedOutput(); err != nil {
		panic(string(out))
	}
}

// An outcome is what a finished run of etctl has left.
type outcome struct {
	stdout, stderr string
	status         int
}

func (o outcome) String() string { return fmt.Sprintf("status %d\n%s%s", o.status, o.stdout, o.stderr) }

func statusOf(err error) int {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return exit.ExitCode()
	}
	return must(0, err)
}

func etctl(folder string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	c := exec.Command("etctl", args...)
	c.Dir, c.Stdout, c.Stderr = folder, &stdout, &stderr
	status := statusOf(c.Run())
	return outcome{stdout.String(), stderr.String(), status}
}

// each puts -e before each line.
func each(args []string, lines ...string) []string {
	for _, line := range lines {
		args = append(slices.Clip(args), "-e", line)
	}
	return args
}

func run(lines ...string) []string { return each([]string{"run"}, lines...) }

// want checks the status, and that the output holds each text.
func (o outcome) want(t *testing.T, status int, texts ...string) outcome {
	t.Helper()
	if o.status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.stdout+o.stderr, text) }) {
		t.Fatalf("want status %d with %q, got %v", status, texts, o)
	}
	return o
}

func write(folder, name, content string) string {
	path := filepath.Join(folder, name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

func recording(name string) string { return must(filepath.Abs("../engine/document/testdata/" + name)) }

// patience bounds the wait for something that must come. It is no measure of speed.
const patience = time.Minute

// eventually waits for something that must come.
func eventually(t *testing.T, holds func() bool, describe func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came: ", describe())
		}
	}
}

// A screen collects the output of a running process.
type screen struct {
	mutex sync.Mutex
	text  []byte
	seen  int
}

func (s *screen) Write(b []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.text = append(s.text, b...)
	return len(b), nil
}

func (s *screen) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return string(s.text)
}

// await waits for each text to follow what was awaited before.
func (s *screen) await(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		eventually(t, func() bool { return strings.Contains(s.String()[s.seen:], text) },
			func() string { return fmt.Sprintf("%q in %q", text, s.String()[s.seen:]) })
		s.seen += strings.Index(s.String()[s.seen:], text) + len(text)
	}
}

// A process is a program that a test has started, and that ends with the test.
type process struct {
	*exec.Cmd
	*screen
	input *os.File
}

func start(t *testing.T, folder, program string, args ...string) *process {
	t.Helper()
	stdin, input, err := os.Pipe()
	p := &process{exec.Command(program, args...), &screen{}, must(input, err)}
	p.Dir, p.Stdin, p.Stdout, p.Stderr = folder, stdin, p.screen, p.screen
	must(0, p.Start())
	_ = stdin.Close()
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_, _ = p.Process.Kill(), p.input.Close()
	_ = p.Wait()
}

func (p *process) send(text string) { must(p.input.WriteString(text)) }

func (p *process) wantExit(t *testing.T, status int) {
	t.Helper()
	stuck := time.AfterFunc(patience, func() { _ = p.Process.Kill() })
	defer stuck.Stop()
	if got := statusOf(p.Wait()); got != status {
		t.Fatalf("it exited with %d, not %d:\n%v", got, status, p.screen)
	}
}
