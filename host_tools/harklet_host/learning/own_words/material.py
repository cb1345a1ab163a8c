"""From a user's takes to what a network can learn from: each word's sounds, and alignments."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.errors import HarkletError
from harklet_host.evaluation.phrases import Words
from harklet_host.learning.alignment import any_phones, transcript
from harklet_host.learning.arrays import Floats
from harklet_host.learning.own_words import sounds
from harklet_host.learning.personal.takes import Report, Take, pieces
from harklet_host.learning.personal.vocabulary import FEWEST_TAKES, word_counts
from harklet_host.learning.personal.voices import Aligned, aligned, scores_of
from harklet_host.model.acoustic import Model

_HELD_OUT = 5  # one take in so many
_MOST_HELD_OUT = 100
_MOST_SECONDS = 1200  # of takes that are taught, which at each speed must all be in memory
_BROAD_PHONES, _LEAST_BREADTH = 30, 0.4
_MOST_REVERSED = 60
_MOST_OTHERS = 120  # pieces
# Nats a step: by which a take is suspect, above twice the median; and fits another text better.
_MISFIT, _CLOSER = 0.3, 0.5


@dataclass(frozen=True)
class Material:
    sounds: Mapping[str, sounds.Sound]
    texts: Sequence[Words]
    taught: Sequence[Aligned]
    others: Sequence[Aligned]  # speech in the user's voice that is none of the words
    held_out: Mapping[Take, Aligned]

    @property
    def breadth(self) -> float:
        """Up to 1. A word or two must not fill the training, or they would be heard everywhere."""
        phones = sum(len(sound.phones) for sound in self.sounds.values())
        return float(np.clip((phones / _BROAD_PHONES) ** 0.5, _LEAST_BREADTH, 1))


def material_of(takes: Sequence[Take], report: Report) -> Material:
    """The large model listens, whichever is to be taught."""
    listener = Model.load("large")
    units = listener.units

    def scored(takes: Sequence[Take]) -> dict[Take, Floats]:
        pairs = zip(takes, scores_of(takes, listener), strict=True)
        return {take: sounds.without_false_pauses(take, own) for take, own in pairs}

    def fitted(take: Take, words: Words) -> Aligned | None:
        return aligned(take, scores[take], transcript([[phones[w]] for w in words], PHONES), units)

    spoken = _few_enough([take for take in takes if take.words])
    scores, held_out = scored(spoken), _held_out(spoken)
    taught = {take: own for take, own in scores.items() if take not in held_out}
    phones = _distinct(sounds.pronunciations(taught, units))
    fits = {take: fitted(take, take.words) for take in spoken}

    misfits = {take: own.misfit if own else np.inf for take, own in fits.items()}
    texts, left = list(dict.fromkeys(take.words for take in spoken)), word_counts(spoken)
    limit = 2 * np.median([*misfits.values()]) + _MISFIT
    for take in sorted(spoken, key=misfits.__getitem__, reverse=True):
        if fits[take] and misfits[take] < limit:
            break
        others = {words: own.misfit for words in texts if (own := fitted(take, words))}
        closest = min(others, key=others.__getitem__, default=take.words)
        is_closer = others.get(closest, np.inf) < min(misfits[take] - _CLOSER, limit)
        if is_closer or misfits[take] >= 2 * limit:
            like = (
                f"more like '{' '.join(closest)}' than"
                if is_closer
                else "unlike the other takes of"
            )
            if spare := not fits[take] or all(left[word] > FEWEST_TAKES for word in take.words):
                fits[take] = None
                left.subtract(take.words)
            report(f"{'Left out: ' * spare}{take.name} sounds {like} '{take.text}'; listen to it.")

    kept = {take: own for take, own in fits.items() if own}
    taught = {take: own for take, own in taught.items() if take in kept}
    if not taught:
        raise HarkletError("no take holds speech enough for its text; listen to them")
    other_scores = scored([*_reversed(list(taught)), *_other_talk(takes)])
    anything = any_phones(len(PHONES))
    others_fits = (aligned(take, own, anything, units) for take, own in other_scores.items())
    return Material(
        sounds.sounds_of(phones, taught, units),
        texts,
        [kept[take] for take in taught],
        list(filter(None, others_fits)),
        {take: own for take, own in kept.items() if take in held_out},
    )


def _shuffled(takes: Sequence[Take]) -> list[Take]:
    return random.Random(0).sample(takes, len(takes))


def _few_enough(takes: list[Take]) -> list[Take]:
    """Of very many, as many of each word as there is room for."""
    most = max(word_counts(takes).values())
    while sum(take.seconds for take in takes) > _MOST_SECONDS and most > 2 * _HELD_OUT:
        most, counts, kept = most * 4 // 5, Counter[str](), []
        for take in _shuffled(takes):
            if any(counts[word] < most for word in take.words):
                counts.update(take.words)
                kept.append(take)
        takes = kept
    return takes


def _held_out(takes: Sequence[Take]) -> set[Take]:
    """Chosen at random, so that no speaker or day is missing from the rest."""
    spare = Counter(
        {word: max(count // _HELD_OUT, 1) for word, count in word_counts(takes).items()}
    )
    most, held_out = max(_MOST_HELD_OUT // len(spare), 1), set()
    counts = Counter[str]()
    for take in _shuffled(takes):
        if Counter(take.words) <= spare and any(counts[word] < most for word in take.words):
            spare.subtract(take.words)
            counts.update(take.words)
            held_out.add(take)
    return held_out


def _distinct(phones: Mapping[str, Phones]) -> dict[str, Phones]:
    """Words that English ears cannot tell apart, as by a tone, must still differ in their units."""
    distinct: dict[Phones, str] = {}
    for word, own in phones.items():
        ways = (sounds.with_longer_vowel(own, more) for more in range(len(phones)))
        distinct[next(way for way in ways if way not in distinct)] = word
    return {word: way for way, word in distinct.items()}


def _reversed(takes: Sequence[Take]) -> Iterator[Take]:
    for take in _shuffled(takes)[:_MOST_REVERSED]:
        size = len(take.samples)
        speech = slice(size - take.speech.stop, size - take.speech.start)
        yield replace(take, samples=take.samples[::-1].copy(), speech=speech)


def _other_talk(takes: Sequence[Take]) -> list[Take]:
    """With no span of speech, since they may be only noise."""
    cut = _shuffled(pieces([take for take in takes if not take.words]))[:_MOST_OTHERS]
    return [replace(take, speech=slice(0, 0)) for take in cut if take.seconds > 0.2]
