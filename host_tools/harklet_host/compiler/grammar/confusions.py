"""Finds commands that differ by one word, where the two words sound nearly the same."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.grammar.conflicts import Parse, Symbols, difference, find_conflicts
from harklet_host.compiler.grammar.limits import OutOfSteps
from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.phones import CONFUSABLE, VOWELS

_CLASS_OF = {phone: group for group in CONFUSABLE for phone in group.split()}


def _neighbourhoods(phones: Phones) -> list[Phones]:
    """Words that share one of these differ in confusable phones, and in one consonant at most."""
    classes = tuple(_CLASS_OF.get(phone, phone) for phone in phones)
    consonants = (at for at, phone in enumerate(phones) if phone not in VOWELS)
    forms = [classes, *((*classes[:at], "?", *classes[at + 1 :]) for at in consonants)]
    return forms if phones[-1] in VOWELS else [*forms, classes[:-1]]


def find_confusions(
    automaton: Automaton, sounds: Callable[[str], list[Phones]]
) -> list[tuple[Parse, Parse]]:
    """A short example for each such pair of words."""

    @cache
    def spell(word: str) -> list[Symbols]:
        forms = dict.fromkeys(form for phones in sounds(word) for form in _neighbourhoods(phones))
        return [(form,) for form in forms] or [(word,)]

    found: dict[frozenset[str], tuple[Parse, Parse]] = {}
    with suppress(OutOfSteps):  # these are only notes
        for first, second in find_conflicts(automaton, spell):
            one, other = difference(first.spoken, second.spoken)
            if len(one) == 1 and one != other:
                found.setdefault(frozenset(one + other), (first, second))
    return list(found.values())
