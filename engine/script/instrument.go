package script

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// Starlark does not tell when a list, dict or set is changed, or when one
// operation is about to take all memory. But only a few operations can do
// either, so the compiler passes an operand of each through a hook: x[i] = v
// becomes hook[x][i] = v. The hook sees the object itself, by whatever name or
// alias the code reached it. No user can type these names, and as they have no
// letters, Starlark never offers one in place of a misspelled name.
const (
	itemsHook   = "$[]"  // x in x[i] = v
	methodsHook = "$."   // x in x.append, and the other guarded methods
	inPlaceHook = "$+="  // y in x += y and x |= y
	termHook    = "$+"   // y in x + y
	factorHook  = "$*"   // y in x * y
	spreadHook  = "$(*)" // x in f(*x)
	textHook    = "$%"   // y in "%s" % y
	longsHook   = "$()"  // a value that is written with long(...) in it
)

// A hook is a function that instrumented code applies to an operand. The code indexes
// it, as hook[x], because that costs a third as much as calling a builtin.
type hook func(starlark.Value) (starlark.Value, error)

func (h hook) String() string        { return "hook" }
func (h hook) Type() string          { return "hook" }
func (h hook) Freeze()               {}
func (h hook) Truth() starlark.Bool  { return true }
func (h hook) Hash() (uint32, error) { return 0, nil }

func (h hook) Get(operand starlark.Value) (_ starlark.Value, found bool, _ error) {
	v, err := h(operand)
	return v, true, err
}

func (r *Runtime) hooks() starlark.StringDict {
	return starlark.StringDict{
		itemsHook: hook(r.watchItems), methodsHook: hook(r.watchMethods), inPlaceHook: hook(r.watchInPlace),
		termHook: hook(r.checkTerm), factorHook: hook(r.checkFactor), spreadHook: hook(r.checkSpread), textHook: hook(r.checkText), longsHook: hook(r.noteLongs),
	}
}

func throughHook(name string, operand syntax.Expr, at syntax.Position) syntax.Expr {
	return &syntax.IndexExpr{X: &syntax.Ident{NamePos: at, Name: name}, Lbrack: at, Y: operand, Rbrack: at}
}

// runFile runs an instrumented file, and returns its globals. The file first copies the hooks
// to globals of its own, since Starlark looks a predeclared name up in a map at each use.
func (r *Runtime) runFile(thread *starlark.Thread, file *syntax.File, predeclared starlark.StringDict) (starlark.StringDict, error) {
	at, hooks := syntax.MakePosition(&file.Path, 1, 1), r.hooks().Keys()
	var copies []syntax.Stmt
	for _, name := range hooks {
		copies = append(copies, &syntax.AssignStmt{
			LHS: &syntax.Ident{NamePos: at, Name: name}, OpPos: at, Op: syntax.EQ, RHS: &syntax.Ident{NamePos: at, Name: name},
		})
	}
	file.Stmts = append(copies, file.Stmts...)
	program, err := starlark.FileProgram(file, predeclared.Has)
	if err != nil {
		return nil, err
	}
	globals, err := program.Init(thread, predeclared)
	for _, name := range hooks {
		delete(globals, name)
	}
	return globals, err
}

// instrument puts the hooks in parsed code. It refuses code that is so deep, as
// a sum of a million terms is, that compiling it would overflow the stack.
func (r *Runtime) instrument(root syntax.Node, at engine.Source) error {
	var nodes []syntax.Node
	depth, tooDeep := 0, false
	syntax.Walk(root, func(n syntax.Node) bool {
		tooDeep = tooDeep || depth > deepestCode
		switch {
		case n == nil:
			depth--
		case !tooDeep:
			depth++
			nodes = append(nodes, n)
		}
		return !tooDeep
	})
	if tooDeep {
		return &Error{At: at, Message: fmt.Sprintf("the code nests more than %d levels deep", deepestCode)}
	}
	r.noteInnerCalls(root)
	for _, n := range nodes {
		r.instrumentNode(n)
	}
	return nil
}

