// Package limits names the limits of a world, for those who read of them and cannot reach one.
package limits

// The names, which the config command and trace files use too.
const (
	Generations = "generations"
	Newcomers   = "newcomers"
	Nesting     = "nesting"
	Entities    = "entities"
	Callbacks   = "callbacks"
	Coroutines  = "coroutines"
	Depth       = "depth"
)
