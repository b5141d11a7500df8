package script

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/spelling"
)

// A File is a module's name and the path that it is loaded from.
type File struct{ Module, Path string }

// A module is what running a file has declared.
type module struct {
	File
	types    map[string]*declaration
	order    []string // of types
	bindings []binding
	globals  starlark.StringDict
	lines    map[string][]string
}

// A binding is a function given to system or subscribe.
type binding struct {
	subject   string
	phase     engine.Phase
	fn        starlark.Callable
	sceneKind string
	boundAt   engine.Source
}

// ModuleName is the name that a file's module has by default.
func ModuleName(path string) string {
	name := paths.Name(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Files lists the modules that were loaded from files, in table order.
func (r *Runtime) Files() (files []File) {
	for _, m := range r.modules {
		files = append(files, m.File)
	}
	return files
}

// Load runs the files, puts each in the place of the module of its name, and
// runs one load pass. If any fails to load, nothing changes.
func (r *Runtime) Load(files ...File) error {
	var batch []*module
	for _, file := range files {
		if file.Module == TypedModule || file.Module == "" {
			return fmt.Errorf("a file's module cannot be named %q; choose a name with --module", file.Module)
		}
		m, err := r.compile(file)
		if err != nil {
			return err
		}
		batch = append(batch, m)
	}
	if err := r.checkSubjects(batch); err != nil {
		return err
	}
	if err := r.declareTypes(batch); err != nil {
		return err
	}
	built := make([]*engine.Module, len(batch))
	for i, m := range batch {
		built[i] = engine.NewModule(m.Module)
		for _, b := range m.bindings {
			if _, err := r.addSystem(built[i], b); err != nil {
				return err
			}
		}
		maps.Copy(r.lines, m.lines)
		for _, name := range r.names.addReplaceable(m.globals) {
			r.reportAssigned(name)
		}
	}
	return r.world.Load(built...)
}

func (r *Runtime) checkSubjects(batch []*module) error {
	for _, m := range batch {
		for _, b := range m.bindings {
			declares := func(m *module) bool { return m.types[b.subject] != nil }
			if b.phase == engine.Handler || slices.ContainsFunc(batch, declares) {
				continue
			}
			var unknown *spelling.UnknownError
			if _, err := r.world.Tools().LookupType(b.subject); errors.As(err, &unknown) {
				unknown.Known = append(slices.Clone(m.order), unknown.Known...)
				return &Error{At: b.boundAt, Message: unknown.Error()}
			}
		}
	}
	return nil
}

// declareTypes puts the modules in table order, and defines their types. Of several
// modules that declare a type, the last in table order counts. A type that none declares
// any more stays as it is, since entities of it may be alive.
func (r *Runtime) declareTypes(batch []*module) error {
	var touched []string
	for _, m := range batch {
		touched = append(touched, m.order...)
		if i := slices.IndexFunc(r.modules, func(old *module) bool { return old.Module == m.Module }); i >= 0 {
			touched = append(touched, r.modules[i].order...)
			r.modules[i] = m
		} else {
			r.modules = append(r.modules, m)
		}
	}
	for _, name := range touched {
		for _, m := range slices.Backward(r.modules) {
			if d := m.types[name]; d != nil {
				if _, err := r.define(d); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

func (r *Runtime) addSystem(m *engine.Module, b binding) (s *engine.System, err error) {
	if b.phase == engine.Handler {
		if s, err = r.subscribe(m, b.subject, b.fn); err != nil {
			return nil, err
		}
	} else {
		s = r.classOf(r.world.Tools().Type(b.subject)).on(m, b.phase, b.fn)
	}
	s.Name = b.fn.Name()
	s.SceneKind = b.sceneKind
	s.ReportsWrites = true
	s.Source = definedAt(b.fn, func() engine.Source { return b.boundAt })
	return s, nil
}

// on adds a system. That of a Starlark type is added as a Go program adds its own, so
// that the engine calls both in the same way, and ET's recorded scenarios test that way.
func (c *class) on(m *engine.Module, phase engine.Phase, fn starlark.Callable) *engine.System {
	if c.storage == nil {
		return c.typ.Tools().OnEntity(m, phase, func(self engine.Entity) { c.runtime.callWith(fn, c.wrap(self)) })
	}
	return c.storage.On(m, phase, func(w *engine.World, _ *entityData) { c.runtime.callWith(fn, c.wrap(w.Self())) })
}
