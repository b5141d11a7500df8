package command

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

const keyPattern = `\[((?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\]"'])*)\]`

var (
	oneKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(keyPattern) })
	// fieldAndKeys wants a dot in the path's last step, so that the index in hero/Item[0] is no key.
	fieldAndKeys = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?\.[^./\[]+)((?:` + keyPattern + `)+)$`) })
)

func addWatch(l look, points breakpoints, r *Request) (report.Result, error) {
	path, keys, err := cutKeys(l, r)
	if err != nil {
		return nil, err
	}
	b := &debug.Breakpoint{Kind: debug.OnField, Keys: keys}
	var notes report.Result
	err = inAnyScope(l, func(scope syntax.Paths) error {
		n, field, err := scope.Field(path)
		if err != nil {
			return err
		}
		if field == "" {
			return r.UsageError("the field is missing")
		}
		b.Name, b.Entities, b.Whose = field, target.Lineage(scope.History, n.Who()), report.Label(n)
		b.Label = fmt.Sprintf("changes of %s%v in %s", field, keys, b.Whose)
		if notes, err = checkKeys(n, field, keys); err != nil {
			return err
		}
		return l.viewer.CanBreakAt(n)
	})
	if err != nil {
		return nil, err
	}
	return append(points.add(b), notes...), nil
}

// cutKeys splits hero.Numeric[1001] into the field's path and the keys, which it evaluates.
func cutKeys(l look, r *Request) (path string, keys debug.Keys, _ error) {
	parts := fieldAndKeys().FindStringSubmatch(r.Arg(0))
	if parts == nil {
		return r.Arg(0), nil, nil
	}
	for _, written := range oneKey().FindAllStringSubmatch(parts[2], -1) {
		if written[1] == "" {
			return "", nil, r.UsageError("the key is missing")
		}
		key, err := l.viewer.Peek(r.code(written[1]))
		if err != nil {
			return "", nil, err
		}
		keys = append(keys, key)
	}
	return parts[1], keys, nil
}

// checkKeys refuses a key of what is no dict. It notes a key that is absent, as that may be a mistyped one.
func checkKeys(n trace.Node, field string, keys debug.Keys) (notes report.Result, _ error) {
	whole, _ := n.Get(field)
	for i := range keys {
		holder, _ := keys[:i].Find(whole)
		if kind := holder.Kind(); kind != value.KindDict && kind != value.KindNull {
			return nil, fmt.Errorf("%s%v is %s, and only a dict has keys; watch all of it", field, keys[:i], holder.Brief(40))
		}
	}
	if _, found := keys.Find(whole); !found && n.Usable() {
		notes = report.Result{view.Note(fmt.Sprintf("there is no %s%v now; this stops when it appears", field, keys))}
	}
	return notes, nil
}
