"""Numbers in languages other than English, spelled by the rules of the Unicode CLDR."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from functools import cache

from unicode_rbnf import FormatOptions, RbnfEngine
from unicode_rbnf.engine import RbnfError

from harklet.meaning import DIGITS
from harklet.values import DIVIDE
from harklet_host.compiler.grammar.limits import MAX_SPELLED
from harklet_host.compiler.grammar.syntax import NULL, VOID, Arithmetic, Node, Range, Shared
from harklet_host.compiler.grammar.values.trees import all_of, any_of, word
from harklet_host.errors import HarkletError

_SOFT_HYPHEN = "\xad"  # where the rules join a compound: ein-und-zwanzig
_PART = re.compile(r"[\u4e00-\u9fff\uac00-\ud7af]|[^-\xad\u4e00-\u9fff\uac00-\ud7af]+")

Spelling = tuple[str, ...]


@cache
def _engine(language: str) -> RbnfEngine:
    known = RbnfEngine.get_supported_languages()
    for name in (language, language.partition("_")[0]):
        if name in known:
            return RbnfEngine.for_language(name)
    raise HarkletError(
        f"numbers cannot be spelled in '{language}'; write each out, as in word {{n=1}}. "
        f"They can in: {' '.join(known)}"
    )


def _text(number: int | Decimal, language: str) -> str:
    try:
        options = FormatOptions.PRESERVE_SOFT_HYPENS
        text = _engine(language).format_number(number, options=options).text
    except (RbnfError, ValueError, RecursionError):
        text = ""
    if not text or re.search(r"\d", text):
        raise HarkletError(f"{number} cannot be spelled in '{language}'; write it out in words")
    return unicodedata.normalize("NFC", text).replace("\u200b", " ")


def _spell(value: int, unit: int, language: str) -> Spelling:
    size = abs(value) // unit if value % unit == 0 else Decimal(abs(value)) / unit
    text = _text(size, language)
    if value < 0:  # the library drops a negative number's fraction
        before, _, after = _text(-1, language).rpartition(_text(1, language))
        text = f"{before} {text} {after}"
    return tuple(text.replace(",", " ").lower().split())


def digit_names(language: str) -> list[list[str]]:
    return [[*_whole(_spell(digit, 1, language))] for digit in range(10)]


def _whole(words: Spelling) -> Spelling:
    return tuple(each.replace(_SOFT_HYPHEN, "") for each in words)


def _parts(words: Spelling) -> Spelling:
    return tuple(part for each in words for part in _PART.findall(each))


def _choose(spelled: list[Spelling], own_words: Collection[str]) -> list[Spelling]:
    """Compounds whole or in parts: as the model knows them, or else as needs the fewest takes."""
    ways = [list(map(way, spelled)) for way in (_whole, _parts)]
    lacking = [{w for words in way for w in words if w.casefold() not in own_words} for way in ways]
    in_parts = len(lacking[1]) < len(lacking[0]) and len(set(ways[1])) == len(spelled)
    return ways[in_parts]


def verbalise(numbers: Range, language: str, own_words: Collection[str]) -> Node:
    if len(numbers.values) > MAX_SPELLED:
        raise HarkletError(
            f"in '{language}' a range has {MAX_SPELLED:,} numbers at most; use a step or <DIGITS:n>"
        )
    unit = numbers.unit
    spelled = _choose([_spell(value, unit, language) for value in numbers.values], own_words)
    if len(set(spelled)) < len(spelled):
        raise HarkletError(f"two of these numbers are spelled alike in '{language}'; list them")
    divide: list[Arithmetic] = [(DIVIDE, 1, unit)] * (unit > 1)

    @cache
    def tree(rests: tuple[tuple[Spelling, int], ...]) -> Node:
        """Each word adds all that it can, so that what may follow it is the same after many."""
        following: dict[str, dict[Spelling, int]] = {}
        for words, value in rests:
            if words:
                following.setdefault(words[0], {})[words[1:]] = value
        ways = []
        for first, values in following.items():
            adds = values.get((), min(values.values(), key=abs))
            later = tuple((words, value - adds) for words, value in values.items())
            ways.append(all_of(word(first, (DIGITS, 1, adds), *divide), tree(later)))
        return Shared(any_of(*ways, VOID if all(words for words, _ in rests) else NULL))

    return tree(tuple(zip(spelled, numbers.values, strict=True)))
