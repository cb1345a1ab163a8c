"""An energy detector: the recogniser sleeps while nothing rises above the noise floor."""

from .portable import const

_FRACTION = const(4)  # bits of the noise floor, below those of an energy
_THRESHOLD = const(8)  # 3 dB above the floor
_FASTEST_RISE = const(8)  # 6 dB a second, so that speech hardly moves the floor
_HANGOVER_STEPS = const(12)  # awake after a sound, for the scorer to look at it


class Gate:
    def __init__(self) -> None:
        self._floor = 0
        self._awake = _HANGOVER_STEPS

    reset = __init__

    def sleeps(self, energy: int, idle: bool) -> bool:
        """Whether a step of that energy can be left out. `idle`: no speech for a long pause."""
        level = energy << _FRACTION
        if self._floor <= 0 < level:  # digital silence tells nothing of the room
            self._floor, self._awake = level, _HANGOVER_STEPS
        above = level - self._floor
        self._floor += above >> 3 if above < 8 * _FASTEST_RISE else _FASTEST_RISE
        if above > _THRESHOLD << _FRACTION:
            self._awake = _HANGOVER_STEPS
        elif self._awake:
            self._awake -= 1
        return idle and not self._awake
