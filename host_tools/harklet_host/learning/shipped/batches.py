"""Aligned speech, joined into one stream with idle stretches, and cut into training batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.lexicon.phones import PHONES, VOWELS
from harklet_host.learning.shipped.augment import Augmenter
from harklet_host.learning.shipped.features import Floats, bands
from harklet_host.model.filters import FRAMES_PER_STEP

BATCH_STEPS = 4096
# Short chunks are many scenes for a fresh recogniser. Long ones let its memory fill.
CHUNK_STEPS, _CHUNK_CHANCES = (128, 256, 512), (0.64, 0.25, 0.11)
_LONGEST_IDLE = 128
_FASTEST, _SLOWEST = 1.1, 0.85
_FROM_A_PAUSE = 0.4  # a chunk is heard as by a fresh recogniser, and those seldom start in speech
_SNIPPETS = 0.7  # for each sentence
_TRAILING_OFF = 0.4  # of recordings
_SHORTEST_PAUSE = 5  # steps
_IS_VOWEL = np.array([phone in VOWELS for phone in PHONES])
_SHORTEST_SENTENCE = 50  # steps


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

    features: Floats  # (chunks, steps, inputs)
    states: NDArray[np.uint16]
    speeds: NDArray[np.float64]


_Piece = tuple[NDArray[np.int64], NDArray[np.uint16], Floats]  # each step's row, state and gain


def _whole(recording: Aligned, rng: np.random.Generator) -> _Piece:
    spoken = np.flatnonzero(recording.states)
    start = max(spoken[0] - rng.integers(3, 20), 0)
    end = min(spoken[-1] + rng.integers(4, 20), len(recording.states))
    rows = recording.first_row + np.arange(start, end) * FRAMES_PER_STEP
    states = recording.states[start:end]
    fades = rng.random() < _TRAILING_OFF
    return rows, states, _trailing_off(states, rng) if fades else np.ones(end - start, np.float32)


def _trailing_off(states: NDArray[np.uint16], rng: np.random.Generator) -> Floats:
    """Gains that sink towards each pause. Readers hold their voice up, and other people do not."""
    spoken = np.flatnonzero(states)
    ends = spoken[np.diff(spoken, append=np.inf) > _SHORTEST_PAUSE]
    away = np.abs(np.arange(len(states))[:, None] - ends).min(axis=1)
    decibels = rng.uniform(3, 15) * np.minimum(away / rng.uniform(12, 40) - 1, 0)
    return np.asarray(10 ** ((decibels - decibels[spoken].max()) / 10), np.float32).clip(max=1)


def _snippet(recording: Aligned, rng: np.random.Generator) -> _Piece:
    """A few phones cut out and drawn out, as a word said alone.

    The corpora say few words alone, and without these a network hears any such word as one of them.
    """
    size, states = len(PHONES), recording.states
    starts = np.flatnonzero((np.diff(states, prepend=0) != 0) & (states < size * size))
    first = int(rng.integers(len(starts)))
    start, end = (
        starts[first],
        [*starts, len(states)][min(first + int(rng.integers(2, 8)), len(starts))],
    )
    states = states[start:end].copy()
    if 0 < states[0] < size * size:
        states[states == states[0]] -= states[0] % size
    if states[-1] >= size * size:
        states[states == states[-1]] -= states[-1] % size
    # Vowels are drawn out more than consonants, and the end more than the start.
    lengths = np.where(_IS_VOWEL[states // size % size], rng.uniform(1.1, 2), rng.uniform(1, 1.4))
    edges = np.cumsum([0, *lengths * np.linspace(1, rng.uniform(1, 1.5), len(states))])
    times = np.interp(np.arange(edges[-1] - 0.01), edges, np.arange(len(edges)))
    frames = np.minimum(times * FRAMES_PER_STEP, (end - start - 1) * FRAMES_PER_STEP).astype(
        np.int64
    )
    gains = np.ones(len(times), np.float32)
    gains[[0, -1]] = 0.4, 0.15
    rows = recording.first_row + start * FRAMES_PER_STEP + frames
    return rows, states[times.astype(np.int64)], gains


def _idle(steps: int) -> _Piece:
    return np.full(steps, -FRAMES_PER_STEP), np.zeros(steps, np.uint16), np.ones(steps, np.float32)


def _join(recordings: list[Aligned], rng: np.random.Generator) -> _Piece:
    """One epoch. A negative row is silent."""
    uses = (np.array([r.weight for r in recordings]) + rng.random(len(recordings))).astype(int)
    pieces = []
    for index in rng.permutation(np.repeat(np.arange(len(recordings)), uses)):
        recording = recordings[index]
        own = [_whole(recording, rng)]
        if len(recording.states) > _SHORTEST_SENTENCE and rng.random() < _SNIPPETS:
            own += [_idle(int(rng.integers(2, 12))), _snippet(recording, rng), _idle(6)]
        luck = rng.random()
        longest = _LONGEST_IDLE if luck < 0.12 else 20 if luck < 0.4 else 1
        own.append(_idle(int(rng.integers(longest))))
        decibels = rng.normal(0, 2) if rng.random() < 0.93 else rng.uniform(-8, 20)
        gain = np.float32(10 ** (decibels / 10) / recording.loudest)
        pieces += [(rows, states, gains * gain) for rows, states, gains in own]
    all_rows, all_states, all_gains = zip(*pieces, strict=True)
    return np.concatenate(all_rows), np.concatenate(all_states), np.concatenate(all_gains)


def batches(
    frames: NDArray[np.uint8], recordings: list[Aligned], augmenter: Augmenter, seed: int
) -> Iterator[Batch]:
    """Epoch after epoch, without end."""
    rng = np.random.default_rng(seed)
    waiting: dict[int, list[tuple[Floats, NDArray[np.uint16], float]]] = {}
    while True:
        rows, states, gains = _join(recordings, rng)
        lengths = rng.choice(CHUNK_STEPS, len(rows) // min(CHUNK_STEPS) + 1, p=_CHUNK_CHANCES)
        spans = np.column_stack([lengths.cumsum() - lengths, lengths])
        for start, length in rng.permutation(spans[spans[:, 0] < len(rows)]):
            if rng.random() < _FROM_A_PAUSE:
                start += np.argmax(states[start : start + length] == 0)
            steps = (start + np.arange(int(length * _FASTEST) + 2)) % len(rows)
            speed = 1.0 if rng.random() < 0.3 else rng.uniform(_SLOWEST, _FASTEST)
            source = ((np.arange(length * FRAMES_PER_STEP) + 0.5) * speed).astype(np.int64)
            step, within = steps[source // FRAMES_PER_STEP], source % FRAMES_PER_STEP
            speech = bands(frames, rows[step] + within, augmenter.warp()) * gains[step, None]
            heard = waiting.setdefault(length, [])
            heard.append((augmenter.hear(speech), states[steps], speed))
            if len(heard) * length == BATCH_STEPS:
                inputs, labels, speeds = zip(*waiting.pop(length), strict=True)
                yield Batch(np.stack(inputs), np.stack(labels), np.array(speeds))
