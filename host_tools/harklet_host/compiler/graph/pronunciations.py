"""Chooses the pronunciations of each word of a grammar, for a model."""

from collections.abc import Iterable, Mapping

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.word_lists import HESITATIONS, REDUCED_HESITATIONS
from harklet_host.errors import HarkletError
from harklet_host.model.units import Units

ACCENT_COST = 1.5  # nats
MAX_PHONES = 60  # the search counts a word's phones in six bits


class Pronouncer:
    """A grammar's respelling comes first, then what the model has learned, then the lexicon."""

    def __init__(self, respellings: Mapping[str, list[Phones]], units: Units) -> None:
        self._respellings = respellings
        self._units = units
        self._numbers = {phone: number for number, phone in enumerate(units.phones)}
        self._numbered: dict[str, list[tuple[tuple[int, ...], float]]] = {}

    def __call__(self, word: str) -> list[tuple[Phones, float]]:
        """A spoken word's pronunciations, each with its cost in nats."""
        if self._units.lexicon is not None:
            return [(phones, 0.0) for phones in _own_word(word, self._units.lexicon)]
        if word not in self._respellings and word in self._units.learned:
            return [(phones, 0.0) for phones in self._units.learned[word]]
        ways = dict.fromkeys(self._respellings.get(word) or lexicon.pronounce(word), 0.0)
        if word not in self._respellings:
            ways |= {
                way: ACCENT_COST for way in lexicon.with_vowel_reduction(word) if way not in ways
            }
        for phones in list(ways):
            for variant in lexicon.accent_variants(phones) + lexicon.th_stopped(phones):
                ways.setdefault(variant, ACCENT_COST)
        return list(ways.items())

    def prepare(self, words: Iterable[str]) -> None:
        """Guesses at once all the pronunciations that these words will need."""
        if self._units.lexicon is None:
            lexicon.guess_ahead(word for word in words if word not in self._respellings)

    def knows(self, word: str) -> bool:
        if self._units.lexicon is not None:
            return word in self._units.lexicon
        return word.isascii() or word in self._respellings or word in self._units.learned

    def numbered(self, word: str) -> list[tuple[tuple[int, ...], float]]:
        """The same, in the model's phone numbers."""
        if word not in self._numbered:
            ways = [(self._number(phones), cost) for phones, cost in self(word) if phones]
            if not ways or any(len(phones) > MAX_PHONES for phones, _ in ways):
                raise HarkletError(
                    f"'{word[:40]}' cannot be said in 1 to {MAX_PHONES} sounds; "
                    "respell it, or write it as several words"
                )
            self._numbered[word] = ways
        return self._numbered[word]

    def filler(self, word: str, reduced: bool) -> list[tuple[int, ...]]:
        """Nothing for a model of a user's own words, which knows no fillers."""
        if self._units.lexicon is not None:
            return []
        plain = HESITATIONS.get(word) or lexicon.pronounce(word)
        variants = REDUCED_HESITATIONS.get(word, []) if reduced else []
        return [self._number(way) for way in plain + variants]

    def _number(self, phones: Phones) -> tuple[int, ...]:
        if missing := [phone for phone in phones if phone not in self._numbers]:
            raise HarkletError(f"the model lacks the phone {missing[0]}; it is damaged")
        return tuple(map(self._numbers.__getitem__, phones))


def _own_word(word: str, own: Mapping[str, list[Phones]]) -> list[Phones]:
    if word not in own:
        known = ", ".join(sorted(own)[:20]) + (", ..." if len(own) > 20 else "")
        raise HarkletError(
            f"the model was not trained on '{word}'. It knows: {known}. "
            "Record the word and train again, or take it out of the grammar"
        )
    return own[word]
