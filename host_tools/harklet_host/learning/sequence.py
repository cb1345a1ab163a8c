"""Lattice-free MMI: how much each senone is used by the true phones, and by all their rivals.

Both passes are forward-backward over the decoder's own topology, on likelihoods that are
rescaled each step. The rivals' arrays end in an axis of chunks, which move in one vector.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.alignment import SKIP_NATS
from harklet_host.learning.lanes import LANES, load, spread, store
from harklet_host.model.units import Units

Floats = NDArray[np.float32]

# A floor under each senone's chance, so that some path always remains. In 64 bits it would lie
# just below a chance that was raised to it.
LEAST_CHANCE = np.float32(1e-10)
_SKIP = float(np.exp(-SKIP_NATS))
_SLACK_STEPS = 1  # how far the true path may stray from its alignment
_RAREST_JOIN = 1e-5  # of all joins; rarer ones are left out, for speed
_LEAST_JOIN_CHANCE = 1e-3
_LEAK = 1e-5  # the rivals' chance to jump anywhere, which keeps every sum above zero


def phone_bigram(
    alignments: list[NDArray[np.uint16]], units: Units
) -> tuple[NDArray[np.int64], Floats]:
    """The `joins` of `rival_occupancy`, and the chance of each join's second phone."""
    phones = len(units.phones)
    states = np.concatenate(alignments).astype(np.int64)
    runs = states[np.flatnonzero(np.diff(states, prepend=-1))]
    spoken = runs[runs < phones * phones] // phones
    seen = np.bincount(spoken[:-1] * phones + spoken[1:], minlength=phones * phones)
    counts = seen.reshape(phones, phones) + 1.0
    counts[0, 0] = 0
    chances = counts / counts.sum(axis=1, keepdims=True) + _LEAST_JOIN_CHANCE
    p, q = np.nonzero(counts > counts.sum() * _RAREST_JOIN)
    joins = np.column_stack([p, q, units.second[p, q], units.first[q, p]])
    return joins.astype(np.int64), chances[p, q].astype(np.float32)


@numba.njit(cache=True)
def _chain(states: NDArray[np.uint16], speed: float, phones: int) -> NDArray[np.int32]:
    """Rows of (state, first step, last step), with the second halves that were skipped."""
    chain = np.zeros((2 * len(states), 3), np.int32)
    count, start, square = 0, 0, phones * phones
    for end in range(1, len(states) + 1):
        if end < len(states) and states[end] == states[start]:
            continue
        state, first = np.int64(states[start]), int(start / speed + 0.5) - _SLACK_STEPS
        if count and state < square and 0 < chain[count - 1, 0] < square:
            chain[count, 0] = square + chain[count - 1, 0] // phones * phones + state // phones
            chain[count, 1], chain[count, 2] = first, first + 2 * _SLACK_STEPS - 1
            count += 1
        chain[count, 0], chain[count, 1] = state, first
        chain[count, 2] = int(end / speed + 0.5) - 1 + _SLACK_STEPS
        count, start = count + 1, end
    return chain[:count]


