"""Capture on an RP2040 or RP2350, at no cost to the processor.

PIO makes finished 16-bit samples, and one DMA channel writes them to a ring. At the ring's
end it chains to a second, which restarts it at the beginning. Unlike the hardware's own ring,
that needs no alignment, never runs out of transfers, and is the same on both chips.
"""

import time
from array import array

import rp2
from machine import Pin

from ..portable import address, const, set_up
from .pio_program import receive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK = const(480)
_BLOCKS = const(9)
_RING = const(_BLOCK * _BLOCKS)  # samples: 270 ms
_SAMPLES_PER_MS = const(16)
_TICKS = const(0x3FFFFFFF)  # a mask, as `ticks_diff` turns negative after six days
_PIO_HZ = const(16000 * 128)
_FIELDS_FOR_TWO_PIOS = const(8)  # of an assembled program
_PIO0_RX_FIFO = const(0x50200020)  # each further PIO is 1 MB on
_WRITE_ADDRESS_TRIGGER = const(11)  # a DMA channel's register


class PioCapture:
    """Of an I2S microphone. The other kinds give the ring a program of their own."""

    rate = 16000
    room = _RING - 20 * _SAMPLES_PER_MS  # the rest is time to read the oldest block
    fault = "no signal: a wire is off, or L/R is not on GND; try `harklet mic`"

    @set_up
    def __init__(self, sck: int, ws: int, sd: int) -> None:
        if ws != sck + 1:
            raise ValueError("ws must be the pin after sck")
        self._pins: tuple[int, ...] = sck, ws, sd
        data = Pin(sd, Pin.IN, Pin.PULL_DOWN)  # the microphone drives it only in its turn
        self._start(receive, 1, 0, 2, in_base=data, sideset_base=Pin(sck))

    @set_up
    def _start(self, program: "Any", size: int, pace: int, channels: int, **pins: "Any") -> None:
        """A sample is 2**`pace` transfers of 2**`size` bytes. The ring has the last 2 channels."""
        self._program, self._pace = program, pace
        self._block_bytes = _BLOCK << size + pace
        self._ring = bytearray(_BLOCKS * self._block_bytes)
        self._ring_address = array("I", [address(self._ring)])
        self._machine: Any = None
        self._channels: list[Any] = []
        try:
            # Other programs count up from 0. Before MicroPython 1.26 an assembled program has
            # no field for an RP2350's third PIO, and is silently never loaded there.
            for number in range(11 if len(program) > _FIELDS_FOR_TWO_PIOS else 7, -1, -1):
                try:
                    machine = rp2.StateMachine(number)
                    if not machine.active():
                        machine.init(program, freq=_PIO_HZ, **pins)
                        break
                except (ValueError, OSError):  # absent, the radio's, or no room for the program
                    pass
            else:
                raise OSError("no PIO has a free state machine and room for the program")
            self._machine, self._number = machine, number
            # Before 1.27 a soft reset frees a channel but leaves it armed. So ours are the
            # highest free ones, which SPI and I2S reach last, and they are stopped before use.
            try:
                while True:
                    self._channels.append(rp2.DMA())
            except OSError:
                while len(self._channels) > channels:
                    self._channels.pop(0).close()
            if len(self._channels) < channels:
                raise OSError(f"{channels} free DMA channels are needed")
            self._stop_channels()
            self._filler, restarter = self._channels[-2:]
            # Before 1.26 an RP2350's defaults for the ring and the chain are wrong.
            plain = restarter.pack_ctrl(
                inc_read=False, ring_size=0, ring_sel=0, chain_to=restarter.channel
            )
            restarter.config(
                read=self._ring_address,
                write=self._filler.registers[_WRITE_ADDRESS_TRIGGER:],
                count=1,
                ctrl=restarter.pack_ctrl(default=plain, inc_write=False),
            )
            self._filler.config(
                read=_PIO0_RX_FIFO + (number >> 2 << 20) + 4 * (number & 3),
                write=self._ring,
                count=_RING << pace,
                ctrl=restarter.pack_ctrl(
                    default=plain,
                    size=size,
                    high_pri=True,
                    treq_sel=8 * (number >> 2) + 4 + (number & 3),
                ),
                trigger=True,
            )
            machine.active(1)
        except BaseException:
            self.close()
            raise
        self._next = self._written = self._waiting = 0
        self._then = time.ticks_ms()

    def waiting(self) -> int:
        now = time.ticks_ms()
        written: int = _RING + (-self._filler.count >> self._pace)
        moved = written - self._written
        if moved:  # else it may have stopped
            # The channel tells its place in the ring, and the clock how often it went round.
            expected = (time.ticks_diff(now, self._then) & _TICKS) * _SAMPLES_PER_MS
            self._waiting += moved + (expected - moved + _RING // 2) // _RING * _RING
            self._then = now
            self._written = written
        return self._waiting

    def read(self) -> int:
        at = self._ring_address[0] + self._next * self._block_bytes
        self._next = (self._next + 1) % _BLOCKS
        self._waiting -= _BLOCK
        return at

    def drop(self) -> int:
        blocks = self.waiting() // _BLOCK
        self._next = (self._next + blocks) % _BLOCKS
        self._waiting %= _BLOCK
        return blocks * _BLOCK

    def _stop_channels(self) -> None:
        for channel in self._channels:
            # An RP2350 may restart a chained channel that is aborted while it is enabled.
            channel.ctrl = channel.pack_ctrl(enable=False, chain_to=channel.channel)
        for channel in self._channels:
            channel.active(0)

    def close(self) -> None:
        if self._machine:
            self._machine.active(0)
            rp2.PIO(self._number >> 2).remove_program(self._program)
        self._stop_channels()
        for channel in self._channels:
            channel.close()
        for pin in self._pins:
            Pin(pin, Pin.IN)
