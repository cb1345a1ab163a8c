"""Reads audio files of any usual format as the mono 16-bit samples that a recogniser takes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import samplerate
import soundfile
from numpy.typing import NDArray

from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, unreadable, write_atomically

Samples = NDArray[np.int16]

RATE = 16000
TELEPHONE_RATE = 8000
_RATES = range(4000, 768001)
_BLOCK = 32768  # frames
_DEAD_CHANNEL = 1e-2  # of the loudest channel's power
_CONVERTER = "sinc_medium"  # flat to 7.2 kHz


def read(path: FilePath, rate: int = RATE) -> Samples:
    """The whole file."""
    return np.concatenate(list(stream(path, rate)))


def stream(path: FilePath, rate: int = RATE) -> Iterator[Samples]:
    """The file block by block, in constant memory."""
    with _open(path) as file:
        weights = _channel_weights(path, file)
        ratio = rate / file.samplerate
        resampler = samplerate.Resampler(_CONVERTER)
        taken = given = 0
        for block in _blocks(file):
            mono = block @ weights if ratio == 1 else resampler.process(block @ weights, ratio)
            taken += len(block)
            given += len(mono)
            yield to_samples(32768 * mono)
        if not taken:
            raise HarkletError(f"{path} holds no sound: it has no samples")
        if ratio != 1:
            held_back = resampler.process(np.zeros(file.samplerate // 20, np.float32), ratio)
            yield to_samples(32768 * held_back[: round(taken * ratio) - given])


def listening_rate(path: FilePath) -> int:
    """The rate at which a board would be given this audio."""
    with _open(path) as file:
        return TELEPHONE_RATE if file.samplerate == TELEPHONE_RATE else RATE


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    if rate == new_rate:
        return samples
    return to_samples(samplerate.resample(samples.astype(np.float32), new_rate / rate, _CONVERTER))


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round and clip a signal whose full scale is 32768."""
    return np.asarray(np.clip(np.rint(signal), -32768, 32767), np.int16)


def write(path: FilePath, samples: Samples, rate: int = RATE, *, overwrite: bool = True) -> None:
    """As FLAC if the name ends so, else as WAV."""
    content = io.BytesIO()
    kind = "FLAC" if Path(path).suffix.lower() == ".flac" else "WAV"
    soundfile.write(content, samples, rate, format=kind, subtype="PCM_16")
    write_atomically(path, content.getvalue(), overwrite=overwrite)


class _Onward(soundfile.SoundFile):  # type: ignore[misc]
    """Otherwise soundfile seeks after every read, and each seek in an MP3 leaves a gap."""

    def seekable(self) -> bool:
        return False


@contextmanager
def _open(path: FilePath) -> Iterator[soundfile.SoundFile]:
    try:
        with open(path, "rb") as raw:
            if not raw.seekable():
                raise HarkletError(f"{path} is a pipe; save the audio to a file first")
            if not raw.peek(1):
                raise HarkletError(f"{path} holds no sound: the file is empty")
        if Path(path).suffix.lower() == ".raw":
            raise HarkletError(f"{path} has no header to tell its rate; save it as WAV")
        with _Onward(path) as file:
            if file.samplerate not in _RATES:
                raise HarkletError(
                    f"{path} has {file.samplerate} samples a second; record at 8 to 48 kHz"
                )
            yield file
    except OSError as error:
        raise unreadable(path, error) from error
    except soundfile.LibsndfileError as error:
        reason = error.error_string.removeprefix("Error : ").rstrip(". ")
        raise HarkletError(
            f"cannot read {path} as audio ({reason}); give a whole WAV, FLAC, Ogg or MP3 file"
        ) from error


def _blocks(file: soundfile.SoundFile) -> Iterator[NDArray[np.float32]]:
    while len(block := file.read(_BLOCK, dtype="float32", always_2d=True)):
        yield np.nan_to_num(block, copy=False, posinf=0, neginf=0)


def _channel_weights(path: FilePath, file: soundfile.SoundFile) -> NDArray[np.float32]:
    """How to mix down: dead channels are left out, and inverted ones turned over.

    Floating-point audio that passes full scale is scaled back to it.
    """
    floating = file.subtype in ("FLOAT", "DOUBLE")
    if file.channels == 1 and not floating:
        return np.ones(1, np.float32)
    covariance = np.zeros((file.channels, file.channels))
    peak = 1.0
    with _open(path) as again:
        for block in _blocks(again):
            centred = block - block.mean(axis=0, dtype=np.float64)
            covariance += centred.T @ centred
            if floating:
                peak = max(peak, float(np.abs(block).max()))
    power = covariance.diagonal()
    live = power >= _DEAD_CHANNEL * power.max()
    signs = np.where(covariance[live.argmax()] < 0, -1, 1)
    weights: NDArray[np.float32] = (signs * live / live.sum() / peak).astype(np.float32)
    return weights
