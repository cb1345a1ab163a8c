"""What is wrong with a recording as sound, whatever was said in it."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.audio import Samples
from harklet_host.audio.levels import decibels
from harklet_host.audio.samples import FULL_SCALE

_FRAME_S = 0.03
_TOO_QUIET_DB = -66  # RMS of the loudest frame, near which the front end's floor hides speech
_MIN_SNR_DB = 15
_SPEECH_RANGE_DB = 20  # below the loudest frame
_MAX_CLIPPED = 0.01  # of the samples


def faults(samples: Samples, rate: int) -> list[str]:
    if samples.min() == samples.max():
        return [
            "The recording is silent. If a board made it, the microphone's L/R pin selects the "
            "other channel, or a wire is off: `harklet mic` tells which."
        ]
    levels = _levels(samples, rate)
    loudest, background = levels.max(), _background(levels)
    if loudest < _TOO_QUIET_DB:
        return [f"It is too quiet: {loudest:.0f} dB at its loudest. Come closer, or add gain."]
    found = []
    clipped = np.mean(np.abs(samples.astype(np.int32)) >= FULL_SCALE - 2)
    if clipped > _MAX_CLIPPED:
        found.append(
            f"It is clipped, in {clipped:.0%} of its samples. Move back, or lower the gain."
        )
    if loudest - background < _MIN_SNR_DB:
        found.append(
            f"Its loudest sound is only {loudest - background:.0f} dB above the background. "
            "Come closer, or quieten the room."
        )
        return found
    speech = _is_speech(levels)
    if speech[0]:
        found.append("It begins in the middle of a sound, so the first word may be cut off.")
    if speech[-1]:
        found.append("It ends in the middle of a sound, so the last word may be cut off.")
    return found


def speech_times(samples: Samples, rate: int) -> list[float]:
    """The middle of each frame that is as loud as speech, in seconds."""
    speech = _is_speech(_levels(samples, rate))
    frame_s = len(samples) / rate / len(speech)
    return [(frame + 0.5) * frame_s for frame in np.flatnonzero(speech).tolist()]


def _levels(samples: Samples, rate: int) -> NDArray[np.float64]:
    frames = np.array_split(samples, max(1, round(len(samples) / rate / _FRAME_S)))
    return np.array([decibels(float(frame.std())) for frame in frames])


def _background(levels: NDArray[np.float64]) -> float:
    return float(np.percentile(levels, 10))


def _is_speech(levels: NDArray[np.float64]) -> NDArray[np.bool_]:
    least = max(levels.max() - _SPEECH_RANGE_DB, _background(levels) + _MIN_SNR_DB / 2)
    return np.greater(levels, least)
