package engine

import (
	"github.com/etctl/etctl/engine/value"
)

// Value is [value.Value], under the name by which a game declares a struct's
// `et:",rest"` member. See [Define].
type Value = value.Value

// Ref wraps an entity as a value. The zero Entity is null.
func Ref(e Entity) value.Value {
	if e.IsZero() {
		return value.Value{}
	}
	return value.Ref(e)
}

// EntityOf unwraps what [Ref] has wrapped. It is zero for any other value.
func EntityOf(v value.Value) Entity {
	e, _ := v.Referent().(Entity)
	return e
}
