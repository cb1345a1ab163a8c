"""Notes what every kernel leaves behind. Runs on MicroPython too: `kernel_trace.py CASE`."""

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


def watched(module, names, buffers, run):
    """[kernel, result, a checksum of each buffer] for every call that `run` makes."""
    notes = []

    def watch(name, kernel):
        def call(*arguments):
            result = kernel(*arguments)
            notes.append([name, result] + [crc32(b() if callable(b) else b) for b in buffers])
            return result

        setattr(module, name, call)

    kernels = [(name, getattr(module, name)) for name in names.split()]
    for name, kernel in kernels:
        watch(name, kernel)
    try:
        run()
    finally:
        for name, kernel in kernels:
            setattr(module, name, kernel)
    return notes


def front_end(portable, load, case):
    module = load("frontend")
    front = module.FrontEnd(table_of(portable, case), case["rate"])
    samples = filled(portable, unhexlify("00" + case["samples"]))  # at an odd address
    scratch = portable.allocate(front.scratch_bytes)

    def run():
        at, left, steps = portable.address(samples) + 1, len(samples) // 2, 0
        while left:
            taken = front.take(at, min(left, case["chunk"]))
            at, left, steps = at + 2 * taken, left - taken, steps + front.step_ready
            if front.step_ready and steps % case["every"] == 0:
                front.compute(portable.address(scratch), min(case["every"] - 1, 2))
        front.pad()
        front.compute(portable.address(scratch))

    names = "store energy window transform power bands features"
    return watched(module, names, [front._audio, scratch, front._sums], run)


def scorer(portable, load, case):
    module = load("scorers.network")
    given = portable.allocate(99)
    network = module.Scorer(table_of(portable, case), portable.address(given))
    scratch = portable.allocate(network.scratch_bytes)

    def run():
        for step in case["features"]:
            given[:] = unhexlify(step)
            network.step(portable.address(scratch))

    # Twins may keep a run's sums elsewhere than under the list.
    pairs, listed = memoryview(scratch)[:1024], memoryview(scratch)[network._plan[-2] :]
    buffers = [network._past, network.costs, pairs, listed]
    return watched(module, "pair_up gather convolve multiply to_costs", buffers, run)


def watched_search(load, search, others, run):
    """Leaves out the header's addresses, and the scratch, which each twin uses in its own way."""
    kernels = load("kernels.search")
    work = memoryview(search.work)
    header = work[256 : min(unpack_from("<II", work))]

    def tokens():
        (first,), (count,) = (unpack_from("<I", work, 4 * n) for n in (0, 14))
        return work[first : first + 16 * count]

    buffers = [work[:100], header, tokens, work[search.records :]]
    names = "note_doubt enter rank advance collect cheapest_older drop_older half"
    return watched(kernels, names, buffers + others, run)


def searcher(portable, load, case):
    table = load("table").Table(unhexlify(case["table"]))
    costs = portable.allocate(table.model["senones"])
    search = load("search.viterbi").Search(table, portable.address(costs))
    for intent in range(len(search.enabled)):
        search.enabled[intent] = intent % 3 != 1

    def run():
        for number, step in enumerate(case["costs"]):
            costs[:] = unhexlify(step)
            for when, field, value in case["settings"]:
                if when == number:
                    search.put(0, 2 * field, value)
            if number % 31 == 30:
                load("kernels.search").collect(search.at, 0)
            search.step(costs[0])
            token = search.cheapest_older(number % 9)
            if token and number % 23 == 22 and number < 70:
                search.drop_older(number % 30, search.get(token, 3))

    return watched_search(load, search, [], run)


def recognizer(portable, load, case):
    hearer = load("recognizer").Recognizer(unhexlify(case["table"]))
    samples = filled(portable, unhexlify(case["samples"]))
    commands = []

    def run():
        commands.extend(hearer.feed(samples))
        commands.extend(hearer.flush())

    others = [hearer._front.features, hearer._scorer.costs]
    notes = watched_search(load, hearer._search, others, run)
    heard = [[c.intent, c.text, c.slots, round(100 * c.confidence)] for c in commands]
    return notes + [["commands", heard]]  # noqa: RUF005 (MicroPython has no such unpacking)


def trace(portable, load, case):
    return globals()[case["stage"]](portable, load, case)


def load(name):
    return __import__("harklet." + name, None, None, ("__name__",))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(json.dumps(trace(load("portable"), load, json.load(file))))