@numba.njit(cache=True, fastmath=True)
def true_occupancy(
    likelihoods: Floats,
    states: NDArray[np.uint16],
    speeds: NDArray[np.float64],
    senone_of: NDArray[np.uint16],
    phones: int,
) -> Floats:
    """(chunks, steps, senones), like `likelihoods`. A chunk with no path is left at zero."""
    chunks, steps, _ = likelihoods.shape
    occupancy = np.zeros_like(likelihoods)
    for chunk in range(chunks):
        chain = _chain(states[chunk], speeds[chunk], phones)
        senones = senone_of[chain[:, 0]]
        skip = np.zeros(len(chain) + 2)  # into link n, past the one before it
        skip[1:-1] = (chain[:, 0] >= phones * phones) * _SKIP
        low = np.searchsorted(np.sort(chain[:, 2]), np.arange(steps))
        high = np.searchsorted(np.sort(chain[:, 1]), np.arange(steps), side="right")
        forward = np.zeros((steps + 1, len(chain) + 2))  # link n is at n + 2
        forward[0, 2 : 2 + high[0]] = 1
        for step in range(steps):
            old, new = forward[step], forward[step + 1]
            for n in range(low[step], high[step]):
                reach = old[n + 2] + old[n + 1] + old[n] * skip[n]
                new[n + 2] = reach * likelihoods[chunk, step, senones[n]]
            new /= new.sum() + 1e-300
        backward = np.ones(len(chain) + 2)
        for step in range(steps - 1, -1, -1):
            total = 1e-300
            for n in range(low[step], high[step]):
                total += forward[step + 1, n + 2] * backward[n]
            emitted = np.zeros(len(chain) + 2)
            for n in range(low[step], high[step]):
                share = backward[n] / total if forward[step + 1, n + 2] > 0 else 0.0
                occupancy[chunk, step, senones[n]] += forward[step + 1, n + 2] * share
                emitted[n] = share * likelihoods[chunk, step, senones[n]]
            for n in range(max(low[step] - 2, 0), high[step]):
                backward[n] = emitted[n] + emitted[n + 1] + emitted[n + 2] * skip[n + 2]
            backward[: max(low[step] - 2, 0)] = 0
            backward[high[step] :] = 0
    return occupancy


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def rival_occupancy(
    likelihoods: Floats, joins: NDArray[np.int64], chances: Floats, forward: Floats
) -> Floats:
    """(steps, senones, LANES), like `likelihoods`, over every string of phones.

    A row of `joins` is two phones, and the senones of the second half of the one and the first
    half of the other. `forward` is room for those two states: (steps + 1, joins, 2, LANES).
    """
    (steps, senones, _), count, phones = likelihoods.shape, len(joins), joins[:, 0].max() + 1
    forward[0] = 1 / (2 * count)
    middle = np.full((phones, LANES), 1 / (2 * phones), np.float32)  # halfway through a phone
    scales = np.ones((steps + 1, LANES), np.float32)
    for t in range(steps):
        onward, total, scale = np.zeros_like(middle), spread(0), load(scales, t)
        for j in range(count):
            p, q, old = joins[j, 0], joins[j, 1], 2 * (t * count + j)
            stays, passes = spread(p > 0), spread(_SKIP if p else 1.0)  # silence has one half
            fresh = (load(middle, p) * scale + spread(_LEAK)) * spread(chances[j])
            before = load(forward, old) * scale
            left = (before + fresh) * load(likelihoods, t * senones + joins[j, 2]) * stays
            reached = load(forward, old + 1) * scale + before + fresh * passes
            entered = reached * load(likelihoods, t * senones + joins[j, 3])
            store(forward, old + 2 * count, left)
            store(forward, old + 2 * count + 1, entered)
            store(onward, q, load(onward, q) + entered)
            total = total + (left + entered)
        middle = onward
        store(scales, t + 1, spread(1) / total)

    occupancy = np.zeros_like(likelihoods)
    backward = np.ones((count, 2, LANES), np.float32)
    later = np.zeros_like(middle)
    for t in range(steps - 1, -1, -1):
        earlier, scale = np.zeros_like(later), load(scales, t + 1)
        for j in range(count):
            p, q, new = joins[j, 0], joins[j, 1], 2 * ((t + 1) * count + j)
            second, first = t * senones + joins[j, 2], t * senones + joins[j, 3]
            stays, passes = spread(p > 0), spread(_SKIP if p else 1.0)
            left = load(backward, 2 * j) * scale
            entered = (load(backward, 2 * j + 1) + load(later, q)) * scale
            store(occupancy, second, load(occupancy, second) + load(forward, new) * left)
            store(occupancy, first, load(occupancy, first) + load(forward, new + 1) * entered)
            left = left * load(likelihoods, second) * stays
            entered = entered * load(likelihoods, first)
            store(backward, 2 * j, left + entered)
            store(backward, 2 * j + 1, entered)
            store(earlier, p, load(earlier, p) + (left + entered * passes) * spread(chances[j]))
        later = earlier
    return occupancy


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def mix_in_rivals(
    chances: Floats,
    likelihoods: Floats,
    share: float,
    joins: NDArray[np.int64],
    join_chances: Floats,
    room: Floats,
) -> None:
    """Move `chances` (chunks, steps, senones) by `share` toward the rivals' occupancy.

    Rivals on a senone at the least chance are left out. Pushing it further down would change no
    likelihood, so the push would never end, and the network would diverge.
    """
    chunks, steps, senones = chances.shape
    by_lane, moved = np.empty((steps, senones, LANES), np.float32), np.empty(senones, np.float32)
    for first in range(0, chunks, LANES):
        for t in range(steps):
            for lane in range(LANES):
                row = likelihoods[first + lane, t]
                for senone in range(senones):
                    by_lane[t, senone, lane] = row[senone]
        occupancy = rival_occupancy(by_lane, joins, join_chances, room)
        scales = np.empty(LANES, np.float32)
        for t in range(steps):
            total = spread(1e-20)  # what leaked is not in it
            for senone in range(senones):
                total = total + load(occupancy, t * senones + senone)
            store(scales, 0, spread(share) / total)
            for lane in range(LANES):
                row, scale = chances[first + lane, t], scales[lane]
                kept = np.float32(1)
                for senone in range(senones):
                    counts = np.float32(row[senone] > LEAST_CHANCE)
                    moved[senone] = occupancy[t, senone, lane] * scale * counts
                    kept -= moved[senone]
                for senone in range(senones):
                    row[senone] = row[senone] * kept + moved[senone]
