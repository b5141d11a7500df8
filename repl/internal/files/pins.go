package files

import (
	"errors"
	"slices"
	"strings"
)

// pins are what stands in for files.
type pins struct {
	// copies holds the paths of other files, by [pinKey].
	copies   map[string]string
	contents []pinnedContent
}

// A pinnedContent is a file that a command file carries in it.
type pinnedContent struct {
	key  string
	data []byte
}

// pinKey is the same for a path with either kind of separator, also where no such folder exists.
func pinKey(path string) string { return keyOf(strings.ReplaceAll(path, `\`, "/")) }

// PinCopy reads another file in place of one.
func (p *pins) PinCopy(path, other string) {
	p.unpin(path)
	if p.copies == nil {
		p.copies = map[string]string{}
	}
	p.copies[pinKey(path)] = other
}

// PinContent reads what [Files.AddContent] gives in place of a file, until the running command file ends.
func (p *pins) PinContent(path string) {
	p.contents = append(p.contents, pinnedContent{key: pinKey(path)})
}

// AddContent adds to the file that was last pinned.
func (p *pins) AddContent(data []byte) error {
	if len(p.contents) == 0 {
		return errors.New("no file is being pinned; say which first, as in: pin model.star")
	}
	last := &p.contents[len(p.contents)-1]
	last.data = append(last.data, data...)
	return nil
}

func (p *pins) pinnedContent(path string) (data []byte, found bool) {
	key := pinKey(path)
	for _, content := range slices.Backward(p.contents) {
		if content.key == key {
			return content.data, true
		}
	}
	return nil, false
}

// pinnedCopy is the path itself if no copy is pinned.
func (p *pins) pinnedCopy(path string) string {
	if other, found := p.copies[pinKey(path)]; found {
		return other
	}
	return path
}

func (p *pins) unpin(path string) {
	key := pinKey(path)
	delete(p.copies, key)
	for i := range p.contents {
		if p.contents[i].key == key {
			p.contents[i] = pinnedContent{} // which keeps the others in their places
		}
	}
}
