"""The CMU Pronouncing Dictionary, shipped as sorted lines: a word, then its pronunciations."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from .phones import Phones, from_cmudict

DATA = files("harklet_host.lexicon") / "data"


@cache
def _lines() -> list[str]:
    return gzip.decompress((DATA / "cmudict.tsv.gz").read_bytes()).decode("ascii").splitlines()


def _parse(line: str) -> tuple[str, list[Phones]]:
    word, *forms = line.split("\t")
    sounds = (tuple(map(from_cmudict, form.split())) for form in forms)
    return word, list(dict.fromkeys(sounds))  # forms may differ in stress alone


def look_up(word: str) -> list[Phones]:
    """Every pronunciation of a lower-case word, the usual one first; none if it is unknown."""
    lines, key = _lines(), word + "\t"
    at = bisect_left(lines, key)
    return _parse(lines[at])[1] if at < len(lines) and lines[at].startswith(key) else []


def entries() -> Iterator[tuple[str, list[Phones]]]:
    return map(_parse, _lines())
