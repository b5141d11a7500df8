package engine_test

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
)

// `go run ./scripts/speed` interleaves these with the floor and prints the ratios.

const usual = 100_000

type body struct{ X, Y, VX, VY float64 }

func step(b *body) { b.X += b.VX; b.Y += b.VY }

//go:noinline
func floorPass(bodies []body, step func(*body)) {
	for i := range bodies {
		step(&bodies[i])
	}
}

// measure repeats work that handles that many items.
func measure(b *testing.B, items int, work func()) {
	b.Helper()
	work()
	runtime.GC()
	b.ReportAllocs()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*items), "ns/item")
}

func BenchmarkFloor(b *testing.B) {
	bodies := make([]body, usual)
	for i := range bodies {
		bodies[i] = body{VX: 1, VY: 2}
	}
	measure(b, len(bodies), func() { floorPass(bodies, step) })
}

func moving(b *body) { b.VX, b.VY = 1, 2 }

// movers makes a world of n entities with one update system.
func movers(n int) (*engine.World, *engine.Class[body]) {
	w := must(engine.New(engine.Options{}))
	class, m := must(engine.Define[body](w, "Body")), engine.NewModule("bench")
	class.On(m, engine.Update, func(_ *engine.World, b *body) { step(b) })
	check(w.Load(m))
	for range n {
		must(class.AddChild(w.Root(), moving))
	}
	return w, class
}

func measureTicks(b *testing.B, w *engine.World) {
	b.Helper()
	measure(b, w.Len()-1, func() { check(w.Tick()) })
}

func BenchmarkTick(b *testing.B) {
	for _, size := range []struct {
		name string
		n    int
	}{{"1k", 1000}, {"100k", usual}, {"1M", 1_000_000}} {
		b.Run(size.name, func(b *testing.B) {
			w, _ := movers(size.n)
			measureTicks(b, w)
		})
	}
}

func BenchmarkTickTwoSystems(b *testing.B) {
	w := must(engine.New(engine.Options{}))
	class, m := must(engine.Define[body](w, "Body")), engine.NewModule("bench")
	class.On(m, engine.Update, func(_ *engine.World, b *body) { b.X += b.VX })
	class.On(m, engine.Update, func(_ *engine.World, b *body) { b.Y += b.VY })
	check(w.Load(m))
	for range usual {
		must(class.AddChild(w.Root(), moving))
	}
	measureTicks(b, w)
}

func BenchmarkTickChurned(b *testing.B) {
	w, class := movers(usual)
	all := class.Entities()
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		check(all[i].Dispose())
		must(class.AddChild(w.Root(), moving))
	}
	measureTicks(b, w)
}

// A kind is a distinct type for each K, with an update function of its own.
type kind[K any] struct {
	_ [0]K
	body
}

func defineKind[K any](w *engine.World, m *engine.Module, name string, update func(*engine.World, *kind[K])) func() {
	class := must(engine.Define[kind[K]](w, name))
	class.On(m, engine.Update, update)
	return func() { must(class.AddChild(w.Root(), func(k *kind[K]) { moving(&k.body) })) }
}

func BenchmarkTickMixed(b *testing.B) {
	w, m := must(engine.New(engine.Options{})), engine.NewModule("bench")
	add := []func(){
		defineKind(w, m, "A", func(_ *engine.World, k *kind[int8]) { step(&k.body) }),
		defineKind(w, m, "B", func(_ *engine.World, k *kind[int16]) { step(&k.body) }),
		defineKind(w, m, "C", func(_ *engine.World, k *kind[int32]) { step(&k.body) }),
		defineKind(w, m, "D", func(_ *engine.World, k *kind[int64]) { step(&k.body) }),
		defineKind(w, m, "E", func(_ *engine.World, k *kind[uint8]) { step(&k.body) }),
		defineKind(w, m, "F", func(_ *engine.World, k *kind[uint16]) { step(&k.body) }),
		defineKind(w, m, "G", func(_ *engine.World, k *kind[uint32]) { step(&k.body) }),
		defineKind(w, m, "H", func(_ *engine.World, k *kind[uint64]) { step(&k.body) }),
	}
	check(w.Load(m))
	random := rand.New(rand.NewPCG(1, 2))
	for range usual {
		add[random.IntN(len(add))]()
	}
	measureTicks(b, w)
}

