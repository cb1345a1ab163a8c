"""A spoken word's pronunciations: from the dictionary, from its parts, or guessed."""

import re
from collections.abc import Iterable
from functools import lru_cache

from harklet_host.compiler.lexicon.dictionary import look_up
from harklet_host.compiler.lexicon.phones import Phones
from harklet_host.errors import HarkletError

_SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")
_VOICELESS = ("P", "T", "K", "F", "TH")
_guesses: dict[str, Phones] = {}


def possessive(stem: Phones) -> Phones:
    if stem[-1] in _SIBILANTS:
        return (*stem, "IH", "Z")
    return (*stem, "S" if stem[-1] in _VOICELESS else "Z")


@lru_cache(maxsize=1 << 14)
def known(word: str) -> list[Phones]:
    """The pronunciations that need no guess: listed words, spelled letters and possessives."""
    if re.fullmatch(r"(?:[a-z]\.)+", word):
        return [tuple(phone for letter in word[::2] for phone in look_up(letter + ".")[0])]
    if listed := look_up(word):
        return listed
    return [possessive(stem) for stem in known(word[:-2])] if word.endswith("'s") else []


@lru_cache(maxsize=1 << 14)
def pronounce(word: str) -> list[Phones]:
    """Every way to say a spoken word, the usual one first. Unknown words get one guess."""
    word = word.lower()
    if sounds := known(word):
        return sounds
    if not word.isascii():
        raise HarkletError(
            f"'{word}' is not in English letters. Say how it sounds ({word} = \"...\";), "
            "or train a model of your own words"
        )
    guess_ahead([word])
    return [_guesses[word]]


def unknown(words: Iterable[str]) -> list[str]:
    """Those of the spoken words whose pronunciation must be guessed."""
    return [word for word in words if word.isascii() and not known(word)]


def guess_ahead(words: Iterable[str]) -> None:
    """Makes `pronounce` quick for these words: guessing many at once costs far less for each."""
    if new := [word for word in unknown(words) if word not in _guesses]:
        from harklet_host.compiler.lexicon.letter_to_sound import shipped  # it imports numpy

        _guesses.update(zip(new, shipped().guess(new), strict=True))
