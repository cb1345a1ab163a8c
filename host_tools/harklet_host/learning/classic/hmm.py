"""Hidden Markov models in the decoder's own topology, and the forward-backward algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.alignment import SKIP_NATS

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

SILENCE = 0
_SKIP = float(np.exp(-SKIP_NATS))


@dataclass(frozen=True)
class Hmm:
    """A path starts by `enter`, follows arcs and ends by `leave`; its weight is their product.

    If it `loops`, it may also leave and enter again between any two steps.
    """

    senones: Indices  # of each state
    arcs: Indices  # (count, 2): from, to
    weights: Reals
    enter: Reals
    leave: Reals
    loops: bool


class _Builder:
    """A frontier maps the states that a path may come from to weights. State -1 is the start."""

    def __init__(self) -> None:
        self._senones: list[int] = []
        self._arcs: dict[tuple[int, int], float] = {}

    def state(
        self, senone: int, frontier: dict[int, float], stays: bool = True
    ) -> dict[int, float]:
        new = len(self._senones)
        self._senones.append(senone)
        self._arcs |= {(old, new): weight for old, weight in frontier.items()}
        if stays:
            self._arcs[new, new] = 1.0
        return {new: 1.0}

    def word(self, senones: range, frontier: dict[int, float]) -> dict[int, float]:
        """Two states for each phone, of which the second may be skipped."""
        for first in senones[::2]:
            halfway = self.state(first, frontier)
            frontier = self.state(first + 1, halfway) | dict.fromkeys(halfway, _SKIP)
        return frontier

    def finish(self, frontier: dict[int, float], loops: bool) -> Hmm:
        states = range(len(self._senones))
        inner = {arc: weight for arc, weight in self._arcs.items() if arc[0] >= 0}
        return Hmm(
            np.array(self._senones),
            np.array(list(inner), np.int64).reshape(-1, 2),
            np.array(list(inner.values())),
            np.array([self._arcs.get((-1, state), 0.0) for state in states]),
            np.array([frontier.get(state, 0.0) for state in states]),
            loops,
        )


def sentence(words: Sequence[range]) -> Hmm:
    """These words in order, each given as its senones, with or without silence around each."""
    build = _Builder()
    frontier = {-1: 1.0}
    for word in words:
        frontier = build.word(word, frontier | build.state(SILENCE, frontier))
    return build.finish(frontier | build.state(SILENCE, frontier), loops=False)


def word_loop(words: Sequence[range], background: Sequence[int] = ()) -> Hmm:
    """Any string of words, silence and background."""
    build = _Builder()
    ends: dict[int, float] = {}
    for senone in (SILENCE, *background):
        ends |= build.state(senone, {-1: 1.0}, stays=False)
    for word in words:
        ends |= build.word(word, {-1: 1.0})
    return build.finish(ends, loops=True)


def forward_backward(hmm: Hmm, likelihoods: Reals) -> tuple[float, Reals]:
    """The log of the sum over all paths, and each senone's posterior in each step.

    Both `likelihoods` and the posteriors are (steps, senones). With no path, the log is -inf.
    """
    arrays = hmm.senones, hmm.arcs, hmm.weights, hmm.enter, hmm.leave
    return _forward_backward(likelihoods, *arrays, float(hmm.loops))


@numba.njit(cache=True)
def _forward_backward(
    likelihoods: Reals,
    senones: Indices,
    arcs: Indices,
    weights: Reals,
    enter: Reals,
    leave: Reals,
    again: float,
) -> tuple[float, Reals]:
    """Each step's forward values are scaled to sum to one, so none underflows."""
    steps, states = len(likelihoods), len(senones)
    forward, scales = np.zeros((steps, states)), np.zeros(steps)
    posteriors = np.zeros(likelihoods.shape)
    log_sum, left = 0.0, 1.0
    for step in range(steps):
        now, total = forward[step], 0.0
        for arc in range(len(arcs) if step else 0):
            now[arcs[arc, 1]] += forward[step - 1, arcs[arc, 0]] * weights[arc]
        entering, left = left * (again if step else 1.0), 0.0
        for state in range(states):
            now[state] = (now[state] + entering * enter[state]) * likelihoods[step, senones[state]]
            total += now[state]
        if total == 0:
            return -np.inf, posteriors
        for state in range(states):
            now[state] /= total
            left += now[state] * leave[state]
        scales[step] = total
        log_sum += np.log(total)
    if left < 1e-280:
        return -np.inf, posteriors

    backward, emitted = leave / left, np.zeros(states)
    for step in range(steps - 1, -1, -1):
        entered = 0.0
        for state in range(states):
            posteriors[step, senones[state]] += forward[step, state] * backward[state]
            onward = backward[state] * likelihoods[step, senones[state]] / scales[step]
            emitted[state] = onward if forward[step, state] else 0.0
            entered += emitted[state] * enter[state]
        for state in range(states):
            backward[state] = again * entered * leave[state]
        for arc in range(len(arcs)):
            backward[arcs[arc, 0]] += emitted[arcs[arc, 1]] * weights[arc]
    return log_sum + np.log(left), posteriors
