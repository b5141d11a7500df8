package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/spelling"
)

// An Error is a fault in Starlark code.
type Error struct {
	At      engine.Source
	Message string
	// Backtrace lists a few of the callers, innermost first.
	Backtrace []string
	cause     error
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s", e.At, e.Message) }

func (e *Error) Unwrap() error { return e.cause }

func sourceOf(p syntax.Position) engine.Source {
	return engine.Source{File: p.Filename(), Line: int(p.Line)}
}

// explain turns any error of Starlark into an [Error]. Frames below base belong
// to the calls around the one that failed.
func (r *Runtime) explain(err error, base int) error {
	var (
		inner      *Error
		eval       *starlark.EvalError
		parse      syntax.Error
		unresolved resolve.ErrorList
	)
	switch {
	case errors.As(err, &inner): // from a file that this one loads
		return inner
	case errors.As(err, &eval):
		return r.explainFailure(eval, base)
	case errors.As(err, &parse):
		message := "syntax error: " + parse.Msg
		if strings.Contains(parse.Msg, "unexpected input character") {
			if hint := fullwidth.Hint(parse.Msg); hint != "" {
				message = "syntax error: unexpected character" + hint
			}
		}
		return &Error{At: sourceOf(parse.Pos), Message: message}
	case errors.As(err, &unresolved):
		message := unresolved[0].Msg
		rest, isUndefined := strings.CutPrefix(message, "undefined: ")
		name, _, offersAnother := strings.Cut(rest, " ")
		if isUndefined && (!offersAnother || hintForName(name) != "") {
			message = r.unknownName(name).Error()
		}
		return &Error{At: sourceOf(unresolved[0].Pos), Message: message}
	}
	return err
}

func (r *Runtime) unknownName(name string) error {
	if hint := hintForName(name); hint != "" {
		return fmt.Errorf("unknown name %q; %s", name, hint)
	}
	known := slices.Concat(r.Names(false), starlark.Universe.Keys(), []string{"self", "event"})
	return &spelling.UnknownError{What: "name", Name: name, Known: slices.DeleteFunc(known, func(k string) bool { return k == name })}
}

func (r *Runtime) explainFailure(eval *starlark.EvalError, base int) error {
	const longest = 5
	e := &Error{Message: eval.Msg, cause: eval.Unwrap()}
	if stopped := r.exec.stopped; stopped != nil {
		e.Message = stopped.Error()
		e.cause = stopped
	}
	frames := slices.DeleteFunc(slices.Clone(eval.CallStack[min(base, len(eval.CallStack)):]),
		func(f starlark.CallFrame) bool { return f.Pos.Line == 0 })
	for i, frame := range slices.Backward(frames) {
		if i == len(frames)-1 {
			e.At = sourceOf(frame.Pos)
		}
		if len(e.Backtrace) < longest-1 || i == 0 || len(frames) == longest {
			e.Backtrace = append(e.Backtrace, fmt.Sprintf("in %s (%v)", frame.Name, sourceOf(frame.Pos)))
		} else if i == 1 {
			e.Backtrace = append(e.Backtrace, fmt.Sprintf("... %d more calls", len(frames)-longest))
		}
	}
	if len(frames) < 2 {
		e.Backtrace = nil // At says it all
	}
	if len(frames) == 0 {
		return errors.New(e.Message)
	}
	return e
}
