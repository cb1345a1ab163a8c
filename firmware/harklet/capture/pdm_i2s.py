"""A PDM microphone on an ESP32, whose `machine.I2S` has no mode for one.

In 32-bit stereo at 16 kHz, SCK runs at 1.024 MHz, and a frame is 64 of the microphone's bits.
"""

from .i2s import I2sCapture
from .pdm import PDM_FAULT, PdmDecimator


class PdmI2sCapture(I2sCapture):
    fault = PDM_FAULT

    def __init__(self, clk: int, dat: int, bus: int = 0, clock_hz: int = 0) -> None:
        # WS must have a pin. ESP-IDF routes it before SCK, which then takes that pin over.
        self._pins = clk, clk, dat
        self._decimator = PdmDecimator()
        self._convert = self._decimator.convert
        # With no pull, the line keeps each bit through the half clock in which it floats.
        self._start(bus, clock_hz, None, 8)

    def drop(self) -> int:
        samples = super().drop()
        self._decimator.restart()
        return samples
