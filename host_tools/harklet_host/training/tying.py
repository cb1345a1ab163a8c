"""Merges the contexts of each half phone that sound alike, until few enough senones are left."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from harklet_host.acoustics.units import Units
from harklet_host.lexicon.phones import PHONES
from harklet_host.training.features import Floats

_PRIOR_STEPS = 8  # a rare context leans this much on how that neighbour colours other phones
_COUNT_POWER = 0.7  # under 1, so that the corpora's commonest words do not take all the senones

Doubles = NDArray[np.float64]


def _statistics(examples: Iterable[tuple[Floats, NDArray[np.uint16]]]) -> tuple[Doubles, Doubles]:
    """Each state's count and mean, in a space where the spread within a state is a sphere."""
    vectors, states = (np.concatenate(parts) for parts in zip(*examples, strict=True))
    vectors, states = vectors[states > 0], states[states > 0]
    size = len(PHONES)
    counts = np.bincount(states, minlength=2 * size * size).astype(np.float64)
    sums = np.column_stack([np.bincount(states, column, len(counts)) for column in vectors.T])
    spread = vectors - (sums / np.maximum(counts, 1)[:, None]).astype(np.float32)[states]
    variances, axes = np.linalg.eigh(spread.T @ spread / len(spread))
    sums = (sums @ axes / np.sqrt(variances + 0.02 * variances.mean())).reshape(2, size, size, -1)
    counts = counts.reshape(2, size, size, 1)
    of_phone = sums.sum(2, keepdims=True) / (counts.sum(2, keepdims=True) + 1)
    colouring = (sums - counts * of_phone).sum(1, keepdims=True) / (
        counts.sum(1, keepdims=True) + 1
    )
    means = (sums + _PRIOR_STEPS * (of_phone + colouring)) / (counts + _PRIOR_STEPS)
    return counts[..., 0], means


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


def tie(examples: Iterable[tuple[Floats, NDArray[np.uint16]]], senones: int) -> Units:
    """`examples` pairs a recording's vectors, one for each step, with its aligned states."""
    counts, means = _statistics(examples)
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
