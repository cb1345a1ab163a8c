"""The integer network in real numbers, with its gradients, so that it can be tuned in numpy.

Arrays are (steps, channels). A right shift rounds down, which costs a half on average.
"""

from dataclasses import dataclass, replace

import numba
import numpy as np
from numpy.typing import NDArray

from harklet.table.graph_format import NAT
from harklet_host.learning.personal.hearing import Features
from harklet_host.model.network import MAX_ACTIVATION, TAPS, Block, Dense, Filter, Network

Floats = NDArray[np.float32]


@dataclass
class Knob:
    """Tunable numbers. `unit` is the size of a change that matters, and `slope` their gradient."""

    value: Floats
    low: float
    high: float
    unit: Floats | float = 1.0
    slope: Floats | float = 0.0

    @classmethod
    def of(cls, integers: NDArray[np.integer]) -> "Knob":
        limits = np.iinfo(integers.dtype)
        return cls(integers.astype(np.float32), limits.min, limits.max)


class _Dense:
    """Weights move freely, but act as the nearest entry of the codebook."""

    def __init__(self, dense: Dense, codebook: NDArray[np.int8]) -> None:
        self._dense, self._codebook = dense, codebook.astype(np.float32)
        self.weights = Knob(self._codebook[dense.indices], codebook.min(), codebook.max())
        self.scales, self.biases = Knob.of(dense.scales), Knob.of(dense.biases)
        self.weights.unit, self.scales.unit = float(self.weights.value.std()), self.scales.value + 1
        # The nearest entry, for each quarter from -128 up.
        quarters = np.arange(1024)[:, None] / 4 - 128 + 1 / 8
        self._nearest = np.abs(quarters - codebook).argmin(axis=1).astype(np.uint8)

    def _indices(self) -> NDArray[np.uint8]:
        return np.asarray(self._nearest.take((self.weights.value * 4 + 512).astype(np.intp)))

    def forward(self, inputs: Floats) -> Floats:
        self._inputs, self._codes = inputs, self._codebook.take(self._indices())
        self._sums = inputs @ self._codes.T * np.float32(0.5**self._dense.shift)
        self.outputs: Floats = self._sums * self.scales.value + (self.biases.value - 0.5)
        return self.outputs

    def backward(self, slope: Floats) -> Floats:
        self.biases.slope, self.scales.slope = (
            slope.sum(0),
            np.einsum("ij,ij->j", slope, self._sums),
        )
        slope = slope * (self.scales.value * np.float32(0.5**self._dense.shift))
        self.weights.slope = slope.T @ self._inputs
        return slope @ self._codes

    def rounded(self) -> Dense:
        scales, biases = np.rint(self.scales.value), np.rint(self.biases.value)
        return Dense(self._indices(), scales.astype("u1"), biases.astype("i2"), self._dense.shift)


@numba.njit(cache=True)
def _faded(values: Floats, rates: Floats) -> Floats:
    """Each channel's running mean, from zero."""
    means = values * rates
    for step in range(1, len(values)):
        for channel in range(len(rates)):
            means[step, channel] += means[step - 1, channel] * (1 - rates[channel])
    return means


class _Filter:
    def __init__(self, taps: Filter) -> None:
        self._filter, self._gains = taps, (0.5 ** taps.shifts.astype(float)).astype(np.float32)
        self._rates = (0.5 ** taps.halvings.astype(float)).astype(np.float32)
        self.taps, self.biases = Knob.of(taps.taps), Knob.of(taps.biases)
        self.taps.unit = np.sqrt(np.mean(self.taps.value**2, axis=0))

    def forward(self, stream: Floats) -> Floats:
        past = np.concatenate([np.zeros((TAPS - 1, stream.shape[1]), np.float32), stream])
        self._past = [past[tap : tap + len(stream)] for tap in range(TAPS)]
        self._past[0] = _faded(self._past[0], self._rates)
        self.outputs: Floats = np.tile(self.biases.value - 0.5, (len(stream), 1))
        for then, tap in zip(self._past, self.taps.value * self._gains, strict=True):
            self.outputs += then * tap
        return np.clip(self.outputs, 0, MAX_ACTIVATION)

    def backward(self, slope: Floats) -> Floats:
        slope = slope * ((self.outputs > 0) & (self.outputs < MAX_ACTIVATION))
        self.biases.slope = slope.sum(axis=0)
        self.taps.slope = self._gains * [np.einsum("ij,ij->j", slope, then) for then in self._past]
        earlier = np.zeros((len(slope) + TAPS - 1, slope.shape[1]), np.float32)
        for offset, tap in enumerate(self.taps.value * self._gains):
            owed = slope if offset else _faded(slope[::-1].copy(), self._rates)[::-1]
            earlier[offset : offset + len(slope)] += owed * tap
        return earlier[TAPS - 1 :]

    def rounded(self) -> Filter:
        taps, biases = np.rint(self.taps.value), np.rint(self.biases.value)
        return replace(self._filter, taps=taps.astype("i1"), biases=biases.astype("i2"))


class Twin:
    def __init__(self, network: Network, senones: int) -> None:
        self._network, self._senones, self.delay = network, senones, network.delay
        blocks = [*network.blocks, network.narrowing]
        self._delays = [block.delay for block in network.blocks]
        self.filters = [_Filter(block.filter) for block in blocks]
        layers = [network.first, *(block.dense for block in blocks), network.last]
        self.layers = [_Dense(dense, network.codebook) for dense in layers]

    def forward(self, features: Features) -> Floats:
        """Scores in nats, `delay` steps late."""
        first, *dense, narrowing, last = self.layers
        stream = first.forward(features.astype(np.float32) - 128)
        for taps, layer, delay in zip(self.filters, dense, self._delays, strict=False):
            after = layer.forward(taps.forward(stream)).copy()
            after[delay:] += stream[: len(stream) - delay]
            stream = after
        narrow = narrowing.forward(self.filters[-1].forward(stream))
        return np.asarray(last.forward(np.clip(narrow, -127, 127))[:, : self._senones] / NAT, "f4")

    def backward(self, slope: Floats) -> None:
        """Sets every knob's slope, from that of the scores which `forward` last gave."""
        first, *dense, narrowing, last = self.layers
        slope = np.pad(slope / NAT, ((0, 0), (0, last.outputs.shape[1] - self._senones)))
        slope = last.backward(slope) * (np.abs(narrowing.outputs) < 127)
        slope = self.filters[-1].backward(narrowing.backward(slope))
        for taps, layer, delay in list(zip(self.filters, dense, self._delays, strict=False))[::-1]:
            before = taps.backward(layer.backward(slope))
            before[: len(slope) - delay] += slope[delay:]
            slope = before
        first.backward(slope)

    def scores(self, features: Features) -> Floats:
        """In nats, and in step with the features."""
        return self.forward(np.pad(features, ((0, self.delay), (0, 0)), "edge"))[self.delay :]

    def rounded(self) -> Network:
        first, *dense, last = (layer.rounded() for layer in self.layers)
        *blocks, narrowing = (
            Block(taps.rounded(), layer, delay)
            for taps, layer, delay in zip(self.filters, dense, [*self._delays, 0], strict=True)
        )
        return replace(self._network, first=first, blocks=blocks, narrowing=narrowing, last=last)
