package debug

import (
	"errors"
	"fmt"
	"slices"
)

// A Mark is where a run stands between two commands.
type Mark struct {
	Position
	// Tick is the tick under way, or else the last one.
	Tick            int64
	Ticking, Paused bool
	// TickFrom is the position before the first call of the last tick that has had any.
	TickFrom Position
}

// Ended counts the ticks that are over.
func (m Mark) Ended() int64 {
	if m.Ticking {
		return m.Tick - 1
	}
	return m.Tick
}

// Started counts the calls that have started.
func (m Mark) Started() int64 {
	if m.Paused && m.After == 0 && m.Edits == 0 {
		return m.Call - 1
	}
	return m.Call
}

// Mark is where the run stands now.
func (d *Debugger) Mark() Mark {
	return Mark{d.at, d.world.Now(), d.world.Tools().Ticking(), d.stop != nil, d.tickFrom}
}

// A Stride says how a command moves, and so what one step back undoes.
type Stride uint8

// The strides.
const (
	Runs     Stride = iota // a step back is one call
	StepsIn                // the same, and the last one returns to where it was typed
	StepsOut               // a step back undoes all of it
)

// An Entry is one command of a run. A replay runs it until To, whatever paused it then.
type Entry[T any] struct {
	Command  T
	Stride   Stride
	From, To Mark
	// InterruptAt is where Ctrl-C halted it, if that happened.
	InterruptAt Position
}

// moves reports whether there is anything in it for a step back to undo.
func (e Entry[T]) moves() bool {
	return e.Stride != Runs || e.To.Call != e.From.Call || e.To.Started() != e.From.Started()
}

// A Journal lists the commands that have changed a world.
type Journal[T any] []Entry[T]

// Add appends an entry. A script may have a million, and append would copy each five times over.
func (j *Journal[T]) Add(e Entry[T]) {
	if len(*j) == cap(*j) {
		*j = slices.Grow(*j, len(*j))
	}
	*j = append(*j, e)
}

// A Replay builds a run from nothing by running a journal. If it fails, the
// present run stays.
type Replay[T any] func(Journal[T]) error

// Back replays the run up to that many steps before its end.
func (j Journal[T]) Back(steps int64, replay Replay[T]) error {
	j = slices.Clone(j)
	moved := false
	for steps > 0 {
		i := len(j) - 1
		for i >= 0 && !j[i].moves() {
			i--
		}
		if i < 0 {
			break
		}
		e, last := &j[i], j[i].To.Started()
		inside := last - e.From.Call // the calls before which it could pause
		moved = true
		if e.Stride != StepsOut && steps <= inside {
			e.To = Mark{Position: Position{Call: last - steps + 1}, Tick: e.To.Tick, Paused: true}
			e.InterruptAt = Position{}
			return replay(j[:i+1])
		}
		j = j[:i]
		switch {
		case e.Stride == StepsOut:
			steps--
		case e.Stride == StepsIn || e.From.Paused:
			steps -= max(inside, 0) + 1
		default:
			steps -= max(inside, 0)
		}
	}
	if !moved {
		return errors.New("no system has run yet, so there is nothing to undo")
	}
	return replay(j)
}

// Goto replays the run up to the end of a tick; for 0, up to the start of the first.
func (j Journal[T]) Goto(tick int64, replay Replay[T]) error {
	i := slices.IndexFunc(j, func(e Entry[T]) bool { return e.To.Ended() >= tick && e.To.Tick > 0 })
	switch {
	case i < 0 && tick == 0:
		return replay(j)
	case i < 0:
		return fmt.Errorf("tick %d has not ended yet; goto only goes back, and tick goes forward", tick)
	case tick == 0 && !j[i].From.Paused:
		return replay(slices.Clone(j[:i]))
	}
	j = slices.Clone(j[:i+1])
	if j[i].To.Tick != tick {
		j[i].InterruptAt = Position{}
	}
	j[i].To, j[i].Stride = Mark{Tick: tick}, Runs
	return replay(j)
}
