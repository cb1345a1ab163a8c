"""Fine-tunes a model's integer network on a little speech, so that it forgets little."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.special import softmax

from harklet_host.learning.alignment import senone_map
from harklet_host.learning.arrays import Floats, States
from harklet_host.learning.network.objective import Objective
from harklet_host.learning.network.passes import FILTER_BIAS, Weights
from harklet_host.learning.network.quantised import QuantisedNetwork
from harklet_host.learning.network.training import Batch, Schedule, train
from harklet_host.model.filters import FEATURES
from harklet_host.model.network import PRIOR_WEIGHT, TAPS, Network
from harklet_host.model.units import Units

_TYPICAL_BATCHES = 6  # from which the priors and the step sizes are estimated
_PRIOR_ROUNDS = 6
# In typical weights. One must go halfway to another entry of the codebook to have any effect.
_WEIGHT_STEP = 2.5

# Two regularisers, each a KL divergence from the original network's posteriors.
_SPEECH_KL_SHARE = 0.35  # of the loss on the speech
# Without the second, a few words said often teach the network to hear any speech as those words.
_REVERSED_CHUNKS = 4  # of each batch, which are also played backwards
_REVERSED_KL_WEIGHT = 3.0


def fine_tune(
    network: Network,
    units: Units,
    states: States,
    batches: Iterator[Batch],
    schedule: Schedule,
    regularisation: float,
) -> Network:
    """`states` are those of all the speech. `regularisation` is from 0 to 1."""
    typical = list(islice(batches, _TYPICAL_BATCHES))
    learner = _Learner(network, units, typical, regularisation)
    objective = Objective(units, states, learner.offsets / np.float32(PRIOR_WEIGHT))
    train(learner, objective, lambda seed: chain(typical, batches), schedule)
    return learner.integers()


class _Learner:
    """Its `parameters` are changes to the original network, each in units of its step size."""

    def __init__(
        self, network: Network, units: Units, typical: list[Batch], regularisation: float
    ) -> None:
        self._original, self._tuned = QuantisedNetwork.of(network), QuantisedNetwork.of(network)
        self._original_weights = self._original.weights()
        self.delay, self._regularisation = network.delay, regularisation
        logits = self._original_logits(np.concatenate([batch.features for batch in typical]))
        states = np.stack([own.state_of_each_step() for batch in typical for own in batch.targets])
        senones = senone_map(units)[states[:, : states.shape[1] - self.delay]]
        self.offsets = _prior_offsets(np.concatenate(logits[:, self.delay :]), senones.ravel())
        self._step_sizes = _step_sizes(self._original, self._original_weights)
        self.parameters = {
            key: np.zeros_like(self._original.parameters[key]) for key in self._step_sizes
        }

    def arrays(self) -> dict[str, Any]:
        return {f"{kind}-{layer}": change for (kind, layer), change in self.parameters.items()}

    def forward(self, features: Floats) -> Floats:
        chunks = features[-_REVERSED_CHUNKS:]
        backwards = chunks.reshape(len(chunks), -1, FEATURES)[:, ::-1].reshape(chunks.shape)
        both = np.concatenate([features, backwards])
        new, old = self._changed().forward(both), self._original_logits(both)
        for logits in new, old:
            logits[: len(features)] += self.offsets
        self._kl_gradient = softmax(new, axis=2) - softmax(old, axis=2)
        return new[: len(features)]

    def backward(self, gradient: Floats) -> Weights:
        total, share = self._kl_gradient, _SPEECH_KL_SHARE * self._regularisation
        speech, backwards = np.split(total, [len(gradient)])
        speech[:] = share * speech + (1 - share) * gradient
        backwards *= _REVERSED_KL_WEIGHT * self._regularisation
        total[:, : self.delay] = 0
        found = self._tuned.backward(total)
        return {key: found[key] * size for key, size in self._step_sizes.items()}

    def integers(self) -> Network:
        return self._changed().integers()

    def _changed(self) -> QuantisedNetwork:
        for key, size in self._step_sizes.items():
            self._tuned.parameters[key][:] = (
                self._original.parameters[key] + size * self.parameters[key]
            )
        return self._tuned

    def _original_logits(self, features: Floats) -> Floats:
        network = self._original.network
        return network.passes.forward(self._original_weights, network.ceilings, features)


def _prior_offsets(logits: Floats, senones: States) -> Floats:
    """With which the logits give each senone as often as the speech holds it.

    Tuning then has nothing to gain from which sounds the speech happens to hold or to lack.
    """
    counts = np.bincount(senones, minlength=logits.shape[1])
    offsets: Floats = (PRIOR_WEIGHT * np.log(counts + counts.mean() * 0.05)).astype(np.float32)
    for _ in range(_PRIOR_ROUNDS):
        offsets += np.log((counts + 2) / (softmax(logits + offsets, axis=1).sum(axis=0) + 2))
    return offsets


def _step_sizes(original: QuantisedNetwork, weights: Weights) -> Weights:
    """Each parameter's natural scale, by the network's last forward pass.

    The last layer has none: it could only learn which senones the speech happens to hold.
    """
    network, sizes = original.network, {}
    for layer in range(network.last):
        typical_weights = original.scales[layer] * original.codes(layer).std()
        sizes["weight", layer] = _WEIGHT_STEP * typical_weights
        sizes["stretch", layer] = np.ones_like(typical_weights)
        outputs = network.passes.inputs[layer] @ weights["weight", layer].T
        sizes["bias", layer] = outputs.std(axis=(0, 1))
    for layer in network.filtered:
        rows, active = original.parameters["filter", layer], network.passes.inputs[layer]
        size = sizes["filter", layer] = np.zeros_like(rows)
        size[:TAPS] = np.sqrt(np.mean(rows[:TAPS] ** 2, axis=0))
        size[FILTER_BIAS] = active[active > 0].mean()
    return sizes
