entity("Unit", fields = {"Hp": 10})
entity("Loot")

def take_damage(event):
    event.target.Hp -= event.damage
    if event.target.Hp <= 0:
        publish("Died", unit = event.target)

def play_sound(event):
    fail("no sound card")

def drop_loot(event):
    event.unit.parent.add_child("Loot")

def announce(event):
    print("a hit in", event.scene.Name)

subscribe("Hit", play_sound)
subscribe("Hit", take_damage)
subscribe("Hit", announce, scene = "Map")
subscribe("Died", drop_loot)
