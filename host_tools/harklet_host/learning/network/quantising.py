"""Rounds a trained network a few columns at a time, while the rest learn to make up for them."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from harklet_host.learning.arrays import Floats
from harklet_host.learning.network import rounding
from harklet_host.learning.network.floating import INPUT_SCALE, MEAN_ACTIVATION, FloatNetwork
from harklet_host.learning.network.objective import Objective, softmax
from harklet_host.learning.network.passes import Weights
from harklet_host.learning.network.quantised import QuantisedNetwork, Resolution
from harklet_host.learning.network.teacher import Teacher
from harklet_host.learning.network.training import Schedule, Source, train
from harklet_host.model import network as integer

_STREAM_PEAK = 8000  # a quarter of 16 bits
_NARROW_RMS = 24
_TYPICAL_BATCHES = 4
_ROUNDS = 24
_ROUNDING = 0.85  # the share of the batches in which some weights are still free


def _dense_inputs(network: FloatNetwork) -> list[Floats]:
    """Of the last forward pass, each as (steps, columns)."""
    features, *others = (own.reshape(-1, own.shape[-1]) for own in network.passes.inputs)
    return [features * INPUT_SCALE, *others]


def _output_gradients(network: FloatNetwork, logits: Floats) -> list[Floats]:
    """At each dense layer's output, of the cross-entropy to senones drawn from `logits`."""
    chances = logits.reshape(-1, logits.shape[-1])
    softmax(chances)
    luck = np.random.default_rng(0).random((len(chances), 1))
    chances[np.arange(len(chances)), (chances.cumsum(axis=1)[:, :-1] < luck).sum(axis=1)] -= 1
    gradients: list[Floats] = []
    network.passes.backward(logits, gradients)
    return [own.reshape(-1, own.shape[-1]) for own in gradients]


class Quantising(QuantisedNetwork):
    """All is rounded within that many `batches`. `features` are typical inputs."""

    def __init__(self, network: FloatNetwork, features: Floats, batches: int) -> None:
        self._features = features
        self._round_batches = max(int(batches * _ROUNDING) // _ROUNDS, 1)
        self._batches = np.zeros((), np.int64)
        weights = [network.parameters["weight", layer] for layer in range(network.last + 1)]
        weights[-1] -= weights[-1].mean(axis=0)  # what all senones share tells nothing
        logits = network.passes.forward(network.weights(), network.ceilings, features)
        inputs = _dense_inputs(network)
        resolution = Resolution(
            _STREAM_PEAK / max(float(np.abs(own).max()) for own in network.passes.outputs[:-2]),
            [MEAN_ACTIVATION / float(active[active > 0].mean()) for active in inputs[1:-1]],
            _NARROW_RMS / float(np.square(inputs[-1]).mean()) ** 0.5,
        )
        codebook = rounding.codebook_for(weights[1:-1])
        self._orders, self._output_covariances, scales = [], [], []
        gradients = _output_gradients(network, logits)
        for weight, given, gradient in zip(weights, inputs, gradients, strict=True):
            # The columns that matter most go first, while there are others to make up for them.
            order = np.argsort(-given.var(axis=0) * np.square(weight).mean(axis=0))
            covariance = rounding.covariance_of(given[:, order])
            scales.append(own := rounding.row_scales(weight[:, order], codebook, covariance))
            self._orders.append(order)
            self._output_covariances.append(rounding.covariance_of(gradient * own.T / own.mean()))
        super().__init__(network, resolution, codebook, scales)
        for columns in self.rounded:
            columns[:] = False

    def arrays(self) -> dict[str, Any]:
        return super().arrays() | {"batches": self._batches}

    def _round(self, share: float) -> None:
        """More columns, up to that share of them all."""
        super().forward(self._features)
        for layer, inputs in enumerate(_dense_inputs(self.network)):
            order, done = self._orders[layer], int(self.rounded[layer].sum())
            free, count = order[done:], round(share * len(order)) - done
            if count > 0:
                old, scales = self.codes(layer)[:, free], self.scales[layer]
                covariance = rounding.covariance_of(inputs)[np.ix_(free, free)]
                among_rows = self._output_covariances[layer]
                new = rounding.round_columns(old, self.codebook, covariance, count, among_rows)
                self.parameters["weight", layer][:, free] = new * scales
                self.rounded[layer][free[:count]] = True
                change = (old - new) * scales * np.exp(self.parameters["stretch", layer])
                self.parameters["bias", layer] += change @ inputs[:, free].mean(axis=0)

    def forward(self, features: Floats) -> Floats:
        rounds, within = divmod(int(self._batches), self._round_batches)
        if not within and rounds < _ROUNDS:
            self._round((rounds + 1) / _ROUNDS)
        self._batches += 1
        return super().forward(features)

    def backward(self, gradient: Floats) -> Weights:
        found = super().backward(gradient)
        for layer in self.layers:
            found["weight", layer][:, self.rounded[layer]] = 0
        return found

    def integers(self) -> integer.Network:
        self._round(1)
        return super().integers()


def quantise(
    network: FloatNetwork,
    objective: Objective | Teacher,
    source: Source,
    schedule: Schedule,
    checkpoint: Path | None = None,
    progress: "tqdm[Any] | None" = None,
) -> integer.Network:
    """Goes on training `network`, which it changes, until all of it is rounded."""
    batches = list(islice(source(schedule.seed), _TYPICAL_BATCHES))
    steps = min(batch.features.shape[1] for batch in batches)
    typical = np.concatenate([batch.features[:, :steps] for batch in batches])
    learner = Quantising(network, typical, schedule.batches)
    train(learner, objective, source, schedule, checkpoint, progress)
    return learner.integers()
