package repl

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/store"
)

func pinCommands() []*command {
	return []*command{{
		name: "pin", params: "FILE [COPY]", run: pin,
		summary: "From now on, read something else in place of FILE",
		details: "That is COPY, or else what the | lines after it give, until the command file that has them ends. " +
			"An export carries its inputs in this way.",
		examples: []string{"pin model.star old/model.star", "pin model.star"},
	}, {
		name: "|", params: "[TEXT]", raw: true, run: pinLine,
		summary: "Add a line to the file that was last pinned", examples: []string{`| entity("Unit")`},
	}, {
		name: "|base64", params: "DATA", run: pinBytes,
		summary: "Add bytes to the file that was last pinned", examples: []string{"|base64 BQAAAAA="},
	}}
}

// pinKey is the same for a path with either kind of separator, also where no such folder exists.
func pinKey(path string) string { return absolute(strings.ReplaceAll(path, `\`, "/")) }

func pin(c *call) (result, error) {
	f, key := &c.session.files, pinKey(c.path(0))
	if f.pinned == nil {
		f.pinned = map[string]string{}
	}
	if len(c.args) == 2 {
		f.pinned[key] = c.path(1)
		f.unpinContent(key)
	} else {
		f.contents = append(f.contents, pinnedContent{key: key})
	}
	return nil, nil
}

// A pinnedContent is a file that a command file carries in it.
type pinnedContent struct {
	key  string
	data []byte
}

func (f *files) pinnedContent(key string) (data []byte, found bool) {
	for _, content := range slices.Backward(f.contents) {
		if content.key == key {
			return content.data, true
		}
	}
	return nil, false
}

func (f *files) unpinContent(key string) {
	for i := range f.contents {
		if f.contents[i].key == key {
			f.contents[i] = pinnedContent{}
		}
	}
}

func (f *files) addContent(data []byte) error {
	if len(f.contents) == 0 {
		return errors.New("no file is being pinned; say which first, as in: pin model.star")
	}
	last := &f.contents[len(f.contents)-1]
	last.data = append(last.data, data...)
	return nil
}

// pinLine keeps the indentation, after one space.
func pinLine(c *call) (result, error) {
	_, text, _ := strings.Cut(c.line.Text, "|")
	return nil, c.session.files.addContent([]byte(strings.TrimPrefix(text, " ") + "\n"))
}

func pinBytes(c *call) (result, error) {
	data, err := base64.StdEncoding.DecodeString(c.arg(0))
	if err != nil {
		return nil, fmt.Errorf("the data is damaged: %w", err)
	}
	return nil, c.session.files.addContent(data)
}

// contentLines words the content of a file as the lines that follow its pin. Text stays readable.
func contentLines(path string, data []byte) (lines []string) {
	text, err := store.DecodeText(path, data)
	if err != nil || strings.EqualFold(filepath.Ext(path), ".bson") {
		return base64Lines(data)
	}
	for line := range strings.Lines(text) {
		plain := strings.TrimSuffix(line, "\n")
		switch {
		case len(plain) > maxLine/2 || plain != strings.TrimRightFunc(plain, unicode.IsSpace):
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
