"""Puts clean speech in other throats, rooms, noises and microphones, all on mel powers."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.shipped.features import WHITE, Floats, bands, features, loudness
from harklet_host.model import filters

_WARPS = [filters.mel_weights(w).astype(np.float32) for w in np.geomspace(0.92, 1.087, 13)]
_CENTRES_HZ = filters.band_edges_hz()[1:-1]
_RIPPLES = np.cos(np.outer(np.arange(1, 9), np.arange(filters.BANDS) + 0.5) * np.pi / filters.BANDS)
_BINS_IN_BAND = filters.mel_weights().sum(axis=0).astype(np.float32)
_FLUTTER_FRAMES = 4096


def _from_db(decibels: float | NDArray[np.float64]) -> Floats:
    return np.asarray(10 ** (decibels / 10), np.float32)


@numba.njit(cache=True)
def _ring(power: Floats, keep: Floats) -> Floats:
    """What echoes of `power`, with the same energy. Each band keeps a share of it each frame."""
    echo = np.zeros_like(power)
    for frame in range(1, len(power)):
        for band in range(power.shape[1]):
            fresh = power[frame - 1, band] * (1 - keep[band])
            echo[frame, band] = echo[frame - 1, band] * keep[band] + fresh + 1e-12
    return echo


@dataclass(frozen=True)
class Sounds:
    """Cached spectra, and the rows of them that may be used, joined end to end."""

    frames: NDArray[np.uint8]
    rows: NDArray[np.int64]


class Augmenter:
    """Speech comes in with its loudest frame near a variance of 1."""

    def __init__(self, noise: Sounds, talk: Sounds, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._noise = bands(noise.frames, noise.rows)
        self._talk = bands(talk.frames, talk.rows)
        shape = (_FLUTTER_FRAMES, filters.BANDS)
        # How the power of a random signal, and its overlap with another, vary in a band.
        freedom = 1 + _BINS_IN_BAND / 2
        self._flutter = (self._rng.gamma(freedom, size=shape) / freedom).astype(np.float32)
        overlap = self._rng.normal(size=shape) * np.sqrt(2 / freedom)
        self._overlap = np.clip(overlap, -1.8, 1.8).astype(np.float32)

    def warp(self) -> Floats:
        """Mel weights for a random length of vocal tract."""
        return _WARPS[int(self._rng.triangular(0, len(_WARPS) / 2, len(_WARPS)))]

    def hear(self, speech: Floats) -> Floats:
        """The features of `speech` in a random scene."""
        rng = self._rng
        power = self._reverberate(speech) if rng.random() < 0.45 else speech
        if rng.random() < 0.8:
            noise = self._background(len(power))
            overlap = np.sqrt(power * noise) * self._stretch(self._overlap, len(power))
            power = power + noise + overlap
        if rng.random() < 0.1:  # automatic gain control
            power = power * ((loudness(power) + 1e-3) ** -rng.uniform(0, 0.35))[:, None]
        power = power * self._colour(1.8)
        if rng.random() < 0.22:
            power = self._limit_band(power)
        power = power * _from_db(rng.triangular(25, 68, 82))
        if rng.random() < 0.08:  # a recording that starts or stops, in digital silence
            quiet = np.flatnonzero(speech.max(axis=1) == 0)
            power[quiet] = 0
        earlier_peak = None if rng.random() < 0.4 else rng.normal(1.5, 2.5)
        return features(power, earlier_peak)

    def _stretch(self, frames: Floats, count: int, speed: float = 1.0) -> Floats:
        start = self._rng.integers(len(frames))
        return frames.take(start + (np.arange(count) * speed).astype(np.int64), 0, mode="wrap")

    def _colour(self, decibels: float) -> Floats:
        depths = self._rng.normal(size=len(_RIPPLES)) * decibels / np.arange(1, 9) ** 0.6
        return _from_db(depths @ _RIPPLES)

    def _decay(self, seconds: float) -> Floats:
        """What each band keeps in a frame, to fall 60 dB in about that time."""
        by_band = seconds * np.linspace(1.2, self._rng.uniform(0.5, 1.0), filters.BANDS)
        return _from_db(-60 * filters.HOP / filters.RATE / by_band)

    def _reverberate(self, power: Floats) -> Floats:
        echo = _ring(power, self._decay(self._rng.triangular(0.12, 0.3, 0.9)))
        share = _from_db(self._rng.uniform(-14, 4))
        return (power + echo * self._stretch(self._flutter, len(power)) * share) / (1 + share)

    def _background(self, count: int) -> Floats:
        rng = self._rng
        total = np.zeros((count, filters.BANDS), np.float32)
        for _ in range(1 + (rng.random() < 0.5)):
            kind, below = rng.random(), rng.triangular(1, 11, 45)
            if kind < 0.5:
                sound = self._stretch(self._noise, count, rng.uniform(0.7, 1.5))
                shifted = np.clip(
                    np.arange(filters.BANDS) + rng.integers(-3, 4), 0, filters.BANDS - 1
                )
                sound = (sound / WHITE)[:, shifted] * WHITE * self._colour(5.0)
            elif kind < 0.68:
                tilt = (_CENTRES_HZ / 1000) ** -rng.uniform(0, 2.2) * WHITE
                sound = (
                    self._stretch(self._flutter, count)
                    * tilt.astype(np.float32)
                    * self._colour(5.0)
                )
            elif kind < 0.86:
                sound, below = self._clatter(count), below - 4
            else:
                talkers = int(rng.integers(1, 7))
                sound, below = self._babble(count, talkers), below + 14 / talkers
            levels = loudness(sound)
            typical = np.sqrt(levels.max() * levels.mean()) + 1e-9
            total += sound * (_from_db(-below) / typical)
        return total

    def _clatter(self, count: int) -> Floats:
        """Knocks, clinks and bangs: a few objects, each struck now and then."""
        rng = self._rng
        total = np.zeros((count, filters.BANDS), np.float32)
        for _ in range(rng.integers(1, 4)):
            strikes = np.zeros(count + 2)
            times = rng.integers(count, size=rng.integers(1, 14))
            strikes[times] = 10 ** rng.normal(0, 0.7, len(times))
            spread = np.convolve(strikes, [0.3, 1, 0.3], "valid").astype(np.float32)
            resonances = _from_db(rng.normal(0, rng.uniform(1, 7), filters.BANDS))
            hits = np.outer(spread, WHITE * self._colour(9.0))
            total += hits + _ring(hits * resonances, self._decay(rng.uniform(0.05, 0.7))) * 2
        return total * self._stretch(self._flutter, count)

    def _babble(self, count: int, talkers: int) -> Floats:
        voices = [self._stretch(self._talk, count) for _ in range(talkers)]
        crowd = np.sum([voice / (loudness(voice).mean() + 1e-9) for voice in voices], axis=0)
        return self._reverberate(crowd)

    def _limit_band(self, power: Floats) -> Floats:
        """A telephone, an 8 kHz recording or a poor microphone."""
        rng = self._rng
        low = rng.uniform(200, 380) if rng.random() < 0.7 else 50
        high = rng.uniform(3200, 4000) if rng.random() < 0.75 else rng.uniform(4000, 7000)
        passed = 1 / (1 + (low / _CENTRES_HZ) ** rng.uniform(4, 16))
        passed /= 1 + (_CENTRES_HZ / high) ** rng.uniform(12, 80)
        power = power * passed.astype(np.float32)
        # The window's side lobes leak into the empty bands, and so does a codec's noise.
        leak = power.sum(axis=1) * (rng.exponential(size=len(power)) + 0.1)
        leaked = np.outer(leak, _BINS_IN_BAND * _from_db(rng.uniform(-74, -60)))
        return np.asarray(power + leaked, np.float32)
