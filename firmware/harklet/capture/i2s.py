"""Capture through `machine.I2S`, for boards without PIO."""

import select
import sys
import time

import machine

from ..kernels.narrow import narrow
from ..portable import address, allocate, const, set_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK = const(480)
_PIECE = const(240)  # samples read at once
_SAMPLES_PER_MS = const(16)
_DRIVER_BLOCK = const(256)  # an ESP32 fills this many samples before any can be read
# The driver keeps 8 bytes for each sample, and a pyboard has little memory.
_BUFFER = 2048 if sys.platform == "pyboard" else 4096


class I2sCapture:
    room = _BUFFER - _DRIVER_BLOCK

    @set_up
    def __init__(
        self, sck: "int | str", ws: "int | str", sd: "int | str", bus: int = 0, clock_hz: int = 0
    ) -> None:
        self._words = allocate(4 * _PIECE)
        self._block = allocate(2 * _BLOCK)
        self._words_at = address(self._words)
        self._block_at = address(self._block)
        if clock_hz and machine.freq() < clock_hz:
            machine.freq(clock_hz)
        self._pins = sck, ws, sd
        Pin, I2S = machine.Pin, machine.I2S
        self._i2s: Any = I2S(
            bus,
            sck=Pin(sck),
            ws=Pin(ws),
            sd=Pin(sd, Pin.IN, Pin.PULL_DOWN),  # the microphone drives it only in its turn
            mode=I2S.RX,
            bits=32,
            format=I2S.MONO,
            rate=16000,
            ibuf=8 * _BUFFER,
        )
        # Once it has been polled, `readinto` gives what there is and does not wait.
        poller = select.poll()
        poller.register(self._i2s, select.POLLIN)
        poller.poll(0)
        self._filled = 0  # samples in the block
        self._behind = 0  # samples in the driver, by the clock: it does not tell of overruns
        self._then = time.ticks_ms()

    def waiting(self) -> int:
        """The samples that have come and are not read. Above `room`, some may be lost."""
        now = time.ticks_ms()
        self._behind += time.ticks_diff(now, self._then) * _SAMPLES_PER_MS
        self._then = now
        while self._filled < _BLOCK:
            wanted = min(_PIECE, _BLOCK - self._filled)
            count = (self._i2s.readinto(self._words, 4 * wanted) or 0) // 4
            narrow(self._words_at, self._block_at + 2 * self._filled, count)
            self._filled += count
            self._behind = max(self._behind - count, 0)
            if count < wanted:
                self._behind = 0
                break
        return self._filled + self._behind

    def read(self) -> bytearray:
        """The oldest block, once `waiting` has shown that there is one."""
        self._filled = 0
        return self._block

    def drop(self) -> int:
        """Pass over all that waits. Returns the samples."""
        samples = self.waiting()
        while self._i2s.readinto(self._words) == 4 * _PIECE:
            pass
        self._filled = self._behind = 0
        self._then = time.ticks_ms()
        return samples

    def close(self) -> None:
        self._i2s.deinit()
        for pin in self._pins:
            machine.Pin(pin, machine.Pin.IN, None)  # type: ignore[arg-type]
