"""Capture through `machine.I2S`, for boards without PIO."""

import select
import sys
import time

import machine

from ..kernels.narrow import narrow
from ..portable import address, allocate, const, set_up
from .clock import raise_clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_BLOCK = const(480)
_PIECE = const(240)  # samples read at once
_SAMPLES_PER_MS = const(16)
_TICKS = const(0x3FFFFFFF)  # a mask, as `ticks_diff` turns negative after six days
_DRIVER_BLOCK = const(256)  # an ESP32 fills this many samples before any can be read
# The driver keeps 8 bytes for each sample, and a pyboard has little memory.
_BUFFER = 2048 if sys.platform == "pyboard" else 4352
# ESP-IDF queues all of its blocks but one, and newer ones skip data once the queue is one short.
_ROOM = _BUFFER - (1 if sys.platform == "pyboard" else 2) * _DRIVER_BLOCK


class I2sCapture:
    """Of an I2S microphone. A PDM one has another frame and another kernel."""

    rate = 16000
    fault = "no signal: a wire is off, or L/R is not on GND; try `harklet mic`"

    @set_up
    def __init__(
        self, sck: "int | str", ws: "int | str", sd: "int | str", bus: int = 0, clock_hz: int = 0
    ) -> None:
        self._pins = sck, ws, sd
        self._convert: Callable[[int, int, int], object] = narrow
        # The microphone drives its data only in its turn.
        self._start(bus, clock_hz, machine.Pin.PULL_DOWN, 4)

    @set_up
    def _start(self, bus: int, clock_hz: int, resistor: "Any", frame_bytes: int) -> None:
        self._frame_bytes = frame_bytes
        self._frames = allocate(frame_bytes * _PIECE)
        self._block = allocate(2 * _BLOCK)
        self._frames_at = address(self._frames)
        self._block_at = address(self._block)
        raise_clock(clock_hz)
        Pin, I2S = machine.Pin, machine.I2S
        sck, ws, sd = self._pins
        self._i2s: Any = I2S(
            bus,
            sck=Pin(sck),
            ws=Pin(ws),
            sd=Pin(sd, Pin.IN, resistor),
            mode=I2S.RX,
            bits=32,
            format=I2S.MONO if frame_bytes == 4 else I2S.STEREO,
            rate=16000,
            ibuf=8 * _BUFFER,
        )
        # Once it has been polled, `readinto` gives what there is and does not wait.
        poller = select.poll()
        poller.register(self._i2s, select.POLLIN)
        poller.poll(0)
        self._filled = 0  # samples in the block
        self._behind = 0  # samples in the driver, by the clock: it does not tell of overruns
        self.room = self._driver_room = _ROOM
        self._then = time.ticks_ms()

    def waiting(self) -> int:
        now = time.ticks_ms()
        self._behind += (time.ticks_diff(now, self._then) & _TICKS) * _SAMPLES_PER_MS
        self._then = now
        self.room = self._filled + self._driver_room
        size = self._frame_bytes
        while self._filled < _BLOCK:
            wanted = min(_PIECE, _BLOCK - self._filled)
            count = (self._i2s.readinto(self._frames, size * wanted) or 0) // size
            self._convert(self._frames_at, self._block_at + 2 * self._filled, count)
            self._filled += count
            if count < wanted:
                self._behind, self._driver_room = 0, _ROOM
                break
            self._behind = max(self._behind - count, 0)
            self._driver_room = _ROOM - _DRIVER_BLOCK  # a block that is partly read goes first
        return self._filled + self._behind

    def read(self) -> int:
        self._filled = 0
        return self._block_at

    def drop(self) -> int:
        samples = self.waiting()
        while self._i2s.readinto(self._frames) == len(self._frames):
            pass
        self._filled = self._behind = 0
        self._driver_room = _ROOM
        self._then = time.ticks_ms()
        return samples

    def close(self) -> None:
        self._i2s.deinit()
        for pin in self._pins:
            machine.Pin(pin, machine.Pin.IN, None)  # type: ignore[arg-type]