func (r *Runtime) instrumentNode(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Ident:
		r.mentionsWaiting = r.mentionsWaiting || leadsToPause(n.Name)
	case *syntax.DefStmt:
		n.Body = nameLoopValues(n.Body)
	case *syntax.AssignStmt:
		r.instrumentAssignment(n)
	case *syntax.ForStmt:
		instrumentTarget(n.Vars)
	case *syntax.ForClause:
		instrumentTarget(n.Vars)
	case *syntax.DotExpr:
		if r.guardedMethods[n.Name.Name] != nil {
			n.X = throughHook(methodsHook, n.X, n.Dot)
		}
	case *syntax.BinaryExpr:
		instrumentOperator(n)
	case *syntax.CallExpr:
		r.markLongArguments(n)
		for _, argument := range n.Args {
			if star, ok := argument.(*syntax.UnaryExpr); ok && star.Op == syntax.STAR {
				star.X = throughHook(spreadHook, star.X, star.OpPos)
			}
		}
	}
}

// instrumentOperator leaves alone what a literal shows to be harmless.
func instrumentOperator(n *syntax.BinaryExpr) {
	_, leftIsLiteral := n.X.(*syntax.Literal)
	_, rightIsLiteral := n.Y.(*syntax.Literal)
	switch {
	case n.Op == syntax.PLUS && !leftIsLiteral && !rightIsLiteral:
		n.Y = throughHook(termHook, n.Y, n.OpPos)
	case n.Op == syntax.STAR && !isLiteral(n.X, syntax.FLOAT) && !isLiteral(n.Y, syntax.FLOAT):
		n.Y = throughHook(factorHook, n.Y, n.OpPos)
	case n.Op == syntax.PERCENT && !rightIsLiteral:
		n.Y = throughHook(textHook, n.Y, n.OpPos)
	}
}

func (r *Runtime) instrumentAssignment(n *syntax.AssignStmt) {
	instrumentTarget(n.LHS)
	isNumber := isLiteral(n.RHS, syntax.INT) || isLiteral(n.RHS, syntax.FLOAT)
	switch n.LHS.(type) {
	case *syntax.DotExpr, *syntax.IndexExpr:
		n.RHS = r.markLongs(n.RHS, "", n.OpPos)
	}
	switch {
	case n.Op == syntax.STAR_EQ:
		n.RHS = throughHook(factorHook, n.RHS, n.OpPos)
	case (n.Op == syntax.PLUS_EQ || n.Op == syntax.PIPE_EQ) && !isNumber:
		n.RHS = throughHook(inPlaceHook, n.RHS, n.OpPos)
	}
}

// instrumentTarget takes what is assigned to, which may be several things.
func instrumentTarget(target syntax.Expr) {
	var parts []syntax.Expr
	switch target := target.(type) {
	case *syntax.IndexExpr:
		target.X = throughHook(itemsHook, target.X, target.Lbrack)
	case *syntax.ParenExpr:
		instrumentTarget(target.X)
	case *syntax.TupleExpr:
		parts = target.List
	case *syntax.ListExpr:
		parts = target.List
	}
	for _, part := range parts {
		instrumentTarget(part)
	}
}

func isLiteral(x syntax.Expr, kind syntax.Token) bool {
	literal, ok := x.(*syntax.Literal)
	return ok && literal.Token == kind
}

// An operand stands in for the right side of an operator, for one instruction. Starlark
// does not know its type, and so hands the operation to Binary, which passes it to
// apply.
type operand struct {
	starlark.Value
	apply func(op syntax.Token, left, right starlark.Value) (starlark.Value, error)
}

func (o *operand) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	right := o.Value
	o.Value = starlark.None // so that the operand does not keep it alive
	return o.apply(op, left, right)
}

// unlessNumber makes o stand in for right, and returns o. A number cannot make anything
// grow, so it is returned as it is.
func (o *operand) unlessNumber(right starlark.Value) starlark.Value {
	switch right.(type) {
	case starlark.Int, starlark.Float:
		return right
	}
	o.Value = right
	return o
}
