"""The CMU Pronouncing Dictionary, shipped as sorted lines: a word, then its pronunciations."""

import gzip
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from harklet_host.compiler.lexicon.phones import Phones, from_cmudict

DATA = files("harklet_host.compiler.lexicon") / "data"

# Without the main stress, between consonants, and in an open syllable after the first.
_REDUCIBLE = re.compile(r"(\d(?: [A-Z]+)+ )[OU]W[02](?= [A-Z]+ [A-Z]+\d)")


@cache
def _lines() -> list[str]:
    return gzip.decompress((DATA / "cmudict.tsv.gz").read_bytes()).decode("ascii").splitlines()


def _parse(line: str) -> tuple[str, list[Phones]]:
    word, *forms = line.split("\t")
    sounds = (tuple(map(from_cmudict, form.split())) for form in forms)
    return word, list(dict.fromkeys(sounds))  # forms may differ in stress alone


def _line_of(word: str) -> str:
    lines, key = _lines(), word + "\t"
    at = bisect_left(lines, key)
    return lines[at] if at < len(lines) and lines[at].startswith(key) else word


def look_up(word: str) -> list[Phones]:
    """Every pronunciation of a lower-case word, the usual one first; none if it is unknown."""
    return _parse(_line_of(word))[1]


def with_vowel_reduction(word: str) -> list[Phones]:
    """The same, with an unstressed inner "oh" or "oo" reduced to schwa, as in "cappuccino"."""
    return _parse(_REDUCIBLE.sub(r"\1AH0", _line_of(word)))[1]


def entries() -> Iterator[tuple[str, list[Phones]]]:
    return map(_parse, _lines())
