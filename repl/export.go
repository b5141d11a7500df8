package repl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/debug"
)

const exportHeading = "# Exported by etctl."

// An exporter words a journal as a command file.
type exporter struct {
	file  string
	lines []string
	// pinned holds the inputs as the lines so far give them, and inputs counts their versions.
	pinned map[string][]byte
	inputs int
	clock  time.Time
}

func export(c *call) (result, error) {
	s := c.session
	if s.host != nil {
		return nil, errors.New("export is unavailable when attached: what a live program did cannot be replayed")
	}
	x := &exporter{file: c.path(0), pinned: map[string][]byte{}}
	if err := c.checkExportTarget(x.file); err != nil {
		return nil, err
	}
	if err := x.addSettings(s, c.initial); err != nil {
		return nil, err
	}
	x.addJournal(c.journal)
	content := []byte(strings.Join(x.lines, "\n") + "\n")
	if len(content) > maxText {
		return nil, fmt.Errorf("with its inputs the export would have %d MB, and a command file can have %d", len(content)>>20, maxText>>20)
	}
	if err := s.writeFile(s.pulse.ctx, x.file, content); err != nil {
		return nil, err
	}
	if x.inputs > 0 {
		return confirm("exported to %s, with %s in it", x.file, counted(x.inputs, "input")), nil
	}
	return confirm("exported to %s", x.file), nil
}

func (c *call) checkExportTarget(path string) error {
	if _, err := store.FormatOf(path); err == nil || strings.EqualFold(filepath.Ext(path), ".star") {
		return fmt.Errorf("%s is not a name for a command file; end it in .et", path)
	}
	checked := ""
	for _, entry := range c.journal {
		from := entry.Command.line.At.File
		if from != checked && store.SameFile(from, path) {
			return fmt.Errorf("cannot write %s: this run came from it", path)
		}
		checked = from
	}
	if c.has("force") || c.session.files.unwritten != nil {
		return nil
	}
	return store.Guard(path, func(old io.Reader) string {
		switch {
		case !store.StartsWith(store.TextReader(old), exportHeading):
			return "it holds something other than an earlier export"
		case len(c.journal) == 0:
			return "it holds an export, and this run has done nothing"
		}
		return ""
	})
}

func (x *exporter) add(format string, args ...any) {
	x.lines = append(x.lines, fmt.Sprintf(format, args...))
}

// addSettings writes those that decide the order and the Ids.
func (x *exporter) addSettings(s *Session, initial Settings) error {
	start, err := newRun(s, initial)
	if err != nil {
		return err
	}
	defer start.close()
	plain, _ := newRun(s, Settings{}) // the defaults cannot fail
	defer plain.close()
	x.add("%s Run it with: etctl run %s", exportHeading, filepath.Base(x.file))
	for _, setting := range allSettings() {
		value := setting.get(start)
		if setting.key == "queue" && initial.policy == nil {
			value = "default"
		}
		if setting.key == "profile" || setting.key == "process" || setting.key != "clock" && value != setting.get(plain) {
			x.add("config %s %s", setting.key, value)
		}
	}
	return nil
}

// path writes a path relative to the exported file. An absolute one stays so,
// since a module may name it in a load.
func (x *exporter) path(path string) string {
	relative, err := filepath.Rel(absolute(filepath.Dir(x.file)), absolute(path))
	if err != nil || filepath.IsAbs(path) {
		relative = absolute(path)
	}
	return quoteWord(filepath.ToSlash(relative))
}

// pin puts an input in the export, unless it is there already.
func (x *exporter) pin(in input) {
	if data, pinned := x.pinned[in.path]; in.err != nil || pinned && bytes.Equal(data, in.data) {
		return
	}
	x.pinned[in.path] = in.data
	x.inputs++
	x.add("pin %s", x.path(in.path))
	x.lines = append(x.lines, contentLines(in.path, in.data)...)
}

// addJournal writes motions as ticks, and a pause only where something was done in it.
func (x *exporter) addJournal(journal debug.Journal[*record]) {
	for i := 0; i < len(journal); i++ {
		entry := journal[i]
		rec, created := entry.Command, entry.Command.created
		for ; i+1 < len(journal) && joins(journal[i], journal[i+1], created); i++ {
			entry.To, created = journal[i+1].To, created || journal[i+1].Command.created
		}
		if now := journal[i].Command.now; created && !now.Equal(x.clock) {
			x.clock = now
			x.add("config clock %s", now.UTC().Format(time.RFC3339))
		}
		for _, in := range rec.inputs {
			x.pin(in)
		}
		if entry.To.Paused && entry.To.Position != entry.From.Position {
			x.add("break --call %v", entry.To.Position)
		}
		if entry.InterruptAt != (debug.Position{}) {
			x.add("# The next command was interrupted by Ctrl-C, and now runs to its end.")
		}
		x.addCommand(entry)
	}
}

// joins reports whether two motions can be written as one.
func joins(a, b debug.Entry[*record], created bool) bool {
	return a.Command.motion && b.Command.motion && a.To.Paused && a.InterruptAt == (debug.Position{}) &&
		(a.Command.now.Equal(b.Command.now) || !created)
}

func (x *exporter) addCommand(entry debug.Entry[*record]) {
	rec, line := entry.Command, entry.Command.line.Text
	switch ticks := entry.To.Tick - entry.From.Ended(); {
	case rec.motion && ticks > 0:
		line = fmt.Sprint("tick ", ticks)
	case rec.motion:
		line = "finish"
	case rec.exported != nil:
		line = rec.exported(x)
	case strings.HasPrefix(strings.ToLower(line), "config"):
		x.clock = time.Time{} // it may have set the clock
	}
	if rec.failed && entry.InterruptAt == (debug.Position{}) && !rec.motion {
		line = `expect error "" ` + line
	}
	x.add("%s", line)
}
