"""A PDM microphone on an RP2040 or RP2350. The ring holds its bits, 64 for each sample."""

# The assembler supplies the program's names.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, untyped-decorator"

from machine import Pin
from rp2 import PIO, asm_pio

from ..portable import const
from .pdm import PDM_FAULT, PdmDecimator
from .pio import PioCapture

_BLOCK = const(480)


@asm_pio(sideset_init=PIO.OUT_LOW, autopush=True, fifo_join=PIO.JOIN_RX)
def receive_bits() -> None:
    nop().side(0)
    in_(pins, 1).side(1)  # it sees the pin as it was just before this edge


class PdmPioCapture(PioCapture):
    fault = PDM_FAULT

    def __init__(self, clk: int, dat: int) -> None:
        self._pins = clk, dat
        self._decimator = PdmDecimator()
        # With no pull, the line keeps each bit through the half clock in which it floats.
        self._start(receive_bits, 2, 1, 2, in_base=Pin(dat, Pin.IN), sideset_base=Pin(clk))

    def read(self) -> int:
        at = super().read()
        self._decimator.convert(at, at, _BLOCK)
        return at

    def drop(self) -> int:
        self._decimator.restart()
        return super().drop()
