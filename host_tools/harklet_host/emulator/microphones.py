"""Modelled microphones, and what the firmware's kernels make of their signals.

Each is given the samples that an I2S microphone with no noise of its own would give.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import signal

from harklet.kernels import decimation
from harklet.portable import address
from harklet_host import audio
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM
from harklet_host.emulator import tape

PDM_FULL_SCALE = 8 * 32768  # in samples: 120 dB SPL, as an INMP441's
_PDM_NOISE = 8.3  # samples, RMS: 61 dB below 94 dB SPL
_PDM_OFFSET = 0.03  # of full scale
_BITS_PER_VALUE = 16  # of the sound at 64 kHz, which the modulator interpolates

_ADC_BIAS = 1551  # counts: 1.25 V of 3.3
_ADC_NOISE = 2.8  # counts, RMS: 8.7 effective bits
_ADC_HUM = 2  # counts, at 50 Hz
_SHARP = ("kaiser", 8)


def signal_of(kind: str, samples: audio.Samples) -> bytes:
    """What a board reads from that kind of microphone."""
    return {I2S: tape.i2s_words, PDM: pdm_bits, ANALOGUE: adc_readings}[kind](samples)


def pdm_bits(samples: audio.Samples, noise: float = _PDM_NOISE) -> bytes:
    """A fourth-order sigma-delta modulator's, at 1.024 MHz, in words that start at the top."""
    noisy = samples + np.random.default_rng(0).normal(0, noise, len(samples))
    return modulate(signal.resample_poly(noisy / PDM_FULL_SCALE, 4, 1, window=_SHARP) + _PDM_OFFSET)


def modulate(sound: NDArray[np.float64]) -> bytes:
    """`sound` is at 64 kHz, and within a half of full scale."""
    # The noise is shaped by a high-pass filter whose gain stays near 1.5, which keeps it stable.
    numerator, denominator = signal.butter(4, 0.1, "highpass")
    return bytes(_modulate(sound, numerator / numerator[0], denominator))


@numba.njit(cache=True)
def _modulate(
    sound: NDArray[np.float64], b: NDArray[np.float64], a: NDArray[np.float64]
) -> NDArray[np.uint32]:
    words = np.zeros(len(sound) // 2, np.uint32)
    s1 = s2 = s3 = s4 = 0.0
    for n in range(len(sound)):
        slope = (sound[min(n + 1, len(sound) - 1)] - sound[n]) / _BITS_PER_VALUE
        bits = 0
        for step in range(_BITS_PER_VALUE):
            level = sound[n] + step * slope + s1
            is_high = level >= 0
            error = 2.0 * is_high - 1 - level
            shaped = error + s1
            s1 = s2 + b[1] * error - a[1] * shaped
            s2 = s3 + b[2] * error - a[2] * shaped
            s3 = s4 + b[3] * error - a[3] * shaped
            s4 = b[4] * error - a[4] * shaped
            bits = bits << 1 | is_high
        words[n >> 1] |= bits << (0 if n & 1 else _BITS_PER_VALUE)
    return words


def adc_readings(samples: audio.Samples) -> bytes:
    """An RP2040's, at 32 kHz, of an amplifier whose gain makes one count of 16 samples."""
    sound = signal.resample_poly(samples / 16, 2, 1, window=_SHARP)
    hum = _ADC_HUM * np.sin(np.arange(len(sound)) * (np.pi * 50 / audio.RATE))
    noise = np.random.default_rng(0).normal(0, _ADC_NOISE, len(sound))
    return bytes(np.clip(np.rint(_ADC_BIAS + sound + hum + noise), 0, 4095).astype("<u2"))


def captured(kind: str, content: bytes) -> audio.Samples:
    """The samples that a capture of PDM or analogue makes of a signal, from its start."""
    filters = bytearray(decimation.PdmFilters.SIZE)
    filters[decimation.Filters.settling] = decimation.SETTLING_SAMPLES
    decimation.make_weights(address(filters))
    convert, size = (decimation.from_bits, 8) if kind == PDM else (decimation.from_readings, 4)
    samples = np.zeros(len(content) // size, np.int16)
    convert(address(filters), address(content), address(samples), len(samples))
    return samples
