entity("Unit", fields = {"Gold": 0})
entity("Tower")

def earn(self):
    self.Gold += 1

system("Unit", "update", earn)
