"""The Viterbi scores of every string of phones that is one edit away from a given one.

An edit changes at most two joins between phones. So the best paths up to each phone, and onward
from it, are found once, and every edit reuses them. The topology is that of `alignment.align`.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.lexicon import Phones
from harklet_host.learning.alignment import SKIP_NATS
from harklet_host.learning.arrays import Floats
from harklet_host.model.units import Units

# (times, phones, takes): the best score of a path that is halfway through a phone at that time.
_Paths = NDArray[np.float64]

IMPOSSIBLE = -1e6  # the score of a take that is too short for the phones


class EditScorer:
    """`scores` has each take's (steps, senones), in nats."""

    def __init__(self, scores: Sequence[Floats], units: Units) -> None:
        self._units = units
        # Steps that only silence fits give the takes one length, and a silence at each end.
        shape = max(map(len, scores)) + 3, scores[0].shape[1], len(scores)
        padded = np.full(shape, IMPOSSIBLE)
        padded[:, 0] = 0
        for take, rows in enumerate(scores):
            padded[2 : 2 + len(rows), :, take] = rows
        self._sums = padded.cumsum(axis=0)

    def neighbours(self, phones: Phones) -> Iterator[tuple[Phones, float]]:
        """Each deletion, insertion and substitution, with its mean score over the takes."""
        names, chain = self._units.phones, [0, *map(self._units.phones.index, phones), 0]
        start = np.full((len(self._sums), 1, self._sums.shape[2]), -np.inf)
        start[0] = 0
        into: list[_Paths] = []  # from the start, through chain[n], to any phone
        onward: list[_Paths] = []  # from any phone, through chain[n + 1], to the end
        heads, tails = [start], [start[::-1]]  # to chain[n], and from it
        for phone, after in pairwise(chain):
            into.append(self._forward(heads[-1], phone))
            heads.append(into[-1][:, [after]])
        for before, phone in reversed(list(pairwise(chain))):
            onward.insert(0, self._backward(tails[0], phone))
            tails.insert(0, onward[0][:, [before]])

        for at in range(len(phones) + 1):
            for end in range(at, min(at + 1, len(phones)) + 1):
                means = _best(into[at] + onward[end])
                for name, mean in zip(names[1:], means[1:], strict=True):
                    yield (*phones[:at], name, *phones[end:]), mean
            if at < len(phones):
                (mean,) = _best(into[at][:, [chain[at + 2]]] + tails[at + 2])
                yield phones[:at] + phones[at + 1 :], mean

    def _forward(self, paths: _Paths, phone: int) -> _Paths:
        """From the middle of `phone` to that of each phone."""
        leaving = _stay(paths, self._sums[:, self._units.second[phone]])
        reached = np.maximum(leaving, paths - SKIP_NATS)
        return _stay(reached, self._sums[:, self._units.first[:, phone]])

    def _backward(self, paths: _Paths, phone: int) -> _Paths:
        """From the middle of `phone` back to that of each phone."""
        sums = self._sums[::-1]
        reached = _stay(paths[::-1], -sums[:, self._units.first[phone]])
        leaving = _stay(reached, -sums[:, self._units.second[:, phone]])
        return np.maximum(leaving, reached - SKIP_NATS)[::-1]


def _stay(paths: _Paths, sums: _Paths) -> _Paths:
    """After one or more steps in a state, whose scores have those running `sums`."""
    after = np.full(sums.shape, -np.inf)
    after[1:] = np.maximum.accumulate(paths - sums)[:-1] + sums[1:]
    return after


def _best(paths: _Paths) -> list[float]:
    means: list[float] = np.maximum(paths.max(axis=0), IMPOSSIBLE).mean(axis=1).tolist()
    return means
