"""Slips of the tongue: a sentence with some of its phones changed, and labelled as they then are.

A network that only hears "computer" learns to give all of it for "commuter". The search knows the
grammar already, so such guessing gains nothing, and it hides the wrong phones from the verifier.
"""

from collections.abc import Sequence

import numpy as np

from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.compiler.refusals.sounds import Sounds

_REPLACED, _DROPPED = 0.3, 0.05  # the chances of a phone
_ANOTHER_END = 0.35  # of the slips, in which only the first or last few phones change
_LONGEST_END = 4  # phones
_STEEPNESS = 2.5  # with which the nearer phones are preferred


class Slips:
    """A vowel gives way to a vowel, and a consonant to a consonant."""

    def __init__(self, sounds: Sounds) -> None:
        is_vowel = np.isin(PHONES, VOWELS)
        chances = np.exp(-_STEEPNESS * sounds.between_phones) * (is_vowel[:, None] == is_vowel)
        chances[:, 0] = 0
        np.fill_diagonal(chances, 0)
        self._ends = (chances / chances.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]

    def __call__(self, phones: Sequence[int], rng: np.random.Generator) -> list[int]:
        """They begin and end with silence. Pauses stay as they are."""
        said, longest = np.array(phones), min(len(phones) // 2 - 1, _LONGEST_END)
        if longest > 1 and rng.random() < _ANOTHER_END:
            size = int(rng.integers(1, longest + 1))
            first = rng.choice((1, len(said) - 1 - size))
            other = rng.integers(1, len(PHONES), size * rng.integers(2))
            return [*phones[:first], *other.tolist(), *phones[first + size :]]
        luck, which = rng.random((2, len(said)))
        others = np.count_nonzero(self._ends[said] <= which[:, None], axis=1)
        said = np.where((said > 0) & (luck < _REPLACED), others, said)
        kept = said[(said == 0) | (luck < 1 - _DROPPED)]
        return [int(phone) for phone in (kept if kept.any() else said)]
