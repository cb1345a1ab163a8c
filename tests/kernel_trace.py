"""Notes what every kernel leaves behind. Runs on MicroPython too: `kernel_trace.py CASE`."""

import json
import sys
from binascii import crc32, unhexlify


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
            notes.append([name, result] + [crc32(buffer) for buffer in buffers])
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


def front_end(portable, module, case):
    front = module.FrontEnd(table_of(portable, case), case["rate"])
    samples = filled(portable, unhexlify("00" + case["samples"]))  # at an odd address

    def run():
        at, left, steps = portable.address(samples) + 1, len(samples) // 2, 0
        while left:
            taken = front.take(at, min(left, case["chunk"]))
            at, left, steps = at + 2 * taken, left - taken, steps + front.step_ready
            if front.step_ready and steps % case["every"] == 0:
                front.compute(min(case["every"] - 1, 3))
        front.pad()
        front.compute()

    names = "store energy window transform power bands features"
    return watched(module, names, [front._audio, front._work], run)


def scorer(portable, module, case):
    given = portable.allocate(99)
    network = module.Scorer(table_of(portable, case), portable.address(given))
    # Twins may keep a run's sums elsewhere than under the pairs.
    entries = memoryview(network._work)[network._pairs_at - portable.address(network._work) :]

    def run():
        for step in case["features"]:
            given[:] = unhexlify(step)
            network.step()

    buffers = [network._past, network._stream, network.costs, entries]
    return watched(module, "gather convolve multiply to_costs", buffers, run)


def trace(portable, load, case):
    return {"frontend": front_end, "network": scorer}[case["stage"]](
        portable, load(case["stage"]), case
    )


def load(name):
    return __import__("harklet." + name, None, None, (name,))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(json.dumps(trace(load("portable"), load, json.load(file))))
