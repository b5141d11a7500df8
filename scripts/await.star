entity("Monster", fields = {"Hp": 10})

# await TimerComponent.WaitAsync(300); self.Hp -= 3;
def poison(self):
    sleep(300)
    self.Hp -= 3

# The same with an EntityRef, which gives None once its entity is disposed.
def careful_poison(self):
    target = ref(self)
    sleep(300)
    self = target.get()
    if self:
        self.Hp -= 3
