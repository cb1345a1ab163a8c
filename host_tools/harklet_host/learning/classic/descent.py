"""The optimiser of both kinds of discriminative training."""

import numpy as np

from harklet_host.learning.classic.hmm import Reals

_MOMENTUM = 0.8


class Descent:
    """Momentum, over the root mean square of the steps so far. The `rate` falls to zero.

    That mean is over the `axes` of the scores, which are (streams, ENTRIES, senones).
    """

    def __init__(self, scores: Reals, rate: float, batches: int, axes: tuple[int, ...]) -> None:
        self.scores, self._rate, self._batches, self._axes = scores.copy(), rate, batches, axes
        self._velocity, self._done = np.zeros_like(scores), 0
        self._mean_square = self._velocity.mean(axis=axes)

    def step(self, downhill: Reals) -> None:
        """`downhill` is minus the gradient."""
        rate = self._rate * (1 - self._done / self._batches)
        self._done += 1
        self._velocity += (1 - _MOMENTUM) * (downhill - self._velocity)
        self._mean_square += (np.mean(downhill**2, self._axes) - self._mean_square) / self._done
        self.scores += rate * self._velocity / np.sqrt(self._mean_square + 1e-12)
