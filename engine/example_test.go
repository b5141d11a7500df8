package engine_test

import (
	"context"
	"fmt"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

// The helpers must and check panic on an error.

type Unit struct {
	Name string
	Hp   int
}

type Bag struct {
	Capacity int
	Count    int `et:",transient"`
}

func Example_lifecycle() {
	w := must(engine.New(engine.Options{}))
	units := must(engine.Define[Unit](w, "Unit"))
	bags := must(engine.Define[Bag](w, "Bag"))

	game := engine.NewModule("game")
	units.On(game, engine.Awake, func(w *engine.World, _ *Unit) {
		_, err := bags.AddComponent(w.Self(), func(b *Bag) { b.Capacity = 20 })
		w.Fail(err)
	})
	units.On(game, engine.Start, func(_ *engine.World, u *Unit) { fmt.Println("start", u.Name) })
	units.On(game, engine.Update, func(w *engine.World, u *Unit) { fmt.Println("update", u.Name, "in tick", w.Now()) })
	bags.On(game, engine.Destroy, func(w *engine.World, _ *Bag) { fmt.Println("destroy the bag of", w.Self().Parent()) })
	check(w.Load(game))

	ann := must(units.AddChild(w.Root(), func(u *Unit) { u.Name = "Ann" }))
	check(w.Tick())
	fmt.Println("capacity", bags.Of(ann).Capacity)
	check(ann.Dispose())
	fmt.Println(ann.Change())
	// Output:
	// start Ann
	// update Ann in tick 1
	// capacity 20
	// destroy the bag of Unit @1
	// Unit @1 is disposed
}

func Example_events() {
	type Hit struct{ Damage int }
	w := must(engine.New(engine.Options{}))
	hits := must(engine.DefineEvent[Hit](w, "Hit"))

	game := engine.NewModule("game")
	hits.Subscribe(game, func(_ *engine.World, _ engine.Entity, hit Hit) { fmt.Println("anywhere:", hit.Damage) })
	hits.Subscribe(game, func(_ *engine.World, _ engine.Entity, hit Hit) { fmt.Println("on a map:", hit.Damage) }).SceneKind = "Map"
	check(w.Load(game))

	check(hits.Publish(w.Root(), Hit{1}))
	check(hits.Publish(must(w.Root().AddScene("forest", "Map")), Hit{2}))
	// Output:
	// anywhere: 1
	// anywhere: 2
	// on a map: 2
}

func Example_saveAndRestore() {
	type Item struct{ Price int32 }
	w := must(engine.New(engine.Options{}))
	units := must(engine.Define[Unit](w, "Unit"))
	bags := must(engine.Define[Bag](w, "Bag", engine.Serialize))
	items := must(engine.Define[Item](w, "Item", engine.Serialize))

	game := engine.NewModule("game")
	bags.On(game, engine.Deserialize, func(w *engine.World, b *Bag) {
		for range w.Self().Children() {
			b.Count++
		}
	})
	check(w.Load(game))

	ann := must(units.AddChild(w.Root(), func(u *Unit) { u.Name = "Ann" }))
	must(items.AddChild(must(bags.AddComponent(ann, nil)), nil))
	saved := must(document.Save(ann))
	check(ann.Dispose())

	ann = must(document.Restore(w.Root(), saved.BSON))
	fmt.Println(units.Get(ann).Name, "has", bags.Of(ann).Count, "item")
	// Output: Ann has 1 item
}

func Example_replacingAModule() {
	w := must(engine.New(engine.Options{}))
	units := must(engine.Define[Unit](w, "Unit"))
	healing := func(amount int) *engine.Module {
		m := engine.NewModule("healing")
		units.On(m, engine.Update, func(_ *engine.World, u *Unit) { u.Hp += amount })
		return m
	}
	check(w.Load(healing(1)))
	ann := must(units.AddChild(w.Root(), nil))
	check(w.Tick())

	check(w.Load(healing(10))) // the same name, so it takes the old one's place
	check(w.Tick())
	fmt.Println(units.Get(ann).Hp)
	// Output: 11
}

func ExampleWorld_Run() {
	w := must(engine.New(engine.Options{}))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	go func() {
		answer := 6 * 7 // slow work, off the loop
		check(w.Post(func(*engine.World) {
			fmt.Println("back on the loop with", answer)
			stop()
		}))
	}()
	check(w.Run(ctx, time.Millisecond))
	// Output: back on the loop with 42
}
