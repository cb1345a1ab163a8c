"""`async for` over a listener. A task does the hearing, so the loop's body may await."""

import asyncio

from .backlog import trim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .command import Command
    from .listener import Listener


class Commands:
    def __init__(self, listener: "Listener") -> None:
        self._listener = listener
        self._ready = asyncio.Event()
        self._error: Exception | None = None
        listener._iterator = self  # an earlier loop's task sees this, and ends
        self._task = asyncio.create_task(self._hear())

    def _is_current(self) -> bool:
        return bool(self._listener._capture) and self._listener._iterator is self

    async def _hear(self) -> None:
        try:
            while self._is_current():
                wait_ms = self._listener._hear()
                if not self._listener._is_threaded:  # which trims under its own lock
                    trim(self._listener._news)
                if self._listener._news:
                    self._ready.set()
                await asyncio.sleep_ms(wait_ms)
        except Exception as error:
            self._error = error
        self._ready.set()

    def __aiter__(self) -> "Commands":
        return self

    async def __anext__(self) -> "Command":
        while self._is_current():
            if self._error:
                raise self._error
            command = self._listener._deliver()
            if command:
                return command
            await self._ready.wait()
            self._ready.clear()
        raise StopAsyncIteration
