"""From cached spectra to the scorer's inputs, in floating point, so that sound can be altered."""

import numba
import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.shipped.spectra import POWER
from harklet_host.model import filters

Floats = NDArray[np.float32]

INPUTS = filters.FEATURES * filters.FRAMES_PER_STEP
WHITE = filters.white_noise_bands().astype(np.float32)
_MEL = filters.mel_weights().astype(np.float32)
_FLOOR = WHITE * np.float32(filters.FLOOR_NOISE)
_LOUDNESS = (_MEL.sum(axis=0) / WHITE / filters.BINS).astype(np.float32)
_ENERGY_OFFSET = 32


@numba.njit(cache=True)
def _expand(spectra: NDArray[np.uint8], rows: NDArray[np.int64], table: Floats) -> Floats:
    power = np.zeros((len(rows), spectra.shape[1]), np.float32)
    for frame in range(len(rows)):
        if rows[frame] >= 0:
            row = spectra[rows[frame]]
            for index in range(len(row)):
                power[frame, index] = table[row[index]]
    return power


def bands(spectra: NDArray[np.uint8], rows: NDArray[np.int64], mel: Floats = _MEL) -> Floats:
    """Mel powers (frames, bands) of those rows of `spectra`. A negative row is silent."""
    return _expand(spectra, rows, POWER) @ mel


def loudness(power: Floats) -> Floats:
    """The variance of each frame's samples, before pre-emphasis."""
    return np.asarray(power @ _LOUDNESS)


@numba.njit(cache=True)
def _follow_peak(means: Floats, peak: float) -> Floats:
    peaks = np.empty_like(means)
    for frame in range(len(means)):
        peak -= filters.PEAK_DECAY
        peak += max(means[frame] - peak, 0.0) * filters.PEAK_ATTACK
        peaks[frame] = peak
    return peaks


def features(power: Floats, peak_below_loudest: float | None = None) -> Floats:
    """(steps, INPUTS) whole numbers. With no earlier peak, as a fresh front end gives them."""
    levels = np.log2(power + _FLOOR)
    means = levels.mean(axis=1)
    earlier = means[0] if peak_below_loudest is None else means.max() - peak_below_loudest
    energy = means - _follow_peak(means, float(earlier)) + _ENERGY_OFFSET / filters.FEATURE_STEPS
    frames = np.column_stack([levels - means[:, None], energy]) * np.float32(filters.FEATURE_STEPS)
    return np.asarray(np.clip(np.rint(frames), -127, 127).reshape(-1, INPUTS))
