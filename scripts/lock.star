entity("Player", fields = {"Gold": 100})

# The sleep stands for a call to the database.
def spend(player, price):
    gold = player.Gold
    sleep(100)
    player.Gold = gold - price

# using (await CoroutineLockComponent.Wait(type, player.Id)) { ... }
def spend_in_turn(player, price):
    held = lock(player)
    spend(player, price)
    held.release()

def trade(giver, taker):
    first = lock(giver)
    sleep(100)
    second = lock(taker)
    giver.Gold -= 1
    taker.Gold += 1
    second.release()
    first.release()
