package engine_test

import (
	"math/rand/v2"
	"testing"

	"github.com/etctl/etctl/engine"
)

// The types of a game-shaped world.
type (
	gameUnit    struct{ X, Y float64 }
	gameNumeric struct {
		Speed float64
		Hp    int64
	}
	gameMove  struct{ DX, DY float64 }
	gameBuffs struct{ Left, Shown int32 }
	gameBag   struct{ Capacity int32 }
	buffEnded struct {
		Unit   engine.Entity
		Damage int64
	}
)

const buffTicks = 16

// A game is a scene of units with four components each, of which a few leave before every tick.
type game struct {
	world   *engine.World
	scene   engine.Entity
	units   *engine.Class[gameUnit]
	numeric *engine.Class[gameNumeric]
	move    *engine.Class[gameMove]
	buffs   *engine.Class[gameBuffs]
	bag     *engine.Class[gameBag]
	ended   *engine.Topic[buffEnded]

	spec   engine.Spec
	live   []engine.Entity
	random *rand.Rand
	gone   int
}

// newGame lets more add systems to its module. It makes no units yet.
func newGame(more func(*game, *engine.Module)) *game {
	w, m := must(engine.New(engine.Options{Policy: engine.Ring})), engine.NewModule("game")
	g := &game{
		world: w, scene: must(w.Root().AddScene("map", "Map")), random: rand.New(rand.NewPCG(1, 2)),
		units:   must(engine.Define[gameUnit](w, "Unit")),
		numeric: must(engine.Define[gameNumeric](w, "Numeric")),
		move:    must(engine.Define[gameMove](w, "Move")),
		buffs:   must(engine.Define[gameBuffs](w, "Buffs")),
		bag:     must(engine.Define[gameBag](w, "Bag")),
		ended:   must(engine.DefineEvent[buffEnded](w, "BuffEnded")),
	}
	g.addSystems(m)
	if more != nil {
		more(g, m)
	}
	check(w.Load(m))
	return g
}

func (g *game) addSystems(m *engine.Module) {
	g.units.On(m, engine.Awake, func(w *engine.World, _ *gameUnit) {
		self, spec := w.Self(), engine.Spec{Component: true, Pooled: g.spec.Pooled}
		must(g.numeric.Add(self, spec, func(n *gameNumeric) { *n = gameNumeric{Speed: 2, Hp: 100} }))
		must(g.move.Add(self, spec, func(m *gameMove) { *m = gameMove{DX: 1, DY: 0.5} }))
		must(g.buffs.Add(self, spec, func(b *gameBuffs) { b.Left = 1 + int32(self.Instance()%buffTicks) }))
		must(g.bag.Add(self, spec, nil))
	})
	g.units.On(m, engine.Destroy, func(*engine.World, *gameUnit) { g.gone++ })
	g.move.On(m, engine.Update, func(w *engine.World, move *gameMove) {
		owner := w.Self().Parent()
		unit, speed := g.units.Get(owner), g.numeric.Of(owner).Speed
		unit.X += move.DX * speed
		unit.Y += move.DY * speed
	})
	g.buffs.On(m, engine.Update, func(w *engine.World, b *gameBuffs) {
		b.Left--
		if b.Left == 0 {
			b.Left = buffTicks
			owner := w.Self().Parent()
			check(g.ended.Publish(owner, buffEnded{owner, 1}))
		}
	})
	g.buffs.On(m, engine.LateUpdate, func(_ *engine.World, b *gameBuffs) { b.Shown = b.Left })
	g.bag.On(m, engine.Awake, func(_ *engine.World, b *gameBag) { b.Capacity = 100 })
	g.bag.On(m, engine.Destroy, func(_ *engine.World, b *gameBag) { b.Capacity = 0 })
	g.ended.Subscribe(m, g.hurt).SceneKind = "Map"
}

func (g *game) hurt(_ *engine.World, _ engine.Entity, e buffEnded) {
	g.numeric.Of(e.Unit).Hp -= e.Damage
}

// frame replaces one unit in a hundred, and ticks.
func (g *game) frame() {
	for range len(g.live) / 100 {
		i := g.random.IntN(len(g.live))
		check(g.live[i].Dispose())
		g.live[i] = must(g.units.Add(g.scene, g.spec, nil))
	}
	check(g.world.Tick())
}

// measure first plays until nearly every unit has been replaced, so that the order
// of the queues is no longer that of memory, as in a game that has run for a while.
func (g *game) measure(b *testing.B, units int) {
	b.Helper()
	for range units {
		g.live = append(g.live, must(g.units.Add(g.scene, g.spec, nil)))
	}
	for range 500 {
		g.frame()
	}
	measure(b, units, g.frame)
}

const usualUnits = 10_000

func BenchmarkFrame(b *testing.B) { newGame(nil).measure(b, usualUnits) }

// BenchmarkFrameShapes varies one thing at a time, to show any cliff beside [BenchmarkFrame].
func BenchmarkFrameShapes(b *testing.B) {
	b.Run("Small", func(b *testing.B) { newGame(nil).measure(b, usualUnits/10) })
	b.Run("Large", func(b *testing.B) { newGame(nil).measure(b, usualUnits*10) })
	b.Run("Handlers", func(b *testing.B) {
		newGame(func(g *game, m *engine.Module) {
			for _, kinds := range []string{"", "Gate", "Gate|Map", "Realm|Gate", engine.AllKinds, "Map", "Client"} {
				g.ended.Subscribe(m, g.hurt).SceneKind = kinds
			}
		}).measure(b, usualUnits)
	})
	b.Run("Deep", func(b *testing.B) {
		g := newGame(nil)
		groups := must(engine.Define[struct{}](g.world, "Group"))
		for range 50 {
			g.scene = must(groups.AddChild(g.scene, nil))
		}
		g.measure(b, usualUnits)
	})
	b.Run("Start", func(b *testing.B) {
		newGame(func(g *game, m *engine.Module) {
			g.units.On(m, engine.Start, func(_ *engine.World, u *gameUnit) { u.X++ })
			g.move.On(m, engine.Start, func(_ *engine.World, m *gameMove) { m.DX++ })
			g.buffs.On(m, engine.Start, func(_ *engine.World, b *gameBuffs) { b.Shown++ })
		}).measure(b, usualUnits)
	})
	b.Run("Pooled", func(b *testing.B) {
		g := newGame(nil)
		g.spec.Pooled = true
		g.measure(b, usualUnits)
	})
	b.Run("Bullets", func(b *testing.B) {
		newGame(addBullets).measure(b, usualUnits)
	})
}

// addBullets has a few entities made in each update pass, and dispose themselves in a later one.
func addBullets(g *game, m *engine.Module) {
	type bullet struct{ Age int32 }
	bullets := must(engine.Define[bullet](g.world, "Bullet"))
	bullets.On(m, engine.Update, func(w *engine.World, b *bullet) {
		b.Age++
		if b.Age == 5 {
			check(w.Self().Dispose())
		}
	})
	events := 0
	g.ended.Subscribe(m, func(_ *engine.World, scene engine.Entity, _ buffEnded) {
		events++
		if events%8 == 0 {
			must(bullets.AddChild(scene, nil))
		}
	})
}
