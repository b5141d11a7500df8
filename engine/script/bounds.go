package script

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark cannot be stopped in the middle of one operation. So an operation whose
// work or result can be far larger than its operands is measured before it begins,
// and is charged one step for each item that it handles.

const (
	// longestRange is the most that a range may give to a built-in. A for loop takes any.
	longestRange = 10_000_000
	// longestInteger is in bits.
	longestInteger = 1 << 20

	// What an item takes in a list or a tuple, and in a dict or a set, in bytes.
	itemBytes, entryBytes = 16, 96
)

// consumers lists the built-ins that iterate over their arguments, with the bytes that
// the result takes for each item.
var consumers = map[string]int64{
	"all": 0, "any": 0, "max": 0, "min": 0, "bytes": 1,
	"list": itemBytes, "tuple": itemBytes, "reversed": itemBytes, "sorted": 2 * itemBytes,
	"enumerate": 5 * itemBytes, "zip": 5 * itemBytes, "dict": entryBytes, "set": entryBytes,
}

// boundedBuiltins returns replacements for some of Starlark's own functions, which check
// the size of the work before they do it.
func (r *Runtime) boundedBuiltins() starlark.StringDict {
	bounded := starlark.StringDict{}
	guard := func(name string, check func(args starlark.Tuple) error) {
		native := starlark.Universe[name].(*starlark.Builtin)
		bounded[name] = starlark.NewBuiltin(name, func(t *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			if err := check(args); err != nil {
				return nil, err
			}
			return native.CallInternal(t, args, kwargs)
		})
	}
	for name, bytesEach := range consumers {
		guard(name, func(args starlark.Tuple) error {
			if name == "zip" && len(args) > 0 {
				args = starlark.Tuple{shortest(args)}
			}
			return r.checkItems(name, args, bytesEach)
		})
	}
	for _, name := range []string{"str", "repr", "print", "fail"} {
		guard(name, r.checkTexts)
	}
	guard("int", checkDigits)
	bounded["getattr"] = starlark.NewBuiltin("getattr", r.getattrBuiltin)
	return bounded
}

func checkDigits(args starlark.Tuple) error {
	const bitsPerDigit = 4
	if len(args) > 0 && bytesOf(args[0]) > longestInteger/bitsPerDigit {
		return fmt.Errorf("int: the text is longer than %d digits", longestInteger/bitsPerDigit)
	}
	return nil
}

func shortest(args starlark.Tuple) starlark.Value {
	// An iterable that does not know its length comes last, as -1 is the largest uint.
	return slices.MinFunc(args, func(a, b starlark.Value) int {
		return cmp.Compare(uint(starlark.Len(a)), uint(starlark.Len(b)))
	})
}

func (r *Runtime) getattrBuiltin(t *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		args = slices.Clone(args)
		args[0], _ = r.watchMethods(args[0]) // which never fails
	}
	return starlark.Universe["getattr"].(*starlark.Builtin).CallInternal(t, args, kwargs)
}

// boundedMethods is boundedBuiltins for the methods that change nothing, but whose
// result may be huge.
func (r *Runtime) boundedMethods() map[string]*starlark.Builtin {
	methods := map[string]*starlark.Builtin{}
	guard := func(name string, check func(receiver starlark.Value, args starlark.Tuple) error) {
		methods[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			all := slices.Clip(args)
			for _, named := range kwargs {
				all = append(all, named[1])
			}
			if err := check(b.Receiver(), all); err != nil {
				return nil, err
			}
			return r.invokeNative(b.Receiver(), name, args, kwargs)
		})
	}
	for _, name := range []string{"union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset"} {
		guard(name, func(_ starlark.Value, args starlark.Tuple) error { return r.checkItems(name, args, entryBytes) })
	}
	guard("format", func(_ starlark.Value, args starlark.Tuple) error { return r.checkTexts(args) })
	guard("join", r.checkJoin)
	guard("replace", r.checkReplace)
	return methods
}

// checkItems checks and charges for an operation that iterates over each of args, and
// keeps so many bytes for each item.
func (r *Runtime) checkItems(name string, args starlark.Tuple, bytesEach int64) error {
	for _, v := range args {
		if _, iterable := v.(starlark.Iterable); !iterable {
			continue
		}
		length := max(starlark.Len(v), 0)
		if length > longestRange && v.Type() == "range" {
			return fmt.Errorf("%s: %v has %d items, and a built-in takes a range of %d at most; a for loop takes any", name, v, length, longestRange)
		}
		if err := r.reserve(int64(length) * bytesEach); err != nil {
			return err
		}
		r.charge(length)
	}
	return nil
}

// checkGrowth checks that all the items of args may be added to a container.
func (r *Runtime) checkGrowth(container starlark.Value, name string, args starlark.Tuple) error {
	bytesEach := int64(entryBytes)
	if _, isList := container.(*starlark.List); isList {
		bytesEach = itemBytes
	}
	if err := r.checkItems(name, args, bytesEach); err != nil {
		return err
	}
	size := bytesOf(container)
	for _, v := range args {
		size += int64(max(starlark.Len(v), 0)) * bytesEach
	}
	return r.reserve(size)
}

