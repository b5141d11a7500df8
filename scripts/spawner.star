# A spawner that creates one minion in its first update, beside a guard.
entity("Spawner", fields = {"Done": False})
entity("Guard")
entity("Minion")

def spawn(self):
    if not self.Done:
        self.Done = True
        root.add_child("Minion")

def idle(self):
    pass

system("Spawner", "update", spawn)
system("Guard", "update", idle)
system("Minion", "start", idle)
system("Minion", "update", idle)
system("Minion", "late_update", idle)
