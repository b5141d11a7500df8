package script

import (
	"fmt"
	"reflect"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine/wait"
)

// finder implements [wait.Finder].
type finder struct{ runtime *Runtime }

func (f finder) Work() int64 {
	r := f.runtime
	disposals := r.world.Tools().Registered() - int64(r.world.Len())
	return int64(r.exec.thread.Steps) + r.assignments + disposals
}

func (f finder) NewSearch(found *wait.Survey) wait.Search {
	return &search{runtime: f.runtime, found: found, seen: map[starlark.Value]bool{}}
}

// A search finds the futures and the locks that code can reach. A module's globals are frozen before any can exist, so it leaves those out.
type search struct {
	runtime *Runtime
	found   *wait.Survey
	seen    map[starlark.Value]bool
	unseen  []starlark.Value
}

func (s *search) World() int {
	r := s.runtime
	for _, v := range r.names.values {
		s.add(v)
	}
	for callback := range r.callbacks {
		s.addJob(callback)
	}
	for _, c := range r.classes {
		if c == nil {
			continue
		}
		for _, e := range c.typ.Entities() {
			if data := c.wrap(e).data; data != nil {
				s.add(data.values...)
			}
			for _, extra := range e.Tools().Extras() {
				live, _ := extra.Live.(liveExtra)
				s.add(live.value)
			}
		}
	}
	return r.world.Len() + s.spread()
}

func (s *search) Code(code wait.Code) int {
	s.addJob(code.(*job))
	return s.spread()
}

func (s *search) Body(paused wait.Body) int {
	b := paused.(*body)
	s.addJob(&b.job)
	if b.worker != nil {
		thread := b.worker.exec.thread
		for depth := range thread.CallStackDepth() {
			s.addFrame(thread.DebugFrame(depth))
		}
	}
	return s.spread()
}

func (s *search) addFrame(frame starlark.DebugFrame) {
	if _, isFunction := frame.Callable().(*starlark.Function); !isFunction {
		return
	}
	if s.runtime.innerCalls[frame.Position()] {
		s.found.GiveUp()
	}
	s.add(frame.Callable())
	for i := range frame.NumLocals() {
		_, local := frame.Local(i)
		s.add(local)
	}
}

func (s *search) addJob(j *job) { s.add(j.fn, j.args) }

func (s *search) add(values ...starlark.Value) { s.unseen = append(s.unseen, values...) }

// spread looks through all that has been added, and returns how many values that was.
func (s *search) spread() (count int) {
	for ; len(s.unseen) > 0; count++ {
		last := len(s.unseen) - 1
		v := s.unseen[last]
		s.unseen = s.unseen[:last]
		s.lookInto(v)
	}
	return count
}

// isNew takes a value that may hold itself.
func (s *search) isNew(v starlark.Value) bool {
	isNew := !s.seen[v]
	s.seen[v] = true
	return isNew
}

func (s *search) lookInto(v starlark.Value) {
	switch v := v.(type) {
	case nil, starlark.Int, starlark.Float, starlark.String, starlark.Bool, starlark.NoneType, *entity:
	case *future:
		if s.isNew(v) {
			s.found.Future(v.state)
			s.add(*v.result)
		}
	case *hold:
		s.found.Hold(v.state)
	case starlark.Tuple:
		// Its first item's address tells it from others, which ends a tuple that holds another twice at each level.
		if len(v) > 0 && s.isNew(tupleIdentity{first: &v[0], length: len(v)}) {
			s.add(v...)
		}
	case *starlark.List, *starlark.Set, *starlark.Dict:
		if !s.runtime.isConstant(v) && s.isNew(v) {
			s.addItems(v)
		}
	case *event:
		for _, carried := range v.values {
			s.add(carried.Value.value)
		}
	case *starlark.Builtin:
		s.add(v.Receiver())
	case *starlark.Function:
		if s.isNew(v) {
			s.addCaptured(v)
		}
	default:
		if v.Type() == "cell" {
			s.add(valueInCell(v))
		}
	}
}

// A tupleIdentity is a key of search.seen.
type tupleIdentity struct {
	starlark.NoneType
	first  *starlark.Value
	length int
}

func (s *search) addItems(container starlark.Value) {
	if dict, isDict := container.(*starlark.Dict); isDict {
		for key, item := range dict.Entries() {
			s.add(key, item)
		}
		return
	}
	for item := range starlark.Elements(container.(starlark.Iterable)) {
		s.add(item)
	}
}

func (s *search) addCaptured(fn *starlark.Function) {
	for i := range fn.NumFreeVars() {
		_, captured := fn.FreeVar(i)
		s.add(captured)
	}
	for i := range fn.NumParams() {
		s.add(fn.ParamDefault(i))
	}
	if _, isOfModule := s.runtime.lines[fn.Position().Filename()]; !isOfModule {
		for _, global := range fn.Globals() {
			s.add(global)
		}
	}
}

// valueInCell takes what Starlark has in place of a local variable that a closure has captured. It offers no way to read that.
func valueInCell(cell starlark.Value) starlark.Value {
	field := reflect.ValueOf(cell).Elem().Field(0)
	held, _ := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(starlark.Value)
	return held
}

// noteInnerCalls finds the calls such as g() in f().set(g()). While one of those is paused,
// the operands before it are in no variable, so a search cannot see them.
func (r *Runtime) noteInnerCalls(root syntax.Node) {
	noteAll := func(n syntax.Node) bool {
		if call, isCall := n.(*syntax.CallExpr); isCall {
			r.innerCalls[call.Lparen] = true
		}
		return true
	}
	var find func(n syntax.Node) bool
	find = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			syntax.Walk(n.Fn, find)
			for _, argument := range n.Args {
				if _, isLambda := argument.(*syntax.LambdaExpr); isLambda { // whose body has a frame of its own
					syntax.Walk(argument, find)
				} else {
					syntax.Walk(argument, noteAll)
				}
			}
			return false
		case *syntax.ListExpr, *syntax.TupleExpr, *syntax.DictExpr, *syntax.Comprehension:
			syntax.Walk(n, noteAll)
			return false
		}
		return true
	}
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.DefStmt, *syntax.LambdaExpr: // no other code can pause
			syntax.Walk(n, find)
			return false
		}
		return true
	})
}

// nameLoopValues puts what each loop of a function goes through in a hidden variable, where a search can see it.
func nameLoopValues(statements []syntax.Stmt) (rewritten []syntax.Stmt) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *syntax.IfStmt:
			s.True = nameLoopValues(s.True)
			s.False = nameLoopValues(s.False)
		case *syntax.WhileStmt:
			s.Body = nameLoopValues(s.Body)
		case *syntax.ForStmt:
			s.Body = nameLoopValues(s.Body)
			name := fmt.Sprintf("$loop%d.%d", s.For.Line, s.For.Col)
			rewritten = append(rewritten, &syntax.AssignStmt{OpPos: s.For, Op: syntax.EQ, LHS: &syntax.Ident{NamePos: s.For, Name: name}, RHS: s.X})
			s.X = &syntax.Ident{NamePos: s.For, Name: name}
		}
		rewritten = append(rewritten, statement)
	}
	return rewritten
}
