"""Makes many takes of a few: other speeds, microphones, rooms and noises. And sounds to reject."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from harklet_host.audio import Samples, to_samples
from harklet_host.learning.personal.hearing import STEP_SECONDS
from harklet_host.learning.personal.takes import Take

Signal = NDArray[np.float32]

_SPEED = 0.10  # the most, as a natural logarithm
_COLOUR_DB = 3.0
_NOISE_COLOUR_DB = 8.0
_NOISE_DB = (12.0, 55.0)  # below the loudest 30 ms
_LOUDEST = (150.0, 6000.0)  # that stretch's RMS, in LSB


class Perturber:
    """The same seed gives the same takes."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)

    def altered(self, take: Take, strength: float = 1.0) -> Take:
        """`strength` scales the changes of speed and colour."""
        rng, rate = self._rng, take.rate
        before = round(rate * rng.uniform(0.05, 0.3)) if rng.random() < 0.8 else 0
        size = fft.next_fast_len(before + len(take.samples) + round(0.2 * rate), real=True)
        signal = (take.samples - take.samples.mean()).astype(np.float32)
        spectrum = fft.rfft(np.pad(signal, (before, 0)), size)
        spectrum *= self._colour(len(spectrum), rate, _COLOUR_DB * strength)
        if rng.random() < 0.3:
            spectrum *= fft.rfft(self._room(rate), size)
        slower = np.exp(rng.uniform(-_SPEED, _SPEED) * strength)
        sound = fft.irfft(spectrum, fft.next_fast_len(round(size * slower), real=True))
        sound /= _loudest(sound, round(rate * STEP_SECONDS))
        if rng.random() < 0.85:
            sound += self._noise(len(sound), rate) * 10 ** (-rng.uniform(*_NOISE_DB) / 20)
        start, stop = (
            (before + at) * len(sound) // size for at in (take.speech.start, take.speech.stop)
        )
        return replace(take, samples=to_samples(sound * self._gain()), speech=slice(start, stop))

    def nonsense(self, takes: list[Take]) -> Take:
        """Speech that is no word: a take backwards, or its start joined to another's end."""
        first, second = (takes[index] for index in self._rng.integers(len(takes), size=2))
        related = set(first.words) & set(second.words) or first.rate != second.rate
        if related or self._rng.random() < 0.5:
            size = len(first.samples)
            speech = slice(size - first.speech.stop, size - first.speech.start)
            return self.altered(Take("", (), first.samples[::-1], first.rate, speech), strength=2.5)
        cut, join = (
            round(np.interp(self._rng.uniform(0.35, 0.65), [0, 1], [span.start, span.stop]))
            for span in (first.speech, second.speech)
        )
        ending = second.samples[join:] * (first.samples.std() / second.samples.std())
        samples = to_samples(np.concatenate([first.samples[:cut], ending]))
        speech = slice(first.speech.start, cut + second.speech.stop - join)
        return self.altered(Take("", (), samples, first.rate, speech))

    def clatter(self, rate: int) -> Take:
        """A second of noise, with knocks and rustles in it."""
        rng = self._rng
        sound = self._noise(rate, rate) * 10 ** (-rng.uniform(*_NOISE_DB) / 20)
        for start in rng.integers(0, rate * 3 // 4, rng.integers(0, 4)):
            fading = np.exp(-np.arange(rate - start) / (rate * rng.uniform(0.003, 0.08)))
            sound[start:] += self._noise(rate, rate)[start:] * fading * rng.uniform(0.1, 1)
        return Take("", (), to_samples(sound * self._gain()), rate, slice(0, 0))

    def earlier_sound(self, take: Take) -> Samples:
        """Often, some steps of sound to come before a take: a front end remembers their level."""
        step = round(take.rate * STEP_SECONDS)
        level = _loudest(take.samples.astype(np.float32), step) * self._rng.uniform(0.02, 0.3)
        return to_samples(self._rng.normal(0, level, 4 * step * (self._rng.random() < 0.4)))

    def _gain(self) -> float:
        return float(np.exp(self._rng.uniform(*np.log(_LOUDEST))))

    def _colour(self, bins: int, rate: int, spread_db: float) -> Signal:
        """A smooth random frequency response."""
        knots = np.array([0, 150, 400, 900, 1800, 3400, 5500, 8000])
        gains = 10 ** (self._rng.normal(0, spread_db, len(knots)) / 20)
        return np.interp(np.linspace(0, rate / 2, bins), knots, gains).astype(np.float32)

    def _noise(self, size: int, rate: int) -> Signal:
        """Of unit variance: anything from hiss to rumble."""
        bins = size // 2 + 1
        slope = (np.linspace(0, rate / 2, bins, dtype=np.float32) + 100) ** -self._rng.uniform(0, 1)
        white = self._rng.standard_normal(2 * bins, np.float32).view(np.complex64)
        noise = fft.irfft(white * slope * self._colour(bins, rate, _NOISE_COLOUR_DB), size)
        return np.asarray(noise / noise.std())

    def _room(self, rate: int) -> Signal:
        """An impulse response: the direct sound, then a tail that is 3 to 15 dB weaker."""
        seconds = np.arange(round(0.2 * rate)) / rate
        tail = self._rng.normal(size=len(seconds)) * 1e-3 ** (
            seconds / self._rng.uniform(0.15, 0.5)
        )
        tail *= 10 ** (-self._rng.uniform(3, 15) / 20) / np.linalg.norm(tail)
        tail[0] = 1
        return np.asarray(tail, np.float32)


def _loudest(sound: Signal, step: int) -> float:
    frames = sound[: len(sound) // step * step].reshape(-1, step)
    return float(frames.std(axis=1).max()) + 1e-9
