package main

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

const (
	mapWidth = 200
	fullHp   = 30
	bagSize  = 5
)

type unit struct {
	Name  string
	Hp    int
	X     int
	Speed int
}

type bag struct {
	// Worth is derived from the items, so it is rebuilt and not stored.
	Worth int `et:",transient"`
}

type item struct{ Price int }

// A clock counts the ticks of the server.
type clock struct{ Ticks int64 }

type died struct{ Victim, Killer engine.Entity }

type game struct {
	units  *engine.Class[unit]
	bags   *engine.Class[bag]
	items  *engine.Class[item]
	clocks *engine.Class[clock]
	died   *engine.Topic[died]
	maps   [2]engine.Entity
}

func newGame(w *engine.World) error {
	var g game
	var errs [7]error
	g.units, errs[0] = engine.Define[unit](w, "Unit")
	g.bags, errs[1] = engine.Define[bag](w, "Bag", engine.Serialize)
	g.items, errs[2] = engine.Define[item](w, "Item", engine.Serialize)
	g.clocks, errs[3] = engine.Define[clock](w, "Clock")
	g.died, errs[4] = engine.DefineEvent[died](w, "Died")
	g.maps[0], errs[5] = w.Root().AddScene("forest", "Map")
	g.maps[1], errs[6] = w.Root().AddScene("desert", "Map")
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	rules := engine.NewModule("rules")
	g.units.On(rules, engine.Awake, g.equip)
	g.units.On(rules, engine.Update, move)
	g.units.On(rules, engine.Update, g.fight)
	g.units.On(rules, engine.LateUpdate, g.cross)
	g.bags.On(rules, engine.Deserialize, g.appraise)
	g.bags.On(rules, engine.Change, g.appraise)
	g.clocks.On(rules, engine.Update, count)
	g.died.Subscribe(rules, g.rollLoot).SceneKind = "Map"
	g.died.Subscribe(rules, g.respawn)
	if err := w.Load(rules); err != nil {
		return err
	}

	_, err := g.clocks.AddComponent(w.Root(), nil)
	for i, name := range []string{"Ann", "Bo", "小明", "阿花", "Cy", "Di"} {
		if err == nil {
			_, err = g.units.AddChild(g.maps[i%2], func(u *unit) { *u = unit{Name: name, Hp: fullHp, X: 10 * i, Speed: 1 + i%3} })
		}
	}
	return err
}

func count(_ *engine.World, c *clock) {
	c.Ticks++
	if c.Ticks%100 == 0 {
		slog.Info("still running", "ticks", c.Ticks)
	}
}

func (g *game) equip(w *engine.World, _ *unit) {
	_, err := g.bags.AddComponent(w.Self(), nil)
	w.Fail(err)
}

func move(_ *engine.World, u *unit) { u.X += u.Speed }

// fight hits every unit within reach on the same map.
func (g *game) fight(w *engine.World, u *unit) {
	self := w.Self()
	for other := range self.Parent().Children() {
		if enemy := g.units.Get(other); enemy != nil && other != self && max(enemy.X-u.X, u.X-enemy.X) < 5 {
			enemy.Hp -= 4
			if enemy.Hp <= 0 {
				w.Fail(g.died.Publish(self, died{other, self}))
			}
		}
	}
}

// cross sends a unit at the edge of its map to the other one.
func (g *game) cross(w *engine.World, u *unit) {
	if u.X < mapWidth {
		return
	}
	u.X = 0
	target := g.maps[0]
	if w.Self().Parent() == target {
		target = g.maps[1]
	}
	_, err := document.Transfer(w.Self(), target)
	w.Fail(err)
}

func (g *game) respawn(_ *engine.World, _ engine.Entity, event died) {
	if u := g.units.Get(event.Victim); u != nil {
		u.Hp = fullHp
		u.X = rand.IntN(mapWidth)
	}
}

// rollLoot stands for a slow service. The killer may have changed maps by the
// time it answers, so the callback keeps its Id and looks it up again.
func (g *game) rollLoot(w *engine.World, _ engine.Entity, event died) {
	id := event.Killer.ID()
	go func() {
		time.Sleep(20 * time.Millisecond)
		price := 1 + rand.IntN(100)
		if err := w.Post(func(w *engine.World) { w.Fail(g.giveLoot(id, price)) }); err != nil {
			slog.Error("the loot is lost", "error", err)
		}
	}()
}

func (g *game) giveLoot(id int64, price int) error {
	for _, scene := range g.maps {
		if sack := scene.Child(id).Component(g.bags.Type); !sack.IsZero() {
			_, err := g.items.AddChild(sack, func(it *item) { it.Price = price })
			if items := slices.Collect(sack.Children()); len(items) > bagSize {
				err = errors.Join(err, items[0].Dispose())
			}
			return errors.Join(err, sack.Change())
		}
	}
	return nil
}

func (g *game) appraise(w *engine.World, b *bag) {
	b.Worth = 0
	for child := range w.Self().Children() {
		if it := g.items.Get(child); it != nil {
			b.Worth += it.Price
		}
	}
}
