// Package prompt reads commands from a terminal, with history and completion. It is
// apart from package repl so that a game which can be attached to does not link readline.
package prompt

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chzyer/readline"
	"github.com/mattn/go-colorable"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

// A Backend is what a prompt drives: a [repl.Session], or a connection to one.
type Backend interface {
	repl.Executor
	Complete(repl.Line) (stem string, candidates []string)
	Prompt() string
}

// A Prompt reads commands from a terminal. Both standard input and standard
// output must be one: on a pipe, readline completes tabs and hangs at the end.
type Prompt struct {
	backend Backend
	printer *view.Printer
	editor  *readline.Instance
	keys    *keyboard
	input   io.Closer
	resized func()
	width   int

	// taking is held from asking the backend for its prompt until the editor has it.
	taking sync.Mutex
	// outdated is set while the screen may show an earlier prompt than the editor has.
	outdated atomic.Bool
	// promptWidth counts the cells of the prompt that the editor has.
	promptWidth atomic.Int64
}

// New takes over the terminal until [Prompt.Run] returns.
func New(backend Backend, printer *view.Printer) (*Prompt, error) {
	p := &Prompt{backend: backend, printer: printer}
	p.keys = &keyboard{in: typedKeys(), beforeKey: p.redraw}
	input := readline.NewCancelableStdin(p.keys)
	var err error
	p.editor, err = readline.NewEx(&readline.Config{
		Stdin: input, HistoryFile: historyFile(), HistoryLimit: 5000, DisableAutoSaveHistory: true, HistorySearchFold: true,
		AutoComplete: p, Painter: p, InterruptPrompt: "^C", EOFPrompt: "\n",
		// On Windows, readline's own writers spoil a character that is split between two writes.
		Stdout: colorable.NewColorableStdout(), Stderr: colorable.NewColorableStderr(),
		// Readline would resize from a goroutine of its own, racing with the editor.
		FuncOnWidthChanged: func(resized func()) { p.resized = resized },
	})
	p.input, p.width = input, readline.GetScreenWidth()
	return p, err
}

// historyFile lies in a private folder, since readline resets its mode to 0644.
func historyFile() string {
	folder, err := os.UserConfigDir()
	folder = filepath.Join(folder, "etctl")
	if err != nil || os.MkdirAll(folder, 0o700) != nil || os.Chmod(folder, 0o700) != nil {
		return ""
	}
	return filepath.Join(folder, "history")
}

// Writers returns writers that keep the line being typed intact, for output
// that arrives meanwhile.
func (p *Prompt) Writers() (out, err io.Writer) { return p.editor.Stdout(), p.editor.Stderr() }

// Refresh shows the backend's present prompt. It may be called from any goroutine
// that may ask the backend for it.
func (p *Prompt) Refresh() {
	p.takePrompt()
	p.outdated.Store(true)
	p.redraw()
}

func (p *Prompt) takePrompt() {
	p.taking.Lock()
	defer p.taking.Unlock()
	text := view.Span{Text: p.backend.Prompt(), Style: view.Accent}
	p.promptWidth.Store(int64(view.Width(text.Text)))
	p.editor.SetPrompt(view.Paint(text, p.printer.ColourOut))
}

// redraw replaces an outdated prompt. Readline cannot do that between drawing
// a prompt and starting to read, so it is tried again before each key.
func (p *Prompt) redraw() {
	if p.outdated.Load() && p.editor.Terminal.IsReading() {
		p.outdated.Store(false)
		p.editor.Refresh()
	}
}

// Run reads and runs lines until quit, Ctrl-D, or the end of ctx. A failing
// line is reported, and Ctrl-C stops only the running one.
func (p *Prompt) Run(ctx context.Context) error {
	defer p.editor.Close()
	// Listening throughout keeps a Ctrl-C between two commands from ending the program.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	defer signal.Stop(ignored)
	defer context.AfterFunc(ctx, func() { _ = p.input.Close() })()

	repeated := ""
	for line := (repl.Line{At: source.Place{File: repl.PromptFile}}); ; {
		text, err := p.read()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, io.EOF) && p.keys.ended.Load():
			return nil
		case err != nil:
			repeated = ""
			continue
		case text == "":
			text = repeated
		default:
			_ = p.editor.SaveHistory(repl.ForHistory(text)) // a read-only home is no reason to stop
		}
		if text == "" {
			continue
		}
		repeated = ""
		if repl.Repeats(text) {
			repeated = text
		}
		line.Text = text
		line.At.Line++
		if err := p.execute(ctx, line); errors.Is(err, repl.ErrQuit) {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			p.printer.Warn(repl.ErrorLines(err)...)
		}
	}
}

func (p *Prompt) read() (string, error) {
	if width := readline.GetScreenWidth(); width != p.width && p.resized != nil {
		p.width = width
		p.resized()
	}
	p.outdated.Store(false)
	p.takePrompt()
	text, err := p.editor.Readline()
	return strings.TrimSpace(text), err
}

func (p *Prompt) execute(ctx context.Context, line repl.Line) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return p.backend.Execute(ctx, line)
}

// Do is readline's completer, which counts in runes and wants only what is to
// be added. It panics on listing a candidate as wide as the terminal.
func (p *Prompt) Do(line []rune, pos int) (additions [][]rune, stemLength int) {
	stem, candidates := p.backend.Complete(repl.Line{Text: string(line[:pos])})
	for _, candidate := range candidates {
		if len(candidates) == 1 || view.Width(candidate)+2 < p.width {
			additions = append(additions, []rune(strings.TrimPrefix(candidate, stem)))
		}
	}
	if len(additions) < len(candidates) && len(additions) == 1 {
		return nil, 0 // it would be taken as the only choice
	}
	return additions, len([]rune(stem))
}

// Paint is readline's painter. Readline moves the cursor back one cell for each
// rune after it, so this adds the second cell of each wide one.
func (p *Prompt) Paint(line []rune, pos int) []rune {
	if runtime.GOOS == "windows" && p.fillsLastRow(line) {
		// The cursor stays on a full row until more is written, which readline allows for only on Unix.
		return slices.Concat(line, []rune(" \b"))
	}
	const promptRoom = 24
	missing := view.Width(string(line[pos:])) - len(line[pos:])
	if missing <= 0 || view.Width(string(line))+promptRoom >= p.width {
		return line
	}
	return slices.Concat(line, slices.Repeat([]rune{'\b'}, missing))
}

func (p *Prompt) fillsLastRow(line []rune) bool {
	rows := readline.SplitByLine(int(p.promptWidth.Load()), p.width, line)
	return len(rows) > 1 && rows[len(rows)-1] == ""
}
