"""What all training descends: cross-entropy, mixed with boosted lattice-free MMI."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harklet_host.learning.alignment import senone_map
from harklet_host.learning.arrays import Flags, Floats, Indices, States, compiled
from harklet_host.learning.cores import in_threads
from harklet_host.learning.network import sequence
from harklet_host.learning.network.lanes import (
    LANES,
    aligned_floats,
    load,
    spread,
    store,
    where_less,
)
from harklet_host.model.network import PRIOR_WEIGHT
from harklet_host.model.units import Units

LEAST_CHANCE = np.float32(1e-10)  # a floor under each senone's, so that some path always remains
_LOWEST_LOGIT = -30.0  # below the best. Far lower ones would give slow, subnormal numbers
_BOOST = 1.0  # nats a step, by which the true phones must beat the others
_SILENCE_PRIOR = 0.02  # well under its true share, or words would eat into the pauses and noises


@dataclass(frozen=True)
class Target:
    """What a chunk holds. `states[n]` is heard from step `edges[n]` to step `edges[n + 1]`."""

    states: States
    edges: Floats
    taught: Flags  # for each step: whether the network can know what it should give

    def until(self, step: int) -> "Target":
        return Target(self.states, self.edges, self.taught[:step])

    def state_of_each_step(self) -> States:
        return self.states[np.searchsorted(self.edges, np.arange(len(self.taught)) + 0.5) - 1]


@compiled
def _less_the_best(logits: Floats) -> None:
    groups, best = logits.shape[1] // LANES, np.empty(LANES, np.float32)
    for row in logits:
        top = load(row, 0)
        for g in range(1, groups):
            top = where_less(top, load(row, g), load(row, g), top)
        store(best, 0, top)
        highest = best[0]
        for value in best:
            highest = max(highest, value)
        top, lowest = spread(highest), spread(_LOWEST_LOGIT)
        for g in range(groups):
            below = load(row, g) - top
            store(row, g, where_less(below, lowest, lowest, below))


@compiled
def _normalise(values: Floats) -> None:
    for t in range(len(values)):
        total = np.float32(0)
        for senone in range(values.shape[1]):
            total += values[t, senone]
        scale = np.float32(1) / total
        for senone in range(values.shape[1]):
            values[t, senone] = max(values[t, senone] * scale, LEAST_CHANCE)


def softmax(logits: Floats) -> None:
    """In place, for (steps, senones). No chance is under LEAST_CHANCE."""
    _less_the_best(logits)
    np.exp(logits, out=logits)
    _normalise(logits)


@compiled
def _boosted_likelihoods(
    chances: Floats, gains: Floats, senones: Indices, posteriors: Floats, out: Floats
) -> None:
    """Of LANES chunks' last steps, into (steps, senones, LANES). An untaught step favours none."""
    for t in range(len(out)):
        for lane in range(LANES):
            row = chances[lane, t - len(out)]
            for senone in range(len(gains)):
                out[t, senone, lane] = row[senone]
        for senone in range(len(gains)):
            store(out[t], senone, load(out[t], senone) * spread(gains[senone]))
        for lane in range(LANES):
            total = 0.0
            for k in range(sequence.WIDTH):
                if posteriors[lane, t, k] > 1e-3:
                    total += posteriors[lane, t, k]
                    out[t, senones[lane, t, k], lane] *= np.exp(-_BOOST * posteriors[lane, t, k])
            if total == 0:
                out[t, :, lane] = 1


@compiled
def _mix_in(chances: Floats, posteriors: Floats, share: np.float32) -> None:
    """Move LANES chunks' `chances` by `share` toward the denominator's `posteriors`.

    A senone at the least chance is left out. Pushing it further down would change no likelihood,
    so the push would never end, and the network would diverge.
    """
    steps, senones, _ = posteriors.shape
    scales, moved = np.empty(LANES, np.float32), np.empty((LANES, senones), np.float32)
    for t in range(steps):
        total = spread(1e-20)  # what leaked is not in it
        for senone in range(senones):
            total = total + load(posteriors, t * senones + senone)
        store(scales, 0, spread(share) / total)
        for senone in range(senones):
            for lane in range(LANES):
                moved[lane, senone] = posteriors[t, senone, lane]
        for lane in range(LANES):
            row, own, kept = chances[lane, t - steps], moved[lane], np.float32(1)
            for senone in range(senones):
                own[senone] *= scales[lane] * np.float32(row[senone] > LEAST_CHANCE)
                kept -= own[senone]
            for senone in range(senones):
                row[senone] = row[senone] * kept + own[senone]


