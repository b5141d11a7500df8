package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine"
)

// A crowd is a world of some pages of entities, whose systems act at random. It logs all that they see.
type crowd struct {
	*engine.World
	slog.Handler
	random  *rand.Rand
	classes []*engine.Class[stamped]
	members []engine.Entity
	topic   *engine.Topic[int]
	// rarity is how many calls there are to each action.
	rarity int
	log    []string
}

func (c *crowd) note(format string, args ...any) { c.log = append(c.log, fmt.Sprintf(format, args...)) }

// Handle logs which system of which entity has been blamed for a failure.
func (c *crowd) Handle(_ context.Context, r slog.Record) error {
	for attr := range r.Attrs {
		if attr.Key != "stack" {
			c.note("failed: %v", attr)
		}
	}
	return nil
}

func (c *crowd) Enabled(context.Context, slog.Level) bool { return true }

func (c *crowd) add(class int) {
	e, _ := c.classes[class].Add(c.Root(), engine.Spec{Pooled: c.random.IntN(2) == 0}, nil) // a halt refuses it
	c.members = append(c.members, e)
}

func (c *crowd) act(self engine.Entity) {
	switch c.random.IntN(7) {
	case 0:
		c.add(c.random.IntN(len(c.classes)))
	case 1:
		_ = c.members[c.random.IntN(len(c.members))].Dispose()
	case 2: // its object may be handed out again while its systems still run
		_ = self.Dispose()
		c.add(self.Type().Tools().Number() - c.classes[0].Tools().Number())
	case 3:
		_ = c.topic.Publish(self, 0)
	case 4:
		_ = self.Change()
	case 5:
		panic("isolated")
	case 6:
		if c.random.IntN(10) == 0 {
			c.Tools().Halt(&engine.LimitError{Limit: engine.LimitEntities})
		}
	}
}

func (c *crowd) system(name string) func(*engine.World, *stamped) {
	return func(w *engine.World, data *stamped) {
		self := w.Self()
		c.note("%s of %v, with the data of %d", name, self, data.Owner)
		data.Owner = self.Instance()
		if c.Tools().Ticking() && c.random.IntN(c.rarity) == 0 {
			c.act(self)
			c.note("back in %v", w.Self())
		}
	}
}

// playCrowd returns the log. Its types have one, two and three systems for each phase.
func playCrowd(policy engine.Policy, seed uint64, rarity, batch int, observed bool) []string {
	c := &crowd{random: rand.New(rand.NewPCG(seed, 1)), rarity: rarity}
	c.World = must(engine.New(engine.Options{Policy: policy, Logger: slog.New(c)}))
	if observed {
		c.Tools().Observe(engine.Observer{Enter: func(*engine.Call) {}})
	}
	m := engine.NewModule("crowd")
	for systems, name := range []string{"A", "B", "C"} {
		c.classes = append(c.classes, must(engine.Define[stamped](c.World, name)))
		for _, phase := range engine.Phases() {
			for i := range systems + 1 {
				label := fmt.Sprint(phase, " ", i)
				c.classes[systems].On(m, phase, c.system(label)).Name = label
			}
		}
	}
	c.topic = must(engine.DefineEvent[int](c.World, "Event"))
	for range 2 {
		c.topic.Subscribe(m, func(w *engine.World, _ engine.Entity, _ int) { c.system("handler")(w, &stamped{}) })
	}
	check(c.Load(m))
	for len(c.members) < 400 {
		class := c.random.IntN(len(c.classes))
		for range batch {
			c.add(class)
		}
	}
	for range 4 {
		c.note("the tick gives %v", c.Tick())
	}
	return c.log
}

// An unobserved pass keeps no stack of calls, and works out who is running from where it stands.
func TestAnUnobservedWorldMakesTheCallsOfAnObservedOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom(engine.Policies()).Draw(t, "policy")
		seed := rapid.Uint64().Draw(t, "seed")
		rarity := rapid.SampledFrom([]int{8, 100, 2000}).Draw(t, "rarity")
		batch := rapid.SampledFrom([]int{1, 10, 400}).Draw(t, "batch")
		observed, plain := playCrowd(policy, seed, rarity, batch, true), playCrowd(policy, seed, rarity, batch, false)
		for i := range min(len(observed), len(plain)) {
			if observed[i] != plain[i] {
				t.Fatalf("after %q it has %q, not %q", observed[max(i-3, 0):i], plain[i], observed[i])
			}
		}
		if !slices.Equal(observed, plain) {
			t.Fatalf("it logs %d lines, not %d", len(plain), len(observed))
		}
	})
}
