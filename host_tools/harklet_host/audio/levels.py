"""How loud sound is, as a number and as a bar."""

import math

from harklet_host.audio.samples import FULL_SCALE

_BAR_RANGE_DB = 70
_BAR_WIDTH = 35


def decibels(amplitude: float) -> float:
    """Against the full scale of 16-bit samples, and no lower than one step."""
    return 20 * math.log10(max(amplitude, 1) / FULL_SCALE)


def meter(low: int, high: int) -> str:
    """A level meter for the stretch of sound whose samples have these extremes."""
    level = decibels((high - low) / 2)
    filled = round(_BAR_WIDTH * max(0, 1 + level / _BAR_RANGE_DB))
    clips = low == -FULL_SCALE or high == FULL_SCALE - 1
    return f"[{'#' * filled:<{_BAR_WIDTH}}] {level:4.0f} dB" + " clipping" * clips
