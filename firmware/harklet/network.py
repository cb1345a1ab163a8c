"""The network scorer: a step's features in, a cost for every senone out.

Its sections are the codebook, the first dense layer, a filter and a dense layer for each
block and for the narrowing, and the last dense layer.
"""

from struct import pack_into, unpack_from

from .kernels import DSP, THUMB
from .portable import address, allocate, const
from .table import Table, TableError

if not THUMB:
    from .kernels.activations import convolve, gather
    from .kernels.dense import multiply, to_costs
elif DSP:
    from .kernels.activations_thumb import gather
    from .kernels.dense_thumb import to_costs
    from .kernels.layers_dsp import convolve, multiply
else:
    from .kernels.activations_thumb import convolve, gather
    from .kernels.dense_thumb import multiply, to_costs

MAX_INPUTS = const(256)
MAX_DELAY = const(3)

_FEATURES = const(99)
_ADDS = const(2)  # the byte that tells `multiply` whether a layer adds to the stream


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

    def __init__(self, table: Table, features_at: int) -> None:
        self._sections = sections = table.sections(b"NETW")
        self._senones: int = table.model["senones"]
        channels, self._narrow, rows, self.delay = _validate(sections, self._senones)
        filters = range(2, len(sections) - 1, 2)  # the last is the narrowing's
        self._past = allocate(8 * channels * len(filters))
        self._pairs = allocate(1024)
        self.costs = allocate(self._senones)
        self.costs_at = address(self.costs)
        self._features_at = features_at
        self._blocks: list[tuple[int, int, int]] = []
        for n in filters:
            past_at = address(self._past) + 8 * channels * len(self._blocks)
            self._blocks.append((address(sections[n]), past_at, address(sections[n + 1])))
            sections[n + 1][_ADDS] = n != filters[-1]
        sections[1][_ADDS] = sections[-1][_ADDS] = 0
        codes = unpack_from("16b", sections[0])
        for pair in range(256):
            low = codes[pair & 15]
            pack_into("<hh", self._pairs, 4 * pair, low, codes[pair >> 4] - (low < 0))

        # The scratch holds each run's sums, the list of activations, and the stream.
        inputs = max(_FEATURES, channels, self._narrow)
        self._list_offset = 32 * (inputs // 8 + 1)
        self._stream_offset = self._list_offset + 8 * (inputs + inputs // 8 + 1)
        self.scratch_bytes = self._stream_offset + 2 * max(rows, inputs)
        self.borrow(allocate(self.scratch_bytes))
        self.reset()

    def borrow(self, scratch: "bytearray | memoryview") -> None:
        """Work in that buffer, of at least `scratch_bytes`. Nothing in it outlives a step."""
        self._scratch = scratch
        at, sections = address(scratch), self._sections
        self._places = (
            at + self._list_offset,
            at + self._stream_offset,
            address(self._pairs),
            address(sections[1]),
            address(sections[-1]),
        )

    def reset(self) -> None:
        """Forget the steps so far."""
        past = memoryview(self._past)
        past[:2] = b"\x00\x80"
        done = 2
        while done < len(past):
            more = min(done, len(past) - done)
            past[done : done + more] = past[:more]
            done += more

    def step(self) -> None:
        entries, stream, pairs, first, last = self._places
        gather(_FEATURES, entries, self._features_at, 0)
        multiply(entries, pairs, first, stream)
        for taps, past, weights in self._blocks:
            convolve(taps, past, stream, entries)
            multiply(entries, pairs, weights, stream)
        gather(self._narrow, entries, stream, 1)
        multiply(entries, pairs, last, stream)
        to_costs(self._senones, stream, self.costs_at)


def _require(sound: object) -> None:
    if not sound:
        raise TableError("damaged (its network)")


def _rows(weights: bytearray, inputs: int) -> int:
    _require(inputs <= MAX_INPUTS and weights[0] and len(weights) > 4 and weights[1] < 32)
    _require(len(weights) == 4 + weights[0] * (8 * inputs + 48))
    return 16 * weights[0]


def _validate(sections: list[bytearray], senones: int) -> tuple[int, int, int, int]:
    """The widths of the stream, the narrowing and the scores, and the delay."""
    _require(len(sections) >= 5 and len(sections) & 1 and len(sections[0]) == 16)
    _require(max(map(abs, unpack_from("16b", sections[0]))) <= 31)
    channels = rows = _rows(sections[1], _FEATURES)
    total = 0
    for n in range(2, len(sections) - 1, 2):
        _require(rows == channels and len(sections[n]) == 4 + 8 * channels)
        count, delay = unpack_from("<HH", sections[n])
        _require(count == channels and delay <= MAX_DELAY)
        total += delay
        rows = _rows(sections[n + 1], channels)
    scores = _rows(sections[-1], rows)
    _require(senones <= scores)
    return channels, rows, scores, total
