"""What an emulated microphone plays."""

import os
from collections.abc import Iterable

import numpy as np

from harklet_host import audio
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath

BLOCK = 480  # samples. Each recording starts on a step of the recogniser, as a file does
LEAD_SAMPLES = 33 * BLOCK  # 1 s of silence before each recording
TAIL_SAMPLES = 55 * BLOCK  # and after it, for as long as a command can take to come

Recording = FilePath | audio.Samples


def join(recordings: Iterable[Recording]) -> audio.Samples:
    pieces = [padded(samples_of(recording)) for recording in listed(recordings)]
    return np.concatenate(pieces or [np.zeros(BLOCK, np.int16)]).astype(np.int16)


def listed(recordings: Iterable[Recording]) -> list[Recording]:
    if isinstance(recordings, str | os.PathLike | np.ndarray):
        raise HarkletError("give the recordings as a list, even if there is only one")
    return list(recordings)


def samples_of(recording: Recording) -> audio.Samples:
    samples = recording if isinstance(recording, np.ndarray) else audio.read(recording)
    if samples.ndim != 1 or (samples.dtype.kind == "f" and 0 < abs(samples).max(initial=0) <= 1):
        raise HarkletError("samples must be mono and 16-bit; multiply floats by 32767")
    return samples


def padded(samples: audio.Samples, fill: int = 0) -> audio.Samples:
    widths = (LEAD_SAMPLES, TAIL_SAMPLES + -len(samples) % BLOCK)
    return np.pad(samples, widths, constant_values=fill)


def i2s_words(samples: audio.Samples) -> bytes:
    """The 32-bit words from which a board's capture makes exactly these samples."""
    return bytes(np.left_shift(samples, 13, dtype="<i4"))