// bytesOf is about what a value takes, without the values in it.
func bytesOf(v starlark.Value) int64 {
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		return int64(starlark.Len(v))
	case *starlark.List, starlark.Tuple:
		return int64(starlark.Len(v)) * itemBytes
	case *starlark.Dict, *starlark.Set:
		return int64(starlark.Len(v)) * entryBytes
	}
	return 0
}

func (r *Runtime) checkSpread(v starlark.Value) (starlark.Value, error) {
	return v, r.checkItems("*", starlark.Tuple{v}, itemBytes)
}

func (r *Runtime) checkTerm(right starlark.Value) (starlark.Value, error) {
	return r.exec.term.unlessNumber(right), nil
}

// concatenate applies an operator whose result is as large as both operands together, if
// there is room for that.
func (r *Runtime) concatenate(op syntax.Token, left, right starlark.Value) (starlark.Value, error) {
	const bytesPerStep = 256
	size := bytesOf(left) + bytesOf(right)
	if err := r.reserve(size); err != nil {
		return nil, err
	}
	r.charge(int(size / bytesPerStep))
	return starlark.Binary(op, left, right)
}

func (r *Runtime) checkFactor(right starlark.Value) (starlark.Value, error) {
	if _, isFloat := right.(starlark.Float); isFloat {
		return right, nil
	}
	r.exec.factor.Value = right
	return &r.exec.factor, nil
}

// multiply applies *, which also repeats a list or a string, if there is room for the
// result.
func (r *Runtime) multiply(op syntax.Token, left, right starlark.Value) (starlark.Value, error) {
	repeated, times := left, right
	if _, isInt := left.(starlark.Int); isInt {
		repeated, times = right, left
	}
	if count, isInt := times.(starlark.Int); isInt && bytesOf(repeated) > 0 {
		size := min(float64(bytesOf(repeated))*float64(count.Float()), math.MaxInt64/2)
		if err := r.reserve(int64(size)); err != nil {
			return nil, err
		}
		r.charge(int(max(size, 0)) / itemBytes)
	}
	if bitsOf(left)+bitsOf(right) > longestInteger {
		return nil, fmt.Errorf("the product would have more than %d bits", longestInteger)
	}
	return starlark.Binary(op, left, right)
}

// bitsOf is the length in bits of an integer beyond int64, and 0 for any other value.
func bitsOf(v starlark.Value) int {
	i, isInt := v.(starlark.Int)
	if !isInt {
		return 0
	}
	if _, fits := i.Int64(); fits {
		return 0
	}
	return i.BigInt().BitLen()
}

func (r *Runtime) checkJoin(separator starlark.Value, args starlark.Tuple) error {
	if len(args) != 1 || !mayHoldMutable(args[0]) {
		return nil
	}
	size := int64(0)
	for item := range starlark.Elements(args[0].(starlark.Iterable)) {
		size += bytesOf(separator) + bytesOf(item)
	}
	r.charge(starlark.Len(args[0]))
	return r.reserve(size)
}

func (r *Runtime) checkReplace(text starlark.Value, args starlark.Tuple) error {
	if len(args) != 2 { // with a count, the result is no larger than its author meant
		return nil
	}
	old, _ := starlark.AsString(args[0])
	count := strings.Count(string(text.(starlark.String)), old)
	return r.reserve(bytesOf(text) + int64(count)*bytesOf(args[1]))
}

func (r *Runtime) checkText(v starlark.Value) (starlark.Value, error) {
	if !mayHoldMutable(v) {
		return v, nil
	}
	return v, r.checkTexts(starlark.Tuple{v})
}

// checkTexts checks that values may be turned into text. A small list that holds another
// twice at each level has a huge text.
func (r *Runtime) checkTexts(values starlark.Tuple) error {
	meter := textMeter{most: r.largestValue()}
	for _, v := range values {
		meter.add(v)
	}
	if meter.tooDeep {
		return fmt.Errorf("the value nests more than %d levels deep, and cannot be made text", deepestCode)
	}
	r.charge(int(meter.size / itemBytes))
	return r.reserve(meter.size)
}

// A textMeter estimates the length of a text, and gives up soon after most.
type textMeter struct {
	size, most int64
	open       []starlark.Value
	tooDeep    bool
}

func (m *textMeter) add(v starlark.Value) {
	m.size += itemBytes
	if !mayHoldMutable(v) {
		m.size += bytesOf(v)
		return
	}
	m.tooDeep = m.tooDeep || len(m.open) > deepestCode
	identity := v
	if !isMutable(v) {
		identity = nil // a tuple cannot be compared
	} else if slices.Contains(m.open, v) {
		return
	}
	m.open = append(m.open, identity)
	// Starlark also searches the open containers for a cycle, and that work counts too.
	m.size += int64(len(m.open))
	for _, part := range partsOf(v) {
		if m.size <= m.most && !m.tooDeep {
			m.add(part)
		}
	}
	m.open = m.open[:len(m.open)-1]
}
