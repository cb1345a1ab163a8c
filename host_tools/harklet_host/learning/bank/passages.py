"""Speech as a list of steps to take from a store, with how loudly and quickly it is said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harklet_host.audio import Samples
from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.learning.arrays import Floats, Indices, States, compiled
from harklet_host.learning.bank.store import STEP, Store

_CROSSFADE = 80  # samples
_TRAILING_OFF = 0.4  # of passages
_SHORTEST_PAUSE = 5  # steps
_IN_VOWEL = np.array([phone in VOWELS for phone in PHONES] * 2).repeat(len(PHONES))  # by state


@dataclass(frozen=True)
class Passage:
    """Each array has a value for each step."""

    steps: Indices  # in the store, or -1 for silence
    states: States
    gains: Floats  # of the samples, which bring the loudest frame near a power of 1
    durations: Floats  # for how many steps it is to be heard

    def __getitem__(self, part: slice) -> "Passage":
        return Passage(self.steps[part], self.states[part], self.gains[part], self.durations[part])


def pause(steps: int) -> Passage:
    ones = np.ones(steps, np.float32)
    return Passage(np.full(steps, -1), np.zeros(steps, np.uint16), ones, ones)


def joined(passages: Sequence[Passage]) -> Passage:
    return Passage(*map(np.concatenate, zip(*(vars(p).values() for p in passages), strict=True)))


@compiled
def _render(steps: Indices, gains: Floats, samples: Samples) -> Floats:
    out = np.zeros(len(steps) * STEP, np.float32)
    for n in range(len(steps)):
        into = out[n * STEP : (n + 1) * STEP]
        if steps[n] >= 0:
            source = samples[steps[n] * STEP : (steps[n] + 1) * STEP]
            for at in range(len(source)):
                into[at] = source[at] * gains[n]
        if n and (steps[n - 1] + 1 != steps[n] or gains[n - 1] != gains[n]):
            earlier = samples[(steps[n - 1] + 1) * STEP :][:_CROSSFADE]
            gain = gains[n - 1] * np.float32(steps[n - 1] >= 0)
            for at in range(len(earlier)):
                into[at] += (earlier[at] * gain - into[at]) * np.float32(1 - at / _CROSSFADE)
    return out


@compiled
def _runs(steps: Indices) -> tuple[Indices, Indices]:
    """The spans that hold those steps, each with one more to fade from; and their places there."""
    spans, places = np.zeros((len(steps), 2), np.int64), np.full(len(steps), -1)
    count = place = 0
    for n in range(len(steps)):
        if steps[n] >= 0:
            if not count or spans[count - 1, 1] != steps[n] + 1:
                spans[count, 0], count, place = steps[n], count + 1, place + (count > 0)
            spans[count - 1, 1], places[n], place = steps[n] + 2, place, place + 1
    return spans[:count], places


def render(passage: Passage, store: Store) -> Floats:
    """Its steps as they were recorded, each faded into the next. `durations` play no part."""
    spans, places = _runs(passage.steps)
    return _render(places, passage.gains, store.read(spans.tolist()))


@compiled
def _trailing_off(states: States, decibels: float, steps: float) -> Floats:
    """Gains that sink toward each pause. Readers hold their voice up, and other people do not."""
    gains, end, quiet = np.ones(len(states), np.float32), len(states), _SHORTEST_PAUSE
    for t in range(len(states) - 1, -1, -1):
        if states[t] and quiet >= _SHORTEST_PAUSE:
            end = t
        quiet = 0 if states[t] else quiet + 1
        if quiet < _SHORTEST_PAUSE:
            gains[t] = 10 ** (decibels * min((end - t) / steps - 1, 0) / 20)
    loudest = np.max(gains * (states > 0))
    for t in range(len(states)):
        gains[t] = gains[t] / loudest if states[t] else gains[max(t - 1, 0)]
    return gains


def performed(passage: Passage, duration: float, rng: np.random.Generator) -> Passage:
    """Louder or softer, and about `duration` times as long. Vowels change more than the rest."""
    decibels = rng.normal(0, 1.5) if rng.random() < 0.96 else rng.uniform(-6, 18)
    gains = passage.gains * np.float32(10 ** (decibels / 20))
    if rng.random() < _TRAILING_OFF:
        gains *= _trailing_off(passage.states, rng.uniform(3, 14), rng.uniform(12, 40))
    lengths = duration ** np.array([0.7, 1.35], np.float32)
    durations = lengths.astype(np.float32)[_IN_VOWEL[passage.states].view(np.uint8)]
    return replace(passage, gains=gains, durations=durations)
