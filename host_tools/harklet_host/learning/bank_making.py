"""Makes a bank of transcribed recordings, by forced alignment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import ndimage
from tqdm import tqdm

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.errors import HarkletError
from harklet_host.learning import alignment
from harklet_host.learning.arrays import Flags, Floats
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.corpora import Utterance
from harklet_host.learning.bank.store import Store
from harklet_host.learning.cores import in_threads
from harklet_host.learning.network.quantised import QuantisedNetwork
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.features import features, mel_powers
from harklet_host.model.acoustic import Model
from harklet_host.model.filters import BANDS, FRAMES_PER_STEP
from harklet_host.model.packing_network import read_network
from harklet_host.model.units import Units

_FEWEST_STEPS, _MOST_STEPS = 5, 2000  # an alignment's memory grows as the square
_ABOVE_ROOM = 5.0  # 7 dB
_BELOW_SPEECH = 5e-5  # 43 dB
_SHORTEST_PAUSE = 4  # steps: longer than a stop's closure
_ENVELOPE_BANDS = 8
_ENVELOPE_OFFSET_DB = 40


@dataclass(frozen=True)
class Recording:
    number: int  # in its store
    said: alignment.Transcript
    weight: float
    speaker: int


@cache
def pronunciations(word: str) -> list[lexicon.Phones]:
    plain = lexicon.pronounce(word)
    accented = [variant for phones in plain for variant in lexicon.accent_variants(phones)]
    return list(dict.fromkeys(plain + accented))


def transcribed(
    utterances: Sequence[Utterance], weights: Sequence[float], store: Store
) -> list[Recording]:
    """One that cannot be pronounced is left out."""
    kept = []
    speakers: dict[object, int] = {}
    for number, utterance in enumerate(utterances):
        try:
            words = [pronunciations(word) for word in lexicon.spoken(utterance.text)]
        except HarkletError:
            continue
        first, end = store.spans[number]
        if words and all(words) and _FEWEST_STEPS <= end - first <= _MOST_STEPS:
            speaker = speakers.setdefault(utterance.speaker or number, len(speakers))
            said = alignment.transcript(words, PHONES)
            kept.append(Recording(number, said, weights[number], speaker))
    return kept


def _coarse(power: Floats, bands: int) -> Floats:
    """(steps, bands)"""
    steps = power.reshape(-1, FRAMES_PER_STEP * BANDS)
    means = np.tile(np.eye(bands, dtype=np.float32).repeat(BANDS // bands, 0), (FRAMES_PER_STEP, 1))
    return np.asarray(steps @ (means / means.sum(axis=0)))


def plainly_quiet(power: Floats) -> Flags:
    """The steps of pauses: long runs that are far below the speech, or no louder than the room.

    Left to itself, a network that looks ahead starts words ever earlier, round after round.
    """
    steps = _coarse(power, 4) + 1
    room = np.sort(steps, axis=0)[len(steps) // 12]
    low = (steps < room * _ABOVE_ROOM) | (steps < steps.max() * _BELOW_SPEECH)
    quiet = low.all(axis=1) & (steps.sum(axis=1) < steps.sum(axis=1).max() / 30)
    return np.asarray(ndimage.binary_opening(quiet, np.ones(_SHORTEST_PAUSE), border_value=1))


def scorer_of(model: Model) -> Callable[[Floats], Floats]:
    """From features to scores, as `model`'s network gives them."""
    network = QuantisedNetwork.of(read_network(model.sections))
    return partial(network.network.scores, weights=network.weights())


def align_all(
    store: Store,
    recordings: Sequence[Recording],
    scorer: Callable[[Floats], Floats],
    units: Units,
    keep: float,
) -> Bank:
    """Align by `scorer`, and keep that share of the speech: the part that fits its words best."""
    states = np.zeros(store.steps, np.uint16)
    envelopes = np.zeros((len(states), _ENVELOPE_BANDS), np.uint8)

    def align(recording: Recording) -> tuple[float, ...] | None:
        samples = store[recording.number].astype(np.float32)
        power = mel_powers(samples)
        scores = scorer(features(power))
        quiet = plainly_quiet(power)
        scores[quiet, 0] = scores[quiet].max(axis=1) + 1
        path = alignment.align(scores, recording.said, units)
        if not path or not path.states.any():
            return None
        misfit = (scores.max(axis=1).sum() - path.score) / (np.count_nonzero(path.states) + 15)
        loudest = loudest_power(samples) + 1
        first, end = store.spans[recording.number]
        decibels = 10 * np.log10(_coarse(power, _ENVELOPE_BANDS) / loudest + 1e-12)
        states[first:end] = path.states
        envelopes[first:end] = np.clip(decibels + _ENVELOPE_OFFSET_DB, 0, 255)
        return misfit, first, end, loudest**-0.5, recording.weight, recording.speaker

    progress = tqdm(recordings, "aligning", unit="clip", leave=False, disable=None)
    rows = sorted(filter(None, in_threads(align, progress)))
    if not rows:
        raise HarkletError("no recording could be aligned with its text; check that they match")
    best = rows[: math.ceil(len(rows) * keep)]
    _, firsts, ends, gains, weights, speakers = map(np.array, zip(*best, strict=True))
    return Bank(states, envelopes, firsts, ends, gains.astype("f4"), weights.astype("f4"), speakers)
