package target

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// exportHeading starts every export of a model.
const exportHeading = "# Exported by etctl."

// An Exported is a run as one file.
type Exported struct {
	Content []byte
	// Heading is what every such file starts with.
	Heading string
	// IsEmpty is set if the run has done nothing.
	IsEmpty bool
	// Inputs counts the versions of files that it carries.
	Inputs int
	// Sources lists the files that the run came from, and Modules the files of its modules.
	Sources, Modules []string
}

// Export implements [Exporter]. It words the run as a command file.
func (m *Model) Export(path string) (Exported, error) {
	if store.IsForDocuments(path) || strings.EqualFold(filepath.Ext(path), ".star") {
		return Exported{}, fmt.Errorf("%s is not a name for a command file; end it in .et", path)
	}
	x := &exportWriter{file: path, pinned: map[string][]byte{}}
	x.add("%s Run it with: etctl run %s", exportHeading, filepath.Base(path))
	if err := m.exportSettings(x); err != nil {
		return Exported{}, err
	}
	x.addJournal(m.journal)
	content := []byte(strings.Join(x.lines, "\n") + "\n")
	if len(content) > files.MaxText {
		return Exported{}, fmt.Errorf("with its inputs the export would have %d MB, and a command file can have %d", len(content)>>20, files.MaxText>>20)
	}
	exported := Exported{Content: content, Heading: exportHeading, IsEmpty: len(m.journal) == 0, Inputs: x.inputs, Modules: m.modulePaths()}
	for _, e := range m.journal {
		if from := e.Command.line.At.File; !slices.Contains(exported.Sources, from) {
			exported.Sources = append(exported.Sources, from)
		}
	}
	return exported, nil
}

// exportSettings writes those that the run began with, where they go into Ids or
// differ from the defaults. The clock is set before each command that needs it.
func (m *Model) exportSettings(x *exportWriter) error {
	start, err := m.newRun(m.initial)
	if err != nil {
		return err
	}
	defer start.close()
	plain, _ := m.newRun(Settings{}) // the defaults cannot fail
	defer plain.close()
	for _, s := range allSettings() {
		text := s.get(start.live)
		if s.key == queueKey && m.initial.policy == nil {
			text = "default"
		}
		if s.key != ClockKey && (s.decidesIDs || text != s.get(plain.live)) {
			x.add("config %s %s", s.key, text)
		}
	}
	return nil
}

// An exportWriter words a journal as a command file.
type exportWriter struct {
	file  string
	lines []string
	// pinned holds the inputs by [paths.Key], as the lines so far give them, and inputs counts their versions.
	pinned map[string][]byte
	inputs int
	clock  time.Time
}

func (x *exportWriter) add(format string, args ...any) {
	x.lines = append(x.lines, fmt.Sprintf(format, args...))
}

// path writes a path relative to the exported file. One with a root or a drive
// becomes absolute, since a module may name it in a load.
func (x *exportWriter) path(path string) string {
	relative, err := filepath.Rel(files.Absolute(filepath.Dir(x.file)), files.Absolute(path))
	if err != nil || !paths.IsRelative(path) {
		relative = files.Absolute(path)
	}
	return syntax.Quote(filepath.ToSlash(relative))
}

// pin puts an input in the export, unless it is there already.
func (x *exportWriter) pin(in input) {
	key := paths.Key(in.path)
	if data, pinned := x.pinned[key]; in.err != nil || pinned && bytes.Equal(data, in.data) {
		return
	}
	x.pinned[key] = in.data
	x.inputs++
	x.add("pin %s", x.path(in.path))
	x.lines = append(x.lines, contentLines(in.path, in.data)...)
}

// addJournal writes motions as ticks, and a pause only where something was done in it.
func (x *exportWriter) addJournal(journal debug.Journal[*journaled]) {
	for i := 0; i < len(journal); i++ {
		e, created := journal[i], journal[i].Command.created
		for i+1 < len(journal) && joins(journal[i], journal[i+1], created) {
			i++
			e.To = journal[i].To
			created = created || journal[i].Command.created
		}
		if now := journal[i].Command.now; created && !now.Equal(x.clock) {
			x.clock = now
			x.add("config clock %s", now.UTC().Format(time.RFC3339))
		}
		for _, in := range e.Command.inputs {
			x.pin(in)
		}
		if e.To.Paused && e.To.Position != e.From.Position {
			x.add("break --call %v", e.To.Position)
		}
		if e.InterruptAt != (debug.Position{}) {
			x.add("# The next command was interrupted by Ctrl-C, and now runs to its end.")
		}
		x.addCommand(e, journal[i].Command.resumedFailed && journal[i].InterruptAt == debug.Position{})
	}
}

// joins reports whether two motions can be written as one.
func joins(a, b entry, created bool) bool {
	return a.Command.isMotion() && b.Command.isMotion() && a.To.Paused && a.InterruptAt == (debug.Position{}) &&
		(a.Command.now.Equal(b.Command.now) || !created)
}

// addCommand is told if a motion has ended in the failure of the command that it resumed.
func (x *exportWriter) addCommand(e entry, resumedFailed bool) {
	command, line := e.Command, e.Command.line.Text
	switch ticks := e.To.Tick - e.From.Ended(); {
	case command.isMotion() && ticks > 0:
		line = fmt.Sprint("tick ", ticks)
	case command.isMotion():
		line = "finish"
	case command.reword != nil:
		line = command.reword(x.path)
	case command.setsClock:
		x.clock = time.Time{}
	}
	if resumedFailed || command.failed && e.InterruptAt == (debug.Position{}) && !command.isMotion() {
		line = `expect error "" ` + line
	}
	x.add("%s", line)
}

// contentLines words the content of a file as the lines that follow its pin. Text stays readable.
func contentLines(path string, data []byte) (lines []string) {
	text, err := store.DecodeText(path, data)
	// In a document, a line break may be part of a string, so its bytes count.
	isModule := strings.EqualFold(filepath.Ext(path), ".star")
	if err != nil || !isModule && bytes.ContainsRune(data, '\r') {
		return base64Lines(data)
	}
	for line := range strings.Lines(text) {
		plain := strings.TrimSuffix(line, "\n")
		switch {
		case len(plain) > syntax.MaxLine/2 || plain != strings.TrimRightFunc(plain, unicode.IsSpace):
			lines = append(lines, base64Lines([]byte(line))...)
		case plain == "":
			lines = append(lines, "|")
		default:
			lines = append(lines, "| "+plain)
		}
	}
	return lines
}

func base64Lines(data []byte) (lines []string) {
	const bytesPerLine = 3 << 10
	for piece := range slices.Chunk(data, bytesPerLine) {
		lines = append(lines, "|base64 "+base64.StdEncoding.EncodeToString(piece))
	}
	return lines
}
