"""Merges the contexts of each half phone that are mistaken for the same sounds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from scipy.cluster import hierarchy

from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning.network.floating import FloatNetwork
from harklet_host.learning.network.training import Batch
from harklet_host.model.units import Units

_PRIOR_STEPS = 8  # a rare context leans this much on how that neighbour colours other phones
_COUNT_POWER = 0.7  # under 1, so that the corpora's commonest words do not take all the senones
_TEMPERATURE = 1.5  # so that faint confusions count too

Doubles = NDArray[np.float64]


class Confusions(NamedTuple):
    """By half, phone and context."""

    counts: Doubles
    roots: Doubles  # of the mean chance that each senone of the other phones gets there


def confusions(network: FloatNetwork, scored: Units, batches: Iterable[Batch]) -> Confusions:
    """By a network of the `scored` units."""
    size, senones, weights = len(PHONES), scored.second.max() + 1, network.weights()
    counts, sums = np.zeros((2, size, size, 1)), np.zeros((2, size, size, senones))
    for batch in batches:
        scores = np.concatenate([network.scores(chunk, weights) for chunk in batch.features])
        states = np.concatenate([target.state_of_each_step() for target in batch.targets])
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
    return Confusions(counts[..., 0], np.sqrt(means.clip(0)))


def _merges(weights: Doubles, means: Doubles) -> Doubles:
    """Ward's clustering of weighted points, as a SciPy linkage."""
    weights, means = weights.copy(), means.copy()
    names, members, rows = list(range(len(means))), [1] * len(means), []
    alive = np.ones(len(means), bool)
    for name in range(len(means), 2 * len(means) - 1):
        products = means @ means.T
        distances = (np.add.outer(*[products.diagonal()] * 2) - 2 * products).clip(0)
        losses = distances * np.outer(weights, weights) / np.add.outer(weights, weights)
        losses[~np.triu(np.outer(alive, alive), 1)] = np.inf
        a, b = np.unravel_index(losses.argmin(), losses.shape)
        members[a] += members[b]
        rows.append((names[a], names[b], losses[a, b], members[a]))
        means[a] = np.average(means[[a, b]], axis=0, weights=weights[[a, b]])
        weights[a], names[a], alive[b] = weights[a] + weights[b], name, False
    return np.array(rows, np.float64)


class Trees:
    """One for each half phone. They can be cut to any number of senones."""

    def __init__(self, heard: Confusions) -> None:
        self._halves = [(half, phone) for phone in range(1, len(PHONES)) for half in (0, 1)]
        weights = heard.counts**_COUNT_POWER + 0.1
        self._trees = [_merges(weights[half], heard.roots[half]) for half in self._halves]

    def cut(self, senones: int) -> Units:
        losses = np.concatenate([tree[:, 2] for tree in self._trees])
        undone = np.argsort(-losses, kind="stable")[: senones - 1 - len(self._halves)]
        splits = np.bincount(undone // (len(PHONES) - 1), minlength=len(self._halves))
        table, used = np.zeros((2, len(PHONES), len(PHONES)), np.uint16), 1
        for half, tree, extra in zip(self._halves, self._trees, splits, strict=True):
            table[half] = used + hierarchy.cut_tree(tree, n_clusters=extra + 1)[:, 0]
            used += extra + 1
        return Units(PHONES, table[0], table[1])
