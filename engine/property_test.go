package engine_test

import (
	"flag"
	"iter"
	"log/slog"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

func TestMain(m *testing.M) {
	check(flag.Set("rapid.seed", "1")) // the command line can still choose another
	check(flag.Set("rapid.checks", "100"))
	check(flag.Set("rapid.nofailfile", "true"))
	os.Exit(m.Run())
}

// stamped data knows whose it is, so a reference that reaches other data is caught.
type stamped struct {
	Owner int64 `et:",transient"`
}

// A chaos does random things to a world, from outside and from its systems.
type chaos struct {
	*engine.World
	t       *rapid.T
	classes []*engine.Class[stamped]
	seen    []engine.Entity // every reference ever handed out
	choices []uint16
	budget  int
	// started and visits are checked by the systems. The model is ET's own pair
	// of update queues, naively.
	started        map[engine.Entity]bool
	visits         map[[2]int64]int64
	waiting, after []engine.Entity
	inUpdate       bool
	faults         []string
}

func (c *chaos) pick(n int) int {
	c.choices = append(c.choices[1:], c.choices[0]*31+7)
	return int(c.choices[0]>>3) % n
}

func (c *chaos) anyEntity() engine.Entity { return c.seen[len(c.seen)-1-c.pick(min(len(c.seen), 24))] }

// act ignores errors: refusals are part of the game.
func (c *chaos) act() {
	c.budget--
	if c.budget < 0 {
		return
	}
	e, class := c.anyEntity(), c.classes[c.pick(len(c.classes))]
	switch c.pick(12) {
	case 0, 1:
		_, _ = class.Add(c.Root(), engine.Spec{Pooled: c.pick(2) == 0}, nil)
	case 2, 3:
		_, _ = class.Add(e, engine.Spec{Pooled: c.pick(2) == 0, Component: c.pick(2) == 0}, nil)
	case 4:
		_, _ = class.Add(e, withID(int64(c.pick(4))), nil)
	case 5, 6:
		_ = e.Dispose()
	case 7:
		_ = e.Move(c.anyEntity())
	case 8:
		_ = e.RemoveComponent(class.Type)
	case 9:
		_, _ = document.Transfer(e, c.anyEntity())
	case 10:
		c.seen = slices.AppendSeq(slices.AppendSeq(c.seen, c.Self().Parent().Children()), e.Components())
	case 11:
		if scene, err := e.AddScene("s", "Map"); err == nil {
			c.seen = append(c.seen, scene)
		}
	}
}

func (c *chaos) expect(holds bool, what string) {
	if !holds {
		c.faults = append(c.faults, what)
	}
}

func (c *chaos) system(phase engine.Phase) func(*engine.World, *stamped) {
	return func(w *engine.World, data *stamped) {
		self := w.Self()
		switch phase {
		case engine.Awake, engine.Deserialize:
			data.Owner = self.Instance()
			c.seen = append(c.seen, self)
		case engine.Start:
			c.expect(!c.started[self], "start ran twice")
			c.started[self] = true
		case engine.Update, engine.LateUpdate:
			key := [2]int64{self.Instance(), int64(phase)}
			c.expect(c.visits[key] != w.Now(), "an entity was visited twice in a pass")
			c.expect(!self.Disposed(), "a disposed entity was visited")
			c.expect(w.Options().Policy != engine.Safe || c.started[self], "start was not first under safe")
			c.visits[key] = w.Now()
		default:
		}
		if c.pick(3) == 0 {
			c.act()
		}
		if c.pick(9) == 0 {
			panic("isolated")
		}
	}
}

func newChaos(t *rapid.T) *chaos {
	c := &chaos{t: t, started: map[engine.Entity]bool{}, visits: map[[2]int64]int64{}}
	c.World = must(engine.New(engine.Options{
		Profile: rapid.SampledFrom(engine.Profiles()).Draw(t, "profile"),
		Policy:  rapid.SampledFrom(engine.Policies()).Draw(t, "policy"),
		Logger:  slog.New(slog.DiscardHandler),
	}))
	c.choices = rapid.SliceOfN(rapid.Uint16(), 16, 16).Draw(t, "choices")
	c.seen = []engine.Entity{c.Root()}
	if rapid.Bool().Draw(t, "observed") {
		c.Tools().Observe(engine.Observer{Notice: func(*engine.Notice) {}})
	}
	m := engine.NewModule("chaos")
	for name, mark := range []engine.Mark{engine.Serialize, engine.Transfer, 0} {
		class := must(engine.Define[stamped](c.World, string(rune('A'+name)), mark))
		for _, phase := range engine.Phases() {
			class.On(m, phase, c.system(phase))
		}
		c.classes = append(c.classes, class)
	}
	check(c.Load(m))
	return c
}

// checkTree walks down from e, and returns how many entities it finds.
func (c *chaos) checkTree(e, scene engine.Entity) int {
	if e.IsScene() {
		scene = e
	}
	c.expect(!e.Disposed() && e.Scene() == scene && c.Tools().Entity(e.Instance()) == e, "an entity in the tree is not alive in its scene")
	count := 1
	for _, list := range []iter.Seq[engine.Entity]{e.Children(), e.Components()} {
		for below := range list {
			found := e.Child(below.ID())
			if below.IsComponent() {
				found = e.Component(below.Type())
			}
			c.expect(below.Parent() == e && found == below, "a link is not found both ways")
			count += c.checkTree(below, scene)
		}
	}
	return count
}

func (c *chaos) checkAll() {
	c.expect(c.checkTree(c.Root(), c.Root()) == c.Len(), "the tree does not hold every live entity")
	queued := 0
	for e := range c.Tools().Queue(engine.Update) {
		queued++
		c.expect(!e.Disposed(), "a disposed entity is queued")
	}
	c.expect(queued == c.Len()-int(c.Tools().Type(engine.SceneType).Tools().Counts().Live), "a live entity is not queued")
	for _, e := range c.seen {
		for _, class := range c.classes {
			data := class.Get(e)
			c.expect(data == nil || data.Owner == e.Instance(), "a reference reached another entity")
			c.expect((data == nil) == (e.Disposed() || e.Type() != class.Type), "a reference outlived its entity, or died before it")
		}
	}
	if len(c.faults) > 0 {
		c.t.Fatal(c.faults)
	}
}

func TestRandomOperationsKeepTheWorldConsistent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChaos(t)
		for range 40 {
			c.budget = 30
			if c.pick(4) == 0 {
				check(c.Tick())
			} else {
				c.act()
			}
			c.checkAll()
		}
	})
}

