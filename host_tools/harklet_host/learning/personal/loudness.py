"""Where the speech is in a recording, and whether it is fit to learn from."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio import Samples

_FRAME_SECONDS = 0.02
_QUIETEST_DB = 10.0  # above one LSB: 80 dB under full scale
_LEAST_RISE_DB = 6.0  # of speech above the quietest part of its take
_SPEECH_RANGE_DB = 28.0  # a word's weakest sounds are within this of its loudest
_NOISE_SHARE = 0.4  # of the way from the quietest level to the loudest
_SHORTEST_SECONDS = 0.08
_TRIMMED_SECONDS = 0.7  # a shorter take may be all speech, with no quiet part
_CLIPPED_SHARE = 0.02  # of the speech's samples


def frame_levels(
    samples: Samples, rate: int, seconds: float = _FRAME_SECONDS
) -> NDArray[np.float64]:
    """Each frame in dB above one LSB, with hum and rumble weighed down."""
    size = round(rate * seconds)
    signal = samples.astype(np.float64)
    signal = np.pad(signal, (0, -len(signal) % size), "edge").reshape(-1, size)
    signal -= signal.mean(axis=1, keepdims=True)
    power = np.mean((signal[:, 1:] - 0.7 * signal[:, :-1]) ** 2, axis=1) * 4
    return np.asarray(10 * np.log10(power + 0.1))


def speech_span(samples: Samples, rate: int, longest_pause: float = 1.0) -> slice:
    """The samples of the loudest stretch of sound that has no longer pause, in seconds."""
    levels = frame_levels(samples, rate)
    peak, floor = levels.max(), np.percentile(levels, 10)
    threshold = max(peak - _SPEECH_RANGE_DB, floor + _NOISE_SHARE * (peak - floor))
    if len(samples) < _TRIMMED_SECONDS * rate:
        threshold = min(threshold, peak - _SPEECH_RANGE_DB / 2)
    loud = np.flatnonzero(levels >= threshold)
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) * _FRAME_SECONDS > longest_pause) + 1)
    best = max(stretches, key=lambda frames: float(np.sum(levels[frames] - threshold)))
    size = round(rate * _FRAME_SECONDS)
    return slice(int(best[0]) * size, min((int(best[-1]) + 1) * size, len(samples)))


def is_silent(samples: Samples, rate: int) -> bool:
    """Nothing, steady noise, or a mere click."""
    levels = frame_levels(samples, rate)
    lasting = np.sort(levels)[-min(round(_SHORTEST_SECONDS / _FRAME_SECONDS), len(levels))]
    steady = (
        lasting - np.percentile(levels, 5) < _LEAST_RISE_DB
        and len(samples) > _TRIMMED_SECONDS * rate
    )
    return bool(lasting < _QUIETEST_DB or steady or len(samples) < _SHORTEST_SECONDS * rate)


def is_clipped(samples: Samples, rate: int) -> bool:
    """Flat tops, at full scale or at whatever level an earlier stage cut them."""
    speech = samples[speech_span(samples, rate)].astype(np.int32)
    margin = np.ptp(speech) // 400
    flat = (speech >= speech.max() - margin) | (speech <= speech.min() + margin)
    return bool(flat.mean() > _CLIPPED_SHARE)
