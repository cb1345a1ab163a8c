"""Transcribed recordings, ready to be aligned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from harklet_host import lexicon
from harklet_host.acoustics import alignment
from harklet_host.acoustics.units import Units
from harklet_host.errors import HarkletError
from harklet_host.lexicon.phones import PHONES
from harklet_host.training.batches import Aligned
from harklet_host.training.corpora import Utterance
from harklet_host.training.features import Floats, bands, features, loudness
from harklet_host.training.spectra import Spectra

_FEWEST_FRAMES = 15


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


def align_all(
    speech: list[Recording], scorer: Callable[[Floats], Floats], units: Units, keep: float
) -> list[Aligned]:
    """Align by `scorer`, and keep that share of the speech: the part that fits its words best."""
    fits = []
    for recording in tqdm(speech, "aligning", unit="clip", mininterval=5, leave=False):
        power = recording.power()
        scores = scorer(features(power))
        path = alignment.align(scores, recording.said, units)
        if path and path.states.any():
            misfit = (scores.max(axis=1).sum() - path.score) / (np.count_nonzero(path.states) + 15)
            loudest = float(loudness(power).max())
            fits.append(
                (misfit, Aligned(recording.first_row, path.states, loudest, recording.weight))
            )
    fits.sort(key=lambda fit: fit[0])
    return [aligned for _, aligned in fits[: round(len(fits) * keep)]]
