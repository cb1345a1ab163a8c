"""The network's forward and backward pass in floating point. `model.network` has its shape.

Dense layer 0 is the first. Layers from 1 on have a filter before them, but for the last. A block
is run one chunk at a time, so that its values stay in the cache.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from harklet_host.learning.arrays import Floats, compiled
from harklet_host.learning.cores import in_threads
from harklet_host.learning.network.lanes import (
    LANES,
    aligned_floats,
    load,
    spread,
    store,
    where_less,
)
from harklet_host.model.network import TAPS

# By kind and layer. "weight" is (rows, inputs), and "bias" (rows). "filter" is (FILTER_ROWS,
# channels): the taps, the memory's first; their bias; and the rate at which the memory moves.
Weights = dict[tuple[str, int], Floats]
FILTER_BIAS, FILTER_RATE, FILTER_ROWS = TAPS, TAPS + 1, TAPS + 2
_NO_RESIDUAL = -1
_PART = 8  # chunks, which one thread takes through all the layers
_Result = TypeVar("_Result")


@compiled
def _filter(stream: Floats, taps: Floats, ceiling: np.float32, active: Floats) -> None:
    steps, groups = len(stream), stream.shape[1] // LANES
    zero, top = spread(0), spread(ceiling)
    for g in range(groups):
        w0, w1, w2 = load(taps, g), load(taps, groups + g), load(taps, 2 * groups + g)
        w3, w4 = load(taps, 3 * groups + g), load(taps, 4 * groups + g)
        bias, rate = load(taps, FILTER_BIAS * groups + g), load(taps, FILTER_RATE * groups + g)
        memory = x1 = x2 = x3 = x4 = zero
        for t in range(steps):
            memory = memory + (x1 - memory) * rate
            x1, x2, x3, x4 = x2, x3, x4, load(stream, t * groups + g)
            total = bias + x1 * w1 + x2 * w2 + x3 * w3 + x4 * w4 + memory * w0
            total = where_less(total, zero, zero, total)
            store(active, t * groups + g, where_less(total, top, total, top))


@compiled
def _filter_backward(
    stream: Floats,
    taps: Floats,
    ceiling: np.float32,
    active: Floats,
    gradient: Floats,
    to_taps: Floats,
    memories: Floats,
) -> None:
    """`gradient` goes from the activations' to the stream's. `memories` is (steps, LANES)."""
    steps, groups = len(stream), stream.shape[1] // LANES
    zero, top = spread(0), spread(ceiling)
    for g in range(groups):
        w0, w1, w2 = load(taps, g), load(taps, groups + g), load(taps, 2 * groups + g)
        w3, w4 = load(taps, 3 * groups + g), load(taps, 4 * groups + g)
        rate, memory = load(taps, FILTER_RATE * groups + g), zero
        for t in range(steps):
            store(memories, t, memory)  # before step t's value has reached it
            memory = memory + (load(stream, t * groups + g) - memory) * rate
        # g0 to g4 are the gradients at the filter's sum, from this step to four steps later.
        g0 = g1 = g2 = g3 = owed = zero
        d0 = d1 = d2 = d3 = d4 = to_bias = to_rate = zero
        for t in range(steps - 1, -1, -1):
            at = t * groups + g
            x, a, before = load(stream, at), load(active, at), load(memories, t)
            g1, g2, g3, g4 = g0, g1, g2, g3
            g0 = where_less(zero, a, where_less(a, top, load(gradient, at), zero), zero)
            owed = g4 * w0 + (owed - owed * rate)  # at the memory that x has just joined
            to_rate = to_rate + owed * (x - before)
            to_bias, d0 = to_bias + g0, d0 + g4 * (before + (x - before) * rate)
            d1, d2, d3, d4 = d1 + g3 * x, d2 + g2 * x, d3 + g1 * x, d4 + g0 * x
            store(gradient, at, g3 * w1 + g2 * w2 + g1 * w3 + g0 * w4 + owed * rate)
        for row, total in enumerate((d0, d1, d2, d3, d4, to_bias, to_rate)):
            store(to_taps, row * groups + g, load(to_taps, row * groups + g) + total)


@compiled
def _add(into: Floats, values: Floats) -> None:
    for at in range(values.size // LANES):
        store(into, at, load(into, at) + load(values, at))


@compiled
def _dense(inputs: Floats, transposed: Floats, bias: Floats, out: Floats) -> None:
    np.dot(inputs, transposed, out)
    groups = len(bias) // LANES
    for t in range(len(out)):
        for g in range(groups):
            store(out, t * groups + g, load(out, t * groups + g) + load(bias, g))


@compiled
def _dense_backward(inputs: Floats, gradient: Floats, to_weight: Floats, to_bias: Floats) -> None:
    _add(to_weight, np.dot(gradient.T, inputs))
    groups = len(to_bias) // LANES
    for g in range(groups):
        total = load(to_bias, g)
        for t in range(len(gradient)):
            total = total + load(gradient, t * groups + g)
        store(to_bias, g, total)


@compiled
def _block(
    stream: Floats,
    taps: Floats,
    transposed: Floats,
    bias: Floats,
    delay: int,
    ceiling: np.float32,
    active: Floats,
    out: Floats,
) -> None:
    for n in range(len(stream)):
        _filter(stream[n], taps, ceiling, active[n])
        _dense(active[n], transposed, bias, out[n])
        if delay != _NO_RESIDUAL:
            _add(out[n, delay:], stream[n, : stream.shape[1] - delay])


@compiled
def _block_backward(
    stream: Floats,
    taps: Floats,
    weight: Floats,
    delay: int,
    ceiling: np.float32,
    active: Floats,
    gradient: Floats,
    to_stream: Floats,
    to_weights: tuple[Floats, Floats, Floats],
) -> None:
    to_taps, to_weight, to_bias = to_weights
    memories = np.empty((stream.shape[1], LANES), np.float32)
    for n in range(len(stream)):
        _dense_backward(active[n], gradient[n], to_weight, to_bias)
        np.dot(gradient[n], weight, to_stream[n])
        _filter_backward(stream[n], taps, ceiling, active[n], to_stream[n], to_taps, memories)
        if delay != _NO_RESIDUAL:
            _add(to_stream[n], gradient[n, delay:])


@compiled
def _plain(inputs: Floats, transposed: Floats, bias: Floats, out: Floats) -> None:
    for n in range(len(inputs)):
        _dense(inputs[n], transposed, bias, out[n])


@compiled
def _plain_backward(
    inputs: Floats,
    weight: Floats,
    onward: bool,
    gradient: Floats,
    to_inputs: Floats,
    to_weights: tuple[Floats, Floats],
) -> None:
    for n in range(len(inputs)):
        _dense_backward(inputs[n], gradient[n], *to_weights)
        if onward:
            np.dot(gradient[n], weight, to_inputs[n])


class Passes:
    """Values are (chunks, steps, channels). Each holds until the next `forward`."""

    def __init__(self, delays: Sequence[int]) -> None:
        self._delays = dict(enumerate([*delays, _NO_RESIDUAL], 1))
        self._last = len(delays) + 2
        self._buffers: dict[tuple[str, int, int], Floats] = {}
        self.inputs: list[Floats] = []  # of each dense layer
        self.outputs: list[Floats] = []

    def _buffer(self, name: str, layer: int, width: int) -> Floats:
        """Kept between passes, since fresh pages would cost more than the arithmetic."""
        chunks, steps, _ = self.inputs[0].shape
        size, key = chunks * steps * width, (name, layer, width)
        if len(self._buffers.get(key, ())) < size:
            self._buffers[key] = aligned_floats((size,))
        return self._buffers[key][:size].reshape(chunks, steps, width)

    def _in_parts(self, work: Callable[[slice], _Result]) -> list[_Result]:
        chunks = len(self.inputs[0])
        parts = [slice(first, first + _PART) for first in range(0, chunks, _PART)]
        return list((in_threads if len(parts) > 1 else map)(work, parts))

    def forward(self, weights: Weights, ceilings: Floats, features: Floats) -> Floats:
        """The logits, which come `sum(delays)` steps late. `ceilings` has one for each filter."""
        self._weights, self._ceilings = weights, ceilings.copy()
        self.inputs, self.outputs = [features], []
        transposed = [weights["weight", layer].T.copy() for layer in range(self._last + 1)]
        for layer, (inputs, rows) in enumerate(own.shape for own in transposed):
            if layer in self._delays:
                self.inputs.append(self._buffer("active", layer, inputs))
            elif layer:
                self.inputs.append(self.outputs[-1])
            self.outputs.append(self._buffer("output", layer, rows))

        def run(part: slice) -> None:
            for layer, weight in enumerate(transposed):
                dense = weight, weights["bias", layer]
                inputs, out = self.inputs[layer][part], self.outputs[layer][part]
                if layer in self._delays:
                    given = self.outputs[layer - 1][part], weights["filter", layer], *dense
                    _block(*given, self._delays[layer], ceilings[layer - 1], inputs, out)
                else:
                    _plain(inputs, *dense, out)

        self._in_parts(run)
        return self.outputs[-1]

    def backward(self, gradient: Floats, at_outputs: list[Floats] | None = None) -> Weights:
        """From the gradient at the logits. `at_outputs` is given that at each dense layer's."""
        weights, layers = self._weights, range(self._last + 1)
        widths = [weights["weight", layer].shape[1] for layer in layers]
        if at_outputs is None:
            gradients = [self._buffer("gradient", n % 2, widths[n]) for n in layers] + [gradient]
        else:
            gradients = [np.empty_like(own) for own in self.inputs] + [gradient]
            at_outputs += gradients[1:]

        def run(part: slice) -> Weights:
            found = {key: np.zeros_like(values) for key, values in weights.items()}
            for layer in reversed(layers):
                weight, inputs = weights["weight", layer], self.inputs[layer][part]
                to_dense = found["weight", layer], found["bias", layer]
                both = gradients[layer + 1][part], gradients[layer][part]
                if layer in self._delays:
                    given = self.outputs[layer - 1][part], weights["filter", layer], weight
                    limits = self._delays[layer], self._ceilings[layer - 1]
                    to_weights = found["filter", layer], *to_dense
                    _block_backward(*given, *limits, inputs, *both, to_weights)
                else:
                    _plain_backward(inputs, weight, layer > 0, *both, to_dense)
            return found

        total, *others = self._in_parts(run)
        for found in others:
            for key, values in found.items():
                total[key] += values
        return total
