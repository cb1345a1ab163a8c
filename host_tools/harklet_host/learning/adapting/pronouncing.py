"""Learns how a word sounds from a few takes: the phones that fit them all, and sound English."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon import Phones, dictionary
from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.errors import HarkletError
from harklet_host.learning.adapting.twin import Floats, Twin
from harklet_host.learning.alignment import Transcript, align, transcript
from harklet_host.learning.personal.hearing import STEP_SECONDS, Ear
from harklet_host.learning.personal.takes import Report, Take
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import read_network

FEWEST_TAKES = 2
MAX_SECONDS = 3

_MOST_TAKES = 8
_SOUND_WEIGHT = 1.5  # of the takes' mean score: they share a voice, so they are not independent
_EDIT_COST = 2.0  # nats, for each difference from what the spelling suggests
_MOST_EDITS = 3  # beyond which a spelling is taken to be no guide
_MAX_PHONES = 30
_MISFIT = 1.2  # nats for each step of speech, above the best-fitting take's


class _Listener:
    """Judges strings of phones against the takes."""

    def __init__(self, model: Model, takes: list[Take], hints: list[Phones]) -> None:
        twin, ear = Twin(read_network(model.sections), model.info["senones"]), Ear(model.sections)
        scores = [twin.scores(ear.hear(take).features) for take in takes]
        self._scores = [rows - rows.max(axis=1, keepdims=True) for rows in scores]
        self._units, self._hints = model.units, hints
        self.merit = cache(self._merit)

    def fits(self, phones: Phones) -> list[float]:
        said = transcript([[phones]], self._units.phones)
        paths = (align(scores, said, self._units) for scores in self._scores)
        return [path.score if path else -1e6 for path in paths]

    def _merit(self, phones: Phones) -> float:
        edits = min([_MOST_EDITS, *(Levenshtein.distance(phones, hint) for hint in self._hints)])
        sound = sum(self.fits(phones)) / len(self._scores)
        return _SOUND_WEIGHT * sound + _log_chance(phones) - _EDIT_COST * edits

    def first_guesses(self) -> list[Phones]:
        guesses = [*self._hints, *(self._freely(scores) for scores in self._scores)]
        return [
            guess if _is_sayable(guess) else (*guess[: _MAX_PHONES - 1], "AX") for guess in guesses
        ]

    def _freely(self, scores: Floats) -> Phones:
        """The best string of any phones between two silences."""
        names = self._units.phones
        inner = range(2, len(names) + 1)
        joins = [
            (0, 1),
            *((one, other) for one in (0, 1, *inner) for other in inner if one != other),
        ]
        joins += [(one, len(names) + 1) for one in inner]
        anything = Transcript(np.array([0, *range(len(names)), 0], "i4"), np.array(joins, "i4"))
        path = align(scores, anything, self._units)
        states = path.states.astype(int) if path else np.zeros(1, int)
        entered = states[np.flatnonzero(np.diff(states, prepend=-1))] // len(names)
        return tuple(names[phone] for phone in entered if 0 < phone < len(names))


def learn(word: str, takes: list[Take], model: Model, report: Report = lambda line: None) -> Phones:
    """Climbs by single edits, from the spelling's phones and from those heard in each take."""
    _check(takes, model)
    takes = takes[:_MOST_TAKES]
    listener = _Listener(model, takes, _spelling(word))
    starts = sorted(dict.fromkeys(listener.first_guesses()), key=listener.merit, reverse=True)
    best = max((_climb(start, listener) for start in starts[:3]), key=listener.merit)
    misfits = (
        -np.array(listener.fits(best)) * STEP_SECONDS / [max(take.seconds, 0.3) for take in takes]
    )
    for take, misfit in zip(takes, misfits, strict=True):
        if misfit > misfits.min() + _MISFIT:
            report(f"{take.name} sounds unlike the other takes; check that it holds just the word.")
    return best


def _check(takes: list[Take], model: Model) -> None:
    if model.has_own_words:
        raise HarkletError("a model of your own words needs no pronunciations; give a shipped one")
    if len(takes) < FEWEST_TAKES:
        raise HarkletError(f"give at least {FEWEST_TAKES} usable takes of the word; 3 are better")
    for take in takes:
        if take.seconds > MAX_SECONDS:
            raise HarkletError(f"{take.name} has over {MAX_SECONDS} s of speech; say just the word")


def _spelling(word: str) -> list[Phones]:
    try:
        ways = lexicon.respell(word.lower())
    except HarkletError:  # another script
        return []
    return [way for way in ways if _is_sayable(way)]


def _climb(phones: Phones, listener: _Listener) -> Phones:
    while True:
        better = max(filter(_is_sayable, _edits(phones)), key=listener.merit)
        if listener.merit(better) <= listener.merit(phones):
            return phones
        phones = better


def _edits(phones: Phones) -> Iterator[Phones]:
    for at in range(len(phones) + 1):
        yield phones[:at] + phones[at + 1 :]
        for phone in PHONES[1:]:
            yield (*phones[:at], phone, *phones[at:])
            yield (*phones[:at], phone, *phones[at + 1 :])


def _is_sayable(phones: Phones) -> bool:
    return len(phones) <= _MAX_PHONES and any(phone in VOWELS for phone in phones)


def _numbers(phones: Phones) -> list[int]:
    return [0, 0, *map(PHONES.index, phones), 0]


def _log_chance(phones: Phones) -> float:
    numbers = _numbers(phones)
    return float(_trigram()[numbers[:-2], numbers[1:-1], numbers[2:]].sum())


@cache
def _trigram() -> NDArray[np.float64]:
    """The log chance of a phone after two others, in a sample of the dictionary. 0 is an edge."""
    sample = islice(dictionary.entries(), 0, None, 4)
    numbers = np.array([number for _, ways in sample for number in _numbers(ways[0])])
    counts = np.zeros((len(PHONES),) * 3)
    np.add.at(counts, (numbers[:-2], numbers[1:-1], numbers[2:]), 1)
    counts[:, 0, 0] = 0  # between two words
    pairs = counts.sum(axis=0) + 0.5
    counts += 10 * pairs / pairs.sum(axis=1, keepdims=True)
    return np.asarray(np.log(counts / counts.sum(axis=2, keepdims=True)))
