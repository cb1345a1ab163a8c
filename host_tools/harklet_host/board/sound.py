"""A board's microphone, heard through the firmware's own capture. It need not be flashed."""

import base64
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from harklet_host import audio
from harklet_host.board.identity import Pins, choose_pins, identify
from harklet_host.board.link import Link
from harklet_host.toolchain import native

_BLOCK = 480
_METER_BLOCKS = 4
METER_S = _METER_BLOCKS * _BLOCK / audio.RATE


class BoardMicrophone:
    def __init__(self, link: Link, board: str | None = None, pins: Pins | None = None) -> None:
        self._link = link
        self._identity = identify(link, board)
        self.pins = choose_pins(link, self._identity, pins or {})
        self._started = False
        link.define("sound.py")

    def raw_words(self) -> NDArray[np.int32]:
        """A few frames of left and right words, as on the wire. Before any other call."""
        frames = base64.b64decode(self._link.call("probe", self.pins))
        return np.frombuffer(frames, "<i4").reshape(-1, 2)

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

    def _start(self) -> None:
        if not self._started:
            for name in ("capture_i2s", "capture_rp2"):
                code = base64.b64encode(native.compile_alone(name, self._identity.arch)).decode()
                self._link.call("lend", f"{name}.mpy", code)
            self._link.call("start", self.pins)
            self._started = True
