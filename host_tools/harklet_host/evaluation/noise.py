"""Adds noise to speech, by the rule of Picovoice's speech-to-intent benchmark."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio import Samples, to_samples
from harklet_host.errors import HarkletError

_FRAME = 2048


class Noise:
    """A recording of noise, to be added at `snr_db`. The same seed gives the same stretches."""

    def __init__(self, samples: Samples, snr_db: float, seed: int = 0) -> None:
        if not samples.any():
            raise HarkletError("the noise file is silent; give a recording of noise")
        self._samples = samples
        self._snr_db = snr_db
        self._random = np.random.default_rng(seed)

    def add_to(self, speech: Samples) -> Samples:
        """The loudest frames of the speech and of the noise differ by `snr_db`."""
        stretch = self.stretch(len(speech))
        mixed = speech + self.gain(speech, stretch) * stretch
        return to_samples(mixed * 32767 / max(np.abs(mixed).max(), 32767))

    def stretch(self, length: int) -> Samples:
        """From a random place. Noise that is too short is repeated."""
        spare = len(self._samples) - length
        start = self._random.integers(spare + 1 if spare >= 0 else len(self._samples))
        return np.take(self._samples, np.arange(start, start + length), mode="wrap")

    def gain(self, speech: Samples, stretch: Samples) -> float:
        wanted = loudest_frame(speech) / 10 ** (self._snr_db / 10)
        return float(np.sqrt(wanted / max(loudest_frame(stretch), 1)))


def loudest_frame(signal: Samples | NDArray[np.float64]) -> float:
    """The energy of the loudest whole frame, or of all of a shorter signal."""
    frames = max(len(signal) // _FRAME, 1)
    squares = np.square(signal[: frames * _FRAME], dtype=np.float64)
    return float(squares.reshape(frames, -1).sum(axis=1).max())
