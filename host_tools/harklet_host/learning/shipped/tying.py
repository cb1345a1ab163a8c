"""Merges the contexts of each half phone that are mistaken for the same sounds."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from scipy.cluster import hierarchy

from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning.arrays import Floats, States
from harklet_host.model.units import Units

_PRIOR_STEPS = 8  # a rare context leans this much on how that neighbour colours other phones
_COUNT_POWER = 0.7  # under 1, so that the corpora's commonest words do not take all the senones
_TEMPERATURE = 1.5  # so that faint confusions count too

Doubles = NDArray[np.float64]
Example = tuple[Floats, States]  # for each step: the senones' scores, and the state


def _confusions(examples: Iterable[Example], scored: Units) -> tuple[Doubles, Doubles]:
    """Each state's count, and the root of the mean chance that other phones' senones get in it."""
    size = len(PHONES)
    senones = scored.second.max() + 1
    counts, sums = np.zeros((2, size, size, 1)), np.zeros((2, size, size, senones))
    for scores, states in examples:
        spoken = np.flatnonzero(states)
        ones = np.ones(len(spoken), np.float32)
        member = sparse.csr_array((ones, (states[spoken], spoken)), (counts.size, len(states)))
        counts += member.sum(axis=1).reshape(counts.shape)
        chances = special.softmax(scores[:, :senones] / _TEMPERATURE, axis=1)
        sums += (member @ chances).reshape(sums.shape)
    of_phone = sums.sum(2, keepdims=True) / (counts.sum(2, keepdims=True) + 1)
    colouring = (sums - counts * of_phone).sum(1, keepdims=True) / (
        counts.sum(1, keepdims=True) + 1
    )
    means = (sums + _PRIOR_STEPS * (of_phone + colouring)) / (counts + _PRIOR_STEPS)
    for phone in range(size):
        means[:, phone, :, np.append(scored.first[phone], scored.second[phone])] = 0
    return counts[..., 0], np.sqrt(means.clip(0))


def _merges(weights: Doubles, means: Doubles) -> Doubles:
    """Ward's clustering of weighted points, as a SciPy linkage."""
    weights, means = weights.copy(), means.copy()
    names, members, rows = list(range(len(means))), [1] * len(means), []
    alive = np.ones(len(means), bool)
    for name in range(len(means), 2 * len(means) - 1):
        distances = ((means[:, None] - means) ** 2).sum(-1)
        losses = distances * np.outer(weights, weights) / np.add.outer(weights, weights)
        losses[~np.triu(np.outer(alive, alive), 1)] = np.inf
        a, b = np.unravel_index(losses.argmin(), losses.shape)
        members[a] += members[b]
        rows.append((names[a], names[b], losses[a, b], members[a]))
        means[a] = np.average(means[[a, b]], axis=0, weights=weights[[a, b]])
        weights[a], names[a], alive[b] = weights[a] + weights[b], name, False
    return np.array(rows, np.float64)


def tie(examples: Iterable[Example], scored: Units, senones: int) -> Units:
    """New units, from the scores that a network gives to the `scored` ones."""
    counts, means = _confusions(examples, scored)
    halves = [(half, phone) for phone in range(1, len(PHONES)) for half in (0, 1)]
    trees = [_merges(counts[half] ** _COUNT_POWER + 0.1, means[half]) for half in halves]
    losses = np.concatenate([tree[:, 2] for tree in trees])
    undone = np.argsort(-losses, kind="stable")[: senones - 1 - len(halves)]
    splits = np.bincount(undone // (len(PHONES) - 1), minlength=len(halves))
    table, used = np.zeros((2, len(PHONES), len(PHONES)), np.uint16), 1
    for half, tree, extra in zip(halves, trees, splits, strict=True):
        table[half] = used + hierarchy.cut_tree(tree, n_clusters=extra + 1)[:, 0]
        used += extra + 1
    return Units(PHONES, table[0], table[1])
