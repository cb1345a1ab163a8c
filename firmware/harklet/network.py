"""The network scorer: a step's features in, a cost for every senone out.

Its sections are the codebook, the first dense layer, a filter and a dense layer for each
block and for the narrowing, and the last dense layer.
"""

from struct import pack_into, unpack_from

from .kernels import DSP, THUMB
from .portable import address, allocate, const
from .table import Table, TableError

if DSP:
    from .kernels.activations_thumb import gather
    from .kernels.dense_thumb import to_costs
    from .kernels.layers_dsp import convolve, multiply
elif THUMB:
    from .kernels.activations_thumb import convolve, gather
    from .kernels.dense_thumb import multiply, to_costs
else:
    from .kernels.activations import convolve, gather
    from .kernels.dense import multiply, to_costs

MAX_INPUTS = const(256)
MAX_DELAY = const(3)

_FEATURES = const(99)
_PAIRS = const(1024)  # bytes


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

    def __init__(self, table: Table, features_at: int) -> None:
        self._sections = sections = table.sections(b"NETW")
        self._senones: int = table.model["senones"]
        channels, self._narrow, rows, self.delay = _validate(sections, self._senones)
        filters = sections[2:-1:2]
        self._past = allocate(8 * channels * len(filters))
        self._stream = allocate(2 * max(rows, channels, self._narrow))
        self.costs = allocate(self._senones)
        inputs = max(_FEATURES, channels, self._narrow)
        runs = inputs // 8 + 1
        self._work = allocate(32 * runs + _PAIRS + 8 * (inputs + runs))

        self.costs_at = address(self.costs)
        self._features_at = features_at
        self._stream_at = address(self._stream)
        self._pairs_at = address(self._work) + 32 * runs
        self._first_at = address(sections[1])
        self._last_at = address(sections[-1])
        self._blocks = [
            (
                address(taps),
                address(self._past) + 8 * channels * n,
                address(sections[3 + 2 * n]),
                int(n < len(filters) - 1),  # the narrowing has no residual
            )
            for n, taps in enumerate(filters)
        ]
        codes = unpack_from("16b", sections[0])
        for pair in range(256):
            low = codes[pair & 15]
            pack_into("<hh", self._work, 32 * runs + 4 * pair, low, codes[pair >> 4] - (low < 0))
        self.reset()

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
        pairs = self._pairs_at
        entries = pairs + _PAIRS
        stream = self._stream_at
        gather(_FEATURES, entries, self._features_at, 0)
        multiply(0, pairs, self._first_at, stream)
        for taps, past, weights, residual in self._blocks:
            convolve(taps, past, stream, entries)
            multiply(residual, pairs, weights, stream)
        gather(self._narrow, entries, stream, 1)
        multiply(0, pairs, self._last_at, stream)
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
