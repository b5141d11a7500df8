package doctool

import (
	"context"
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// A picker decides which documents are inspected, and counts them.
type picker struct {
	// test is nil if all are.
	test         func(*document.Tree) (bool, error)
	seen, picked int
	// lacking counts the documents that lack something which the condition reads, and firstLack says what.
	lacking   int
	firstLack error
}

var wherePlace = engine.Source{File: "--where", Line: 1}

// newPicker takes a condition that may be empty.
func newPicker(ctx context.Context, condition string, printer *view.Printer) (*picker, error) {
	if condition == "" {
		return &picker{}, nil
	}
	test, err := script.StoredCondition(script.Code{Text: condition, At: wherePlace}, conditionHost{ctx, printer})
	if err != nil {
		return nil, &files.InputError{Err: inWhere(err)}
	}
	return &picker{test: test}, nil
}

func inWhere(err error) error {
	return fmt.Errorf("--where: %w", command.WithoutPlace(err, wherePlace))
}

func (p *picker) picks(doc []byte, rootType string) (bool, error) {
	p.seen++
	if p.test == nil {
		return true, nil
	}
	root, err := document.OpenTree(doc, rootType)
	if err != nil {
		return false, err
	}
	holds, err := p.test(root)
	switch {
	case errors.Is(err, script.ErrMissingField):
		p.lacking++
		if p.firstLack == nil {
			p.firstLack = command.WithoutPlace(err, wherePlace)
		}
	case err != nil:
		return false, inWhere(err)
	case holds:
		p.picked++
	}
	return holds, nil
}

// neverTested is an error if every document lacks something, as it does after a typing mistake.
func (p *picker) neverTested() error {
	if p.seen == 0 || p.lacking < p.seen {
		return nil
	}
	return &files.InputError{Err: inWhere(p.firstLack)}
}

func (p *picker) notes() report.Result {
	switch {
	case p.test != nil && p.picked+p.lacking == 0:
		return report.Result{view.Note("--where tests each document's root; reach further with its fields, children or get_component")}
	case p.lacking == 0:
		return nil
	}
	return report.Result{view.Note(fmt.Sprintf("--where could not test %s; the first: %v", report.Counted(p.lacking, "document"), p.firstLack))}
}

// conditionHost is the [script.Host] of a condition, which can load nothing and has no world.
type conditionHost struct {
	ctx     context.Context
	printer *view.Printer
}

func (h conditionHost) Print(text string)         { h.printer.Warn(view.Styled(view.Plain, text)) }
func (h conditionHost) Poll(bool) error           { return h.ctx.Err() }
func (conditionHost) Read(string) (string, error) { return "", errors.ErrUnsupported }

func (conditionHost) Entity(int64) (engine.Entity, error) {
	return engine.Entity{}, errors.ErrUnsupported
}
