"""Interpolated Kneser-Ney smoothing (Chen and Goodman, 1998), for words and for graphones.

An n-gram is packed into one integer key, `bits` to a token, with its last token lowest. So a sorted
array of keys has each history's n-grams side by side.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Counts = NDArray[np.int32]
Reals = NDArray[np.float64]


def run_starts(keys: Keys) -> Keys:
    """Where each run of equal keys begins."""
    is_new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def look_up(keys: Keys, values: Reals | Counts, wanted: Keys, absent: float | Reals) -> Reals:
    """The value of each wanted key. `keys` is sorted."""
    if not len(keys):
        return np.full(wanted.shape, absent)
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], absent)


def suffix(keys: Keys, length: int, bits: int) -> Keys:
    """The last `length` tokens of each n-gram."""
    return keys & (1 << bits * length) - 1


class Level:
    """N-grams of one order, with their counts; for each history, all of them.

    `discounts` are for counts of 1, 2 and so on. The last stands for all higher counts too.
    """

    def __init__(
        self, order: int, bits: int, ngrams: Keys, counts: Counts, discounts: Sequence[float]
    ) -> None:
        self.ngrams = ngrams
        self._order, self._bits = order, bits
        self._counts = counts
        self._discounts = np.array([0, *discounts])
        starts = run_starts(ngrams >> bits)
        self._histories = ngrams[starts] >> bits
        self._totals = np.add.reduceat(counts, starts, dtype=np.int32)
        classes = np.minimum(counts, len(discounts))
        self._freed = np.zeros(len(starts))  # the counts that go to the order below
        for times, discount in enumerate(discounts, 1):
            self._freed += discount * np.add.reduceat(classes == times, starts, dtype=np.int32)

    def interpolate(self, ngrams: Keys, lower: Reals) -> Reals:
        """The n-grams' probabilities, given those of the order below. Each row has one history."""
        ngrams = suffix(ngrams, self._order, self._bits)
        histories = ngrams[:, 0] >> self._bits
        at = np.minimum(self._histories.searchsorted(histories), len(self._histories) - 1)
        seen = self._histories[at] == histories
        at = at[seen, None]
        counts = look_up(self.ngrams, self._counts, ngrams[seen], 0).astype(np.intp)
        own = counts - self._discounts.take(counts, mode="clip")
        result = lower.copy()
        result[seen] = (own + self._freed[at] * lower[seen]) / self._totals[at]
        return result


def count(occurrences: Iterable[tuple[int, Keys]], bits: int) -> dict[int, tuple[Keys, Counts]]:
    """The sorted n-grams and their counts, by order. Each batch of occurrences has its order."""
    batches = defaultdict(list)
    for order, keys in occurrences:
        batches[order].append(keys)
    counted = {}
    longer = np.zeros(0, np.int64)
    for order in range(max(batches), 0, -1):
        # Continuation counts: a shorter n-gram counts once for each token that it follows.
        keys = np.concatenate([*batches.pop(order, ()), suffix(longer, order, bits)])
        keys.sort()
        starts = run_starts(keys).astype(np.int32)
        longer = keys[starts]
        counted[order] = longer, np.diff(starts, append=np.int32(len(keys)))
    return dict(sorted(counted.items()))
