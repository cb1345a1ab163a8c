"""Transcribed recordings, ready to be aligned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from tqdm import tqdm

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.errors import HarkletError
from harklet_host.learning import alignment
from harklet_host.learning.shipped.batches import Aligned
from harklet_host.learning.shipped.corpora import Utterance
from harklet_host.learning.shipped.features import Floats, bands, features, loudness
from harklet_host.learning.shipped.spectra import Spectra
from harklet_host.model.filters import BANDS, FRAMES_PER_STEP
from harklet_host.model.units import Units

_FEWEST_FRAMES = 15
_ABOVE_ROOM = 5.0  # 7 dB
_BELOW_SPEECH = 5e-5  # 43 dB
_SHORTEST_PAUSE = 4  # steps: longer than a stop's closure


@dataclass(frozen=True)
class Recording:
    name: str
    frames: NDArray[np.uint8]  # the whole cache
    first_row: int
    end_row: int
    said: alignment.Transcript
    weight: float

    def power(self) -> Floats:
        return bands(self.frames, np.arange(self.first_row, self.end_row))


@cache
def _pronunciations(word: str) -> list[lexicon.Phones]:
    plain = lexicon.pronounce(word)
    accented = [variant for phones in plain for variant in lexicon.accent_variants(phones)]
    return list(dict.fromkeys(plain + accented))


def recordings(utterances: list[tuple[Utterance, float]], spectra: Spectra) -> list[Recording]:
    """Each utterance comes with its weight. One that cannot be pronounced is left out."""
    kept = []
    for utterance, weight in tqdm(utterances, "pronouncing", unit="clip", mininterval=5):
        try:
            words = [_pronunciations(word) for word in lexicon.spoken(utterance.text)]
        except HarkletError:
            continue
        first, end = spectra.spans[str(utterance.audio)]
        if words and all(words) and end - first >= _FEWEST_FRAMES:
            said = alignment.transcript(words, PHONES)
            kept.append(Recording(str(utterance.audio), spectra.frames, first, end, said, weight))
    return kept


def plainly_quiet(power: Floats) -> NDArray[np.bool_]:
    """The steps of pauses: long runs that are far below the speech, or no louder than the room.

    Left to itself, a network that looks ahead starts words ever earlier, round after round.
    """
    steps = power.reshape(-1, FRAMES_PER_STEP, 4, BANDS // 4).mean(axis=(1, 3)) + 1
    room = np.percentile(steps, 8, axis=0)
    low = (steps < room * _ABOVE_ROOM) | (steps < steps.max() * _BELOW_SPEECH)
    quiet = low.all(axis=1) & (steps.sum(axis=1) < steps.sum(axis=1).max() / 30)
    return np.asarray(ndimage.binary_opening(quiet, np.ones(_SHORTEST_PAUSE), border_value=1))


def align_all(
    speech: list[Recording], scorer: Callable[[Floats], Floats], units: Units, keep: float
) -> list[Aligned]:
    """Align by `scorer`, and keep that share of the speech: the part that fits its words best."""
    fits = []
    for recording in tqdm(speech, "aligning", unit="clip", mininterval=5, leave=False):
        power = recording.power()
        scores = scorer(features(power))
        quiet = plainly_quiet(power)
        scores[quiet, 0] = scores[quiet].max(axis=1) + 1
        path = alignment.align(scores, recording.said, units)
        if path and path.states.any():
            misfit = (scores.max(axis=1).sum() - path.score) / (np.count_nonzero(path.states) + 15)
            loudest = float(loudness(power).max())
            fits.append(
                (misfit, Aligned(recording.first_row, path.states, loudest, recording.weight))
            )
    fits.sort(key=lambda fit: fit[0])
    return [aligned for _, aligned in fits[: round(len(fits) * keep)]]
