"""The front end's memory of recent samples, and how loud each step is."""

from typing import Annotated

from ..kernel_language import Array, Struct, i16, i32, kernel, u8, unrolled, walk

STEP_SAMPLES = 480
HISTORY_SAMPLES = 241  # that a step's first frame needs from before the step
KEPT_STEPS = 2  # how many steps before the newest can still be computed
PAST_SAMPLES = (HISTORY_SAMPLES + KEPT_STEPS * STEP_SAMPLES + 7) // 8 * 8
_LAG = 8  # samples, across which a difference is greatest at 1 kHz
_QUIETEST_LEVEL = 41  # that of noise of one LSB


class Audio(Struct):
    newest: i32  # sample
    started: i32
    change: i32  # the sum of |sample - the one before| over this step
    past: Annotated[Array[i16], PAST_SAMPLES]
    step: Annotated[Array[i16], STEP_SAMPLES]


@kernel
def store(audio: Audio, given: Array[u8], first: int, count: int, pace: int) -> None:
    """Write `count` samples into the step, from its sample `first` on.

    `pace` is how many bytes of `given` go to each: 2; 1, to hold each for two; or 0, to hold
    the first. They may start at an odd address.
    """
    if first == 0:
        _shift_past(Array[i32](audio.past))
    if not audio.started:
        # The past is taken to equal the first sample, so that a DC offset makes no click.
        audio.started = 1
        audio.newest = _sample_at(given)
        for n in range(PAST_SAMPLES):
            audio.past[n] = audio.newest
    previous, change = audio.newest, audio.change
    out = audio.step + first
    if pace == 2 and int(given) & 1 == 0:
        for source, place in walk(count, Array[i16](given), out):
            place[0] = sample = source[0]
            change += abs(sample - previous)
            previous = sample
    else:
        for n in range(count):
            out[n] = sample = _sample_at(given + (n * pace & ~1))
            change += abs(sample - previous)
            previous = sample
    audio.newest, audio.change = previous, change


def _shift_past(pairs: Array[i32]) -> None:
    end = pairs + PAST_SAMPLES // 2
    while pairs != end:
        for n in unrolled(4):
            pairs[n] = pairs[n + STEP_SAMPLES // 2]
        pairs += 4


def _sample_at(place: Array[u8]) -> int:
    return ((place[0] | place[1] << 8) ^ 0x8000) - 0x8000


@kernel
def energy(audio: Audio) -> int:
    """About 16 * log2(1 + the step's change / 16), from 0 to 336. Starts the next step's sum."""
    change, audio.change = audio.change, 0
    return _logarithm(change)


@kernel
def voice_level(audio: Audio) -> int:
    """The step's level from about 300 Hz up, in units of 0.75 dB, from 0 to 127.

    The energy favours bright voices and hissing sounds too much to tell who is nearer.
    """
    change, earlier = 0, audio.past + (PAST_SAMPLES - _LAG)
    for n in range(0, STEP_SAMPLES, 4):
        change += abs(earlier[n + _LAG] - earlier[n])
    return max((_logarithm(4 * change) >> 1) - _QUIETEST_LEVEL, 0)


def _logarithm(change: int) -> int:
    change += 16
    level = -16
    while change >= 32:
        change >>= 1
        level += 16
    return level + change
