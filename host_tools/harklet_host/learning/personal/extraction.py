"""Feature extraction from takes, by the firmware's own front end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harklet.frontend import FrontEnd
from harklet.kernels.classic import measure_height
from harklet.portable import address
from harklet_host.audio import Samples
from harklet_host.learning.personal.takes import STEP_SECONDS, Take
from harklet_host.model import filters

Features = NDArray[np.uint8]  # (steps, 99), where 128 stands for zero

_ENDING_STEPS = 5  # of silence, with which a recogniser too ends a recording
_INPUTS = filters.FEATURES * filters.FRAMES_PER_STEP


@dataclass(frozen=True)
class Extracted:
    """A take's features, and the steps that hold its speech."""

    features: Features
    speech: slice


class _Sections:
    """All that a front end asks of a table."""

    def __init__(self, sections: list[tuple[bytes, bytes]]) -> None:
        self._sections = sections

    def sections(self, tag: bytes) -> list[bytearray]:
        return [bytearray(content) for own, content in self._sections if own == tag]


class Extractor:
    """Gives the features that a fresh recogniser would have, with the front end of `sections`."""

    def __init__(self, sections: list[tuple[bytes, bytes]], classic: bool = False) -> None:
        """For a `classic` scorer they hold the height, which that scorer adds."""
        self._table, self._classic = _Sections(sections), classic
        self._front_ends: dict[int, FrontEnd] = {}

    def extract(self, take: Take, lead_in: Samples | None = None) -> Extracted:
        """`lead_in` is whole steps of sound that the front end hears first. They are left out."""
        step = round(take.rate * STEP_SECONDS)
        lead_in = take.samples[:0] if lead_in is None else lead_in
        ending = np.full(_ENDING_STEPS * step, take.samples[-1])
        features = self._features(np.concatenate([lead_in, take.samples, ending]), take.rate)
        speech = slice(round(take.speech.start / step), round(take.speech.stop / step))
        first = len(lead_in) // step
        if first:  # the first step's frames reach back into that sound
            features[first] = features[first + 1]
        return Extracted(features[first:], speech)

    def _features(self, samples: Samples, rate: int) -> Features:
        if rate not in self._front_ends:
            self._front_ends[rate] = FrontEnd(self._table, rate)  # type: ignore[arg-type]
        front_end = self._front_ends[rate]
        front_end.reset()
        buffer, steps, taken = bytearray(samples.tobytes()), bytearray(), 0
        scratch = bytearray(front_end.scratch_bytes)
        floor = bytearray(4)
        start, scratch_at = address(buffer), address(scratch)
        while taken < len(samples):
            taken += front_end.take(start + 2 * taken, len(samples) - taken)
            if not front_end.step_ready:
                front_end.pad()
            front_end.compute(scratch_at)
            if self._classic:
                measure_height(address(floor), front_end.features_at)
            steps += front_end.features
        return np.frombuffer(steps, np.uint8).reshape(-1, _INPUTS)
