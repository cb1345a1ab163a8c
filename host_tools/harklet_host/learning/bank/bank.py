"""A store of speech with its alignment."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio import RATE
from harklet_host.learning.arrays import Floats, Indices, States, load_arrays, save_arrays
from harklet_host.learning.bank.passages import Passage, performed
from harklet_host.learning.bank.store import STEP, Store

_DURATIONS = 0.74, 1.0, 1.2  # the least, likeliest and most: commands are often hurried
_TYPICAL_STEPS = 128  # of a chunk, of which a longer recording can fill several


@dataclass(frozen=True)
class Bank:
    # For each step of the store:
    states: States
    envelopes: NDArray[np.uint8]  # a few bands' levels in dB, at the recording's gain
    # For each recording that could be aligned:
    firsts: Indices
    ends: Indices
    gains: Floats  # which bring its loudest frame to a power of 1
    weights: Floats  # how often it is used
    speakers: Indices

    def save(self, path: Path) -> None:
        save_arrays(path, {field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Bank":
        return cls(**load_arrays(path))

    def spoken_states(self) -> States:
        """The recordings', end to end."""
        spans = zip(self.firsts, self.ends, strict=True)
        return np.concatenate([self.states[first:end] for first, end in spans])

    @cached_property
    def _chances(self) -> NDArray[np.float64]:
        chunks = np.maximum((self.ends - self.firsts) / _TYPICAL_STEPS, 1)
        return np.cumsum(self.weights * chunks, dtype=np.float64)

    def speak(self, rng: np.random.Generator) -> Passage:
        """A random recording, with a little of the silence around it."""
        number = np.searchsorted(self._chances, rng.random() * self._chances[-1])
        first, end = self.firsts[number], self.ends[number]
        spoken = first + np.flatnonzero(self.states[first:end])
        before, after = rng.integers(3, 20, 2)
        steps = np.arange(max(spoken[0] - before, first), min(spoken[-1] + after + 1, end))
        ones = np.ones(len(steps), np.float32)
        passage = Passage(steps, self.states[steps], ones * self.gains[number], ones)
        return performed(passage, 1 if rng.random() < 0.25 else rng.triangular(*_DURATIONS), rng)


@dataclass(frozen=True)
class Speech:
    store: Store
    bank: Bank

    @property
    def hours(self) -> float:
        return float((self.bank.ends - self.bank.firsts).sum() * STEP / RATE / 3600)
