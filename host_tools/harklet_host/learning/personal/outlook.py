"""What a user can expect of a model of their own words, from trials on held-out takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from harklet_host.evaluation.phrases import Words
from harklet_host.learning.personal.vocabulary import listed
from harklet_host.model.acoustic import Model

_WEAK = 0.7  # of a word's trials, under which it needs more takes
_ALIKE = 0.15  # of two words' trials, in which one was heard as the other
_MOST_PAIRS = 8


class Hearing(NamedTuple):
    """`heard` fitted best, whether or not it was `accepted`."""

    said: Words
    heard: Words
    accepted: bool

    @property
    def is_right(self) -> bool:
        return self.accepted and self.heard == self.said


@dataclass(frozen=True)
class Trained:
    """`hearings` are of held-out takes and of altered copies, by how they are to be described.

    `refused` is the share of other words that were no command.
    """

    model: Model
    hearings: dict[str, list[Hearing]]
    refused: float

    def lines(self) -> Iterator[str]:
        rows = [
            f"{sum(each.is_right for each in own) / len(own):4.0%} of {len(own)} {what} recognised"
            for what, own in self.hearings.items()
            if own
        ]
        yield "What to expect, by takes that it was not taught:"
        yield from (f"  {row}" for row in [*rows, f"{self.refused:4.0%} of made-up words refused"])
        every = [each for own in self.hearings.values() for each in own]
        if weak := _weak_words(every):
            yield f"Record more takes of: {listed(weak)}."
        for one, other in _alike_words(every)[:_MOST_PAIRS]:
            yield f"'{one}' and '{other}' sound too alike; change one, or make it longer."


def _weak_words(hearings: Sequence[Hearing]) -> list[str]:
    said = Counter(word for each in hearings for word in each.said)
    right = Counter(word for each in hearings if each.is_right for word in each.said)
    return [word for word, count in said.items() if right[word] < _WEAK * count]


def _alike_words(hearings: Sequence[Hearing]) -> list[tuple[str, ...]]:
    said = Counter(word for each in hearings for word in each.said)
    swaps = Counter(
        tuple(sorted((each.said[edit.src_pos], each.heard[edit.dest_pos])))
        for each in hearings
        for edit in Levenshtein.editops(each.said, each.heard)
        if edit.tag == "replace"
    )
    return [
        pair
        for pair, count in swaps.most_common()
        if count > 1 and count >= _ALIKE * sum(said[word] for word in pair)
    ]
