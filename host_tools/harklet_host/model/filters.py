"""The front end's definition in real numbers, for training and for the firmware's tables."""

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
HOP = 160
WINDOW = 400
FFT_SIZE = 512
BINS = FFT_SIZE // 2
BANDS = 32
FRAMES_PER_STEP = 3  # the scorer and the search advance once for this many frames
PRE_EMPHASIS = 31 / 32
LOWEST_HZ, HIGHEST_HZ = 100.0, 7400.0
FLOOR_NOISE = 0.25  # variance of the white noise that digital silence is heard as, in LSB²

# Levels are log2 of power, so one unit is 3.01 dB.
FEATURE_STEPS = 8  # of an 8-bit feature, in one unit
PEAK_DECAY = 1 / 64  # each frame: 4.7 dB a second
PEAK_ATTACK = (
    1 / 4
)  # the share of a rise that the peak follows each frame, so a click counts little
FEATURES = BANDS + 1


def window() -> NDArray[np.float64]:
    return np.hamming(WINDOW)


def band_edges_hz() -> NDArray[np.float64]:
    """Band `b` is a triangle that rises from edge `b` to `b + 1` and falls to `b + 2`."""
    low, high = np.log1p(np.array([LOWEST_HZ, HIGHEST_HZ]) / 700)
    return np.asarray(700 * np.expm1(np.linspace(low, high, BANDS + 2)))


def mel_weights(warp: float = 1.0) -> NDArray[np.float64]:
    """(BINS, BANDS). A warp above 1 hears every frequency higher, as from a smaller speaker."""
    hz = np.arange(BINS) * RATE / FFT_SIZE
    knee = 5000.0
    heard = np.interp(hz, [0, knee, RATE / 2], [0, knee * warp, RATE / 2])
    edges = band_edges_hz()
    return np.stack([np.interp(heard, edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)], axis=1)


def white_noise_bands() -> NDArray[np.float64]:
    """Each band's mean power for white noise of unit variance."""
    turn = np.exp(-2j * np.pi * np.arange(BINS) / FFT_SIZE)
    power = np.abs(1 - PRE_EMPHASIS * turn) ** 2 * np.sum(window() ** 2)
    return np.asarray(power @ mel_weights())
