package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
)

// DefaultSilences is the file of silenced hazards that is read, if it is there, when no other is named.
const DefaultSilences = report.SilencesFile

// readSilences takes the file that the user has named, or "".
func readSilences(named string) ([]hazard.Silence, error) {
	path := cmp.Or(named, DefaultSilences)
	if _, err := os.Stat(path); named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := files.New().Read(path, files.MaxText)
	if err != nil {
		return nil, err
	}
	text, err := files.DecodeText(path, data)
	if err != nil {
		return nil, err
	}
	silences, err := hazard.ParseSilences(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return silences, nil
}

// describeUnused names the first few.
func describeUnused(path string, unused []hazard.Silence) string {
	return fmt.Sprintf("%s of %s silenced nothing in this run: %s", report.Counted(len(unused), "line"), path, report.ListEntities(unused, len(unused)))
}
