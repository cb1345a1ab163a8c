"""A network whose passes see only what the firmware's integers can hold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harklet.table.graph_format import NAT
from harklet_host.learning.arrays import Floats
from harklet_host.learning.network import rounding
from harklet_host.learning.network.floating import INPUT_SCALE, FloatNetwork, halving_logits
from harklet_host.learning.network.passes import FILTER_BIAS, FILTER_RATE, Weights
from harklet_host.model import network as integer
from harklet_host.model.network import MAX_ACTIVATION, SCORE_WEIGHT, TAPS

_WEIGHT_RMS = 0.15  # about that of every layer after training, so that a learning rate carries over
_JUST_UNDER = 1 - 1e-5  # so that no error of arithmetic takes a scale of 255 over its limit


@dataclass(frozen=True)
class Resolution:
    """How many of the firmware's units make a 1 of the floating-point network."""

    stream: float
    activations: list[float]  # for each filter
    narrow: float

    def of_input(self, layer: int) -> float:
        return [float(1 / INPUT_SCALE), *self.activations, self.narrow][layer]

    def of_output(self, layer: int) -> float:
        return [*[self.stream] * len(self.activations), self.narrow, NAT * SCORE_WEIGHT][layer]


class QuantisedNetwork:
    """Trains `network`'s own parameters, with straight-through gradients.

    A weight is a code times its row's scale. In the columns that are `rounded`, the code acts as
    the codebook's nearest entry. Each row's "stretch" is the log of a factor on its scale.
    """

    def __init__(
        self, network: FloatNetwork, resolution: Resolution, codebook: Floats, scales: list[Floats]
    ) -> None:
        self.network, self.resolution = network, resolution
        self.codebook, self.scales = codebook, scales  # those are (rows, 1)
        self.delay, self.layers = network.delay, range(network.last + 1)
        stretches = {("stretch", layer): np.zeros_like(scales[layer]) for layer in self.layers}
        self.parameters = network.parameters | stretches
        self.rounded = [np.ones(self.codes(layer).shape[1], np.bool_) for layer in self.layers]
        network.ceilings[:] = MAX_ACTIVATION / np.array(resolution.activations)

    @classmethod
    def of(cls, integers: integer.Network) -> "QuantisedNetwork":
        """The inverse of `integers`. Its priors are even."""
        blocks = [*integers.blocks, integers.narrowing]
        layers = [integers.first, *(block.dense for block in blocks), integers.last]
        first, *middle, last = (
            float(np.std(integers.codebook[own.indices] * (own.scales[:, None] / 2**own.shift)))
            / _WEIGHT_RMS
            for own in layers
        )
        stream, narrow = first / float(INPUT_SCALE), NAT * SCORE_WEIGHT / last
        outputs = [*[stream] * len(integers.blocks), narrow]
        resolution = Resolution(stream, np.divide(outputs, middle).tolist(), narrow)
        parameters: dict[tuple[str, int], NDArray[Any]] = {}
        scales = []
        for layer, dense in enumerate(layers):
            out = resolution.of_output(layer)
            gain = _JUST_UNDER * resolution.of_input(layer) / out / 2**dense.shift
            scales.append((np.maximum(dense.scales[:, None], 0.25) * gain).astype(np.float32))
            parameters["weight", layer] = integers.codebook[dense.indices] * scales[layer]
            parameters["bias", layer] = (dense.biases - 0.5) / out
        for layer, own in enumerate((block.filter for block in blocks), 1):
            taps, unit = own.taps * 0.5**own.shifts * resolution.stream, resolution.of_input(layer)
            rows = [taps / unit, (own.biases - 0.5) / unit, halving_logits(own.halvings)]
            parameters["filter", layer] = np.vstack(rows)
        network = FloatNetwork(
            {key: np.ascontiguousarray(own, np.float32) for key, own in parameters.items()},
            [block.delay for block in integers.blocks],
            np.empty(len(blocks), np.float32),
            np.zeros(len(integers.last.biases), np.float32),
        )
        network.parameters["bias", network.last] += network.prior_offsets()
        return cls(network, resolution, np.sort(integers.codebook).astype(np.float32), scales)

    def arrays(self) -> dict[str, Any]:
        stretches = {f"stretch-{n}": self.parameters["stretch", n] for n in self.layers}
        rounded = {f"rounded-{n}": self.rounded[n] for n in self.layers}
        return {**self.network.arrays(), **stretches, **rounded}

    def codes(self, layer: int) -> Floats:
        """As yet unrounded."""
        return self.parameters["weight", layer] / self.scales[layer]

    def _dense(self, layer: int) -> integer.Dense:
        out = self.resolution.of_output(layer)
        scales = self.scales[layer] * np.exp(self.parameters["stretch", layer])
        scales = scales[:, 0] * out / self.resolution.of_input(layer)
        shift = int(np.floor(np.log2(255 / scales.max())))
        biases = self.parameters["bias", layer]
        if layer == self.network.last:
            biases = biases - self.network.prior_offsets()
        return integer.Dense(
            rounding.nearest(self.codes(layer), self.codebook),
            np.rint(scales * 2.0**shift).astype(np.uint8),
            np.rint(biases * out + 0.5).astype(np.int16),  # as `>>` rounds down
            shift,
        )

    def _filter(self, layer: int) -> integer.Filter:
        rows = self.parameters["filter", layer] * self.resolution.of_input(layer)
        taps = rows[:TAPS] / self.resolution.stream
        shifts = np.floor(np.log2(127.49 / (np.abs(taps).max(axis=0) + 1e-9))).clip(0, 24)
        return integer.Filter(
            np.rint(taps * 2**shifts).astype(np.int8),
            np.rint(self.network.halvings(layer)).astype(np.uint8),
            shifts.astype(np.uint8),
            np.rint(rows[FILTER_BIAS] + 0.5).astype(np.int16),
        )

    def weights(self) -> Weights:
        weights, resolution = {}, self.resolution
        for layer in self.layers:
            dense = self._dense(layer)
            codes = np.where(self.rounded[layer], self.codebook[dense.indices], self.codes(layer))
            gain = (resolution.of_input(layer) if layer else 1) / resolution.of_output(layer)
            scales = dense.scales[:, None] * np.float32(gain / 2**dense.shift)
            weights["weight", layer] = codes * scales
            weights["bias", layer] = self.parameters["bias", layer]
        for layer in self.network.filtered:
            own, unit = self._filter(layer), resolution.of_input(layer)
            taps = own.taps * 0.5**own.shifts * resolution.stream
            rows = [taps / unit, (own.biases - 0.5) / unit, 0.5**own.halvings]
            weights["filter", layer] = np.vstack(rows, dtype=np.float32)
        return weights

    def forward(self, features: Floats) -> Floats:
        self._weights = self.weights()
        return self.network.passes.forward(self._weights, self.network.ceilings, features)

    def scores(self, features: Floats) -> Floats:
        """Of one recording, in step with its features, in nats as the firmware weighs them."""
        return self.network.scores(features, self.weights()) * np.float32(SCORE_WEIGHT)

    def backward(self, gradient: Floats) -> Weights:
        found = self.network.passes.backward(gradient)
        for layer in self.layers:
            by_scale = found["weight", layer] * self._weights["weight", layer]
            found["stretch", layer] = by_scale.sum(axis=1, keepdims=True)
        found["weight", 0] *= INPUT_SCALE
        for layer in self.network.filtered:
            found["filter", layer][FILTER_RATE] = 0
        return found

    def integers(self) -> integer.Network:
        *blocks, narrowing = (
            integer.Block(self._filter(layer), self._dense(layer), delay)
            for layer, delay in zip(self.network.filtered, [*self.network.delays, 0], strict=True)
        )
        first, last = self._dense(0), self._dense(self.network.last)
        return integer.Network(self.codebook.astype(np.int8), first, blocks, narrowing, last)
