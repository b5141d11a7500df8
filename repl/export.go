package repl

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/debug"
)

// An exporter words a journal as a command file.
type exporter struct {
	file   string
	lines  []string
	copies []input
	// changed holds the files that are not on disk as every command read them.
	changed map[string]bool
	clock   time.Time
}

func export(c *call) (result, error) {
	s := c.session
	if s.host != nil {
		return nil, errors.New("export is unavailable when attached: what a live program did cannot be replayed")
	}
	x := &exporter{file: c.path(0), changed: map[string]bool{}}
	if _, err := store.FormatOf(x.file); err == nil || strings.EqualFold(filepath.Ext(x.file), ".star") {
		return nil, fmt.Errorf("%s is not a name for a command file; end it in .et", x.file)
	}
	checked := ""
	for _, entry := range c.journal {
		from := entry.Command.line.At.File
		if from != checked && store.SameFile(from, x.file) {
			return nil, fmt.Errorf("cannot write %s: this run came from it", x.file)
		}
		checked = from
		for _, in := range entry.Command.inputs {
			if now, _ := os.ReadFile(in.path); in.path != "" && in.err == nil && !bytes.Equal(now, in.data) {
				x.changed[in.path] = true
			}
		}
	}
	if err := x.addSettings(s, c.initial); err != nil {
		return nil, err
	}
	x.addJournal(c.journal)
	for _, kept := range x.copies {
		if s.files.unwritten == nil {
			if err := os.MkdirAll(filepath.Dir(kept.path), 0o777); err != nil {
				return nil, err
			}
		}
		if err := s.writeFile(kept.path, kept.data); err != nil {
			return nil, err
		}
	}
	if err := s.writeFile(x.file, []byte(store.Redact(strings.Join(x.lines, "\n"))+"\n")); err != nil {
		return nil, err
	}
	if len(x.copies) > 0 {
		return confirm("exported to %s, with %s in %s", x.file, counted(len(x.copies), "input"), filepath.Dir(x.copies[0].path)), nil
	}
	return confirm("exported to %s", x.file), nil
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
	x.add("# Exported by etctl. Run it with: etctl run %s", filepath.Base(x.file))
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

// path writes a path relative to the exported file.
func (x *exporter) path(path string) string {
	relative, err := filepath.Rel(absolute(filepath.Dir(x.file)), absolute(path))
	if err != nil {
		relative = absolute(path)
	}
	return quoteWord(filepath.ToSlash(relative))
}

// keep copies an input beside the exported file, and returns its path.
func (x *exporter) keep(name string, data []byte) string {
	folder := strings.TrimSuffix(x.file, filepath.Ext(x.file)) + ".files"
	path := filepath.Join(folder, fmt.Sprintf("%d-%s", len(x.copies)+1, filepath.Base(name)))
	x.copies = append(x.copies, input{path: path, data: data})
	return x.path(path)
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
			if x.changed[in.path] && in.err == nil {
				x.add("pin %s %s", x.path(in.path), x.keep(in.path, in.data))
			}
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
	if rec.failed && entry.InterruptAt == (debug.Position{}) && !rec.motion && line[0] != '#' {
		line = `expect error "" ` + line
	}
	x.add("%s", line)
}
