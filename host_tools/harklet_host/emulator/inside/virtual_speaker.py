"""`machine.I2S` as an output. The host gets the sound, and writing takes the time that it would."""

# mypy: ignore-errors

import io
import select

from virtual_clock import output, sleep_us, timers, uptime_us
from virtual_host import sound

_POLL = 3  # ioctl's request


class Speaker(io.IOBase):
    """`write` waits for room in the buffer, unless it has been polled or has a handler."""

    def __init__(self, *, bits: int, format: int, rate: int, ibuf: int, **others: object) -> None:
        if bits not in (16, 32):
            raise ValueError("invalid bits")
        self._form = {"rate": rate, "bits": bits, "channels": format + 1}
        self._frame = bits // 8 * (format + 1)  # bytes
        self._bytes_per_s = rate * self._frame
        self._buffer = bytearray(ibuf)
        self._silent_us = 0  # when all that was written has been played
        self._waits = True
        self._handler = None

    def _room(self) -> int:
        queued = max(self._silent_us - uptime_us(), 0) * self._bytes_per_s // 1_000_000
        return (len(self._buffer) - queued) // self._frame * self._frame

    def ioctl(self, request: int, flags: int) -> int:
        if request != _POLL:
            return -22
        self._waits = False
        return flags & select.POLLOUT if self._room() > 0 else 0

    def write(self, samples: object) -> int:
        at = sound.tell()
        size = sound.write(samples)
        if not self._waits and not self._handler:
            size = min(size, max(self._room(), 0))
            sound.seek(at + size)
        if size:
            output("speaker", dict(self._form, at=at, size=size))
        lasts_us = size * 1_000_000 // self._bytes_per_s
        self._silent_us = max(self._silent_us, uptime_us()) + lasts_us
        if self._handler and self not in timers:
            timers.append(self)
        while self._waits and not self._handler and self._room() < 0:
            sleep_us(1000)
        return size

    def irq(self, handler: object) -> None:
        self._handler = handler

    def check(self) -> None:
        if self in timers and self._room() >= 0:
            timers.remove(self)
            if self._handler:
                self._handler(self)

    def deinit(self) -> None:
        self._buffer, self._handler = b"", None
        if self in timers:
            timers.remove(self)
