"""An analogue microphone on an RP2040 or RP2350. The ring holds two readings for each sample.

A soft reset stops PIO, but not the converter, nor DMA before MicroPython 1.27. A channel that
copied readings straight to the ring would then overwrite the next program's heap. So a feeder
copies them to a state machine, which passes them on. It is restarted with the ring, each lap.
"""

# The assembler supplies the program's names.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, untyped-decorator"

import os
from struct import pack_into

from machine import ADC, Pin, mem32
from rp2 import asm_pio

from ..kernels.decimation import SETTLING_SAMPLES, Filters, from_readings
from ..portable import address, allocate, const
from .pio import PioCapture

_BLOCK = const(480)
_PIO0_TX_FIFO = const(0x50200010)  # each further PIO is 1 MB on
# The converter's registers after its first, which is CS; and their bits.
_FCS = const(8)
_FIFO = const(12)
_DIV = const(16)
_ENABLE = const(1)
_START_MANY = const(8)
_SETTINGS = const(15 << 12 | _START_MANY | _ENABLE)
_READY = const(1 << 8)
_REQUEST_DMA = const(1 << 24 | 8)  # for each reading
_EMPTY = const(1 << 8)
_PERIOD = const(48_000_000 // 32_000 - 1 << 8)


@asm_pio()
def relay() -> None:
    pull()
    mov(isr, osr)
    push()


class AnalogueCapture(PioCapture):
    fault = "no signal: a wire is off, or the amplifier has no power; try `harklet mic`"

    def __init__(self, adc: int) -> None:
        is_rp2040 = "RP2040" in os.uname().machine
        self._base = base = 0x4004C000 if is_rp2040 else 0x400A0000
        self._pins = (adc,)
        self._filters = allocate(Filters.SIZE)
        self._filters_at = address(self._filters)
        ADC(Pin(adc))
        Pin(adc, pull=Pin.PULL_DOWN)  # so that a wire that is off gives silence
        self._stop_converter()
        self._start(relay, 1, 1, 3)
        feeder, filler, restarter = self._channels
        pio, machine = divmod(self._number, 4)
        feeder.config(
            read=base + _FIFO,
            write=_PIO0_TX_FIFO + (pio << 20) + 4 * machine,
            count=filler.count,
            ctrl=feeder.pack_ctrl(
                default=restarter.ctrl, treq_sel=36 if is_rp2040 else 48, chain_to=feeder.channel
            ),
            trigger=True,
        )
        restarter.ctrl = restarter.pack_ctrl(default=restarter.ctrl, chain_to=feeder.channel)
        channel = adc - (26 if adc < 40 else 40)  # an RP2350B's start at 40
        self._running = channel << 12 | _START_MANY | _ENABLE
        mem32[base + _DIV] = _PERIOD
        mem32[base + _FCS] = _REQUEST_DMA | _ENABLE
        mem32[base] = self._running
        self.drop()

    def read(self) -> int:
        if mem32[self._base] & _SETTINGS != self._running:  # `ADC.read_u16` selects its own input
            mem32[self._base] = self._running
        at = super().read()
        from_readings(self._filters_at, at, at, _BLOCK)
        return at

    def drop(self) -> int:
        pack_into("<i", self._filters, Filters.settling, SETTLING_SAMPLES)
        return super().drop()

    def _stop_converter(self) -> None:
        base = self._base
        mem32[base] = _ENABLE
        while not mem32[base] & _READY:
            pass
        mem32[base + _FCS] = mem32[base + _DIV] = 0
        while not mem32[base + _FCS] & _EMPTY:
            mem32[base + _FIFO]

    def close(self) -> None:
        self._stop_converter()
        super().close()
