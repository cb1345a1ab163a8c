"""Learns how a word sounds from a few takes: the phones that fit them all, and sound English."""

from functools import cache
from itertools import islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon import Phones, dictionary
from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.errors import HarkletError
from harklet_host.learning.adapting.edits import IMPOSSIBLE, EditScorer
from harklet_host.learning.alignment import align, any_phones, transcript
from harklet_host.learning.arrays import Floats
from harklet_host.learning.personal.takes import Report, Take
from harklet_host.learning.personal.voices import scores_of
from harklet_host.model.acoustic import Model
from harklet_host.model.units import Units, english_units

FEWEST_TAKES = 2
MAX_SECONDS = 3
MOST_TAKES = 8

_ACOUSTIC_WEIGHT = 1.5  # of the takes' mean score: they share a voice, so they are not independent
_EDIT_COST = 2.0  # nats, for each difference from what the spelling suggests
_MOST_EDITS = 3  # beyond which a spelling is taken to be no guide
_MAX_PHONES = 30
_MISFIT = 1.2  # nats for each step of speech, above the best-fitting take's
_NUMBERS = {phone: number for number, phone in enumerate(PHONES)}


class Search:
    """Scores pronunciations: by the takes, a phone trigram, and their distance from `hints`.

    `english` is the trigram's weight.
    """

    def __init__(
        self, scores: list[Floats], units: Units, hints: list[Phones], english: float = 1.0
    ) -> None:
        self._scores, self._units, self._hints, self._english = scores, units, hints, english
        self._edits = EditScorer(scores, units)
        self._best_neighbour = cache(self._find_best_neighbour)  # as climbs often meet

    def acoustic_scores(self, phones: Phones) -> list[float]:
        said = transcript([[phones]], self._units.phones)
        paths = (align(scores, said, self._units) for scores in self._scores)
        return [path.score if path else IMPOSSIBLE for path in paths]

    def score(self, phones: Phones) -> float:
        return self._total(phones, float(np.mean(self.acoustic_scores(phones))))

    def best(self, starts: int = 3) -> Phones:
        """Hill climbing by single edits, from the best few of the hints and of what is heard."""
        guesses = sorted(dict.fromkeys(self._first_guesses()), key=self.score, reverse=True)
        return max(map(self.climb, guesses[:starts]), key=self.score)

    def _first_guesses(self) -> list[Phones]:
        guesses = [*self._hints, *(self._decode_phone_loop(scores) for scores in self._scores)]
        return [
            guess if _is_sayable(guess) else (*guess[: _MAX_PHONES - 1], "AX") for guess in guesses
        ]

    def climb(self, phones: Phones) -> Phones:
        while self.score(better := self._best_neighbour(phones)) > self.score(phones):
            phones = better
        return phones

    def _total(self, phones: Phones, acoustic: float) -> float:
        edits = min([_MOST_EDITS, *(Levenshtein.distance(phones, hint) for hint in self._hints)])
        prior = self._english * _log_probability(phones) - _EDIT_COST * edits
        return _ACOUSTIC_WEIGHT * acoustic + prior

    def _find_best_neighbour(self, phones: Phones) -> Phones:
        sayable = (scored for scored in self._edits.neighbours(phones) if _is_sayable(scored[0]))
        return max(sayable, key=lambda scored: self._total(*scored))[0]

    def _decode_phone_loop(self, scores: Floats) -> Phones:
        """The best string of any phones."""
        names = self._units.phones
        path = align(scores, any_phones(len(names)), self._units)
        states = path.states.astype(int) if path else np.zeros(1, int)
        entered = states[np.flatnonzero(np.diff(states, prepend=-1))] // len(names)
        return tuple(names[phone] for phone in entered if 0 < phone < len(names))


def learn(word: str, takes: list[Take], model: Model, report: Report = lambda line: None) -> Phones:
    _check(takes, model)
    takes = takes[:MOST_TAKES]
    search = Search(list(scores_of(takes, model)), english_units(model.units), spelled(word))
    best = search.best()
    misfits = -np.array(search.acoustic_scores(best)) / [take.steps for take in takes]
    for take, misfit in zip(takes, misfits, strict=True):
        if misfit > misfits.min() + _MISFIT:
            report(f"{take.name} sounds unlike the other takes; check that it holds just the word.")
    return best


def _check(takes: list[Take], model: Model) -> None:
    if model.is_classic:
        raise HarkletError("a model of your own words needs no pronunciations; give a shipped one")
    if len(takes) < FEWEST_TAKES:
        raise HarkletError(f"give at least {FEWEST_TAKES} usable takes of the word; 3 are better")
    for take in takes:
        if take.seconds > MAX_SECONDS:
            raise HarkletError(f"{take.name} has over {MAX_SECONDS} s of speech; say just the word")


def spelled(word: str) -> list[Phones]:
    try:
        ways = lexicon.respell(word.lower())
    except HarkletError:  # another script
        return []
    return [way for way in ways if _is_sayable(way)]


def _is_sayable(phones: Phones) -> bool:
    return len(phones) <= _MAX_PHONES and any(phone in VOWELS for phone in phones)


def _numbers(phones: Phones) -> list[int]:
    return [0, 0, *map(_NUMBERS.__getitem__, phones), 0]


def _log_probability(phones: Phones) -> float:
    numbers, trigram = _numbers(phones), _trigram()
    return sum(trigram[p][q][r] for p, q, r in zip(numbers, numbers[1:], numbers[2:], strict=False))


@cache
def _trigram() -> list[list[list[float]]]:
    """log P(a phone | the two before it), in a sample of the dictionary. 0 is a word's edge."""
    sample = islice(dictionary.entries(), 0, None, 4)
    numbers = np.array([number for _, ways in sample for number in _numbers(ways[0])])
    counts = np.zeros((len(PHONES),) * 3)
    np.add.at(counts, (numbers[:-2], numbers[1:-1], numbers[2:]), 1)
    counts[:, 0, 0] = 0  # between two words
    pairs = counts.sum(axis=0) + 0.5
    counts += 10 * pairs / pairs.sum(axis=1, keepdims=True)
    logs: list[list[list[float]]] = np.log(counts / counts.sum(axis=2, keepdims=True)).tolist()
    return logs
