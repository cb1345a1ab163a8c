"""Impulse responses of rooms: simulated, or measured ones from files."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import scipy.io
from scipy import fft, signal

from harklet_host.audio import RATE
from harklet_host.learning.arrays import Floats
from harklet_host.learning.scenes.filtering import HZ, RESPONSE_SAMPLES, Response, response_of

TEST_ROOMS = "office", "meeting", "lecture"  # of the Aachen database: nothing learns from them

_SOUND_SPEED = 343  # m/s
_LEAD = 16  # samples before the direct sound
_EARLY = 640  # samples of single reflections, after which the sound is diffuse
_IMAGES = np.array(list(itertools.product(range(-5, 6), repeat=3)))
_BAND_CENTRES_HZ = 250, 1000, 3000, 7000
_BANDS = np.stack([np.interp(HZ, _BAND_CENTRES_HZ, row) for row in np.eye(4)]).astype(np.float32)
_SPEECH_SPECTRUM = 1 / (1 + (HZ / 700) ** 2) / (1 + (150 / HZ) ** 4)
_SECONDS = np.arange(RESPONSE_SAMPLES, dtype=np.float32) / RATE
_FADE = np.minimum((_SECONDS[-1] - _SECONDS) / 0.1, 1)


def _levelled(response: Response) -> Response:
    """So that speech is about as loud through it as without it."""
    gain = np.average(np.abs(response) ** 2, weights=_SPEECH_SPECTRUM) ** 0.5
    return np.asarray(response / gain, np.complex64)


def simulated(rng: np.random.Generator) -> Response:
    """A voice 0.3 to 5 m away in a box: the image method, then a tail of the same density."""
    size = rng.uniform((3, 2.5, 2.3), (9, 6, 3.3))
    while True:
        voice, microphone = rng.uniform(0.05, 0.95, (2, 3)) * size
        if 0.3 <= (distance := np.linalg.norm(voice - microphone)) <= rng.uniform(0.5, 7) <= 5:
            break
    images = _IMAGES * size + np.where(_IMAGES % 2, size - voice, voice)
    paths = np.linalg.norm(images - microphone, axis=1)
    delays = np.rint((paths - distance) / _SOUND_SPEED * RATE).astype(int) + _LEAD
    early = (delays < _EARLY) & _IMAGES.any(axis=1)
    density = 4 * np.pi * _SOUND_SPEED / size.prod() / RATE  # of the images' energy
    echo = rng.normal(0, density**0.5, RESPONSE_SAMPLES)
    strengths = rng.normal(0.3, 0.9, early.sum()) / paths[early]
    echo[:_EARLY] = np.bincount(delays[early], strengths, _EARLY)

    # Walls and air take the high sounds soonest.
    t60 = rng.triangular(0.15, 0.4, 1.0) * np.geomspace(1.15, rng.uniform(0.5, 1), len(_BANDS))
    decays = 1e-3 ** ((_SECONDS + distance / _SOUND_SPEED) / t60[:, None]) * _FADE
    response = (fft.rfft((echo * decays).astype(np.float32), len(HZ) * 2 - 2) * _BANDS).sum(axis=0)
    # A mouth beams the high sounds, toward the microphone or away.
    facing = 10 ** (rng.triangular(-8, 5, 8) / 20 * np.minimum(0.4 + HZ / 4000, 1))
    direct = np.exp(-2j * np.pi * HZ * _LEAD / RATE) * facing / distance
    return _levelled(response + direct)


def clarity_db(response: Response) -> float:
    """C50: the energy of the first 50 ms over that of the rest, for speech."""
    energy = fft.irfft(response * _SPEECH_SPECTRUM**0.5)[:RESPONSE_SAMPLES] ** 2
    early = _LEAD + RATE // 20
    return float(10 * np.log10(energy[:early].sum() / energy[early:].sum()))


def measured(impulse: Floats) -> Response:
    """Without the sound's time of flight, so that an alignment still holds."""
    arrival = int(np.argmax(np.abs(impulse) > 0.3 * np.abs(impulse).max()))
    own = np.pad(impulse, (_LEAD, RESPONSE_SAMPLES))[arrival:][:RESPONSE_SAMPLES]
    return _levelled(response_of(own * _FADE))


def read_aachen(files: Iterable[Path]) -> Iterator[Response]:
    """Of the Aachen Impulse Response database, but for the TEST_ROOMS."""
    for path in sorted(files):
        if not any(room in path.name for room in TEST_ROOMS):
            file = scipy.io.loadmat(path, squeeze_me=True)
            rate = int(file["air_info"]["fs"])
            yield measured(signal.resample_poly(file["h_air"], RATE, rate))
