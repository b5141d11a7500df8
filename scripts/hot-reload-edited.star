entity("Unit", fields = {"Gold": 0, "Rate": 10})
entity("Tower")

def earn(self):
    self.Gold += self.Rate

def shoot(self):
    pass

system("Unit", "update", earn)
system("Tower", "update", shoot)
