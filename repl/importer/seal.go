package importer

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/etctl/etctl/engine/store"
)

const sealStart = "# Written by etctl import, which replaces it only while it is unedited. Checksum: "

// seal puts a line before a module's text, by which a later import knows whether it has been edited.
func seal(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%x\n%s", sealStart, sum[:8], text)
}

// releaseOfImport gives the release of ET that a file was imported from, or 0 if it is no import.
func releaseOfImport(path string) (release int) {
	if !store.HoldsData(path) {
		return 0
	}
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var checksum string
	_, _ = fmt.Fscanf(bufio.NewReader(file), sealStart+"%s\n# "+headingStart+"%d", &checksum, &release) // any other file leaves it 0
	return release
}

// guard refuses to replace anything that could be someone's work.
func guard(o Options) error {
	if o.Force {
		return nil
	}
	return store.Guard(o.Module, func(old io.Reader) string {
		const longest = 256 << 20 // that of a module
		content, err := io.ReadAll(io.LimitReader(old, longest))
		if err != nil {
			return fmt.Sprintf("it exists, and cannot be read (%v)", store.Cause(err))
		}
		// Git may have changed the ends of the lines.
		whole := strings.ReplaceAll(string(content), "\r\n", "\n")
		_, text, _ := strings.Cut(whole, "\n")
		switch {
		case whole == seal(text):
			return ""
		case strings.Contains(whole, sealStart):
			return "it has been edited since it was imported, and those edits would be lost (import to another name, and compare)"
		}
		return "it exists, and is not an earlier import"
	})
}
