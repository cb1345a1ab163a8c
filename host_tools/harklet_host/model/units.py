"""State tying: which senone (tied HMM state) scores each half of each phone, in each context."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

OWN = "*"  # after an English phone's name: a sound of a user's own words, which began as that phone


@dataclass(frozen=True)
class Units:
    """Phone 0 is silence, a single state whose senone is 0. Every other phone has two states.

    `first[phone, before]` and `second[phone, after]` are their senones; the second may be
    skipped. A classic scorer brings a `lexicon` over phones of its own, and knows no other word.
    For a network it is None, and `learned` may add or replace pronunciations. Those of a user's own
    words are in OWN phones, which follow the English ones. A tuned model keeps its base's
    `distances` between phones, so that a grammar gets the same refusing paths from both.
    """

    phones: tuple[str, ...]
    first: NDArray[np.uint16]
    second: NDArray[np.uint16]
    lexicon: dict[str, list[tuple[str, ...]]] | None = None
    learned: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    distances: list[list[float]] | None = None

    @property
    def own_words(self) -> dict[str, list[tuple[str, ...]]]:
        """Those that `harklet train` taught it, as they are written."""
        own = {word: ways for word, ways in self.learned.items() if OWN in "".join(chain(*ways))}
        return own if self.lexicon is None else self.lexicon


def in_english(phones: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(phone.removesuffix(OWN) for phone in phones)


def english_units(units: Units) -> Units:
    """Of a network, without its own words."""
    count = sum(not phone.endswith(OWN) for phone in units.phones)
    halves = (np.ascontiguousarray(own[:count, :count]) for own in (units.first, units.second))
    learned = {word: ways for word, ways in units.learned.items() if word not in units.own_words}
    return Units(units.phones[:count], next(halves), next(halves), None, learned)
