"""The two forms of sound on the host: 16-bit samples, and floating point on the same scale."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.int16]
Signal = NDArray[np.float32]

RATE = 16000
TELEPHONE_RATE = 8000
FULL_SCALE = 32768


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round and clip a signal whose full scale is FULL_SCALE."""
    return np.asarray(np.clip(np.rint(signal), -FULL_SCALE, FULL_SCALE - 1), np.int16)