// The queues have tombstones and lazy reordering. ET's are plain
// first-in, first-out queues, which this test keeps beside them.
func TestUpdateOrderIsThatOfETsQueues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom([]engine.Policy{engine.Drain, engine.Counted, engine.Ring}).Draw(t, "policy")
		c := &chaos{t: t, World: must(engine.New(engine.Options{Policy: policy})), choices: rapid.SliceOfN(rapid.Uint16(), 16, 16).Draw(t, "choices")}
		churn := func(times int) {
			for ; times > 0 && c.budget > 0; times-- {
				if all := slices.Concat(c.waiting, c.after); c.pick(2) == 0 && len(all) > 0 {
					check(all[c.pick(len(all))].Dispose())
				} else {
					e := must(c.classes[c.pick(3)].AddChild(c.Root(), nil))
					if c.inUpdate && policy == engine.Ring {
						c.after = append(c.after, e)
					} else {
						c.waiting = append(c.waiting, e)
					}
				}
				c.waiting = slices.DeleteFunc(c.waiting, engine.Entity.Disposed)
				c.budget--
			}
		}
		m := engine.NewModule("order")
		for _, name := range []string{"A", "B", "C"} {
			c.classes = append(c.classes, must(engine.Define[stamped](c.World, name)))
			c.classes[len(c.classes)-1].On(m, engine.Update, func(w *engine.World, _ *stamped) {
				c.expect(w.Self() == c.waiting[0], "the order is not ET's")
				c.waiting = c.waiting[1:]
				c.after = append(c.after, w.Self())
				churn(c.pick(3))
			})
		}
		check(c.Load(m))
		for range 8 {
			c.budget = 2000
			churn([]int{0, 10, 700}[c.pick(3)])
			lastOld := c.Tools().Registered() - 1
			c.budget = 40
			c.inUpdate = true
			check(c.Tick())
			c.expect(len(c.waiting) == 0 || policy == engine.Counted && c.waiting[0].Instance() > lastOld, "an entity was not visited")
			c.waiting = slices.DeleteFunc(slices.Concat(c.after, c.waiting), engine.Entity.Disposed)
			c.after = nil
			c.inUpdate = false
		}
		if len(c.faults) > 0 {
			t.Fatal(c.faults[0])
		}
	})
}
