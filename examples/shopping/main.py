"""A shopping list, kept in a file on the board."""

import json

import harklet

try:
    with open("list.json") as file:
        items = json.load(file)
except (OSError, ValueError):
    items = []

for command in harklet.listen("shopping.hark"):
    if command.intent == "read":
        print("The list:", ", ".join(items) or "nothing")
        continue
    if command.intent == "add":
        items.append(command.slots["item"])
    elif items:
        items.pop()
    with open("list.json", "w") as file:
        json.dump(items, file)
