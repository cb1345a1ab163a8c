"""Speech from another room, such as a television's."""

import numpy as np
from scipy.signal import butter, fftconvolve, sosfilt

from harklet_host.audio import RATE, Samples, to_samples


def muffle(speech: Samples, seed: int) -> Samples:
    """All echo, without its higher sounds, and 14 to 40 dB over a hiss."""
    rng = np.random.default_rng(seed)
    echo = rng.normal(size=round(rng.uniform(0.1, 0.7) * RATE))
    echo *= np.geomspace(1, 1e-3, len(echo))
    wall = butter(2, rng.uniform(400, 2500), fs=RATE, output="sos")
    sound = sosfilt(wall, fftconvolve(speech, echo / np.linalg.norm(echo)))
    return to_samples(sound + rng.normal(0, sound.std() * 10 ** -rng.uniform(0.7, 2), len(sound)))
