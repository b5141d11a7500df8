package script

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/paths"
)

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// deepestCode bounds the nesting of code, and of a module's globals.
const deepestCode = 10_000

// A loader runs one module's file, and those that it loads.
type loader struct {
	module *module
	// open lists the files that are being loaded, outermost first.
	open []string
	// done holds the globals of the files that have been loaded, by [paths.Key].
	done map[string]starlark.StringDict
}

func (r *Runtime) compile(file File) (*module, error) {
	m := &module{File: file, types: map[string]*declaration{}, lines: map[string][]string{}}
	r.loading = &loader{module: m, done: map[string]starlark.StringDict{}}
	defer func() { r.loading = nil }()
	defer r.use(r.newExec("while a module loads; do it in a system", true))()
	return m, r.execute(func(thread *starlark.Thread) (err error) {
		m.globals, err = r.executeFile(thread, file.Path)
		return err
	})
}

// loadFile serves a load statement. Paths are relative to the file that has it.
func (r *Runtime) loadFile(thread *starlark.Thread, name string) (starlark.StringDict, error) {
	if r.loading == nil {
		return nil, errors.New("only a module can load a file; use the load command")
	}
	return r.executeFile(thread, Resolve(filepath.Dir(r.loading.open[len(r.loading.open)-1]), name))
}

// Resolve finds a path that a user wrote in a file of that folder. Scripts are often
// written on Windows, so a backslash counts as a separator if the path as written does
// not exist and the folder that it would then name does.
func Resolve(folder, path string) string {
	if strings.Contains(path, `\`) {
		separated := paths.From(folder, strings.ReplaceAll(path, `\`, "/"))
		if !exists(paths.From(folder, path)) && exists(filepath.Dir(separated)) {
			return separated
		}
	}
	return paths.From(folder, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *Runtime) executeFile(thread *starlark.Thread, path string) (starlark.StringDict, error) {
	const deepest = 100
	l, key := r.loading, paths.Key(path)
	if globals, loaded := l.done[key]; loaded {
		return globals, nil
	}
	if first := slices.IndexFunc(l.open, func(open string) bool { return paths.Key(open) == key }); first >= 0 {
		return nil, fmt.Errorf("the files load each other: %s loads %s", strings.Join(l.open[first:], " loads "), path)
	}
	if len(l.open) == deepest {
		return nil, fmt.Errorf("files load each other more than %d deep", deepest)
	}
	l.open = append(l.open, path)
	defer func() { l.open = l.open[:len(l.open)-1] }()

	if err := RefuseCSharp(path); err != nil {
		return nil, err
	}
	text, err := r.host.Read(path)
	if err != nil {
		return nil, err
	}
	l.module.lines[path] = strings.Split(text, "\n")
	file, err := r.parse(engine.Source{File: path, Line: 1}, text)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	globals, err := r.runFile(thread, file, r.predeclared)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	f := freezer{seen: map[starlark.Value]bool{}}
	for _, v := range globals {
		f.freeze(v)
	}
	for _, b := range l.module.bindings { // a closure need not be a global
		f.freeze(b.fn)
	}
	if f.tooDeep {
		return nil, fmt.Errorf("%s: a global nests more than %d levels deep", path, deepestCode)
	}
	for v := range f.seen {
		r.containers.constants[v] = nil
	}
	l.done[key] = globals
	return globals, nil
}

func (r *Runtime) parse(at engine.Source, text string) (*syntax.File, error) {
	file, err := dialect.Parse(at.File, syntax.FilePortion{Content: []byte(text), FirstLine: int32(max(at.Line, 1)), FirstCol: 1}, 0)
	return file, r.prepare(file, err, at, text)
}

// A freezer makes a module's state immutable. Starlark's own Freeze overflows
// the stack, fatally, on a closure that refers to itself.
type freezer struct {
	seen    map[starlark.Value]bool
	depth   int
	tooDeep bool
}

// freeze makes v and all that it holds immutable, and reports whether a function can be
// reached from v. Starlark's Freeze must not be used on such a value.
func (f *freezer) freeze(v starlark.Value) (reachesFunction bool) {
	f.tooDeep = f.tooDeep || f.depth > deepestCode
	if f.tooDeep {
		return true
	}
	switch v.(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set, *starlark.Function:
		if reaches, seen := f.seen[v]; seen {
			return reaches
		}
		f.seen[v] = true // assume so on a cycle
	case starlark.Tuple, *starlark.Builtin:
	default:
		return false
	}
	f.depth++
	for _, part := range partsOf(v) {
		reachesFunction = f.freeze(part) || reachesFunction
	}
	f.depth--
	switch v := v.(type) {
	case *starlark.Function:
		return true
	case starlark.Tuple, *starlark.Builtin:
		return reachesFunction
	case starlark.Iterable:
		if reachesFunction {
			// A container cannot change while it has an open iterator, and this one is never
			// closed.
			v.Iterate()
		} else {
			v.Freeze()
		}
	}
	f.seen[v] = reachesFunction
	return reachesFunction
}

func partsOf(v starlark.Value) (parts []starlark.Value) {
	switch v := v.(type) {
	case *starlark.Function:
		for i := range v.NumParams() {
			parts = append(parts, v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, captured := v.FreeVar(i)
			parts = append(parts, captured)
		}
	case *starlark.Builtin: // such as [1, 2].pop
		parts = append(parts, v.Receiver())
	case *starlark.Dict:
		for key, value := range v.Entries() {
			parts = append(parts, key, value)
		}
	case starlark.Iterable:
		parts = slices.Collect(starlark.Elements(v))
	}
	return parts
}
