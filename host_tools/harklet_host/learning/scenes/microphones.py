"""What a vocal tract, a microphone and a device's processing do to mel powers."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.arrays import Floats
from harklet_host.learning.scenes.features import MEL, loudness
from harklet_host.model import filters

_WARPS = [filters.mel_weights(w).astype(np.float32) for w in np.geomspace(0.9, 1.11, 15)]
_CENTRES_HZ = filters.band_edges_hz()[1:-1]
_ORDERS = np.arange(1, 9)
_RIPPLES = np.cos(np.outer(_ORDERS, np.arange(filters.BANDS) + 0.5) * np.pi / filters.BANDS)
USUAL_DB = 68  # of speech's loudest frame, above one LSB
_COLOUR_DB = 2.0
_BAND_LIMITED, _GAIN_CONTROLLED, _DENOISED = 0.2, 0.1, 0.08  # chances


def from_db(decibels: float | NDArray[np.float64]) -> Floats:
    return np.asarray(10 ** (decibels / 10), np.float32)


def warped_mel(rng: np.random.Generator) -> Floats:
    """Mel weights for a random length of vocal tract."""
    return _WARPS[int(rng.triangular(0, len(_WARPS) / 2, len(_WARPS)))]


def pick_up(power: Floats, rng: np.random.Generator) -> Floats:
    """Speech comes in with its loudest frame near a variance of 1, and leaves in LSB."""
    if rng.random() < _DENOISED:
        noise = np.partition(power, len(power) // 5, axis=0)[len(power) // 5] + 1e-12
        wiener = np.maximum(power / (power + noise * from_db(rng.uniform(2, 9))), 0.2)
        power = power * wiener ** np.float32(rng.uniform(1, 2))
    if rng.random() < _GAIN_CONTROLLED:
        power = power * ((loudness(power) + 1e-3) ** -rng.uniform(0, 0.35))[:, None]
    ripples = rng.normal(size=len(_ORDERS)) * _COLOUR_DB / _ORDERS**0.6 @ _RIPPLES
    power = power * from_db(ripples + rng.triangular(25, USUAL_DB, 82))
    return _limit_band(power, rng) if rng.random() < _BAND_LIMITED else power


def _limit_band(power: Floats, rng: np.random.Generator) -> Floats:
    """A telephone, an 8 kHz recording or a poor microphone."""
    low = rng.uniform(200, 380) if rng.random() < 0.7 else 50
    high = rng.uniform(3200, 4000) if rng.random() < 0.75 else rng.uniform(4000, 7000)
    passed = 1 / (1 + (low / _CENTRES_HZ) ** rng.uniform(4, 16))
    passed /= 1 + (_CENTRES_HZ / high) ** rng.uniform(12, 80)
    power = power * passed.astype(np.float32)
    # The window's side lobes leak into the empty bands, and so does a codec's noise.
    leak = power.sum(axis=1) * (rng.exponential(size=len(power)) + 0.1)
    leaked = np.outer(leak, MEL.sum(axis=0) * from_db(rng.uniform(-74, -60)))
    return np.asarray(power + leaked, np.float32)
