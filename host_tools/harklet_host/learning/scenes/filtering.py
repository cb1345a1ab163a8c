"""Linear filters on samples."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from harklet_host.audio import RATE
from harklet_host.learning.arrays import Floats

RESPONSE_SAMPLES = 8192  # 0.5 s
Response = NDArray[np.complex64]  # a filter's spectrum, over twice that many samples
HZ = fft.rfftfreq(2 * RESPONSE_SAMPLES, 1 / RATE).astype(np.float32) + 1
_KNOTS_HZ = np.geomspace(60, RATE / 2, 12)


def response_of(impulse: NDArray[np.floating]) -> Response:
    return np.asarray(fft.rfft(impulse[:RESPONSE_SAMPLES], 2 * RESPONSE_SAMPLES), np.complex64)


def convolve(samples: Floats, response: Response) -> Floats:
    """By overlap and add, as several short transforms are quicker than a long one."""
    whole, rest = divmod(len(samples), RESPONSE_SAMPLES)
    blocks = np.zeros((whole + (rest > 0), 2, RESPONSE_SAMPLES), np.float32)
    blocks[:whole, 0] = samples[: len(samples) - rest].reshape(whole, RESPONSE_SAMPLES)
    blocks[-1, 0, :rest] = samples[len(samples) - rest :]
    spectra = fft.rfft(blocks.reshape(len(blocks), -1))
    spectra *= response
    halves = fft.irfft(spectra, overwrite_x=True).reshape(blocks.shape)
    out = halves[:, 0].copy()
    out[1:] += halves[:-1, 1]
    return np.asarray(out.ravel()[: len(samples)])


def colour(rng: np.random.Generator, decibels: float, tilt: float = 0.0) -> Floats:
    """Smooth random gains at HZ. With a `tilt` of 1 they make white noise pink."""
    knots = rng.normal(0, decibels, len(_KNOTS_HZ)) - tilt * 10 * np.log10(_KNOTS_HZ / 1000)
    return np.asarray(np.interp(HZ, _KNOTS_HZ, 10 ** (knots / 20)), np.float32)


def loudspeaker(rng: np.random.Generator) -> Floats:
    """The gains of a small one: no bass, and resonances."""
    return np.asarray(colour(rng, 4) / (1 + (np.float32(rng.uniform(100, 500)) / HZ) ** 2))
