"""What a microphone's signal says about its wiring, in plain words."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio.levels import decibels
from harklet_host.board.identity import Pins

_RANDOM_BITS_RMS = 0.25 * 2**31  # sound this loud would be 110 dB SPL
_SPEECH_OVER_ROOM_DB = 10
_OFTEN = 0.1


def wiring_fault(words: NDArray[np.int32], pins: Pins) -> str | None:
    """`words` are frames of (left, right)."""
    sck, ws, sd = pins["sck"], pins["ws"], pins["sd"]
    left, right = (words >> 8).T  # below its 24 bits a microphone lets the line float
    if np.ptp(left) and 256 * left.std() > _RANDOM_BITS_RMS:
        return (
            f"the data is noise, not sound. Check that SCK is on pin {sck} and WS on pin {ws}, "
            "that no wire is loose, and that the microphone is I2S, not PDM"
        )
    if np.ptp(left):
        return None
    if np.ptp(right):
        return "the microphone speaks on the right channel. Connect its L/R (or SEL) pin to GND"
    if left[0] and right[0]:
        return f"pin {sd} is always high. It should go to the microphone's SD, and not to 3V3"
    if left[0] or right[0]:
        return f"pin {sd} carries the word clock. SD and WS are swapped, or touch"
    return (
        "no data comes from the microphone: a wire is off. Check that VDD is on 3V3, GND on GND, "
        f"SCK on pin {sck}, WS on pin {ws} and SD on pin {sd}"
    )


def level_verdict(extremes: list[tuple[int, int]]) -> str:
    """`extremes` are the lowest and highest samples of stretches during which the user spoke."""
    levels = [decibels((high - low) / 2) for low, high in extremes]
    if np.mean([low == -32768 or high == 32767 for low, high in extremes]) > _OFTEN:
        return "The sound clips. Speak from further away."
    if max(levels) < min(levels) + _SPEECH_OVER_ROOM_DB:
        return (
            "Nothing stood out from the background. If you spoke, come closer, and check that "
            "the microphone's hole is not covered."
        )
    return (
        f"The microphone works: the loudest sound was {max(levels):.0f} dB, "
        f"and the background {min(levels):.0f} dB."
    )
