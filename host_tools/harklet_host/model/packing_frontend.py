"""The tables of the firmware's front end, worked out from its definition in real numbers."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from harklet.kernels.spectrum import FIRST_BIN
from harklet.table.table_format import FRONT_END
from harklet_host.model import filters

_ONE = 4096  # twiddles are Q12
_WINDOW_ONE = 255
# What the kernels make of a power of one LSB² at their least shift. Amplitudes are times 32 for
# the pre-emphasis, times the window, and shifted by 6 and by 3; a band's weights sum to 256.
_POWER_ONE = (32 * _WINDOW_ONE / 2**9) ** 2 * 256


def frontend_sections() -> list[tuple[bytes, bytes]]:
    """Window, twiddles, order, cosines, slopes and scales, as `harklet.frontend` reads them."""
    angles = 2 * np.pi / 256 * np.outer(np.arange(64), [1, 2, 3])
    digits = np.arange(256)
    tables = [
        _rounded(filters.window() * _WINDOW_ONE * 256, "<u2"),
        _rounded(np.stack([np.cos(angles), np.sin(angles)], axis=-1) * _ONE, "<i2"),
        bytes(digits.reshape(4, 4, 4, 4).transpose().ravel().tolist()),
        _rounded(np.cos(2 * np.pi / filters.FFT_SIZE * np.arange(129)) * _ONE, "<u2"),
        _slopes(),
        _scales(),
    ]
    return [(FRONT_END, table) for table in tables]


def _rounded(values: NDArray[np.float64], kind: str) -> bytes:
    return np.rint(values).astype(kind).tobytes()


def _slopes() -> bytes:
    edges = filters.band_edges_hz() / filters.RATE * filters.FFT_SIZE
    assert np.ceil(edges[0]) == FIRST_BIN
    runs = b""
    for low, high in pairwise(edges):
        rise = (np.arange(np.ceil(low), high) - low) / (high - low)
        runs += bytes([len(rise)]) + _rounded(np.minimum(256 * rise, 255), "u1")
    return runs


def _scales() -> bytes:
    """Each band's floor; log2 of 128 mantissas in Q8; each band's gain for 8 kHz audio in Q7."""
    floors = filters.FLOOR_NOISE * filters.white_noise_bands() * _POWER_ONE
    logs = 256 * np.log2(1 + (np.arange(128) + 0.5) / 128)
    # Holding each sample for two dulls the sound, by 3 dB at 4 kHz.
    centres = np.minimum(filters.band_edges_hz()[1:-1], filters.RATE / 4)
    gains = np.minimum(128 / np.cos(np.pi * centres / filters.RATE) ** 2, 255)
    return _rounded(floors, "<u4") + _rounded(logs, "u1") + _rounded(gains, "u1")
