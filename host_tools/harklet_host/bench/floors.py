"""The cycles that each stage's arithmetic needs, with no loop, call or spill around it."""

import struct
from collections import Counter

from harklet_host import resources
from harklet_host.bench.machine import Machine
from harklet_host.bench.memory import BASE
from harklet_host.bench.stages import FRONT_END, SCORER, SEARCH
from harklet_host.bench.timing import XTENSA_CYCLES_PER_INSTRUCTION
from harklet_host.toolchain import folding

# For each piece of work: its stage, loads and stores, multiply-adds, and other operations.
_WORK = {
    "sample": (FRONT_END, 3, 2, 3),  # pre-emphasise, window and scale
    "butterfly": (FRONT_END, 16, 0, 16),
    "turn": (FRONT_END, 1, 4, 0),
    "bin": (FRONT_END, 5, 5, 5),  # untangle, square and weigh
    "pair": (SCORER, 1.25, 1, 1),  # of weights: a quarter of a word, cut out and looked up
    "tap": (SCORER, 2, 1, 0),
    "channel": (SCORER, 4, 0, 4),  # keep the new value; shift, bias, clamp and store
    "memory": (SCORER, 1, 0, 3),  # subtract, shift, add and store
    "row": (SCORER, 3, 1, 3),  # scale, bias, shift, clamp and store
    "residual": (SCORER, 1, 0, 1),
    "senone": (SCORER, 3, 0, 3),
    "token": (SEARCH, 8, 0, 6),  # staying and moving on: each two loads, a compare, two stores
}
_FRAME = {"sample": 400, "butterfly": 256, "turn": 513, "bin": 256}


class Floors:
    """Counts the work that a machine's recogniser does, from now on."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._work: Counter[str] = Counter()
        machine.watchers.append(self._note)

    def cycles(self) -> Counter[str]:
        """By stage."""
        arch = self._machine.arch
        fused = arch.startswith("armv7em")  # which also scales an index for nothing
        memory, other = (XTENSA_CYCLES_PER_INSTRUCTION,) * 2 if arch == "xtensawin" else (2, 1)
        cycles: Counter[str] = Counter()
        for name, count in self._work.items():
            stage, moves, products, others = _WORK[name]
            operations = products * (1 if fused else 2) + others + (name == "pair" and not fused)
            cycles[stage] += round(count * (moves * memory + operations * other))
        return cycles

    def _note(self, kernel: str, arguments: tuple[int, ...]) -> None:
        work, memory = self._work, self._machine.memory.content
        if kernel == "transform":
            work.update(_FRAME)
        elif kernel == "convolve":
            (channels,) = struct.unpack_from("<H", memory, arguments[0] - BASE)
            work.update(tap=5 * channels, channel=channels, memory=channels)
        elif kernel == "multiply":
            groups, _, adds = struct.unpack_from("3B", memory, arguments[2] - BASE)
            pairs = 8 * groups * self._listed(arguments[0])
            work.update(pair=pairs, row=16 * groups, residual=16 * groups * adds)
        elif kernel == "to_costs":
            work["senone"] += arguments[0]
        elif kernel == "advance":
            header = folding.constants(resources.firmware() / "kernels/search.py")
            at = arguments[0] - BASE + 4 * header["TOKEN_COUNT"]
            work["token"] += struct.unpack_from("<I", memory, at)[0]

    def _listed(self, at: int) -> int:
        """How many activations the list at that address holds."""
        count = 0
        while True:
            activation, gap = struct.unpack_from("<ii", self._machine.memory.content, at - BASE)
            if gap and not activation:
                return count
            count += activation != 0
            at += 8
