"""Notes what each stage leaves behind. Runs on MicroPython too: `kernel_trace.py CASE`."""

import json
import sys
from binascii import crc32, unhexlify
from struct import unpack_from


class Sections:
    """As much of a table as one stage reads."""

    def __init__(self, portable, sections, senones=0):
        self.model = {"senones": senones}
        self.buffers = [filled(portable, content) for _, content in sections]

    def sections(self, tag):
        return self.buffers


def filled(portable, content):
    buffer = portable.allocate(len(content))
    buffer[:] = content
    return buffer


def table_of(portable, case):
    sections = [(None, unhexlify(content)) for content in case["sections"]]
    return Sections(portable, sections, case.get("senones"))


def front_end(portable, load, case):
    front = load("frontend").FrontEnd(table_of(portable, case), case["rate"])
    odd = case["chunk"] & 1  # as an address
    samples = filled(portable, unhexlify("00" * odd + case["samples"]))
    scratch = portable.allocate(front.scratch_bytes)
    notes = []

    def compute(steps_ago):
        front.compute(portable.address(scratch), steps_ago)
        notes.append(["features", crc32(scratch), list(front.features)])

    at, left, steps = portable.address(samples) + odd, len(samples) // 2, 0
    while left:
        taken = front.take(at, min(left, case["chunk"]))
        at, left, steps = at + 2 * taken, left - taken, steps + front.step_ready
        if front.step_ready:
            notes.append(["energy", front.energy, front.level])
            if steps % case["every"] == 0:
                compute(min(case["every"] - 1, 2))
    front.pad()
    compute(0)
    return notes


def scorer(portable, load, case):
    given = portable.allocate(99)
    network = load("scorers.network").Scorer(table_of(portable, case), portable.address(given))
    scratch = portable.allocate(network.scratch_bytes)
    notes = []
    for step in case["features"]:
        given[:] = unhexlify(step)
        network.step(portable.address(scratch))
        notes.append(["costs", crc32(scratch), list(network.costs)])
    return notes


def search_state(search, layout):
    """All of it but addresses and scratch."""
    work = memoryview(search.work)
    first, count = (unpack_from("<I", work, layout[name])[0] for name in ("tokens", "token_count"))
    ranked = unpack_from("<I", work, layout["ranked"])[0]
    parts = work[: layout["costs"]], work[layout["entropies"] :][:256]
    parts += work[first : first + 16 * count], work[search.records : ranked]
    return [crc32(part) for part in parts]


def searcher(portable, load, case):
    table = load("table").Table(unhexlify(case["table"]))
    costs = portable.allocate(table.model["senones"])
    viterbi = load("search.viterbi")
    search = viterbi.Search(table, portable.address(costs))
    for intent in range(len(search.enabled)):
        search.enabled[intent] = intent % 3 != 1
    notes = []
    for number, step in enumerate(case["costs"]):
        costs[:] = unhexlify(step)
        for when, field, value in case["settings"]:
            if when == number:
                search.put(case["layout"][field], 0, value)
        if number % 31 == 30:
            viterbi.reclaim(search.at, 12, 24)
        tails = search.step(costs[0])
        token = search.cheapest_older(number % 9)
        if token and number % 23 == 22 and number < 70:
            search.drop_older(number % 30, token)
        notes.append(["search", tails, token, search_state(search, case["layout"])])
    return notes


def recognizer(portable, load, case):
    made = {}

    class Noting(load("stages").Stages):
        def search(self, *settings):
            made["search"] = super().search(*settings)
            return made["search"]

    hearer = load("recognizer").Recognizer(unhexlify(case["table"]), stages=Noting())
    samples = memoryview(filled(portable, unhexlify(case["samples"])))
    commands, notes = [], []
    for at in range(0, len(samples), 960):
        commands.extend(hearer.feed(samples[at : at + 960]))
        notes.append(["search", search_state(made["search"], case["layout"])])
    commands.extend(hearer.flush())
    notes.append(["commands", [[c.text, c.slots, round(100 * c.confidence)] for c in commands]])
    return notes


def trace(portable, load, case):
    return globals()[case["stage"]](portable, load, case)


def load(name):
    return __import__("harklet." + name, None, None, ("__name__",))


def load_linked(name):
    modules = {"scorers.network": "network", "table": "table", "recognizer": "recognizer"}
    return load(modules.get(name, "stream"))


class OnMicroPython:
    def allocate(self, size):
        return bytearray(size)

    def address(self, buffer):
        return __import__("uctypes").addressof(buffer)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(json.dumps(trace(OnMicroPython(), load_linked, json.load(file))))
