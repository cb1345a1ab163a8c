"""Says a user's words, and what is nearly them, in the user's voice and in the bank's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.learning.alignment import monophones, phone_places, phone_starts
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.passages import Passage, joined, performed
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank.texts import Draw
from harklet_host.learning.own_words.own_units import OwnUnits
from harklet_host.learning.own_words.sounds import Sound

Try = Callable[[np.random.Generator], Passage | None]  # which may fail

_COUNT = len(PHONES)
_IS_VOWEL = np.array([phone in VOWELS for phone in PHONES])
_STAND_IN = 0.5  # the chance that a phone is drawn from those that it was heard as
_PACE = 0.18  # the deviation of a word's log duration
_OWN_TIMING = 0.6  # the share of words whose phones last as long as in the takes
_AMONG_ENGLISH = 0.3  # the chance that a word of a made-up sentence is English
_SAME_SOUND = 0.3  # of their phones, by which two strings may differ and be one word
_ENGLISH_OTHERS, _SUBSTITUTED = 0.15, 0.45  # of the other words
_UNLIKE = 0.02  # the chance under which a phone was not heard in another's place
_SAME_EDGE = 0.7
_MARGIN_STEPS = 6


class Words:
    """Tells what is none of them."""

    def __init__(self, sounds: Mapping[str, Sound]) -> None:
        self.phones = {word: list(map(PHONES.index, own.phones)) for word, own in sounds.items()}

    def lack(self, phones: Sequence[int], apart: float = _SAME_SOUND) -> bool:
        spoken = [phone for phone in phones if phone]
        distances = (Levenshtein.normalized_distance(spoken, own) for own in self.phones.values())
        return len(spoken) > 1 and min(distances) > apart


class Strangers:
    """Splices the bank's speech. The states are those of the `own` units."""

    def __init__(self, bank: Bank, sounds: Mapping[str, Sound], own: OwnUnits, free: Draw) -> None:
        self._splicer, self._english = Splicer(bank), Pronouncer({}, monophones())
        self._sounds, self._words, self._own, self._free = sounds, Words(sounds), own, free
        self._names = list(sounds)
        self._phone_steps = float(np.mean([step for own in sounds.values() for step in own.steps]))

    def say(self, words: Sequence[str], rng: np.random.Generator) -> Passage | None:
        """Those that are not the user's are English."""
        spliced, labels, steps = [0], [0], [0.0]
        for word in words:
            if sound := self._sounds.get(word):
                phones = self._words.phones[word]
                drawn = (sound.heard_as.cumsum(axis=1) < rng.random((len(phones), 1))).sum(axis=1)
                stands_in = rng.random(len(phones)) < _STAND_IN
                spliced += np.where(stands_in, drawn.clip(1, _COUNT - 1), phones).tolist()
                labels += self._own.own_phone[phones].tolist()
                steps += sound.steps.tolist()
            else:
                phones = list(self._english.numbered(word)[0][0])
                spliced, labels = spliced + phones, labels + phones
                steps += [0.8 * self._phone_steps] * len(phones)
        return self._said([*spliced, 0], [*labels, 0], [*steps, 0], rng)

    def made_up(self, rng: np.random.Generator) -> list[str]:
        """A few of the words in any order, and English ones among them."""
        words = [self._names[n] for n in rng.integers(len(self._names), size=rng.integers(2, 4))]
        for at in np.flatnonzero(rng.random(len(words)) < _AMONG_ENGLISH)[:1]:
            words[at : at + 1] = self._free(rng)[:2]
        return words

    def other_word(self, rng: np.random.Generator) -> Passage | None:
        """An English one, or one of the user's with some of its sounds changed."""
        kind, word = rng.random(), self._names[rng.integers(len(self._names))]
        if kind < _ENGLISH_OTHERS:
            phones = list(self._english.numbered(self._free(rng)[0])[0][0])
        elif kind < 1 - _SUBSTITUTED:
            phones = self._changed(self._words.phones[word], rng)
        else:
            phones = self._substituted(word, rng)
        if not self._words.lack(phones, _SAME_SOUND * (kind < 1 - _SUBSTITUTED)):
            return None
        steps = self._phone_steps * np.where(_IS_VOWEL[phones], 1.25, 0.85)
        return self._said([0, *phones, 0], [0, *phones, 0], [0, *steps, 0], rng)

    def _substituted(self, word: str, rng: np.random.Generator) -> list[int]:
        """A phone or two give way to others of their class, which the takes were not heard as."""
        phones, heard_as = list(self._words.phones[word]), self._sounds[word].heard_as
        for at in rng.choice(len(phones), 1 + (len(phones) > 3), replace=False):
            unlike = (heard_as[at] < _UNLIKE) & np.equal(_IS_VOWEL, _IS_VOWEL[phones[at]])
            phones[at] = int(rng.choice(np.flatnonzero(unlike[1:]) + 1 if any(unlike[1:]) else [1]))
        return phones

    def _changed(self, phones: list[int], rng: np.random.Generator) -> list[int]:
        """Its start, its end or both give way to those of an English word, or gain them."""
        other = self._english.numbered(self._free(rng)[0])[0][0]
        size = int(rng.integers(max(len(phones) // 3, 1), max(3 * len(phones) // 4, 1) + 1))
        start = rng.choice([0, len(phones) - size, int(rng.integers(len(phones) - size + 1))])
        before, after = (
            max(lost + rng.integers(-1, 2), 0) if lost else 2 * (rng.random() < 0.25)
            for lost in (start, len(phones) - size - start)
        )
        return [
            *other[:before],
            *phones[start : start + size],
            *other[max(len(other) - after, 0) :],
        ]

    def _said(
        self, spliced: list[int], labels: list[int], steps: list[float], rng: np.random.Generator
    ) -> Passage | None:
        """`steps` is how long each phone usually is."""
        if not (passage := self._splicer.say_phones(spliced, rng)):
            return None
        places = phone_places(passage.states)
        if places[-1] != len(spliced) - 1:
            return None
        lengths, wanted = np.bincount(places), np.array(steps)
        pace = np.exp(rng.normal(0, _PACE))
        passage = performed(passage, pace * wanted.sum() / lengths[1:-1].sum(), rng)
        if rng.random() < _OWN_TIMING:
            stretches = np.where(wanted > 0, pace * wanted / lengths, 1)
            passage = replace(passage, durations=stretches.clip(0.6, 3)[places].astype("f4"))
        return _relabelled(passage, labels, len(self._own.units.phones))


class Pieces:
    """Joins pieces of a user's takes into words that are none of theirs. States are English."""

    def __init__(self, bank: Bank, sounds: Mapping[str, Sound]) -> None:
        self._bank, self._words = bank, Words(sounds)
        self._longest = max(len(own.phones) for own in sounds.values()) + 2

    def say(self, rng: np.random.Generator) -> Passage | None:
        speakers = self._bank.speakers
        speaker = speakers[rng.integers(len(speakers))]
        numbers = rng.choice(np.flatnonzero(speakers == speaker), rng.integers(2, 4))
        most, last = max(self._longest // len(numbers), 2), len(numbers) - 1
        whole = joined(
            [self._piece(own, most, n == 0, n == last, rng) for n, own in enumerate(numbers)]
        )
        phones = (whole.states[phone_starts(whole.states)] // _COUNT).tolist()
        if not self._words.lack(phones):
            return None
        return performed(_relabelled(whole, phones, _COUNT), rng.uniform(0.8, 1.15), rng)

    def _piece(
        self, number: int, most: int, opens: bool, closes: bool, rng: np.random.Generator
    ) -> Passage:
        """Up to `most` phones of that take. One that opens or closes a word often did so there."""
        bank = self._bank
        states = bank.states[bank.firsts[number] : bank.ends[number]]
        starts = phone_starts(states)
        edges, spoken = [*starts, len(states)], np.flatnonzero(states[starts])
        size = min(int(rng.integers(1, most + 1)), len(spoken))
        first = int(rng.integers(len(spoken) - size + 1))
        if (opens or closes) and rng.random() < _SAME_EDGE:
            first = 0 if opens else len(spoken) - size
        start = edges[spoken[first]] - _MARGIN_STEPS * (opens and first == 0)
        end = edges[spoken[first + size - 1] + 1]
        end += _MARGIN_STEPS * (closes and first + size == len(spoken))
        steps = np.arange(max(start, 0), min(end, len(states)))
        ones = np.ones(len(steps), np.float32)
        return Passage(bank.firsts[number] + steps, states[steps], ones * bank.gains[number], ones)


def _relabelled(passage: Passage, phones: Sequence[int], count: int) -> Passage:
    """Its English phones and pauses become those, in context, of units that have `count`."""
    places, chain = phone_places(passage.states) + 1, np.array([0, *phones, 0])
    half = passage.states.astype(np.int64) // _COUNT**2
    states = (half * count + chain[places]) * count + chain[places - 1 + 2 * half]
    return replace(passage, states=(states * (chain[places] > 0)).astype(np.uint16))
