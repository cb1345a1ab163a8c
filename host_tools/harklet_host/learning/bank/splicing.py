"""Says any text with pieces of a bank's speech, cut at the middles of phones: unit selection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning.alignment import monophones
from harklet_host.learning.arrays import Floats, Indices, States, compiled
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.passages import Passage

_COUNT = len(PHONES)
_BITS, _KEY_PHONES = 6, 8
_END = (1 << _BITS) - 1  # in place of a phone, after each recording
_SILENCE_STEPS = 4  # that are taken of a pause, on each side
_ACCENTED, _PAUSING = 0.15, 0.03  # the chances of a word
_DRAWS = 10  # of candidates, for each length of match
# What a candidate gains: for each phone that matches, up to the most; for being the voice's own;
# and for following the right phone. It loses for each dB between the two sides of the join.
_MOST_PHONES, _OWN_VOICE, _RIGHT_CONTEXT, _JOIN_COST, _LUCK = 6, 2.0, 0.7, 0.25, 0.6
# A long piece that only a few people said would be chosen every time, and learned by heart.
_PLENTY, _SCARCITY_COST = 300, 1.0


class _Index(NamedTuple):
    """Every phone of every recording."""

    phones: Indices
    starts: Indices
    cut_in: Indices  # the step at which a piece that begins in that phone starts
    cut_out: Indices
    speakers: Indices
    gains: Floats
    by_phones: Indices  # their places, sorted by the phones from there on
    keys: Indices
    by_speaker: Indices  # and by speaker, then the first two of those phones
    speaker_keys: Indices


@compiled
def _phones(states: States, firsts: Indices, ends: Indices) -> Indices:
    """Rows of (phone, start, cut in, cut out, recording)."""
    rows, count = np.zeros(((ends - firsts).sum() + len(firsts), 5), np.int64), 0
    for number in range(len(firsts)):
        start = firsts[number]
        while start < ends[number]:
            middle = start
            while middle < ends[number] and states[middle] == states[start]:
                middle += 1
            end = middle
            while end < ends[number] and states[end] >= _COUNT**2:
                end += 1
            rows[count] = np.int64(states[start]) // _COUNT, start, middle, middle, number
            if states[start] == 0:
                rows[count, 2] = max(end - _SILENCE_STEPS, start)
                rows[count, 3] = min(start + _SILENCE_STEPS, end)
            count, start = count + 1, end
        rows[count] = _END, ends[number], 0, 0, number
        count += 1
    return rows[:count]


@compiled
def _matches(index: _Index, wanted: Indices) -> tuple[Indices, Floats]:
    """For each length: the range of `by_phones` that has so many of those phones, and its worth."""
    ranges, key = np.zeros((len(wanted), 2), np.int64), 0
    for length, phone in enumerate(wanted):
        key, spare = key << _BITS | phone, _BITS * (_KEY_PHONES - 1 - length)
        ranges[length] = np.searchsorted(index.keys, np.array([key << spare, key + 1 << spare]))
    scarcity = np.log(np.maximum(_PLENTY / (ranges[:, 1] - ranges[:, 0] + 0.1), 1))
    return ranges, (np.arange(len(wanted)) - _SCARCITY_COST * scarcity).astype(np.float32)


@compiled
def _any(index: _Index, phone: int) -> int:
    """The place of a random one, or -1."""
    first, end = _matches(index, np.array([phone]))[0][0]
    return int(index.by_phones[np.random.randint(first, end)]) if end > first else -1


@compiled
def _choose(
    index: _Index, envelopes: NDArray[np.uint8], wanted: Indices, seed: int
) -> tuple[Indices, Floats]:
    """The steps that say the `wanted` phones, and their gains. None if a phone is not to be had."""
    np.random.seed(seed)
    voice = index.speakers[np.random.randint(len(index.speakers))]
    pieces, at, reached = [(0, 0, np.float32(0))], 0, -1
    while at < len(wanted) - 1:
        best, best_fit, best_length = -1, -1e9, 0
        ranges, worth = _matches(index, wanted[at : at + _MOST_PHONES + 1])
        low = (voice << _BITS | wanted[at]) << _BITS | wanted[at + 1]
        ranges[0] = np.searchsorted(index.speaker_keys, np.array([low, low + 1]))
        for length, (first, end) in enumerate(ranges):
            places = index.by_phones if length else index.by_speaker
            for _ in range(min(_DRAWS, end - first)):
                place, match = places[np.random.randint(first, end)], 1
                while match + 1 < len(ranges) and (
                    index.phones[place + match + 1] == wanted[at + match + 1]
                ):
                    match += 1
                match = 1 + int(np.argmax(worth[1 : match + 1]))
                fit = worth[match] + np.random.gumbel(0.0, _LUCK)
                fit += _OWN_VOICE * (index.speakers[place] == voice)
                fit += _RIGHT_CONTEXT * (at > 0 and index.phones[place - 1] == wanted[at - 1])
                if wanted[at]:
                    ours, theirs = envelopes[reached], envelopes[index.cut_in[place] - 1]
                    for band in range(len(ours)):
                        fit -= _JOIN_COST * abs(float(ours[band]) - theirs[band]) / len(ours)
                if fit > best_fit:
                    best, best_fit, best_length = place, fit, match
        if best >= 0:
            start, stop = index.cut_in[best], index.cut_out[best + best_length]
        else:  # nobody said this pair, so the one phone's end meets the other's start
            one, best, best_length = _any(index, wanted[at]), _any(index, wanted[at + 1]), 1
            if one < 0 or best < 0:
                return np.zeros(0, np.int64), np.zeros(0, np.float32)
            pieces.append((index.cut_in[one], index.starts[one + 1], index.gains[one]))
            start, stop = index.starts[best], index.cut_out[best]
        pieces.append((start, stop, index.gains[best]))
        at, reached = at + best_length, stop - 1
    steps = [step for start, stop, _ in pieces for step in range(start, stop)]
    gains = [gain for start, stop, gain in pieces for _ in range(start, stop)]
    return np.array(steps), np.array(gains)


class Splicer:
    """`pronouncer` is the grammar's, where it respells words."""

    def __init__(self, bank: Bank, pronouncer: Pronouncer | None = None) -> None:
        self._bank, self._pronouncer = bank, pronouncer or Pronouncer({}, monophones())
        phones, *steps, numbers = _phones(bank.states, bank.firsts, bank.ends).T.copy()
        padded, keys = np.pad(phones, (0, _KEY_PHONES), constant_values=_END), np.zeros_like(phones)
        for ahead in range(_KEY_PHONES):
            keys = keys << _BITS | padded[ahead : ahead + len(phones)]
        speakers = bank.speakers[numbers]
        speaker_keys = speakers << 2 * _BITS | keys >> _BITS * (_KEY_PHONES - 2)
        by_phones, by_speaker = (np.argsort(own, kind="stable") for own in (keys, speaker_keys))
        starts, cut_in, cut_out = steps
        sorted_ = by_phones, keys[by_phones], by_speaker, speaker_keys[by_speaker]
        gains = bank.gains[numbers]
        self._index = _Index(phones, starts, cut_in, cut_out, speakers, gains, *sorted_)

    def say(self, words: Sequence[str], rng: np.random.Generator) -> Passage | None:
        """Spoken words, between pauses. None if the bank lacks one of their phones."""
        return self.say_phones(self.phones_of(words, rng), rng)

    def phones_of(self, words: Sequence[str], rng: np.random.Generator) -> list[int]:
        """One of the ways to say them, between pauses."""
        wanted = [0]
        for word, (accent, way, pausing) in zip(words, rng.random((len(words), 3)), strict=True):
            every = self._pronouncer.numbered(word)
            ways = [own for own in every if (own[1] > 0) == (accent < _ACCENTED)] or every
            wanted += [*ways[int(way**1.5 * len(ways))][0], *[0] * int(pausing < _PAUSING)]
        return wanted + [0] * (wanted[-1] != 0)

    def say_phones(self, wanted: Sequence[int], rng: np.random.Generator) -> Passage | None:
        """They begin and end with silence."""
        seed = int(rng.integers(1 << 31))
        steps, gains = _choose(self._index, self._bank.envelopes, np.array(wanted), seed)
        if not len(steps):
            return None
        return Passage(steps, self._bank.states[steps], gains, np.ones(len(steps), np.float32))
