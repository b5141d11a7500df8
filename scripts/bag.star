entity("Unit", fields = {"Name": "", "Gold": long(0)})
entity("Bag", fields = {"Capacity": 20, "by_id": transient({})}, serialize = True)
entity("Item", fields = {"Count": 1}, serialize = True)

def index_item(self):
    self.parent.by_id[self.id] = self

system("Item", "awake", index_item)
