"""Augmentation for a model of own words: speed, microphones and scenes; and sounds to reject."""

from dataclasses import replace

import numpy as np
from scipy import fft

from harklet_host.audio import RATE, Samples, resample, to_samples
from harklet_host.learning.arrays import Floats
from harklet_host.learning.personal.takes import STEP_SECONDS, Take
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.filtering import HZ, colour
from harklet_host.learning.scenes.maker import Conditions, SceneMaker, Surroundings

_SPEED = 0.10  # the most, as a natural logarithm
_COLOUR_DB = 2.5
_CONDITIONS = Conditions(
    room=0.2, talker=0, noises=(0.85, 0), noise_db=(8, 30, 56), chime=0, clipping=0
)
_NOISE_ALONE = replace(_CONDITIONS, room=0, noises=(1, 0))
_CLATTER_DB = 5, 30  # under the level that speech would have
_LOUDEST_RMS = 120, 4800  # LSB


class Augmenter:
    """The same seed gives the same takes."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._scenes = SceneMaker(Surroundings(), self._rng)

    def copy(self, take: Take, strength: float = 1.0) -> Take:
        """`strength` scales the changes of speed and of frequency response."""
        rng, rate = self._rng, take.rate
        before = round(rate * rng.uniform(0.05, 0.3)) if rng.random() < 0.8 else 0
        size = fft.next_fast_len(before + len(take.samples) + round(0.2 * rate), real=True)
        signal = (take.samples - take.samples.mean()).astype(np.float32)
        spectrum = fft.rfft(np.pad(signal, (before, 0)), size)
        spectrum *= np.interp(fft.rfftfreq(size, 1 / rate), HZ, colour(rng, _COLOUR_DB * strength))
        stretch = np.exp(rng.uniform(-_SPEED, _SPEED) * strength) * RATE / rate
        speech = fft.irfft(spectrum, fft.next_fast_len(round(size * stretch), real=True))
        scene = self._scenes.scene(speech / loudest_power(speech) ** 0.5, _CONDITIONS)
        samples = self._at_any_level(scene.samples, rate)
        start, stop = (
            (before + at) * len(samples) // size for at in (take.speech.start, take.speech.stop)
        )
        return replace(take, samples=samples, speech=slice(start, stop))

    def non_word(self, takes: list[Take]) -> Take:
        """Speech that is no word: a take backwards, or its start joined to another's end."""
        first, second = (takes[index] for index in self._rng.integers(len(takes), size=2))
        related = set(first.words) & set(second.words) or first.rate != second.rate
        if related or self._rng.random() < 0.5:
            size = len(first.samples)
            speech = slice(size - first.speech.stop, size - first.speech.start)
            return self.copy(Take("", (), first.samples[::-1], first.rate, speech), strength=2.5)
        cut, join = (
            round(np.interp(self._rng.uniform(0.35, 0.65), [0, 1], [span.start, span.stop]))
            for span in (first.speech, second.speech)
        )
        ending = second.samples[join:] * (first.samples.std() / second.samples.std())
        samples = to_samples(np.concatenate([first.samples[:cut], ending]))
        speech = slice(first.speech.start, cut + second.speech.stop - join)
        return self.copy(Take("", (), samples, first.rate, speech))

    def noise(self, rate: int) -> Take:
        """A second of it, with knocks and clinks."""
        sound = self._scenes.scene(np.zeros(RATE, np.float32), _NOISE_ALONE).samples
        self._scenes.add(sound, "clatter", self._rng.uniform(*_CLATTER_DB))
        return Take("", (), self._at_any_level(sound, rate), rate, slice(0, 0))

    def lead_in(self, take: Take) -> Samples:
        """Often, some steps of sound to come before a take: a front end remembers their level."""
        step = round(take.rate * STEP_SECONDS)
        level = loudest_power(take.samples.astype(np.float32)) ** 0.5 * self._rng.uniform(0.02, 0.4)
        return to_samples(self._rng.normal(0, level, 4 * step * (self._rng.random() < 0.4)))

    def _at_any_level(self, sound: Floats, rate: int) -> Samples:
        gain = float(np.exp(self._rng.uniform(*np.log(_LOUDEST_RMS))))
        return resample(to_samples(sound * gain), RATE, rate)
