"""Lattice-free MMI's two forward-backward passes, over the decoder's own topology.

The numerator's graph is the true phones, near their alignment. The denominator's is every string
of phones, and its arrays end in an axis of chunks, which move in one vector.
"""

import numpy as np

from harklet_host.learning.alignment import SKIP_NATS
from harklet_host.learning.arrays import Flags, Floats, Indices, States, compiled
from harklet_host.learning.network.lanes import LANES, load, spread, store
from harklet_host.model.units import Units

WIDTH = 12  # the most states that the numerator holds in one step
_SKIP = float(np.exp(-SKIP_NATS))
_SLACK_STEPS = 1  # how far the true path may stray from its alignment
_RAREST_JOIN = 1e-5  # of all joins; rarer ones are left out, for speed
_LEAST_JOIN_CHANCE = 1e-3
_LEAK = 1e-5  # the denominator's chance to jump anywhere, which keeps every sum above zero


def phone_bigram(states: States, units: Units) -> tuple[Indices, Floats]:
    """The `joins` of `denominator_posteriors`, and the chance of each join's second phone."""
    phones = len(units.phones)
    runs = states[np.flatnonzero(np.diff(states, prepend=states[0] + 1))].astype(np.int64)
    spoken = runs[runs < phones * phones] // phones
    seen = np.bincount(spoken[:-1] * phones + spoken[1:], minlength=phones * phones)
    counts = seen.reshape(phones, phones) + 1.0
    counts[0, 0] = 0
    chances = counts / counts.sum(axis=1, keepdims=True) + _LEAST_JOIN_CHANCE
    p, q = np.nonzero(counts > counts.sum() * _RAREST_JOIN)
    joins = np.column_stack([p, q, units.second[p, q], units.first[q, p]])
    return joins.astype(np.int64), chances[p, q].astype(np.float32)


@compiled
def _chain(states: States, edges: Floats, phones: int) -> Indices:
    """Rows of (state, first step, last step), with the second halves that were skipped."""
    chain = np.zeros((2 * len(states), 3), np.int64)
    count, start, square = 0, 0, phones * phones
    for end in range(1, len(states) + 1):
        if end < len(states) and states[end] == states[start]:
            continue
        state, first = np.int64(states[start]), int(edges[start] + 0.5) - _SLACK_STEPS
        if count and state < square and 0 < chain[count - 1, 0] < square:
            chain[count, 0] = square + chain[count - 1, 0] // phones * phones + state // phones
            chain[count, 1], chain[count, 2] = first, first + 2 * _SLACK_STEPS - 1
            count += 1
        chain[count, 0], chain[count, 1] = state, first
        chain[count, 2] = int(edges[end] + 0.5) - 1 + _SLACK_STEPS
        count, start = count + 1, end
    return chain[:count]


@compiled
def numerator_posteriors(
    chances: Floats,
    gains: Floats,
    taught: Flags,
    states: States,
    edges: Floats,
    senone_of: States,
    phones: int,
) -> tuple[Indices, Floats]:
    """Of one chunk: senones and their posteriors, both (steps, WIDTH). All zero if no path fits.

    A likelihood is a senone's chance times its gain, or 1 in a step that is not `taught`.
    `states[n]` is heard from step `edges[n]` on.
    """
    steps, chain = len(chances), _chain(states, edges, phones)
    skip = np.zeros(len(chain) + 2)  # into link n, past the one before it
    skip[1:-1] = (chain[:, 0] >= phones * phones) * _SKIP
    low = np.searchsorted(chain[:, 2], np.arange(steps))
    high = np.minimum(np.searchsorted(chain[:, 1], np.arange(steps), side="right"), low + WIDTH)
    senones, posteriors = np.zeros((steps, WIDTH), np.int64), np.zeros((steps, WIDTH), np.float32)
    likelihoods, forward = np.zeros((steps, WIDTH)), np.zeros((steps, WIDTH))
    reached = np.zeros(len(chain) + 2)  # link n is at n + 2
    reached[2 : 2 + high[0]] = 1
    for t in range(steps):
        total = 0.0
        for k in range(high[t] - low[t]):
            n = low[t] + k
            senone = senones[t, k] = senone_of[chain[n, 0]]
            likelihoods[t, k] = chances[t, senone] * gains[senone] if taught[t] else 1
            forward[t, k] = (reached[n + 2] + reached[n + 1] + reached[n] * skip[n]) * likelihoods[
                t, k
            ]
            total += forward[t, k]
        if total == 0:
            return senones, posteriors
        reached[low[t] : low[t] + 2] = 0
        for k in range(high[t] - low[t]):
            reached[low[t] + k + 2] = forward[t, k] / total
    backward, emitted = np.ones(len(chain)), np.zeros(len(chain) + 4)
    for t in range(steps - 1, -1, -1):
        total = 1e-300
        for k in range(high[t] - low[t]):
            total += forward[t, k] * backward[low[t] + k]
        emitted[high[t] : high[t] + 2] = 0
        for k in range(high[t] - low[t]):
            share = backward[low[t] + k] / total if forward[t, k] > 0 else 0.0
            posteriors[t, k], emitted[low[t] + k] = forward[t, k] * share, likelihoods[t, k] * share
        for n in range(low[max(t - 1, 0)], high[t]):
            backward[n] = emitted[n] + emitted[n + 1] + emitted[n + 2] * skip[n + 2]
    return senones, posteriors


@compiled
def denominator_posteriors(
    likelihoods: Floats, joins: Indices, chances: Floats, forward: Floats, posteriors: Floats
) -> None:
    """Fill `posteriors`, which is (steps, senones, LANES) like `likelihoods`.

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

    backward = np.ones((count, 2, LANES), np.float32)
    later = np.zeros_like(middle)
    for t in range(steps - 1, -1, -1):
        earlier, scale = np.zeros_like(later), load(scales, t + 1)
        posteriors[t] = 0
        for j in range(count):
            p, q, new = joins[j, 0], joins[j, 1], 2 * ((t + 1) * count + j)
            second, first = t * senones + joins[j, 2], t * senones + joins[j, 3]
            stays, passes = spread(p > 0), spread(_SKIP if p else 1.0)
            left = load(backward, 2 * j) * scale
            entered = (load(backward, 2 * j + 1) + load(later, q)) * scale
            store(posteriors, second, load(posteriors, second) + load(forward, new) * left)
            store(posteriors, first, load(posteriors, first) + load(forward, new + 1) * entered)
            left = left * load(likelihoods, second) * stays
            entered = entered * load(likelihoods, first)
            store(backward, 2 * j, left + entered)
            store(backward, 2 * j + 1, entered)
            store(earlier, p, load(earlier, p) + (left + entered * passes) * spread(chances[j]))
        later = earlier
