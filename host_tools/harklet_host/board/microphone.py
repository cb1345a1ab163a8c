"""Live sound, from this computer's microphone or a board's."""

import contextlib
import os
import queue
from collections.abc import Callable, Generator, Iterator
from typing import Any, Protocol

import miniaudio
import numpy as np

from harklet_host import audio
from harklet_host.errors import HarkletError

_STDERR = 2
_PERIOD_MS = 30
_SILENCE_S = 3  # a device that delivers nothing for this long has gone
_BACKENDS = [backend for backend in miniaudio.Backend if backend.name not in ("NULL", "CUSTOM")]


class Recorder(Protocol):
    def record(self, seconds: float, ready: Callable[[], object] = ...) -> audio.Samples:
        """Sound at 16 kHz. `ready` is called when it is time to speak."""


class Microphone:
    """The computer's, open until `close`. `device` is part of a name; else the default."""

    def __init__(self, device: str | None = None) -> None:
        self._blocks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        try:
            with _stderr_silenced():
                self._device = miniaudio.CaptureDevice(
                    nchannels=1,
                    sample_rate=audio.RATE,
                    buffersize_msec=_PERIOD_MS,
                    device_id=_find(device),
                    backends=_BACKENDS,
                )
            receiver = self._receive()
            next(receiver)
            self._device.start(receiver)
        except miniaudio.MiniaudioError as error:
            raise HarkletError(
                "cannot open a microphone on this computer; plug one in, and let this terminal "
                "use it in the system's privacy settings"
            ) from error

    def _receive(self) -> Generator[None, bytes, None]:
        while True:
            self._blocks.put(bytes((yield)))

    def blocks(self) -> Iterator[audio.Samples]:
        """The sound from now on."""
        while not self._blocks.empty():
            self._blocks.get()
        while True:
            try:
                yield np.frombuffer(self._blocks.get(timeout=_SILENCE_S), np.int16)
            except queue.Empty as error:
                raise HarkletError("the microphone has stopped; plug it in again") from error

    def record(self, seconds: float, ready: Callable[[], object] = lambda: None) -> audio.Samples:
        ready()
        wanted = round(seconds * audio.RATE)
        samples = np.zeros(0, np.int16)
        blocks = self.blocks()
        while len(samples) < wanted:
            samples = np.concatenate([samples, next(blocks)])
        return samples[:wanted]

    def close(self) -> None:
        self._device.close()


@contextlib.contextmanager
def _stderr_silenced() -> Iterator[None]:
    """ALSA writes several lines to standard error for each device that it does not find."""
    with open(os.dup(_STDERR), "wb") as real, open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(real.fileno(), _STDERR)


def _find(device: str | None) -> Any:
    if device is None:
        return None
    present = miniaudio.Devices(_BACKENDS).get_captures()
    for candidate in present:
        if device.casefold() in candidate["name"].casefold():
            return candidate["id"]
    names = "; ".join(candidate["name"] for candidate in present) or "none"
    raise HarkletError(f"no microphone's name has '{device}' in it. There are: {names}")


@contextlib.contextmanager
def from_computer(device: str | None = None) -> Iterator[Microphone]:
    with contextlib.closing(Microphone(device)) as microphone:
        yield microphone


@contextlib.contextmanager
def from_board(port: str | None = None) -> Iterator[Recorder]:
    """A board records for as long as its memory holds: about 6 s on a Pico."""
    from harklet_host.board.link import connect
    from harklet_host.board.sound import BoardMicrophone

    with connect(port) as link:
        yield BoardMicrophone(link)