@compiled
def _less_the_truth(chances: Floats, senones: Indices, posteriors: Floats) -> None:
    for t in range(len(chances)):
        if posteriors[t].sum() == 0:
            chances[t] = 0
        for k in range(sequence.WIDTH):
            chances[t, senones[t, k]] -= posteriors[t, k]


class Objective:
    """The senones' priors and the denominator's bigram come from `states`, so are not learned."""

    def __init__(self, units: Units, states: States, log_prior: Floats | None = None) -> None:
        self._phones, self._senone_of = len(units.phones), senone_map(units)
        self._joins, self._chances = sequence.phone_bigram(states, units)
        self.log_prior = self._counted_prior(states) if log_prior is None else log_prior
        self._rooms: dict[tuple[int, int], tuple[Floats, Floats, Floats]] = {}

    def _counted_prior(self, states: States) -> Floats:
        senones = -(-(int(self._senone_of.max()) + 1) // LANES) * LANES
        counts = np.bincount(self._senone_of[states], minlength=senones) + 10.0
        counts[0] = min(counts[0], counts.sum() * _SILENCE_PRIOR)
        return np.asarray(np.log(counts / counts.sum()), np.float32)

    def descend(self, logits: Floats, targets: Sequence[Target], mmi_share: float) -> float:
        """Turn `logits` into the loss's gradient there. Returns the mean cross-entropy.

        They are (chunks, steps, senones), and may come some steps later than the targets.
        MMI needs a multiple of LANES chunks.
        """
        groups = [slice(first, first + LANES) for first in range(0, len(targets), LANES)]

        def descend(group: slice) -> tuple[float, float]:
            return self._descend(logits[group], targets[group], mmi_share)

        surprise, steps = np.sum(list(in_threads(descend, groups)), axis=0)
        return float(surprise / (steps + 1e-9))

    def _descend(
        self, logits: Floats, targets: Sequence[Target], mmi_share: float
    ) -> tuple[float, float]:
        """For up to LANES chunks. Returns the summed cross-entropy, and the steps in it."""
        delay = logits.shape[1] - len(targets[0].taught)
        logits[:, :delay] = 0
        chances, gains = logits[:, delay:], np.exp(-np.float32(PRIOR_WEIGHT) * self.log_prior)
        shape = (*chances.shape[:2], sequence.WIDTH)
        senones, posteriors = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for n, target in enumerate(targets):
            softmax(chances[n])
            graph = target.taught, target.states, target.edges, self._senone_of, self._phones
            senones[n], posteriors[n] = sequence.numerator_posteriors(chances[n], gains, *graph)
            posteriors[n, ~target.taught] = 0
        surprise = -np.log(np.take_along_axis(chances, senones, axis=2))
        if mmi_share:
            likelihoods, forward, denominator = self._room(*chances.shape[1:])
            _boosted_likelihoods(logits, gains, senones, posteriors, likelihoods)
            sequence.denominator_posteriors(
                likelihoods, self._joins, self._chances, forward, denominator
            )
            # Sums that overflowed would spoil the whole batch.
            denominator[..., ~np.isfinite(denominator[0].sum(axis=0))] = 0
            _mix_in(logits, denominator, np.float32(mmi_share))
        for n in range(len(targets)):
            _less_the_truth(chances[n], senones[n], posteriors[n])
        return float(np.vdot(surprise, posteriors)), float(posteriors.sum())

    def _room(self, steps: int, senones: int) -> tuple[Floats, Floats, Floats]:
        """Each thread has its own."""
        if (key := (steps, threading.get_ident())) not in self._rooms:
            likelihoods = aligned_floats((steps, senones, LANES))
            forward = aligned_floats((steps + 1, len(self._joins), 2, LANES))
            self._rooms[key] = likelihoods, forward, aligned_floats(likelihoods.shape)
        return self._rooms[key]
