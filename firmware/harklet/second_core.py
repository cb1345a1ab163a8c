"""A listener that recognises in its own thread, which on a Pico is the second core.

That thread only posts news. Reports and `on_event` stay with the program's thread, as USB
and the program's own state are not safe to share. There is no GIL on rp2, hence the locks.
"""

import _thread
import select
import sys
import time

from .backlog import trim
from .listener import Listener
from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_POLL_MS = const(10)
_STACK_BYTES = const(8192)


def _spin(duration_ms: int) -> None:
    began = time.ticks_ms()
    while time.ticks_diff(time.ticks_ms(), began) < duration_ms:
        pass


class ThreadedListener(Listener):
    _is_threaded = True

    def __init__(self, on_event: "Callable[[str, Any], object] | None", report: bool) -> None:
        super().__init__(on_event, report)
        self._hearing = _thread.allocate_lock()  # guards the capture and the recogniser
        self._posting = _thread.allocate_lock()  # guards the news
        self._error: Exception | None = None
        if sys.platform == "esp32":
            # There `sleep_ms` spins through its last 10 ms with the GIL held. A poll lets it go.
            self._sleep = select.poll().poll

    def _start(self, *settings: "Any") -> None:
        super()._start(*settings)
        usual = _thread.stack_size(_STACK_BYTES)
        try:
            _thread.start_new_thread(self._work, ())
        finally:
            _thread.stack_size(usual)

    def _work(self) -> None:
        # Before 1.25, a sleep on a Pico W's second core can stop its Wi-Fi for good.
        is_early_rp2 = sys.platform == "rp2" and sys.implementation.version < (1, 25)
        sleep = _spin if is_early_rp2 else self._sleep
        try:
            while True:
                with self._hearing:
                    if not self._capture:
                        return
                    wait_ms = Listener._hear(self)
                sleep(wait_ms or 1)  # the lock is not fair: let the program have it
        except Exception as error:
            self._error = error

    def _hear(self) -> int:
        if self._error:
            raise self._error
        return _POLL_MS

    def _post(self, name: str, detail: "Any") -> None:
        with self._posting:
            super()._post(name, detail)
            trim(self._news)

    def _take(self) -> "tuple[str, Any]":
        with self._posting:
            return super()._take()

    def only(self, *intents: str, **slots: object) -> None:
        with self._hearing:
            super().only(*intents, **slots)

    def wake(self) -> None:
        with self._hearing:
            super().wake()

    def pause(self) -> None:
        with self._hearing:
            super().pause()

    def resume(self) -> None:
        with self._hearing:
            super().resume()

    def load(self, path: str) -> None:
        with self._hearing:
            super().load(path)

    def set_list(self, *arguments: "Any", **named: "Any") -> None:
        with self._hearing:
            super().set_list(*arguments, **named)

    def close(self) -> None:
        with self._hearing:
            super().close()
