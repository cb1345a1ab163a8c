"""How numbers, durations, times and digits are said: small trees, whose words do the arithmetic."""

import re
from collections.abc import Collection

from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import Digits, Duration, Node, Range, Time, Value
from harklet_host.compiler.grammar.values import decimals
from harklet_host.compiler.grammar.values.trees import multiplied
from harklet_host.errors import HarkletError

ENGLISH = "en"


def language_of(tag: str) -> str:
    """A locale such as de-ch as de_CH. Every kind of English is ENGLISH."""
    first, *others = re.split("[-_]", tag.strip())
    if first.lower() in (ENGLISH, "eng", "english", ""):
        return ENGLISH
    return "_".join([first.lower(), *(p.title() if len(p) == 4 else p.upper() for p in others)])


def verbalise(value: Value, language: str, own_words: Collection[str], budget: Budget) -> Node:
    """`own_words` are those that a model of a user's own words knows. May raise HarkletError."""
    if isinstance(value, Range) and language == ENGLISH:
        return multiplied(decimals.verbalise(value, budget), value.factor)
    # Most grammars need none of these.
    from harklet_host.compiler.grammar.values import clock, digits, durations, languages

    match value:
        case Range():
            return multiplied(languages.verbalise(value, language, own_words), value.factor)
        case Digits() if language != ENGLISH:
            return digits.one_by_one(value.fewest, value.most, languages.digit_names(language))
        case Digits():
            return digits.verbalise(value.fewest, value.most)
        case Duration() if language == ENGLISH:
            return durations.verbalise(budget)
        case Time() if language == ENGLISH:
            return clock.verbalise()
    name = type(value).__name__.upper()
    raise HarkletError(f"<{name}> is English only; in '{language}', write a rule with ranges")
