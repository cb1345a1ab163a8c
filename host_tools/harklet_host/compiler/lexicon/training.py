"""Trains the letter-to-sound model: `python -m harklet_host.compiler.lexicon.training`."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
from numba import njit
from numpy.typing import NDArray

from harklet_host.compiler.lexicon import dictionary
from harklet_host.compiler.lexicon.letter_to_sound import (
    BITS,
    BOUNDARY,
    FILE_NAME,
    Graphone,
    LetterToSound,
)
from harklet_host.compiler.lexicon.phones import PHONES, Phones

Entry = tuple[str, list[Phones]]
Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

_LETTERS = "'abcdefghijklmnopqrstuvwxyz"
_SIDE = len(PHONES)  # a graphone's code is (letter, phone, phone) in this base; 0 is no phone
_ROUNDS = 8
_HELD_OUT_ONE_IN = 40


def split_dictionary() -> tuple[list[Entry], list[Entry]]:
    """The words to train on, and those held out. A word's hash decides."""
    training: list[Entry] = []
    held_out: list[Entry] = []
    for word, sounds in dictionary.entries():
        if re.fullmatch("[a-z][a-z']*", word):
            is_held_out = zlib.crc32(word.encode()) % _HELD_OUT_ONE_IN == 0
            (held_out if is_held_out else training).append((word, sounds))
    return training, held_out


@njit()
def _code(letter: int, phones: Integers, end: int, taken: int) -> int:
    first = phones[end - taken] if taken else 0
    return int((letter * _SIDE + first) * _SIDE + (phones[end - 1] if taken == 2 else 0))


@njit()
def _forward(letters: Integers, phones: Integers, probabilities: Reals, best_only: bool) -> Reals:
    table = np.zeros((len(letters) + 1, len(phones) + 1))
    table[0, 0] = 1.0
    for i in range(len(letters)):
        for j in range(len(phones) + 1):
            for taken in range(min(j, 2) + 1):
                way = table[i, j - taken] * probabilities[_code(letters[i], phones, j, taken)]
                table[i + 1, j] = max(table[i + 1, j], way) if best_only else table[i + 1, j] + way
    return table


@njit()
def _add_expected_counts(
    letters: Integers, phones: Integers, probabilities: Reals, counts: Reals
) -> None:
    forward = _forward(letters, phones, probabilities, False)
    if forward[-1, -1] == 0:
        return  # more phones than the letters can give, as in "w"
    backward = np.zeros_like(forward)
    backward[-1, -1] = 1 / forward[-1, -1]
    for i in range(len(letters) - 1, -1, -1):
        for j in range(len(phones) + 1):
            for taken in range(min(j, 2) + 1):
                code = _code(letters[i], phones, j, taken)
                onward = probabilities[code] * backward[i + 1, j]
                backward[i, j - taken] += onward
                counts[code] += forward[i, j - taken] * onward


@njit()
def _best_alignment(letters: Integers, phones: Integers, probabilities: Reals) -> Integers:
    """Graphone codes from the last letter to the first; none if the word cannot be aligned."""
    forward = _forward(letters, phones, probabilities, True)
    codes = np.zeros(len(letters) if forward[-1, -1] else 0, np.int64)
    j = len(phones)
    for i in range(len(codes) - 1, -1, -1):
        best, step = 0.0, 0
        for taken in range(min(j, 2) + 1):
            way = forward[i, j - taken] * probabilities[_code(letters[i], phones, j, taken)]
            if way > best * (1 + 1e-9):  # ties, as in "ll", must always fall the same way
                best, step = way, taken
        codes[len(codes) - 1 - i] = _code(letters[i], phones, j, step)
        j -= step
    return codes


def _graphone(code: int) -> Graphone:
    rest, second = divmod(code, _SIDE)
    letter, first = divmod(rest, _SIDE)
    return _LETTERS[letter], tuple(PHONES[phone] for phone in (first, second) if phone)


def align(entries: Iterable[Entry]) -> tuple[list[Graphone], list[list[int]]]:
    """Aligns letters with phones by expectation-maximisation.

    Gives the graphones, and for each pronunciation its own, backwards; none if it has no alignment.
    """
    pairs = [
        (np.array([_LETTERS.index(c) for c in word]), np.array([PHONES.index(p) for p in phones]))
        for word, sounds in entries
        for phones in sounds
    ]
    first_guess = np.full((len(_LETTERS), _SIDE, _SIDE), 0.1)
    first_guess[:, 1:, 0] = 1.0  # one phone for each letter
    probabilities = first_guess.ravel()
    for _ in range(_ROUNDS):
        counts = np.zeros_like(probabilities)
        for letters, phones in pairs:
            _add_expected_counts(letters, phones, probabilities, counts)
        probabilities = counts / counts.sum()
    kept = np.argsort(-counts, kind="stable")[: (1 << BITS) - 1]
    kept = np.sort(kept[counts[kept] >= 3])
    index = np.full(len(probabilities), BOUNDARY, np.uint16)
    index[kept] = np.arange(1, len(kept) + 1)
    probabilities[index == BOUNDARY] = 0
    return [("", ()), *map(_graphone, kept.tolist())], [
        index[_best_alignment(letters, phones, probabilities)].tolist() for letters, phones in pairs
    ]


def train(entries: Iterable[Entry]) -> LetterToSound:
    graphones, aligned = align(entries)
    words = sorted(word for word in aligned if word)  # sorted, they compress better
    sequence = np.array([graphone for word in words for graphone in (*word, BOUNDARY)], np.uint16)
    return LetterToSound(graphones, sequence)


def word_error(model: LetterToSound, entries: list[Entry]) -> float:
    """The share of words whose guess is none of their pronunciations."""
    guesses = model.guess([word for word, _ in entries])
    wrong = (guess not in right for guess, (_, right) in zip(guesses, entries, strict=True))
    return sum(wrong) / len(entries)


@click.command()
@click.option("-o", "--output", type=Path, default=str(dictionary.DATA / FILE_NAME))
def main(output: Path) -> None:
    """Train letter-to-sound on the dictionary, and measure it on the words held out."""
    training, held_out = split_dictionary()
    model = train(training)
    output.write_bytes(model.to_bytes())
    click.echo(f"{word_error(model, held_out):.1%} word error on {len(held_out):,} held-out words")


if __name__ == "__main__":
    main()
