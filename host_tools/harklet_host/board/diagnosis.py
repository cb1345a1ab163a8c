"""What a microphone's signal says about its wiring, in plain words."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio.levels import decibels
from harklet_host.board.identity import Pins

_RANDOM_BITS_RMS = 0.25 * 2**31  # sound this loud would be 110 dB SPL
_SPEECH_OVER_ROOM_DB = 10
_OFTEN = 0.1
_NOISE_SPAN = 30_000  # from the lowest sample to the highest, in even the quietest block
_CLIPPED_SPAN = 60_000  # an analogue microphone's rails come just within 16 bits
_SUPPLY_V = 3.3
_HEADROOM_V = 0.3

NO_SAMPLES = (
    "the board's capture gives no samples at all, whatever the wiring. Unplug the board and try "
    "again; if that does not help, report it, with the board's name and MicroPython's version"
)


def i2s_fault(words: NDArray[np.int32], pins: Pins) -> str | None:
    """`words` are frames of (left, right)."""
    sck, ws, sd = pins["sck"], pins["ws"], pins["sd"]
    left, right = (words >> 8).T  # below its 24 bits a microphone lets the line float
    if 256 * left.std() > _RANDOM_BITS_RMS:
        return (
            f"the data is noise, not sound. Check that SCK is on pin {sck} and WS on pin {ws}, "
            "that no wire is loose, and that the microphone is I2S, not PDM"
        )
    # A line that floats through a word gives 0 or -1: an RP2350's pull-down cannot lower it.
    if np.ptp(left) > 1:
        return None
    if np.ptp(right) > 1:
        return "the microphone speaks on the right channel. Connect its L/R (or SEL) pin to GND"
    if left.all() and right.all():
        return f"pin {sd} is always high. It should go to the microphone's SD, and not to 3V3"
    if left.all() or right.all():
        return f"pin {sd} carries the word clock. SD and WS are swapped, or touch"
    return (
        "no data comes from the microphone: a wire is off. Check that VDD is on 3V3, GND on GND, "
        f"SCK on pin {sck}, WS on pin {ws} and SD on pin {sd}"
    )


def pdm_fault(extremes: list[tuple[int, int]], pins: Pins) -> str | None:
    """`extremes` are the lowest and highest samples of a few blocks."""
    clk, dat = pins["clk"], pins["dat"]
    quietest = min(high - low for low, high in extremes)
    if quietest > _NOISE_SPAN:
        return (
            f"the data is noise, not sound. Check that the wire from DAT to pin {dat} is on and "
            "short, that SEL is on GND, and that the microphone is PDM, not I2S"
        )
    if quietest <= 1:
        return (
            "no data comes from the microphone: a wire is off, or two are swapped. Check that VDD "
            f"is on 3V3, GND and SEL on GND, CLK on pin {clk} and DAT on pin {dat}"
        )
    return None


def analogue_fault(level: float, pins: Pins) -> str | None:
    """`level` is the pin's mean, from 0 to 1, against a weak pull-down."""
    volts = level * _SUPPLY_V
    if volts < _HEADROOM_V:
        return (
            f"pin {pins['adc']} rests at {volts:.1f} V: a wire is off, or the output has no bias. "
            "Check that VDD is on 3V3, GND on GND and OUT on that pin. A bare capsule needs an "
            "amplifier, such as a MAX9814"
        )
    if volts > _SUPPLY_V - _HEADROOM_V:
        return (
            f"pin {pins['adc']} rests at {volts:.1f} V, where the middle is needed. Power the "
            "amplifier from 3V3, not 5 V, and use its analogue output, not a digital one"
        )
    return None


def level_verdict(extremes: list[tuple[int, int]]) -> str:
    """`extremes` are the lowest and highest samples of stretches during which the user spoke."""
    levels = [decibels((high - low) / 2) for low, high in extremes]
    clips = [low == -32768 or high == 32767 or high - low > _CLIPPED_SPAN for low, high in extremes]
    if np.mean(clips) > _OFTEN:
        return "The sound clips. Speak from further away, or turn an amplifier's gain down."
    if max(levels) < min(levels) + _SPEECH_OVER_ROOM_DB:
        return (
            "Nothing stood out from the background. If you spoke, come closer, and check that "
            "the microphone's hole is not covered."
        )
    return (
        f"The microphone works: the loudest sound was {max(levels):.0f} dB, "
        f"and the background {min(levels):.0f} dB."
    )
