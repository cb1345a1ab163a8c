"""What else a microphone hears: noise, music, clatter, a chime, a crowd or a talker."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harklet_host.audio import RATE
from harklet_host.learning.arrays import Floats
from harklet_host.learning.bank.store import Store
from harklet_host.learning.scenes import textures
from harklet_host.learning.scenes.filtering import Response, colour, convolve, loudspeaker

FRAME = 2048  # samples, by whose loudest a sound's level is given
_SAMPLES = 96 * FRAME  # of a background: 12 s
_USES = 60  # of each, on average, as making one costs far more than adding it
_FEWEST, _MOST = 12, 100  # that are kept of each kind
_RING_SECONDS = np.arange(6000, dtype=np.float32) / RATE


def frame_powers(samples: Floats) -> Floats:
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return np.asarray(np.einsum("ij,ij->i", frames, frames) / FRAME + 1e-12, np.float32)


def loudest_power(samples: Floats) -> float:
    return float(frame_powers(np.pad(samples - samples.mean(), (0, FRAME))).max())


@dataclass(frozen=True)
class _Sound:
    samples: Floats
    powers: Floats


class Backgrounds:
    """`noises` and `talkers` may be None, and the kinds that need them are then made up."""

    def __init__(
        self,
        noises: Store | None,
        talkers: Store | None,
        room: Callable[[], Response],
        rng: np.random.Generator,
    ) -> None:
        self._noises, self._talkers, self._room, self._rng = noises, talkers, room, rng
        stores = {"recorded": noises, "talker": talkers, "babble": talkers}
        self._lacking = {kind for kind, store in stores.items() if not store}
        self._kept: dict[str, list[_Sound]] = defaultdict(list)

    def stretch(self, kind: str, count: int) -> tuple[Floats, float]:
        """That many samples, and their loudest frame's power. `kind` is a method's name."""
        kind = "made_up" if kind in self._lacking else kind
        rng, kept = self._rng, self._kept[kind]
        if len(kept) < _FEWEST or rng.random() < 1 / _USES:
            samples = getattr(self, kind)()
            kept[:] = *kept[1 - _MOST :], _Sound(samples, frame_powers(samples))
        sound, frames = kept[rng.integers(len(kept))], -(-count // FRAME)
        if frames > len(sound.powers):
            return np.resize(sound.samples, count), float(sound.powers.max())
        first = rng.integers(len(sound.powers) - frames + 1)
        loudest = max(sound.powers[first : first + frames].max(), sound.powers.max() / 100)
        return sound.samples[first * FRAME :][:count], float(loudest)

    def steady(self) -> Floats:
        """Anything from hiss to rumble."""
        white = self._rng.standard_normal(_SAMPLES, np.float32)
        return convolve(white, colour(self._rng, 5, self._rng.uniform(0, 2.2)).astype("c8"))

    def recorded(self) -> Floats:
        """Noise or music, at another speed and in another colour."""
        assert self._noises
        rng, first = self._rng, int(self._rng.integers(self._noises.steps))
        samples = self._noises.read([(first, min(first + 600, self._noises.steps))])
        places = np.arange(_SAMPLES) * rng.uniform(0.7, 1.4)
        sound = samples.take(places.astype(np.int64), mode="wrap").astype(np.float32)
        return convolve(sound, self._room() * colour(rng, 5))

    def made_up(self) -> Floats:
        """In place of recordings: a texture, as of water or traffic, and maybe pitched sounds."""
        rng, sound = self._rng, textures.texture(_SAMPLES, self._rng)
        if rng.random() < 0.5:
            sound += textures.pitched(_SAMPLES, rng) * np.float32(10 ** rng.uniform(-0.3, 1))
        return convolve(sound, self._room() * colour(rng, 5, rng.uniform(-0.3, 1.5)))

    def clatter(self) -> Floats:
        """Knocks, clinks and bangs: a few objects, each struck now and then."""
        rng, sound = self._rng, np.zeros(_SAMPLES + len(_RING_SECONDS), np.float32)
        for _ in range(rng.integers(1, 4)):
            ring = rng.normal(size=len(_RING_SECONDS)) * self._fading(0.003, 0.05)
            for hz in rng.uniform(300, 7000, rng.integers(0, 7)):
                ring += rng.uniform(0, 0.5) * self._tone(hz) * self._fading(0.01, 0.12)
            for at in rng.integers(_SAMPLES, size=rng.integers(3, 30)):
                sound[at : at + len(ring)] += ring * 10 ** rng.normal(0, 0.35)
        return convolve(sound[:_SAMPLES], self._room() * colour(rng, 6))

    def chime(self) -> Floats:
        """A board's own beeps and jingles, every few seconds."""
        rng, sound = self._rng, np.zeros(_SAMPLES + 5 * len(_RING_SECONDS), np.float32)
        for at in rng.integers(_SAMPLES, size=4):
            length, square = rng.integers(800, 4000), rng.random() < 0.4
            envelope = self._fading(0.04, 0.6)[:length]
            for hz in np.exp(rng.uniform(np.log(350), np.log(3500), rng.integers(1, 5))):
                note = self._tone(float(hz))[:length]
                sound[at : at + length] += (np.sign(note) if square else note) * envelope
                at += length
        return convolve(sound[:_SAMPLES], self._room() * loudspeaker(rng))

    def talker(self) -> Floats:
        """Someone else in the room, or a radio."""
        rng = self._rng
        gains = loudspeaker(rng) if rng.random() < 0.4 else colour(rng, 2)
        return convolve(self._talk(), self._room() * gains)

    def babble(self) -> Floats:
        crowd = np.sum([self._talk() for _ in range(self._rng.integers(3, 8))], axis=0)
        return convolve(crowd, self._room())

    def _talk(self) -> Floats:
        """Recordings one after another, without their leading and trailing silence."""
        assert self._talkers
        pieces, count = [], 0
        while count < _SAMPLES:
            said = self._talkers[int(self._rng.integers(len(self._talkers)))].astype(np.float32)
            powers = frame_powers(np.pad(said, (0, FRAME)))
            first, last = np.flatnonzero(powers >= powers.max() / 100)[[0, -1]]
            pieces.append(said[first * FRAME : (last + 2) * FRAME] / powers.max() ** 0.5)
            count += len(pieces[-1])
        return np.concatenate(pieces)[:_SAMPLES]

    def _tone(self, hz: float) -> Floats:
        return np.sin(np.float32(2 * np.pi * hz) * _RING_SECONDS)

    def _fading(self, shortest: float, longest: float) -> Floats:
        return np.exp(-_RING_SECONDS / np.float32(self._rng.uniform(shortest, longest)))
