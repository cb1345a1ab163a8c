"""Made-up sounds of every kind, so that a network cannot learn the few that it is shown."""

import numpy as np
from scipy import fft, ndimage

from harklet_host.audio import RATE
from harklet_host.learning.arrays import Floats

_HOP = 128  # samples
_WINDOW = np.hanning(2 * _HOP + 1)[:-1].astype(np.float32)
_BANDS = 48
_BAND_OF_BIN = np.rint((_BANDS - 1) * np.log1p(np.arange(_HOP + 1) / 8) / np.log1p(_HOP / 8))
_CYCLE = np.arange(256) * 2 * np.pi / 256


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(low * (high / low) ** rng.random())


def _field(frames: int, rng: np.random.Generator) -> Floats:
    """Smooth random values, by frame and band, with a deviation of 1."""
    widths = _log_uniform(0.5, 60, rng), _log_uniform(0.7, 30, rng)
    field = ndimage.gaussian_filter(rng.standard_normal((frames, _BANDS), np.float32), widths)
    return np.asarray((field - field.mean()) / field.std())


def texture(count: int, rng: np.random.Generator) -> Floats:
    """Noise that swells and flutters at random scales of time and pitch. Its power is 1."""
    frames = count // _HOP + 1
    decibels = sum(_field(frames, rng) * rng.uniform(1, 8) for _ in range(rng.integers(1, 4)))
    decibels = np.asarray(decibels)
    if rng.random() < 0.7:  # sudden events, each of its own colour, which then die away
        struck = rng.random((frames, 1)) < _log_uniform(0.004, 0.08, rng)
        peaks = rng.normal(rng.uniform(8, 25), 6, (frames, 1)) + _field(frames, rng) * 6
        peaks += rng.normal(0, rng.uniform(0, 9), (frames, _BANDS))
        falls = np.arange(frames)[:, None] * _log_uniform(0.4, 5, rng)
        ringing = np.maximum.accumulate(np.where(struck, peaks + falls, -99), axis=0) - falls
        decibels = np.maximum(decibels, ringing)
    gains = (10 ** (decibels.astype(np.float32) / 20))[:, _BAND_OF_BIN.astype(int)]
    spectra = rng.standard_normal((frames, 2 * _HOP + 2), np.float32).view(np.complex64) * gains
    halves = (fft.irfft(spectra) * _WINDOW).reshape(frames, 2, _HOP)
    sound = (halves[1:, 0] + halves[:-1, 1]).ravel()
    return np.asarray(sound / sound.std(), np.float32)


def pitched(count: int, rng: np.random.Generator) -> Floats:
    """Notes, hums, squeaks and calls, of one timbre. Its power is 1."""
    sound, low = np.zeros(count, np.float32), _log_uniform(60, 2500, rng)
    harmonics = np.arange(1, min(max(int(RATE / 4 / low), 1), 20) + 1)
    strengths = rng.exponential(size=len(harmonics)) * harmonics ** -rng.uniform(0, 2)
    cycle = (strengths @ np.sin(np.outer(harmonics, _CYCLE))).astype(np.float32)
    longest, glide = _log_uniform(0.08, 2, rng) * RATE, rng.uniform(0, 0.6) * (rng.random() < 0.5)
    for at in rng.integers(count - 2 * RATE, size=round(_log_uniform(3, 60, rng))):
        time = np.linspace(0, 1, int(longest * rng.uniform(0.3, 1)), dtype=np.float32)
        hz = low * 2 ** (rng.random() + glide * np.sin(rng.uniform(1, 9) * time + at))
        places = (np.cumsum(hz) * (len(cycle) / RATE)).astype(np.int64)
        envelope = np.minimum(time / _log_uniform(0.01, 0.5, rng), 1) * (1 - time)
        sound[at : at + len(time)] += cycle.take(places % len(cycle)) * envelope
    return np.asarray(sound / sound.std())
