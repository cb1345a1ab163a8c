"""Finds each word's nearest English phones, from takes of it alone or in sentences."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from anyascii import anyascii

from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.learning.adapting.pronouncing import MOST_TAKES, Search, spelled
from harklet_host.learning.alignment import align, phone_starts, transcript
from harklet_host.learning.arrays import Floats
from harklet_host.learning.personal.loudness import frame_levels
from harklet_host.learning.personal.takes import STEP_SECONDS, Take
from harklet_host.model.units import Units

_ENGLISH = 0.25  # the weight of English phonotactics. With more, foreign sounds are left out
_LOUD_DB = 28  # under the loudest step, down to which sound is part of a word
_PAUSE_COST = 4.0  # nats, for hearing a step of that as a pause
_ROUNDS = 3
_SPELLING_MISFIT = 2.0  # nats a step, at most: a foreign spelling only roughly places a word
_MARGIN_STEPS = 3  # into its neighbours, which a word may claim or leave
_LEFT_TO_NEIGHBOURS, _GAP = -1.0, -1.5  # nats a step


@dataclass(frozen=True)
class Sound:
    """Of a word. Each of its `phones` has a row of `heard_as`, and one of `steps`."""

    phones: Phones
    heard_as: Floats  # the chance of each English phone
    steps: Floats  # its mean length


def without_false_pauses(take: Take, scores: Floats) -> Floats:
    """An English network hears a sound that it does not know as noise."""
    levels = frame_levels(take.samples, take.rate, STEP_SECONDS)[: len(scores)]
    peak, floor = levels.max(), np.percentile(levels, 10)
    loud = np.flatnonzero(levels > max(peak - _LOUD_DB, (peak + floor) / 2))
    at = (loud + 0.5) * STEP_SECONDS * take.rate
    loud = loud[(take.speech.start <= at) & (at < take.speech.stop)]
    scores = scores.copy()
    scores[loud, 0] = scores[loud, 1:].max(axis=1) - _PAUSE_COST
    return np.asarray(scores - scores.max(axis=1, keepdims=True))


def _phone_spans(scores: Floats, words: list[Phones], units: Units) -> list[list[slice]]:
    """For each word, the steps of each of its phones. Nothing if the take is too short for them."""
    if not (path := align(scores, transcript([[word] for word in words], PHONES), units)):
        return []
    firsts = phone_starts(path.states)
    ends = [*firsts[1:], len(scores)]
    spans = [
        slice(first, end) for first, end in zip(firsts, ends, strict=True) if path.states[first]
    ]
    if len(spans) != sum(map(len, words)):  # one phone three times running
        return []
    rest = iter(spans)
    return [[next(rest) for _ in word] for word in words]


def _spread(items: list[Floats]) -> list[Floats]:
    """A few, from all over the list, and so from every speaker."""
    return (
        [items[n * len(items) // MOST_TAKES] for n in range(MOST_TAKES)]
        if items[MOST_TAKES:]
        else items
    )


def _cut_out(scores: Floats, words: list[list[slice]], at: int) -> Floats:
    """That word, all that lies between it and its neighbours, and a little of them."""
    start = max(words[at - 1][-1].stop - _MARGIN_STEPS, 0) if at else 0
    stop = words[at + 1][0].start + _MARGIN_STEPS if at + 1 < len(words) else len(scores)
    first, end = words[at][0].start, words[at][-1].stop
    cut, inward = scores.copy(), min(_MARGIN_STEPS, (end - first) // 4)
    for edge in cut[: first + inward, 0], cut[end - inward :, 0]:
        np.maximum(edge, _LEFT_TO_NEIGHBOURS, out=edge)
    return cut[start:stop]


def _by_spelling(word: str) -> Phones:
    letters = "".join(filter(str.isalpha, anyascii(word)))
    return next(iter(spelled(word) or spelled(letters)), ("AX", "N", "AX"))


def pronunciations(scores: Mapping[Take, Floats], units: Units) -> dict[str, Phones]:
    """Sentences are cut into words by what is known so far, in a few rounds."""
    alone, found = defaultdict(list), {}
    for take, own in scores.items():
        if len(take.words) == 1:
            alone[take.text].append(own)
    for word, heard in alone.items():
        found[word] = Search(_spread(heard), units, spelled(word), _ENGLISH).best()
    sentences = [take for take in scores if len(take.words) > 1]
    unsure = {word for take in sentences for word in take.words if len(alone[word]) < 3}
    found = {word: _by_spelling(word) for word in sorted(unsure - set(found))} | found
    for number in range(_ROUNDS if unsure else 0):
        cuts = {word: list(alone[word]) for word in sorted(unsure)}
        for take in sentences:
            placing = scores[take].copy()
            if number:  # so that what no word has yet claimed is a gap
                np.maximum(placing[:, 0], _GAP, out=placing[:, 0])
            else:
                np.maximum(placing[:, 1:], -_SPELLING_MISFIT, out=placing[:, 1:])
            spans = _phone_spans(placing, [found[word] for word in take.words], units)
            for at, word in enumerate(take.words[: len(spans)]):
                if word in unsure:
                    cuts[word].append(_cut_out(scores[take], spans, at))
        for word, heard in cuts.items():
            if heard:
                search = Search(_spread(heard), units, spelled(word), _ENGLISH)
                found[word] = max(
                    search.climb(found[word]), search.best(starts=1), key=search.score
                )
    return found


def sounds_of(
    phones: Mapping[str, Phones], scores: Mapping[Take, Floats], units: Units
) -> dict[str, Sound]:
    senones = [np.union1d(*halves) for halves in zip(units.first, units.second, strict=True)]
    heard = {
        word: 1e-3 * np.eye(len(PHONES))[list(map(PHONES.index, own))]
        for word, own in phones.items()
    }
    steps: dict[str, list[list[int]]] = defaultdict(list)
    for take, own in scores.items():
        by_phone = np.stack([own[:, each].max(axis=1) for each in senones], axis=1)
        found = _phone_spans(own, [phones[word] for word in take.words], units)
        for word, spans in zip(take.words, found, strict=False):
            chances = np.exp([by_phone[span].mean(axis=0) for span in spans])
            chances[:, 0] = 0
            heard[word] += chances / (chances.sum(axis=1, keepdims=True) + 1e-30)
            steps[word].append([span.stop - span.start for span in spans])
    return {
        word: Sound(
            own,
            (heard[word] / heard[word].sum(axis=1, keepdims=True)).astype(np.float32),
            np.mean(steps[word] or [[3] * len(own)], axis=0, dtype=np.float32),
        )
        for word, own in phones.items()
    }


def with_longer_vowel(phones: Phones, kind: int) -> Phones:
    """The same for kind 0. Each other kind adds another vowel after the last."""
    at = max(n for n, phone in enumerate(phones) if phone in VOWELS) + 1
    more = dict.fromkeys([phones[at - 1], *VOWELS])
    rounds, which = divmod(kind - 1, len(more))
    return (*phones[:at], *["AX", "ER"] * rounds, [*more][which], *phones[at:]) if kind else phones
