"""Gives a user's words senones of their own, beside the English ones.

The network can then learn sounds that English lacks. And since other speech keeps its English
senones, a word is told from what only resembles it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from harklet_host.compiler.lexicon import Phones
from harklet_host.learning.alignment import senone_map
from harklet_host.learning.arrays import Floats, Indices, States
from harklet_host.learning.network.lanes import LANES
from harklet_host.model.units import OWN, Units

_MOST_SENONES = 256  # of their own: an eighth more work for the small network
_MOST_VARIANTS = 16  # of half a phone. More would make a table's ties larger


@dataclass(frozen=True)
class OwnUnits:
    units: Units
    own_phone: Indices  # for each English phone, the own one that began as it, or else itself
    origins: Indices  # for each senone, the English one that it starts as

    @classmethod
    def of(cls, english: Units, words: Mapping[str, Phones]) -> "OwnUnits":
        count = len(english.phones)
        contexts = _contexts([[english.phones.index(p) for p in way] for way in words.values()])
        twins = sorted({phone for _, phone in contexts})
        english_phone, own_phone = np.array([*range(count), *twins]), np.arange(count)
        own_phone[twins] = np.arange(count, len(english_phone))
        variants = _MOST_VARIANTS
        while sum(min(len(own), variants) for own in contexts.values()) > _MOST_SENONES:
            variants -= 1

        old = np.stack([english.first, english.second])
        halves = old[:, english_phone][:, :, english_phone]
        origins = list(range(int(old.max()) + 1))
        for (half, phone), seen in sorted(contexts.items()):
            row, kept = halves[half, own_phone[phone]], seen[:variants]
            tied = old[half, phone]
            row[:] = len(origins)  # as at a word's edge, where anything may come
            for context in seen:
                alike = (
                    n for n, other in enumerate(kept) if other and tied[other] == tied[context]
                )
                variant = kept.index(context) if context in kept else next(alike, 0)
                row[own_phone[context]] = len(origins) + variant
            origins += tied[kept].tolist()
        origins += origins[-1:] * (-len(origins) % LANES)

        phones = english.phones + tuple(english.phones[phone] + OWN for phone in twins)
        learned = {word: [tuple(phone + OWN for phone in way)] for word, way in words.items()}
        first, second = map(np.ascontiguousarray, halves)
        units = Units(phones, first, second, None, english.learned | learned)
        return cls(units, own_phone, np.array(origins))

    def shares(self, old_senones: int) -> Floats:
        return np.eye(old_senones, dtype=np.float32)[self.origins]

    def recoding(self, own: bool) -> States:
        """For each English state, its number among these units, or that of its own twin."""
        count, phones = (
            len(self.units.phones),
            self.own_phone if own else np.arange(len(self.own_phone)),
        )
        states = np.arange(len(senone_map(self.units))).reshape(2, count, count)
        return states[:, phones][:, :, phones].ravel().astype(np.uint16)


def _contexts(words: list[list[int]]) -> dict[tuple[int, int], list[int]]:
    """For each (half, phone), what stands on that side: a word's edge first, then the commonest."""
    seen: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for phones in words:
        for before, after in pairwise([0, *phones, 0]):
            seen[1, before][after] += 1
            seen[0, after][before] += 1
    return {
        key: sorted(own, key=lambda context: (context > 0, -own[context], context))
        for key, own in seen.items()
        if key[1]
    }
