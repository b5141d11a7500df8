package repl

import (
	"errors"
	"strings"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/view"
)

// An Error is the failure of a line.
type Error = command.Error

// An InputError is a file that cannot be read.
type InputError = files.InputError

var (
	// ErrQuit is returned for the quit command.
	ErrQuit = command.ErrQuit
	// ErrInterrupted is wrapped by the error of a command whose context ended.
	ErrInterrupted = progress.ErrInterrupted
)

// PromptFile stands for the file in the place of a line that was typed at the prompt.
const PromptFile = "<prompt>"

// ErrorLines words an error for standard error. The place of a line that was
// just typed is left out. The error's text is one line, unless it is a [view.MultilineError].
func ErrorLines(err error) []view.Line {
	head, text := "error: ", err.Error()
	var placed *Error
	if errors.As(err, &placed) {
		text = placed.Err.Error()
		if placed.At.File != PromptFile {
			head = placed.At.String() + ": "
		}
	}
	texts := []string{text}
	if errors.As(err, new(view.MultilineError)) {
		texts = strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
	}
	lines := []view.Line{view.Styled(view.Failure, head).Add(view.Plain, texts[0])}
	for _, further := range texts[1:] {
		lines = append(lines, view.Styled(view.Plain, further))
	}
	var inScript *script.Error
	if errors.As(err, &inScript) {
		lines = append(lines, activity.Backtrace(inScript.Backtrace)...)
	}
	return lines
}
