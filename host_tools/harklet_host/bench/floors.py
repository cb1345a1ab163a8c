"""The cycles that each stage's arithmetic needs, with no loop, call or spill around it."""

import struct
from collections import Counter
from collections.abc import Sequence

from harklet.kernels import advance, dense, fft, network
from harklet.kernels.search import SearchState
from harklet.table.table_format import GROUP_ROWS
from harklet_host.bench.machine import Machine
from harklet_host.bench.memory import BASE
from harklet_host.bench.stages import FRONT_END, SCORER, SEARCH
from harklet_host.bench.timing import XTENSA_CYCLES_PER_INSTRUCTION

# For each piece of work: its stage, loads and stores, multiply-adds, and other operations.
_WORK = {
    "sample": (FRONT_END, 3, 2, 3),  # pre-emphasise, window and scale
    "butterfly": (FRONT_END, 16, 0, 16),
    "twiddle": (FRONT_END, 1, 4, 0),
    "bin": (FRONT_END, 5, 5, 5),  # split the real spectrum, square and weigh
    "pair": (SCORER, 1.25, 1, 1),  # of weights: a quarter of a word, cut out and looked up
    "tap": (SCORER, 2, 1, 0),
    "channel": (SCORER, 4, 0, 4),  # keep the new value; shift, bias, clamp and store
    "moving mean": (SCORER, 1, 0, 3),  # subtract, shift, add and store
    "row": (SCORER, 3, 1, 3),  # scale, bias, shift, clamp and store
    "residual": (SCORER, 1, 0, 1),
    "senone": (SCORER, 3, 0, 3),
    "token": (SEARCH, 8, 0, 6),  # staying and moving on: each two loads, a compare, two stores
}
_FRAME = {"sample": 400, "butterfly": 256, "twiddle": 513, "bin": 256}


class Floors:
    """Counts the work that a machine's recogniser does. Make it before that first hears."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._work: Counter[str] = Counter()
        self.frames = 0
        machine.watchers |= {
            fft.transform: self._transform,
            network.convolve: self._convolve,
            dense.multiply: self._multiply,
            network.to_costs: lambda arguments: self._work.update(senone=arguments[1]),
            advance.advance: self._advance,
        }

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

    def _read(self, form: str, at: int) -> int:
        return int(struct.unpack_from(form, self._machine.memory.content, at - BASE)[0])

    def _transform(self, arguments: Sequence[int]) -> None:
        self.frames += 1
        self._work.update(_FRAME)

    def _convolve(self, arguments: Sequence[int]) -> None:
        channels = self._read("<H", arguments[0] + network.Filter.count)
        self._work.update({"tap": 5 * channels, "channel": channels, "moving mean": channels})

    def _multiply(self, arguments: Sequence[int]) -> None:
        product, layer, _, residual = arguments
        rows = GROUP_ROWS * self._read("B", layer + dense.Dense.groups)
        inputs = self._listed(self._read("<I", product + int(dense.Product.inputs)))
        self._work.update(pair=rows // 2 * inputs, row=rows, residual=rows * residual)

    def _advance(self, arguments: Sequence[int]) -> None:
        self._work["token"] += self._read("<I", arguments[0] + SearchState.ranked_count)

    def _listed(self, at: int) -> int:
        """How many activations the list at that address holds."""
        count = 0
        while True:
            activation, gap = struct.unpack_from("<ii", self._machine.memory.content, at - BASE)
            if gap and not activation:
                return count
            count += activation != 0
            at += 8
