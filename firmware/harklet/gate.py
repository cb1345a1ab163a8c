"""Lets the recogniser sleep while a room makes no sound above its own steady noise."""

from .portable import const

_FRACTION = const(4)  # bits of the floor, below those of an energy
_LOUDER = const(8)  # 3 dB
_FASTEST_RISE = const(8)  # 6 dB a second, so that speech hardly moves the floor
_AWAKE_STEPS = const(12)  # after a sound, for the scorer to look at it


class Gate:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._floor = 0
        self._awake = _AWAKE_STEPS

    def sleeps(self, energy: int, idle: bool) -> bool:
        """Whether a step of that energy can be left out. `idle`: no speech for a long pause."""
        level = energy << _FRACTION
        if self._floor <= 0 < level:  # digital silence tells nothing of the room
            self._floor, self._awake = level, _AWAKE_STEPS
        above = level - self._floor
        self._floor += above >> 3 if above < 8 * _FASTEST_RISE else _FASTEST_RISE
        if above > _LOUDER << _FRACTION:
            self._awake = _AWAKE_STEPS
        elif self._awake:
            self._awake -= 1
        return idle and not self._awake
