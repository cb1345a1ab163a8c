"""Guesses how a word sounds, with a joint-sequence model.

A graphone is one letter and the phones it gives (none, one or two). The model is a Kneser-Ney
n-gram over graphones, read from the end of the word, since English endings decide the vowels
before them. Its file holds the aligned training words: they are a fifth the size of their
n-grams, and counting them takes a few sorts.
"""

import lzma
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.lexicon.dictionary import DATA, look_up
from harklet_host.compiler.lexicon.phones import VOWELS, Phones

Graphone = tuple[str, Phones]
Keys = NDArray[np.int64]  # n-grams, the newest graphone in the lowest bits

FILE_NAME = "graphones.xz"
BOUNDARY = 0  # the graphone before and after each word
BITS = 9
ORDER = 7  # BITS * ORDER fits a signed 64-bit key
BEAM = 16
_DISCOUNTS = np.array([0.0, 0.85, 1.35, 1.75])  # for counts of 1, 2, and 3 or more


def _find(
    keys: Keys, values: NDArray[np.float64], wanted: Keys, absent: float
) -> NDArray[np.float64]:
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], absent)


@dataclass
class _Order:
    """The n-grams of one length, with their discounted shares and what is left to shorter ones."""

    mask: int
    grams: Keys
    shares: NDArray[np.float64]
    contexts: Keys
    left_over: NDArray[np.float64]

    @classmethod
    def from_counts(cls, length: int, grams: Keys, counts: Keys) -> "_Order":
        contexts = grams >> BITS
        starts = np.flatnonzero(np.diff(contexts, prepend=-1))
        totals = np.add.reduceat(counts, starts)
        discounts = _DISCOUNTS[np.minimum(counts, 3)]
        shares = (counts - discounts) / totals.repeat(np.diff(starts, append=len(grams)))
        left_over = np.add.reduceat(discounts, starts) / totals
        return cls((1 << BITS * length) - 1, grams, shares, contexts[starts], left_over)


def _count(sequence: NDArray[np.uint16]) -> list[_Order]:
    keys = sequence.astype(np.int64)
    earlier = keys
    for back in range(1, ORDER):
        # History stops at the word's edge, and is BOUNDARY beyond it.
        inside = earlier != BOUNDARY if back > 1 else True
        earlier = np.roll(sequence, back).astype(np.int64) * inside
        keys = keys | earlier << BITS * back
    orders = []
    for length in range(ORDER, 0, -1):
        # A shorter n-gram counts the longer ones that it ends: Kneser-Ney's continuations.
        keys, counts = np.unique(keys & (1 << BITS * length) - 1, return_counts=True)
        orders.append(_Order.from_counts(length, keys, counts))
    return orders[::-1]


class LetterToSound:
    """`sequence` is the training words as indices of `graphones`, backwards, between BOUNDARYs."""

    def __init__(self, graphones: list[Graphone], sequence: NDArray[np.uint16]) -> None:
        self._graphones = graphones
        self._sequence = sequence
        self._orders = _count(sequence)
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

    def _chances(self, grams: Keys) -> NDArray[np.float64]:
        """Each row of `grams` has one history."""
        chance: NDArray[np.float64] = np.full(grams.shape, 1 / len(self._graphones))
        for order in self._orders:
            wanted = grams & order.mask
            chance *= _find(order.contexts, order.left_over, wanted[:, :1] >> BITS, 1.0)
            chance += _find(order.grams, order.shares, wanted, 0.0)
        return chance

    def guess(self, word: str) -> Phones:
        """The likeliest sounds that hold a vowel; the letters' names if there are none."""
        letters = [letter for letter in reversed(word) if letter in self._of_letter]
        histories, scores = np.zeros(1, np.int64), np.zeros(1)
        sounds: list[Phones] = [()]
        for letter in (*letters, ""):
            choices = self._of_letter[letter]
            grams = (histories[:, None] & self._orders[-2].mask) << BITS | choices
            totals = scores[:, None] + np.log(self._chances(grams))
            best = np.argsort(-totals, axis=None, kind="stable")[:BEAM]
            histories, scores = grams.ravel()[best], totals.ravel()[best]
            rows, columns = np.divmod(best, len(choices))
            sounds = [
                self._graphones[choice][1] + sounds[row]
                for row, choice in zip(rows.tolist(), choices[columns].tolist(), strict=True)
            ]
        for phones in sounds:
            if any(phone in VOWELS for phone in phones):
                return phones
        return tuple(p for letter in word if "a" <= letter <= "z" for p in look_up(letter + ".")[0])


@cache
def shipped() -> LetterToSound:
    return LetterToSound.from_bytes((DATA / FILE_NAME).read_bytes())