func BenchmarkTickObserved(b *testing.B) {
	w, _ := movers(usual)
	recorder.Watch(w, script.New(w, nil))
	measureTicks(b, w)
}

func BenchmarkChurn(b *testing.B) {
	w := must(engine.New(engine.Options{}))
	class, m := must(engine.Define[body](w, "Body")), engine.NewModule("bench")
	class.On(m, engine.Awake, func(_ *engine.World, b *body) { moving(b) })
	class.On(m, engine.Destroy, func(_ *engine.World, b *body) { step(b) })
	check(w.Load(m))
	children := make([]engine.Entity, 1000)
	measure(b, len(children), func() {
		for i := range children {
			children[i] = must(class.AddChild(w.Root(), nil))
		}
		for _, child := range children {
			check(child.Dispose())
		}
	})
}

func BenchmarkGetComponent(b *testing.B) {
	w, class := movers(1000)
	owners := class.Entities()
	var last *engine.Class[body]
	for _, name := range []string{"A", "B", "C", "D"} {
		last = must(engine.Define[body](w, name))
		for _, owner := range owners {
			must(last.AddComponent(owner, moving))
		}
	}
	measure(b, len(owners), func() {
		for _, owner := range owners {
			last.Of(owner).X++
		}
	})
}

func BenchmarkPublish(b *testing.B) {
	type hit struct{ Target, Damage int64 }
	w := must(engine.New(engine.Options{}))
	topic, m := must(engine.DefineEvent[hit](w, "Hit")), engine.NewModule("bench")
	var total int64
	topic.Subscribe(m, func(_ *engine.World, _ engine.Entity, h hit) { total += h.Damage })
	check(w.Load(m))
	scene := must(w.Root().AddScene("map", "Map"))
	unit := must(must(engine.Define[body](w, "Unit")).AddChild(scene, nil))
	measure(b, 1000, func() {
		for i := range int64(1000) {
			check(topic.Publish(unit, hit{i, 1}))
		}
	})
}

const itemCount = 100

// packedUnit makes a unit, its bag and 100 items of three integers.
func packedUnit() engine.Entity {
	type item struct{ ConfigID, Count, Quality int32 }
	w := must(engine.New(engine.Options{}))
	unit := must(must(engine.Define[struct{ ConfigID int32 }](w, "Unit")).AddChild(w.Root(), nil))
	bag := must(must(engine.Define[struct{ Capacity int32 }](w, "BagComponent", engine.Serialize)).AddComponent(unit, nil))
	items := must(engine.Define[item](w, "Item", engine.Serialize))
	for i := range int32(itemCount) {
		must(items.AddChild(bag, func(it *item) { *it = item{2000 + i, i, i % 3} }))
	}
	return unit
}

func BenchmarkSave(b *testing.B) {
	unit := packedUnit()
	measure(b, itemCount+2, func() { must(document.Save(unit)) })
}

func BenchmarkRestore(b *testing.B) {
	unit := packedUnit()
	root, saved := unit.Parent(), must(document.Save(unit))
	check(unit.Dispose())
	measure(b, itemCount+2, func() { check(must(document.Restore(root, saved.BSON)).Dispose()) })
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkMemory(b *testing.B) {
	const n = 1_000_000
	for b.Loop() {
		before := liveHeap()
		w, _ := movers(n)
		check(w.Tick())
		b.ReportMetric((liveHeap()-before)/n, "B/item")
		runtime.KeepAlive(w)
	}
}
