"""How numbers, durations, times and digits are said: small trees, whose words do the arithmetic."""

from collections.abc import Collection

from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import Digits, Duration, Node, Range, Time, Value
from harklet_host.compiler.grammar.values import clock, decimals, digits, durations, languages
from harklet_host.compiler.grammar.values.trees import multiplied
from harklet_host.errors import HarkletError


def verbalise(value: Value, language: str, own_words: Collection[str], budget: Budget) -> Node:
    """`own_words` are those that a model of a user's own words knows. May raise HarkletError."""
    english = language == languages.ENGLISH
    match value:
        case Range() if english:
            return multiplied(decimals.verbalise(value, budget), value.factor)
        case Range():
            return multiplied(languages.verbalise(value, language, own_words), value.factor)
        case Digits() if english:
            return digits.verbalise(value.fewest, value.most)
        case Digits():
            return digits.one_by_one(value.fewest, value.most, languages.digit_names(language))
        case Duration() if english:
            return durations.verbalise(budget)
        case Time() if english:
            return clock.verbalise()
    name = type(value).__name__.upper()
    raise HarkletError(f"<{name}> is English only; in '{language}', write a rule with ranges")
