"""Aligned speech, joined into one stream with idle stretches, and cut into training batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harklet_host.acoustics.filters import FRAMES_PER_STEP
from harklet_host.training.augment import Augmenter
from harklet_host.training.features import Floats, bands

CHUNKS = 32
STEPS = 128
_FASTEST, _SLOWEST = 1.18, 0.82
_FROM_A_PAUSE = 0.5  # a chunk is heard as by a fresh recogniser, and those seldom start in speech
_SOURCE_STEPS = int(STEPS * _FASTEST) + 2


@dataclass(frozen=True)
class Aligned:
    """A recording: its first row in the cache, a state for each step, and its loudest frame."""

    first_row: int
    states: NDArray[np.uint16]
    loudest: float
    weight: float = 1.0  # how often it is used in an epoch


@dataclass(frozen=True)
class Batch:
    """`states` follow the speech as recorded. Chunk `n` is heard `speeds[n]` times as fast."""

    features: Floats  # (CHUNKS, STEPS, inputs)
    states: NDArray[np.uint16]
    speeds: NDArray[np.float64]


def _join(
    recordings: list[Aligned], rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.uint16], Floats]:
    """Each step's first row (negative when idle), state and gain, for one epoch."""
    uses = (np.array([r.weight for r in recordings]) + rng.random(len(recordings))).astype(int)
    rows, states, gains = [], [], []
    for index in rng.permutation(np.repeat(np.arange(len(recordings)), uses)):
        recording = recordings[index]
        spoken = np.flatnonzero(recording.states)
        start = max(spoken[0] - rng.integers(2, 14), 0)
        end = min(spoken[-1] + rng.integers(3, 14), len(recording.states))
        luck = rng.random()
        idle = int(rng.integers(STEPS) if luck < 0.05 else rng.integers(20) if luck < 0.3 else 0)
        rows += [recording.first_row + np.arange(start, end) * FRAMES_PER_STEP]
        rows += [np.full(idle, -FRAMES_PER_STEP)]
        states += [recording.states[start:end], np.zeros(idle, np.uint16)]
        decibels = rng.normal(0, 2) if rng.random() < 0.93 else rng.uniform(-8, 20)
        gains += [
            np.full(end - start + idle, 10 ** (decibels / 10) / recording.loudest, np.float32)
        ]
    return np.concatenate(rows), np.concatenate(states), np.concatenate(gains)


def batches(
    frames: NDArray[np.uint8], recordings: list[Aligned], augmenter: Augmenter, seed: int
) -> Iterator[Batch]:
    """Epoch after epoch, without end."""
    rng = np.random.default_rng(seed)
    heard: list[tuple[Floats, NDArray[np.uint16], float]] = []
    while True:
        rows, states, gains = _join(recordings, rng)
        for start in rng.permutation(np.arange(0, len(rows), STEPS)):
            if rng.random() < _FROM_A_PAUSE:
                start += np.argmax(states[start : start + STEPS] == 0)
            steps = (start + np.arange(_SOURCE_STEPS)) % len(rows)
            speed = 1.0 if rng.random() < 0.3 else rng.uniform(_SLOWEST, _FASTEST)
            source = ((np.arange(STEPS * FRAMES_PER_STEP) + 0.5) * speed).astype(np.int64)
            step, within = steps[source // FRAMES_PER_STEP], source % FRAMES_PER_STEP
            speech = bands(frames, rows[step] + within, augmenter.warp()) * gains[step, None]
            heard.append((augmenter.hear(speech), states[steps], speed))
            if len(heard) == CHUNKS:
                inputs, labels, speeds = zip(*heard, strict=True)
                yield Batch(np.stack(inputs), np.stack(labels), np.array(speeds))
                heard = []
