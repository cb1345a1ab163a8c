"""Decodes a file with FFmpeg, through PyAV."""

import io
import os
import re
import struct
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from harklet_host.audio.samples import FULL_SCALE, Signal
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, unreadable

_RATES = range(4000, 768001)
_BLOCK_SAMPLES = 32768
_MAX_FLOAT = 1e10  # past the scale of 32-bit samples; what is larger, or NaN, is damage
_OPTIONS = {
    "protocol_whitelist": "none",  # a playlist must not open other files, or the network
    "max_probe_packets": "1",  # looking for DTS inside a WAV takes longer than reading it
}


class Block(NamedTuple):
    channels: Signal  # a row for each
    rate: int
    unbounded: bool  # stored as floating point, whose scale is the writer's choice


class _File(io.BufferedReader):
    """A damaged file may ask for an impossible place. PyAV would print the exception."""

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


def decode(path: FilePath) -> Iterator[Block]:
    """One block at least. Rate and channels may change, where files were joined end to end."""
    try:
        with _File(io.FileIO(os.fspath(path))) as file:
            if not file.seekable():
                raise HarkletError(f"{path} is a pipe; save the audio to a file first")
            if not file.peek(1):
                raise HarkletError(f"{path} holds no sound: the file is empty")
            options = _OPTIONS | ({"ignore_length": "1"} if _outruns_wav_header(file) else {})
            file.seek(0)
            with av.open(file, "r", container_options=options) as media:
                yield from _blocks(media, path)
    except av.FFmpegError as error:
        raise HarkletError(
            f"cannot read {path} as audio: it is damaged, or has no header to tell its format; "
            "give a whole WAV, FLAC, MP3, Ogg, m4a or webm file"
        ) from error
    except OSError as error:
        raise unreadable(path, error) from error


def _outruns_wav_header(file: BinaryIO) -> bool:
    """Whether samples follow the length that a WAV declares, as when a recorder was cut off.

    FFmpeg cannot always be told to read on: it would take a tag at the end for sound.
    """
    if not re.match(rb"(?s)RIFF....WAVE", file.read(12)):
        return False
    name = b""
    while name != b"data" and len(header := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", header)
        file.seek(size + (size % 2 if name != b"data" else 0), os.SEEK_CUR)
    left = os.fstat(file.fileno()).st_size - file.tell()
    tag = re.match(rb"(?s)\0?(?:ID3|TAG|APETAGEX|(?!RIFF)[ -~]{4}(....))", file.read(9))
    return left > 8 and not (tag and int.from_bytes(tag[1] or b"", "little") <= left)


def _frames(media: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in media.demux(media.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if media.format.name != "mp3":  # which may have tags between its frames
                raise


def _blocks(media: InputContainer, path: FilePath) -> Iterator[Block]:
    if not media.streams.audio:
        raise HarkletError(f"cannot read {path} as audio: it has no sound track, or no header")
    codec = media.streams.audio[0].codec_context
    unbounded = codec is not None and codec.name.startswith("pcm_f")
    rate = 0
    for (rate, _), frames in groupby(_frames(media), lambda f: (f.rate, f.layout.nb_channels)):
        if rate not in _RATES:
            raise HarkletError(f"{path} has {rate} samples a second; record at 8 to 48 kHz")
        pending: list[Signal] = []
        length = 0
        for frame in frames:
            if length >= _BLOCK_SAMPLES:
                yield Block(np.hstack(pending), rate, unbounded)
                pending, length = [], 0
            pending.append(_channels(frame))
            length += frame.samples
        yield Block(np.hstack(pending), rate, unbounded)
    if not rate:
        raise HarkletError(f"{path} holds no sound: it has no samples")


def _channels(frame: av.AudioFrame) -> Signal:
    stored = frame.to_ndarray()
    if not frame.format.is_planar:
        stored = stored.reshape(frame.samples, -1).T
    if stored.dtype.kind == "f":
        return np.where(np.abs(stored) < _MAX_FLOAT, stored, 0).astype(np.float32) * FULL_SCALE
    signal = stored.astype(np.float32)
    middle = 2.0 ** (8 * stored.itemsize - 1)
    signal -= middle if stored.dtype.kind == "u" else 0
    signal *= FULL_SCALE / middle
    return signal
