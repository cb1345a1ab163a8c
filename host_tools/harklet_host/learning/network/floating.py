"""The network in floating point, as it is trained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from harklet_host.learning.arrays import Floats
from harklet_host.learning.network.passes import (
    FILTER_BIAS,
    FILTER_RATE,
    FILTER_ROWS,
    Passes,
    Weights,
)
from harklet_host.model.filters import FEATURES, FRAMES_PER_STEP
from harklet_host.model.network import MAX_ACTIVATION, PRIOR_WEIGHT, SILENCE_BONUS, TAPS

INPUT_SCALE = np.float32(1 / 24)  # brings features near unit variance
MEAN_ACTIVATION = 12  # of those above zero, in integers. Larger ones cost more partial sums
MOST_HALVINGS = 6  # of a memory's rate: a longer one would not fill within a chunk
_STEEPNESS = 3  # of the sigmoid that bounds the halvings
_FOLLOWING = 0.01  # of the way that a ceiling moves in a batch
_FIRST_CEILING = 10.0


@dataclass(frozen=True)
class Shape:
    channels: int
    delays: list[int]  # one for each block: the steps that it looks ahead
    narrow: int


def halving_logits(halvings: NDArray[np.uint8]) -> Floats:
    """Parameters whose `FloatNetwork.halvings` round to those."""
    shares = np.clip(halvings / MOST_HALVINGS, 0.01, 0.99)
    return np.asarray(logit(shares) / _STEEPNESS, np.float32)


class FloatNetwork:
    """`parameters` are the weights, but that a filter's last row is the logit of its halvings.

    Activations meet a ceiling, as in the firmware, so that it learns only what integers hold.
    """

    def __init__(
        self, parameters: Weights, delays: list[int], ceilings: Floats, log_prior: Floats
    ) -> None:
        self.parameters, self.delays = parameters, delays
        self.ceilings, self.log_prior = ceilings, log_prior
        self.delay = sum(delays)
        self.filtered = range(1, len(delays) + 2)  # the layers that have a filter
        self.last = len(delays) + 2
        self.passes = Passes(delays)

    @classmethod
    def fresh(cls, shape: Shape, log_prior: Floats) -> "FloatNetwork":
        rng, channels = np.random.default_rng(0), shape.channels
        sizes = [FEATURES * FRAMES_PER_STEP, *[channels] * (len(shape.delays) + 1), shape.narrow]
        drawn: dict[tuple[str, int], Any] = {}
        for layer, (inputs, rows) in enumerate(
            zip(sizes, [*sizes[1:], len(log_prior)], strict=True)
        ):
            drawn["weight", layer] = rng.normal(0, 0.55 / inputs**0.5, (rows, inputs))
            drawn["bias", layer] = np.zeros(rows)
        for layer, delay in enumerate([*shape.delays, 0], 1):
            taps = drawn["filter", layer] = rng.normal(0, 0.3, (FILTER_ROWS, channels))
            taps[TAPS - 1 - delay] += rng.choice([-0.6, 0.6], channels)
            taps[FILTER_BIAS], taps[FILTER_RATE] = 0, rng.uniform(-1, 1, channels)
        parameters = {key: values.astype(np.float32) for key, values in drawn.items()}
        ceilings = np.full(len(shape.delays) + 1, _FIRST_CEILING, np.float32)
        return cls(parameters, shape.delays, ceilings, log_prior)

    def arrays(self) -> dict[str, Any]:
        named = {f"{kind}-{layer}": values for (kind, layer), values in self.parameters.items()}
        return named | {"ceilings": self.ceilings, "log_prior": self.log_prior}

    def halvings(self, layer: int) -> Floats:
        """Of each channel's rate: its memory is of about 2 to that power steps."""
        logits = self.parameters["filter", layer][FILTER_RATE]
        return np.asarray(expit(_STEEPNESS * logits) * MOST_HALVINGS)

    def weights(self) -> Weights:
        weights = self.parameters | {("weight", 0): self.parameters["weight", 0] * INPUT_SCALE}
        for layer in self.filtered:
            rates = 2 ** -self.halvings(layer)
            weights["filter", layer] = np.vstack([weights["filter", layer][:FILTER_RATE], rates])
        return weights

    def forward(self, features: Floats) -> Floats:
        """Logits to learn from, `delay` steps late. Each ceiling follows its usual activation."""
        logits = self.passes.forward(self.weights(), self.ceilings, features)
        for layer in self.filtered:
            active = self.passes.inputs[layer][0]
            usual = active.sum() / (np.count_nonzero(active > 0) + 1)
            wanted = usual * MAX_ACTIVATION / MEAN_ACTIVATION
            self.ceilings[layer - 1] += _FOLLOWING * (wanted - self.ceilings[layer - 1])
        return logits

    def backward(self, gradient: Floats) -> Weights:
        found = self.passes.backward(gradient)
        found["weight", 0] *= INPUT_SCALE
        for layer in self.filtered:
            halvings = self.halvings(layer)
            by_logit = _STEEPNESS * halvings * (1 - halvings / MOST_HALVINGS)
            found["filter", layer][FILTER_RATE] *= -np.log(2) * 2**-halvings * by_logit
        return found

    def prior_offsets(self) -> Floats:
        """What is taken from each logit to make it a score."""
        offsets = np.float32(PRIOR_WEIGHT) * self.log_prior
        offsets[0] -= SILENCE_BONUS
        return offsets

    def scores(self, features: Floats, weights: Weights | None = None) -> Floats:
        """Of one recording, in nats, in step with its features. Any thread may call it."""
        padded = np.concatenate([features, features[[-1] * self.delay]])
        logits = Passes(self.delays).forward(weights or self.weights(), self.ceilings, padded[None])
        return np.asarray(logits[0, self.delay :] - self.prior_offsets())
