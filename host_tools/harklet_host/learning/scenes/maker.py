"""Puts speech in a room, among other sounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from harklet_host.learning.arrays import Floats, compiled
from harklet_host.learning.bank.store import Store
from harklet_host.learning.scenes import rooms
from harklet_host.learning.scenes.backgrounds import Backgrounds
from harklet_host.learning.scenes.filtering import Response, convolve

_MEASURED_ROOMS = 0.15  # their share, where there are any
_FEWEST_ROOMS, _MOST_ROOMS, _ROOM_USES = 20, 400, 40
# Each kind's share, and the decibels by which it is softer than the rest.
_NOISES = {"recorded": (0.5, 0), "steady": (0.2, 2), "clatter": (0.22, -4), "babble": (0.08, 6)}
_NOISE_ENDS = np.cumsum([share for share, _ in _NOISES.values()])


@dataclass(frozen=True)
class Surroundings:
    """Recordings to make scenes of. With none, rooms and noises are still simulated."""

    noises: Store | None = None
    talkers: Store | None = None
    rooms: Sequence[Response] = field(default_factory=list)


@dataclass(frozen=True)
class Conditions:
    """Chances. Levels are the least, likeliest and most dB under the speech, by loudest frames."""

    room: float = 0.5
    talker: float = 0.28
    talker_db: tuple[float, float, float] = 5, 10, 27
    noises: tuple[float, float] = 0.75, 0.3  # of at least one, and of two
    noise_db: tuple[float, float, float] = 1, 9, 44
    chime: float = 0.04
    clipping: float = 0.03


NEAR = Conditions(room=0.1, talker=0, noises=(0.5, 0), noise_db=(12, 30, 50), chime=0)


@dataclass(frozen=True)
class Scene:
    samples: Floats
    talker_db: float | None  # under the speech, if there is a talker


@compiled
def _add(into: Floats, sound: Floats, gain: np.float32) -> None:
    for at in range(len(into)):
        into[at] += sound[at] * gain


class SceneMaker:
    """The same seed gives the same scenes."""

    def __init__(self, surroundings: Surroundings, rng: np.random.Generator) -> None:
        self._rng, self._measured = rng, surroundings.rooms
        self._simulated: list[Response] = []
        self._backgrounds = Backgrounds(surroundings.noises, surroundings.talkers, self.room, rng)

    def room(self) -> Response:
        rng, kept = self._rng, self._simulated
        if self._measured and rng.random() < _MEASURED_ROOMS:
            return self._measured[int(rng.integers(len(self._measured)))]
        if len(kept) < _FEWEST_ROOMS or rng.random() < 1 / _ROOM_USES:
            kept[:] = *kept[1 - _MOST_ROOMS :], rooms.simulated(rng)
        return kept[rng.integers(len(kept))]

    def scene(self, speech: Floats, conditions: Conditions) -> Scene:
        """`speech` has its loudest frame near a power of 1. It may be overwritten."""
        rng, talker_db = self._rng, None
        sound = convolve(speech, self.room()) if rng.random() < conditions.room else speech
        if rng.random() < conditions.talker:
            talker_db = rng.triangular(*conditions.talker_db)
            self.add(sound, "talker", talker_db)
        for _ in range(np.count_nonzero(rng.random() < np.array(conditions.noises))):
            kind = list(_NOISES)[np.searchsorted(_NOISE_ENDS[:-1], rng.random())]
            self.add(sound, kind, rng.triangular(*conditions.noise_db) + _NOISES[kind][1])
        if rng.random() < conditions.chime:
            self.add(sound, "chime", rng.uniform(-8, 15))
        if rng.random() < conditions.clipping:
            limit = rng.uniform(0.7, 2.5)
            np.clip(sound, -limit, limit, out=sound)
        return Scene(sound, talker_db)

    def add(self, sound: Floats, kind: str, below_db: float) -> None:
        """A kind of `Backgrounds`, with its loudest frame that far under a power of 1."""
        stretch, loudest = self._backgrounds.stretch(kind, len(sound))
        _add(sound, stretch, np.float32((10 ** (-below_db / 10) / loudest) ** 0.5))
