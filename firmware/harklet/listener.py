"""The microphone, the recogniser and the serial reports, as one object."""

import gc
import json
import sys
import time

from .portable import const, set_up
from .report import send
from .stream import Command, Stages, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Iterable
    from typing import Any

    from .lists.filling import Sounds
    from .pausing import Pause

_BLOCK = const(480)  # samples: 30 ms, as a capture gives them
_SAMPLES_PER_MS = const(16)
_RATE = const(1000 * _SAMPLES_PER_MS)
_MOST_BLOCKS = const(20)  # in one go, so that a board that cannot keep up still returns
_STATUS_BLOCKS = const(167)  # 5 s
_DEAD_BLOCKS = const(167)  # of unchanging samples
_DEAD_BLOCKS_AT_START = const(67)  # 2 s. An INMP441 is silent for its first 256 ms
_DEAD_ENERGY = const(72)  # and below. A line that floats gives 0 and -1 at random, which is 64
_STALL_BLOCKS = const(67)  # 2 s in which none comes

# DMA writes into the open listener's buffers, so it must outlive a program that drops it.
_open: "list[Listener]" = []


class Listener:
    """Gives commands to `for`, `async for` and `next`; closes itself after `with`."""

    _is_threaded = False

    @set_up
    def __init__(self, on_event: "Callable[[str, Any], object] | None", report: bool) -> None:
        self.overruns = 0  # how often audio was lost because the program came back too late
        self._on_event = on_event
        self._report = send if report else None
        self._sleep: Callable[[int], object] = time.sleep_ms
        self._capture: Any = None
        self._recognizer: Any = None
        self._news: list[tuple[str, Any]] = []
        self._iterator: object = None  # of the latest `async for`
        self._paused: Pause | None = None
        self._blocks = self._busy_us = 0  # since the last status
        self._dead_blocks = _DEAD_BLOCKS - _DEAD_BLOCKS_AT_START
        self._fault: str | None = None

    @set_up
    def _start(
        self,
        path: str,
        window_ms: int,
        sensitivity: float,
        pause_ms: "int | None",
        pins: "dict[str, Any]",
    ) -> None:
        for earlier in _open:
            earlier.close()
        _open.append(self)
        self._capture = self._open_capture(pins)  # the microphone wakes while the table loads
        self._recognizer = Stream(
            Stages(), path, self._capture.rate, window_ms, self._post, sensitivity, pause_ms
        )
        if self._report:
            self._report("listening", path)
        self._capture.drop()
        self._heard_ms = time.ticks_ms()  # when the last block came

    @set_up
    def _open_capture(self, pins: "dict[str, Any]") -> "Any":
        try:
            with open(__file__.rsplit("/", 1)[0] + "/settings.json") as file:
                settings = json.load(file)["capture"]
        except OSError:  # not installed by `harklet flash`
            settings = {}
        if "ws" not in settings or set(pins) - set(settings):
            from .capture.choice import choose

            return choose(settings, pins)
        settings.update(pins)
        if sys.platform == "rp2":
            from .capture.pio import PioCapture

            return PioCapture(**settings)
        from .capture.i2s import I2sCapture

        return I2sCapture(**settings)

    def next(self, timeout_ms: "int | None" = None) -> "Command | None":
        """The next command, or None after `timeout_ms` or once closed. 0 does not wait."""
        began = time.ticks_ms()
        while self._capture:
            wait_ms = self._hear()
            if self._news:
                command = self._deliver()
                if command:
                    return command
            if timeout_ms is not None:
                left_ms = timeout_ms - time.ticks_diff(time.ticks_ms(), began)
                if left_ms <= 0:
                    break
                wait_ms = min(wait_ms, left_ms)
            self._sleep(wait_ms)
        return None

    def only(self, *intents: str, **slots: object) -> None:
        """Hear these intents and slot values alone; with none, all of them again."""
        self._hear()  # what waits was said before this
        self._recognizer.only(*intents, **slots)
        self._recognizer._narrowing.sift(self._news)

    def wake(self) -> None:
        """Open the window for one command, as the wake phrase does."""
        if self._paused:
            self._skip()
        self._recognizer.wake()

    def pause(self) -> None:
        """Hear nothing, at no cost, until `resume`."""
        from .pausing import Pause

        self._paused = self._paused or Pause(self._news)

    def resume(self) -> None:
        if self._paused:
            self._skip()
            self._paused = None

    @set_up
    def load(self, path: str) -> None:
        """Change the grammar. The model stays in memory."""
        self._recognizer.load(path)
        self._news[:] = [entry for entry in self._news if not isinstance(entry[1], Command)]
        self._skip()

    def set_list(self, name: str, names: "Iterable[str]", sounds: "Sounds" = None) -> None:
        """Give `<LIST:name>` these names, as `Recognizer.set_list` does. Meanwhile it is deaf."""
        from .lists.filling import set_list

        set_list(self._recognizer, name, names, sounds, self)

    def close(self) -> None:
        """Give back the pins, channels and memory."""
        if self._capture:
            self._capture.close()
        self._capture = self._recognizer = None
        self._news.clear()
        if self in _open:
            _open.clear()
        gc.collect()

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> "Listener":
        return self

    def __next__(self) -> "Command":
        command = self.next()
        if not command:
            raise StopIteration
        return command

    def __aiter__(self) -> "AsyncIterator[Command]":
        from .listener_async import Commands

        return Commands(self)

    def _hear(self) -> int:
        """Recognise all the audio that waits. Returns the milliseconds until there is more.

        A command is handed over only after this, so the program has the whole buffer's time.
        """
        if self._paused:
            return _BLOCK // _SAMPLES_PER_MS
        capture = self._capture
        began = time.ticks_us()
        wait_ms = 0
        for _ in range(_MOST_BLOCKS):
            waiting: int = capture.waiting()
            if waiting < _BLOCK:
                wait_ms = (_BLOCK - waiting) // _SAMPLES_PER_MS + 1
                if time.ticks_diff(time.ticks_ms(), self._heard_ms) > 30 * _STALL_BLOCKS:
                    self._complain("no samples come")
                    self._blocks += _STALL_BLOCKS
                    self._skip(_STALL_BLOCKS * _BLOCK)
                break
            if waiting > capture.room:
                self.overruns += 1
                self._post("overrun", self._skip() // _SAMPLES_PER_MS)
                continue
            self._heard_ms = time.ticks_ms()
            self._recognizer.take(capture.read(), _BLOCK * capture.rate // _RATE)
            if self._recognizer._front.energy > _DEAD_ENERGY:
                self._dead_blocks, self._fault = 0, None
            else:
                self._dead_blocks += 1
                if self._dead_blocks >= _DEAD_BLOCKS:
                    self._complain(capture.fault)
            for command in self._recognizer.commands():
                self._post("command", command)
            self._blocks += 1
        self._busy_us += time.ticks_diff(time.ticks_us(), began)
        if self._blocks >= _STATUS_BLOCKS and not self._news:
            percent = self._busy_us // (self._blocks * 300)
            self._post("status", (percent, self.overruns, self._fault))
            self._blocks = self._busy_us = 0
        return wait_ms

    def _complain(self, fault: str) -> None:
        if not self._fault:
            self._post("mic_fault", fault)
        self._fault = fault

    def _skip(self, samples: int = 0) -> int:
        """Drop the audio that waits, and what was heard of a command. Returns the samples."""
        samples += self._capture.drop()
        self._heard_ms = time.ticks_ms()
        if self._paused:
            samples = self._paused.skip(samples)
        self._recognizer.skip(samples // (_RATE // self._capture.rate))
        return samples

    def _post(self, name: str, detail: "Any") -> None:
        self._news.append((name, detail))

    def _take(self) -> "tuple[str, Any]":
        return self._news.pop(0)

    def _deliver(self) -> "Command | None":
        """Tell the monitor and the program the news, as far as the first command."""
        while self._news:
            name, detail = self._take()
            if self._report:
                self._report(name, detail.as_dict() if isinstance(detail, Command) else detail)
            if name == "command":
                command: Command = detail
                return command
            if self._on_event and name != "status":
                self._on_event(name, detail)
        return None
