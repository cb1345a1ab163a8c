"""Capture on an RP2040 or RP2350, at no cost to the processor.

PIO makes finished 16-bit samples, and one DMA channel writes them to a ring. At the ring's
end it chains to a second, which restarts it at the beginning. Unlike the hardware's own ring,
that needs no alignment, never runs out of transfers, and is the same on both chips.
"""

import time
from array import array

import rp2
from machine import Pin
from uctypes import bytearray_at

from ..portable import address, const, set_up
from .pio_program import receive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK = const(480)
_BLOCKS = const(9)
_RING = const(_BLOCK * _BLOCKS)  # samples: 270 ms
_SAMPLES_PER_MS = const(16)
_PIO_HZ = const(16000 * 128)
_MOST_MACHINES = const(12)  # an RP2040 has 8
_PIO0_RX_FIFO = const(0x50200020)  # each further PIO is 1 MB on
_WRITE_ADDRESS_TRIGGER = const(11)  # a DMA channel's register


class PioCapture:
    room = _RING - 20 * _SAMPLES_PER_MS  # the rest is time to read the oldest block

    @set_up
    def __init__(self, sck: int, ws: int, sd: int) -> None:
        if ws != sck + 1:
            raise ValueError("ws must be the pin after sck")
        self._ring = bytearray(2 * _RING)
        start = address(self._ring)
        self._blocks: list[bytearray] = [
            bytearray_at(start + 2 * at, 2 * _BLOCK) for at in range(0, _RING, _BLOCK)
        ]
        self._ring_address = array("I", [start])
        self._pins = sck, ws, sd
        self._machine: Any = None
        self._channels: list[Any] = []
        try:
            self._start(sck, sd)
        except BaseException:
            self.close()
            raise
        self._next = self._written = self._waiting = 0
        self._then = time.ticks_ms()

    @set_up
    def _start(self, sck: int, sd: int) -> None:
        data = Pin(sd, Pin.IN, Pin.PULL_DOWN)  # the microphone drives it only in its turn
        for number in range(_MOST_MACHINES - 1, -1, -1):  # other programs count up from 0
            try:
                machine = rp2.StateMachine(number)
                if not machine.active():
                    machine.init(receive, freq=_PIO_HZ, in_base=data, sideset_base=Pin(sck))
                    break
            except (ValueError, OSError):  # absent, the radio's, or no room for the program
                pass
        else:
            raise OSError("no PIO has a free state machine and room for 17 instructions")
        self._machine = machine
        self._pio = pio = number >> 2
        # A soft reset of MicroPython 1.25 frees a channel but leaves it armed. So ours are the
        # highest free ones, which SPI and I2S reach last, and they are stopped before use.
        try:
            while True:
                self._channels.append(rp2.DMA())
        except OSError:
            while len(self._channels) > 2:
                self._channels.pop(0).close()
        if len(self._channels) < 2:
            raise OSError("two free DMA channels are needed")
        self._stop_channels()
        self._filler, restarter = self._channels
        restarter.config(
            read=self._ring_address,
            write=self._filler.registers[_WRITE_ADDRESS_TRIGGER:],
            count=1,
            ctrl=restarter.pack_ctrl(inc_read=False, inc_write=False),
        )
        self._filler.config(
            read=_PIO0_RX_FIFO + (pio << 20) + 4 * (number & 3),
            write=self._ring_address[0],
            count=_RING,
            ctrl=self._filler.pack_ctrl(
                size=1,
                inc_read=False,
                high_pri=True,
                treq_sel=8 * pio + 4 + (number & 3),
                chain_to=restarter.channel,
            ),
            trigger=True,
        )
        machine.active(1)

    def waiting(self) -> int:
        """The samples that have come and are not read. Above `room`, some are lost."""
        now = time.ticks_ms()
        written: int = _RING - self._filler.count
        moved = written - self._written
        # The channel tells its place in the ring, and the clock how often it went round.
        expected = time.ticks_diff(now, self._then) * _SAMPLES_PER_MS
        self._waiting += moved + (expected - moved + _RING // 2) // _RING * _RING
        self._then = now
        self._written = written
        return self._waiting

    def read(self) -> bytearray:
        """The oldest block, once `waiting` has shown that there is one."""
        block = self._blocks[self._next]
        self._next = (self._next + 1) % _BLOCKS
        self._waiting -= _BLOCK
        return block

    def drop(self) -> int:
        """Pass over every block that waits. Returns the samples."""
        blocks = self.waiting() // _BLOCK
        self._next = (self._next + blocks) % _BLOCKS
        self._waiting %= _BLOCK
        return max(blocks, 0) * _BLOCK  # the clock wraps in a pause of over six days

    def _stop_channels(self) -> None:
        for channel in self._channels:
            # An RP2350 may restart a chained channel that is aborted while it is enabled.
            channel.ctrl = channel.pack_ctrl(enable=False)
        for channel in self._channels:
            channel.active(0)

    def close(self) -> None:
        if self._machine:
            self._machine.active(0)
            rp2.PIO(self._pio).remove_program(receive)
        self._stop_channels()
        for channel in self._channels:
            channel.close()
        for pin in self._pins:
            Pin(pin, Pin.IN)
