"""Capture from the program's own source of 16-bit samples: anything that has `readinto`."""

import select
import time

from ..kernels.framing import is_misframed
from ..portable import address, allocate, const
from .clock import raise_clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK = const(480)
_SAMPLES_PER_MS = const(16)
_TICKS = const(0x3FFFFFFF)  # a mask, as `ticks_diff` turns negative after six days
_BLOCKING_MS = const(10)  # a read that takes longer has waited for sound
_EARLY = const(2 * _SAMPLES_PER_MS)  # so that we keep up with a source whose clock is fast


class SourceCapture:
    room = 250 * _SAMPLES_PER_MS
    fault = "no signal: the source's samples do not change"

    def __init__(self, source: "Any", rate: int = 16000, clock_hz: int = 0) -> None:
        if not hasattr(source, "readinto"):
            raise TypeError("a source needs a method readinto(buffer)")
        if rate != 16000 and rate != 8000:
            raise ValueError("the rate must be 16000 or 8000")
        raise_clock(clock_hz)
        self.rate = rate
        self._source = source
        self._block = memoryview(allocate(2 * _BLOCK * rate // 16000))
        self._block_at = address(self._block)
        # Polling spares a socket a read that would wait, and makes `machine.I2S` never wait.
        self._poller: Any = select.poll()
        try:
            self._poller.register(source, select.POLLIN)
            self._poller.poll(0)
        except (OSError, TypeError, AttributeError):  # a file, or a driver in Python
            self._poller = None
        self._filled = 0  # bytes in the block
        self._behind = 0  # samples in the source, by the clock
        self._blocks = False  # its `readinto` waits, so it is asked only when a block is due
        self._then = time.ticks_ms()

    def waiting(self) -> int:
        block, size = self._block, len(self._block)
        self._keep_time()
        if self._blocks and not self._filled and self._behind < _BLOCK - _EARLY:
            return self._behind + _EARLY
        while self._filled < size:
            count = self._ask()
            if not count:
                self._behind, self._blocks = 0, False
                break
            self._filled += count
            self._behind -= count * _BLOCK // size
            if self._keep_time() > _BLOCKING_MS:
                self._behind, self._blocks = 0, True
            if self._filled == size and is_misframed(self._block_at, size):
                block[:-1] = block[1:]
                self._filled -= 1
        return self._filled * _BLOCK // size + self._behind

    def _ask(self) -> int:
        if self._poller and not any(self._poller.ipoll(0)):
            return 0
        return self._source.readinto(self._block[self._filled :]) or 0

    def _keep_time(self) -> int:
        """Returns the milliseconds since it was last called."""
        now = time.ticks_ms()
        passed_ms = time.ticks_diff(now, self._then) & _TICKS
        self._behind = max(self._behind + passed_ms * _SAMPLES_PER_MS, 0)
        self._then = now
        return passed_ms

    def read(self) -> int:
        self._filled = 0
        return self._block_at

    def drop(self) -> int:
        self._keep_time()
        samples = self._filled * _BLOCK // len(self._block) + self._behind
        while self.waiting() >= _BLOCK and self._behind:
            self._filled = 0
        return max(samples - self._filled * _BLOCK // len(self._block) - self._behind, 0)

    def close(self) -> None:
        """The source is the program's, and stays open."""
