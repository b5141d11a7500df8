# A game-shaped frame: units that move, and whose buffs hurt them now and then.

BUFF_TICKS = 16

entity("Unit", {"X": 0.0, "Y": 0.0})
entity("Numeric", {"Speed": 2.0, "Hp": 100})
entity("Move", {"DX": 1.0, "DY": 0.5})
entity("Buffs", {"Left": 0, "Shown": 0})
entity("Bag", {"Capacity": 0})

def unit_awake(self):
    self.add_component("Numeric")
    self.add_component("Move")
    self.add_component("Buffs", Left = 1 + self.instance % BUFF_TICKS)
    self.add_component("Bag")

def move_update(self):
    owner = self.parent
    speed = owner.get_component("Numeric").Speed
    owner.X += self.DX * speed
    owner.Y += self.DY * speed

def buffs_update(self):
    self.Left -= 1
    if self.Left == 0:
        self.Left = BUFF_TICKS
        publish("BuffEnded", unit = self.parent, damage = 1)

def buffs_late_update(self):
    self.Shown = self.Left

def bag_awake(self):
    self.Capacity = 100

def hurt(event):
    event.unit.get_component("Numeric").Hp -= event.damage

system("Unit", "awake", unit_awake)
system("Move", "update", move_update)
system("Buffs", "update", buffs_update)
system("Buffs", "late_update", buffs_late_update)
system("Bag", "awake", bag_awake)
subscribe("BuffEnded", hurt, scene = "Map")
