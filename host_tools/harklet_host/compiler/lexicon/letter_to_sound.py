"""Letter-to-sound (grapheme-to-phoneme) conversion, with a joint-sequence model.

A graphone is one letter and the phones it gives (none, one or two). The model is a Kneser-Ney
n-gram over graphones, read from the end of the word, since English endings decide the vowels
before them. Its file holds the aligned training words: they are a fifth the size of their
n-grams, and counting them takes a few sorts.
"""

import lzma
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.kneser_ney import Keys, Level, Reals, count, suffix
from harklet_host.compiler.lexicon.dictionary import DATA, look_up
from harklet_host.compiler.lexicon.phones import VOWELS, Phones

Graphone = tuple[str, Phones]

FILE_NAME = "graphones.xz"
BOUNDARY = 0  # the graphone before and after each word
BITS = 9
ORDER = 7  # BITS * ORDER fits a signed 64-bit key
BEAM = 16
_DISCOUNTS = (0.85, 1.35, 1.75)  # for counts of 1, 2, and 3 or more
_BATCH = 2000  # words that are searched side by side


def _occurrences(sequence: NDArray[np.uint16]) -> Keys:
    keys = sequence.astype(np.int64)
    earlier = keys
    for back in range(1, ORDER):
        # History stops at the word's edge, and is BOUNDARY beyond it.
        inside = earlier != BOUNDARY if back > 1 else True
        earlier = np.roll(sequence, back).astype(np.int64) * inside
        keys = keys | earlier << BITS * back
    return keys


class LetterToSound:
    """`sequence` is the training words as indices of `graphones`, backwards, between BOUNDARYs."""

    def __init__(self, graphones: list[Graphone], sequence: NDArray[np.uint16]) -> None:
        self._graphones = graphones
        self._sequence = sequence
        self._levels = [
            Level(order, BITS, *counted, _DISCOUNTS)
            for order, counted in count([(ORDER, _occurrences(sequence))], BITS).items()
        ]
        letters = np.array([letter for letter, _ in graphones])
        self._of_letter = {str(letter): np.flatnonzero(letters == letter) for letter in letters}

    def to_bytes(self) -> bytes:
        names = ",".join(" ".join((letter, *phones)) for letter, phones in self._graphones)
        return lzma.compress(names.encode() + b"\n" + self._sequence.astype("<u2").tobytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> "LetterToSound":
        head, _, sequence = lzma.decompress(data).partition(b"\n")
        names = (name.split(" ") for name in head.decode().split(","))
        graphones = [(letter, tuple(phones)) for letter, *phones in names]
        return cls(graphones, np.frombuffer(sequence, "<u2"))

    def guess(self, words: Sequence[str]) -> list[Phones]:
        """For each word, the likeliest phones that hold a vowel; else the letters' names."""
        batches = (words[at : at + _BATCH] for at in range(0, len(words), _BATCH))
        return [phones for batch in batches for phones in self._beam_search(batch)]

    def _beam_search(self, words: Sequence[str]) -> list[Phones]:
        spellings = [[c for c in reversed(word) if c in self._of_letter] + [""] for word in words]
        steps: dict[tuple[int, str], list[int]] = defaultdict(list)  # the words that take each
        for number, letters in enumerate(spellings):
            for step in enumerate(letters):
                steps[step].append(number)
        histories = np.zeros((len(words), BEAM), np.int64)
        scores = np.full(histories.shape, -np.inf)
        scores[:, 0] = 0
        paths = np.zeros((*histories.shape, max(map(len, spellings))), np.uint16)
        for (position, letter), numbers in sorted(steps.items()):
            at, choices = np.array(numbers), self._of_letter[letter]
            distinct, inverse = np.unique(histories[at].ravel(), return_inverse=True)
            ngrams = distinct[:, None] << BITS | choices
            totals = scores[at].reshape(-1, 1) + np.log(self._probabilities(ngrams))[inverse]
            totals = totals.reshape(len(at), -1)
            best = np.argsort(-totals, kind="stable")[:, :BEAM]
            parents, chosen = (at[:, None], best // len(choices)), choices[best % len(choices)]
            scores[at] = np.take_along_axis(totals, best, axis=1)
            histories[at] = suffix(histories[parents] << BITS | chosen, ORDER - 1, BITS)
            paths[at] = paths[parents]
            paths[at, :, position] = chosen
        return [
            self._first_with_vowel(beam[alive]) or _letter_names(word)
            for word, beam, alive in zip(words, paths, np.isfinite(scores), strict=True)
        ]

    def _probabilities(self, ngrams: Keys) -> Reals:
        """Each row has one history."""
        probabilities: Reals = np.full(ngrams.shape, 1 / len(self._graphones))
        for level in self._levels:
            probabilities = level.interpolate(ngrams, probabilities)
        return probabilities

    def _first_with_vowel(self, paths: NDArray[np.uint16]) -> Phones:
        for path in paths:
            phones = tuple(p for graphone in path[::-1] for p in self._graphones[graphone][1])
            if any(phone in VOWELS for phone in phones):
                return phones
        return ()


def _letter_names(word: str) -> Phones:
    return tuple(p for letter in word if "a" <= letter <= "z" for p in look_up(letter + ".")[0])


@cache
def shipped() -> LetterToSound:
    return LetterToSound.from_bytes((DATA / FILE_NAME).read_bytes())
