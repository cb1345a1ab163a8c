"""The front end in floating point, in two halves, so that a scene can alter the mel powers."""

import numpy as np
import scipy.fft

from harklet_host.audio import Samples
from harklet_host.learning.arrays import Floats, Indices, compiled
from harklet_host.model import filters

INPUTS = filters.FEATURES * filters.FRAMES_PER_STEP
WHITE = filters.white_noise_bands().astype(np.float32)
MEL = filters.mel_weights().astype(np.float32)
_WINDOW = filters.window().astype(np.float32)
_FLOOR = WHITE * np.float32(filters.FLOOR_NOISE)
_LOUDNESS = (MEL.sum(axis=0) / WHITE / filters.BINS).astype(np.float32)
_ENERGY_OFFSET = 32
_BLOCK = 128  # frames that are transformed together, within the cache


@compiled
def _emphasised(samples: Floats) -> Floats:
    """With a window's length of silence on each side."""
    out = np.zeros(len(samples) + 2 * filters.WINDOW, np.float32)
    inside, later = out[filters.WINDOW + 1 :], samples[1:]
    for at in range(len(later)):
        inside[at] = later[at] - np.float32(filters.PRE_EMPHASIS) * samples[at]
    return out


@compiled
def _windowed(emphasised: Floats, ends: Indices, window: Floats, frames: Floats) -> None:
    for n in range(len(ends)):
        source, frame = emphasised[min(ends[n], len(emphasised) - len(window)) :], frames[n]
        for at in range(len(window)):
            frame[at] = source[at] * window[at]


@compiled
def _weigh(spectra: Floats, mel: Floats, out: Floats) -> None:
    power = np.empty((len(spectra), len(mel)), np.float32)
    for n in range(len(spectra)):
        parts, row = spectra[n], power[n]
        for k in range(len(mel)):
            row[k] = parts[2 * k] * parts[2 * k] + parts[2 * k + 1] * parts[2 * k + 1]
    np.dot(power, mel, out)


def mel_powers(samples: Floats | Samples, ends: Indices | None = None, mel: Floats = MEL) -> Floats:
    """(frames, bands), of the frames that end at those samples: by default, the firmware's."""
    if ends is None:
        steps = len(samples) // (filters.HOP * filters.FRAMES_PER_STEP)
        ends = filters.HOP * np.arange(1, steps * filters.FRAMES_PER_STEP + 1)
    emphasised = _emphasised(np.asarray(samples, np.float32))
    frames = np.zeros((_BLOCK, filters.FFT_SIZE), np.float32)
    power = np.empty((len(ends), filters.BANDS), np.float32)
    for first in range(0, len(ends), _BLOCK):
        own = ends[first : first + _BLOCK]
        _windowed(emphasised, own, _WINDOW, frames)
        spectra = scipy.fft.rfft(frames[: len(own)])
        _weigh(spectra.view(np.float32), mel, power[first : first + _BLOCK])
    return power


def loudness(power: Floats) -> Floats:
    """The variance of each frame's samples, before pre-emphasis."""
    return np.asarray(power @ _LOUDNESS)


@compiled
def _normalised(levels: Floats, means: Floats, peak: float) -> Floats:
    out = np.empty((len(levels), filters.FEATURES), np.float32)
    scale, most = np.float32(filters.FEATURE_STEPS), np.float32(127)
    for n in range(len(levels)):
        peak -= filters.PEAK_DECAY
        peak += max(means[n] - peak, 0.0) * filters.PEAK_ATTACK
        row, own, mean = out[n], levels[n], means[n]
        for band in range(len(own)):
            row[band] = min(max(np.rint((own[band] - mean) * scale), -most), most)
        row[-1] = min(max(np.rint((mean - peak) * scale + _ENERGY_OFFSET), -most), most)
    return out


def features(power: Floats, peak_below_loudest: float | None = None) -> Floats:
    """(steps, INPUTS) whole numbers. With no earlier peak, as a fresh front end gives them."""
    levels = np.log2(power + _FLOOR)
    means = levels @ np.full(filters.BANDS, 1 / filters.BANDS, np.float32)
    earlier = means[0] if peak_below_loudest is None else means.max() - peak_below_loudest
    return _normalised(levels, means, float(earlier)).reshape(-1, INPUTS)
