"""Interpolated Kneser-Ney smoothing (Chen and Goodman, 1998), for words and for graphones.

An n-gram is packed into one integer key, `bits` to a token, with its last token lowest. So a sorted
array of keys has each history's n-grams side by side.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Counts = NDArray[np.int64]
Reals = NDArray[np.float64]
# From an order and its counts, to the discounts for counts of 1, 2 and so on. The last stands
# for all higher counts too.
Discounts = Callable[[int, Counts], Sequence[float]]


def look_up(keys: Keys, values: Reals, wanted: Keys, absent: float | Reals) -> Reals:
    """The value of each wanted key. `keys` is sorted."""
    if not len(keys):
        return np.full(wanted.shape, absent)
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], absent)


def suffix(keys: Keys, length: int, bits: int) -> Keys:
    """The last `length` tokens of each n-gram."""
    return keys & (1 << bits * length) - 1


class Level:
    """The n-grams of one order, with their discounted counts."""

    def __init__(
        self, order: int, bits: int, ngrams: Keys, counts: Counts, discounts: Sequence[float]
    ) -> None:
        self.ngrams = ngrams
        self._order, self._bits = order, bits
        starts = np.flatnonzero(np.diff(ngrams >> bits, prepend=-1))
        self._histories = ngrams[starts] >> bits
        self._totals = np.add.reduceat(counts, starts).astype(np.float64)
        classes = np.minimum(counts, len(discounts)) - 1
        self._discounted = counts - np.array(discounts)[classes]
        self._freed = np.zeros(len(starts))  # the counts that go to the order below
        for index, discount in enumerate(discounts):
            self._freed += discount * np.add.reduceat(classes == index, starts, dtype=np.int64)

    def interpolate(self, ngrams: Keys, lower: Reals) -> Reals:
        """The n-grams' probabilities, given those of the order below. Each row has one history."""
        if not len(self.ngrams):
            return lower
        ngrams = suffix(ngrams, self._order, self._bits)
        histories = ngrams[:, 0] >> self._bits
        at = np.minimum(self._histories.searchsorted(histories), len(self._histories) - 1)
        seen = self._histories[at] == histories
        at = at[seen, None]
        own = look_up(self.ngrams, self._discounted, ngrams[seen], 0.0)
        result = lower.copy()
        result[seen] = (own + self._freed[at] * lower[seen]) / self._totals[at]
        return result


def count_levels(occurrences: Mapping[int, Keys], bits: int, discounts: Discounts) -> list[Level]:
    """From every occurrence of an n-gram, by its order, to the levels from unigrams upwards."""
    levels: list[Level] = []
    longer = none = np.zeros(0, np.int64)
    for order in range(max(occurrences), 0, -1):
        # Continuation counts: a shorter n-gram counts once for each token that it follows.
        keys = np.concatenate([occurrences.get(order, none), suffix(longer, order, bits)])
        longer, counts = np.unique(keys, return_counts=True)
        levels.append(Level(order, bits, longer, counts, discounts(order, counts)))
    return levels[::-1]
