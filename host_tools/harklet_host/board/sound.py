"""A board's microphone, heard through the firmware's own capture. It need not be flashed."""

import base64
import math
from collections.abc import Callable

import numpy as np

from harklet_host import audio
from harklet_host.audio.levels import decibels
from harklet_host.board import diagnosis, wiring
from harklet_host.board.identity import Pins, identify
from harklet_host.board.link import Link
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM, kind_of
from harklet_host.toolchain import native

_BLOCK = 480
_METER_BLOCKS = 4
METER_S = _METER_BLOCKS * _BLOCK / audio.RATE
_JUDGED_BLOCKS = 8
_MODULES = {I2S: (), PDM: ("pdm", "pdm_i2s", "pdm_rp2"), ANALOGUE: ("adc",)}  # beside those of I2S


def check(link: Link, board: str | None = None, pins: Pins | None = None) -> tuple[bool, str]:
    """Whether the microphone works, and a sentence that says so or why not. Nobody need speak."""
    microphone = BoardMicrophone(link, board, pins)
    if fault := microphone.fault():
        return False, fault
    low, high = microphone.extremes()
    microphone.close()
    level = decibels((high - low) / 2)
    return True, f"it gives sound, at {level:.0f} dB ({wiring.describe(microphone.pins)})"


class BoardMicrophone:
    def __init__(self, link: Link, board: str | None = None, pins: Pins | None = None) -> None:
        self._link = link
        self._identity = identify(link, board)
        self.pins = wiring.choose_pins(link, self._identity, pins or {})
        self._started = False
        link.define("sound.py")

    def fault(self) -> str | None:
        """What is wrong with the wiring or the capture, if anything. Before any other call."""
        link, kind, fault = self._link, kind_of(self.pins), None
        if kind == I2S:
            words = np.frombuffer(base64.b64decode(link.call("probe", self.pins)), "<i4")
            fault = diagnosis.i2s_fault(words.reshape(-1, 2), self.pins)
        elif kind == ANALOGUE:
            fault = diagnosis.analogue_fault(link.call("bias", self.pins["adc"]), self.pins)
        if fault:
            return fault
        self._start()
        if not link.call("gives_samples"):
            fault = diagnosis.NO_SAMPLES
        elif kind == PDM:
            extremes = [link.call("extremes", 1) for _ in range(_JUDGED_BLOCKS)]
            fault = diagnosis.pdm_fault(extremes, self.pins)
        if fault:
            self.close()
        return fault

    def extremes(self) -> tuple[int, int]:
        """The lowest and the highest sample of the next METER_S."""
        self._start()
        low, high = self._link.call("extremes", _METER_BLOCKS)
        return low, high

    def record(self, seconds: float, ready: Callable[[], object] = lambda: None) -> audio.Samples:
        """Unbroken, so no longer than the board's memory holds. `ready` is called as it begins."""
        self._start()
        blocks = self._link.call("reserve", math.ceil(seconds * audio.RATE / _BLOCK))
        ready()
        self._link.call("record")
        return np.frombuffer(self._link.fetch("send()", 2 * _BLOCK * blocks), "<i2").copy()

    def close(self) -> None:
        """Give back the pins and buffers, for other work on the same link."""
        if self._started:
            self._link.call("stop")
            self._started = False

    def _start(self) -> None:
        if not self._started:
            for name in ("choice", "i2s", "rp2", *_MODULES[kind_of(self.pins)]):
                code = native.compile_alone(f"capture_{name}", self._identity.arch)
                self._link.call("lend", f"capture_{name}.mpy", base64.b64encode(code).decode())
            self._link.call("start", self.pins)
            self._started = True
