"""What a model learns from: the takes and augmented copies, non-words, talk and noise."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harklet.kernels.classic import HEIGHT, TALLEST
from harklet_host import resources
from harklet_host.learning.classic.cepstra import Basis, Vectors, describe
from harklet_host.learning.personal.augmentation import Augmenter
from harklet_host.learning.personal.extraction import Extractor
from harklet_host.learning.personal.takes import Take
from harklet_host.model.filters import FRAMES_PER_STEP
from harklet_host.model.packing_frontend import frontend_sections

_SECONDS_WANTED = 400  # of speech, copies included
_MOST_COPIES = 16
_COPIES_PER_NON_WORD = 5
_FEWEST_NON_WORDS = 100
_FEWEST_NOISES, _TAKES_PER_NOISE = 40, 5
_FEWEST_TALKS, _TAKES_PER_TALK = 5, 60  # repeats, so that it weighs about as much as the non-words
_AT_THE_PEAK = 160  # an energy feature


@dataclass(frozen=True)
class Clip:
    """`take` is the one that was recorded, if any. `speech` is a span of the vectors."""

    vectors: Vectors
    speech: slice
    take: Take | None
    is_copy: bool

    @property
    def words(self) -> tuple[str, ...]:
        return self.take.words if self.take else ()


def _copies_of(takes: list[Take]) -> int:
    return int(np.clip(_SECONDS_WANTED / sum(take.seconds for take in takes), 1, _MOST_COPIES))


def make_clips(takes: list[Take], basis: Basis, with_background: bool = True) -> Iterator[Clip]:
    extractor, augmenter = Extractor(frontend_sections(), classic=True), Augmenter()
    spoken = [take for take in takes if take.words]
    copies = _copies_of(spoken)

    def clip(sound: Take, take: Take | None) -> Clip:
        extracted = extractor.extract(sound, None if sound is take else augmenter.lead_in(sound))
        return Clip(describe(extracted.features, basis), extracted.speech, take, sound is not take)

    for take in takes:
        yield clip(take, take)
        for _ in range(copies if take.words else min(copies, 2)):
            yield clip(augmenter.copy(take), take)
    if with_background:
        count = len(spoken)
        for _ in range(max(round(count * copies / _COPIES_PER_NON_WORD), count, _FEWEST_NON_WORDS)):
            yield clip(augmenter.non_word(spoken), None)
        for _ in range(max(count // _TAKES_PER_NOISE, _FEWEST_NOISES)):
            yield clip(augmenter.noise(spoken[0].rate), None)
        yield _other_voices(basis, max(count // _TAKES_PER_TALK, _FEWEST_TALKS))


def _other_voices(basis: Basis, repeats: int) -> Clip:
    """Without these, a voice unlike the user's fits a word or silence as well as anything."""
    steps = np.concatenate(np.load(resources.models() / "general.npy"))
    rooms = np.random.default_rng(0).integers(40, 130, len(steps) // 3).repeat(3)  # under the peak
    steps[:, HEIGHT] = 128 + np.clip(steps[:, -1].astype(int) - _AT_THE_PEAK + rooms, 0, TALLEST)
    middles = describe(np.tile(steps, FRAMES_PER_STEP), basis)[1::3]
    vectors = np.tile(middles, (repeats, 1, 1))
    return Clip(vectors, slice(0, len(vectors)), None, True)
