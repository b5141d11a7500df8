package command

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/syntax"
)

func pinCommands() []*Command {
	return []*Command{{
		Name: "pin", Params: "FILE [COPY]", Action: pins(pin),
		Summary: "From now on, read something else in place of FILE",
		Details: "That is COPY, or else what the | lines after it give, until the command file that has them ends. " +
			"An export carries its inputs in this way.",
		Examples: []string{"pin model.star old/model.star", "pin model.star"},
	}, {
		Name: "|", Params: "[TEXT]", rest: syntax.AsText, Action: pins(pinLine),
		Summary: "Add a line to the file that was last pinned", Examples: []string{`| entity("Unit")`},
	}, {
		Name: "|base64", Params: "DATA", Action: pins(pinBytes),
		Summary: "Add bytes to the file that was last pinned", Examples: []string{"|base64 BQAAAAA="},
	}}
}

func pin(disk *files.Files, r *Request) error {
	if len(r.Words) == 2 {
		disk.PinCopy(r.path(0), r.path(1))
	} else {
		disk.PinContent(r.path(0))
	}
	return nil
}

// pinLine keeps the indentation, after one space.
func pinLine(disk *files.Files, r *Request) error {
	_, text, _ := strings.Cut(r.Line.Text, "|")
	return disk.AddContent([]byte(strings.TrimPrefix(text, " ") + "\n"))
}

func pinBytes(disk *files.Files, r *Request) error {
	data, err := base64.StdEncoding.DecodeString(r.Arg(0))
	if err != nil {
		return fmt.Errorf("the data is damaged: %w", err)
	}
	return disk.AddContent(data)
}
