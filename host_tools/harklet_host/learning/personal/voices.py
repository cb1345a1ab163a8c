"""A user's takes as aligned speech, widened into other voices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from harklet_host import audio
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.learning.alignment import Transcript, align, phone_starts, transcript
from harklet_host.learning.arrays import Floats, Indices, States
from harklet_host.learning.bank.bank import Bank, Speech
from harklet_host.learning.bank.store import STEP, Store
from harklet_host.learning.bank_making import plainly_quiet, scorer_of
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.features import features, mel_powers
from harklet_host.model.acoustic import Model
from harklet_host.model.network import SCORE_WEIGHT
from harklet_host.model.units import Units


@dataclass(frozen=True)
class Aligned:
    samples: audio.Samples  # at audio.RATE
    states: States
    misfit: float  # nats for each step of speech, by which other sounds fit it better


def aligned(take: Take, scores: Floats, said: Transcript, units: Units) -> Aligned | None:
    """`scores` are under the best of each step. None if no speech fits."""
    samples = audio.resample(take.samples, take.rate, audio.RATE)[: len(scores) * STEP]
    scores = scores.copy()
    scores[plainly_quiet(mel_powers(samples)), 0] = 0
    path = align(scores, said, units)
    if not path or not path.states.any():
        return None
    return Aligned(samples, path.states, -path.score / take.steps)


def scores_of(takes: Iterable[Take], model: Model) -> Iterator[Floats]:
    """Of each take: (steps, senones), in nats under the best of each step."""
    scorer = scorer_of(model)
    for take in takes:
        scores = scorer(features(mel_powers(audio.resample(take.samples, take.rate, audio.RATE))))
        yield (scores - scores.max(axis=1, keepdims=True)) * np.float32(SCORE_WEIGHT)


def aligned_takes(
    takes: Sequence[Take], model: Model, pronounce: Pronouncer
) -> Iterator[Aligned | None]:
    for take, scores in zip(takes, scores_of(takes, model), strict=True):
        ways = [[phones for phones, _ in pronounce(word)] for word in take.words]
        yield aligned(take, scores, transcript(ways, model.units.phones), model.units)


def speech_of(takes: Sequence[Aligned], speeds: Mapping[float, float]) -> Speech:
    """Each take at each of those speeds, which have weights. A quicker one is a smaller throat.

    A recording's speaker is the number of its speed.
    """
    recordings, states = [], []
    for speed in speeds:
        for take in takes:
            samples = audio.resample(take.samples, round(audio.RATE * speed), audio.RATE)
            steps = len(samples) // STEP
            places = ((np.arange(steps) + 0.5) * speed).astype(int)
            recordings.append(samples[: steps * STEP])
            states.append(_retimed(take.states, places))
    store = Store.of(recordings)
    firsts, ends = np.array(store.spans).T
    powers = np.array([loudest_power(own.astype(np.float32)) + 1 for own in recordings], "f4")
    bank = Bank(
        np.concatenate(states),
        envelopes=np.zeros((store.steps, 0), np.uint8),  # one voice joins itself well enough
        firsts=firsts,
        ends=ends,
        gains=powers**-0.5,
        weights=np.repeat(np.array([*speeds.values()], "f4"), len(takes)),
        speakers=np.repeat(np.arange(len(speeds)), len(takes)),
    )
    return Speech(store, bank)


def _retimed(states: States, places: Indices) -> States:
    """Those at `places`, but that no phone loses its first half, which no path may skip."""
    places, free = np.minimum(places, len(states) - 1), 0
    for begin in phone_starts(states):
        at = max(int(np.searchsorted(places[free:], begin)) + free, free)
        if at < len(places):
            places[at], free = begin, at + 1
    return states[places]
