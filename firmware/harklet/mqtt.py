"""Publishing to an MQTT broker from an asyncio task, which keeps the connection up.

It speaks only what a publisher needs of MQTT 3.1.1. Each packet has one answer, so one task does
all of it in turn, and sleeps in between.
"""

import asyncio
import gc
import socket
import time
from binascii import hexlify

import machine

from .portable import const
from .report import send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_CONNECT = const(0x10)
_PUBLISH = const(0x32)  # at QoS 1. Plus 1, the broker retains it
_PING = const(0xC0)
_CLEAN_SESSION = const(0x02)
_RETAINED_WILL = const(0x2C)  # at QoS 1
_LOGIN = const(0xC0)

_KEEP_ALIVE_S = const(20)  # the broker gives a silent board up after 1.5 times this
_PING_MS = const(10_000)
_PATIENCE_MS = const(4000)  # for each answer
_FIRST_RETRY_MS = const(500)
_LAST_RETRY_MS = const(8000)
_LOOK_UP_EVERY = const(64)  # failures, since looking a name up blocks
_STALE_MS = const(10_000)  # after which a command would come as a surprise
_MOST_WAITING = const(16)


def topic(*levels: str) -> str:
    """Joins them with "/". What MQTT would read as more than text is written as in a URL."""
    return "/".join(["".join(map(_escaped, level)) for level in levels])


def _escaped(letter: str) -> str:
    is_plain = letter >= " " and letter not in "%/+#$" and not 0x7F <= ord(letter) < 0xA0
    return letter if is_plain else f"%{ord(letter):02X}"


def _encoded(text: "str | bytes") -> bytes:
    return text.encode() if isinstance(text, str) else bytes(text)


def _field(text: str) -> bytes:
    data = text.encode()
    return len(data).to_bytes(2, "big") + data


def _publication(name: str, message: "str | bytes") -> bytes:
    if not name or "+" in name or "#" in name:
        raise ValueError("a topic cannot be empty, or hold + or #; make it with topic()")
    return _field(name) + b"\0\1" + _encoded(message)


class Broker:
    """Make it before `harklet.listen`: a radio blocks as it starts, and needs memory first.

    wifi      the network's name and password; leave it out if the program joins by itself
    status    a topic that then holds "online", or "offline" once the board is gone
    on_event  called with (name, detail) for online, offline and unsent
    """

    def __init__(
        self,
        host: str,
        port: int = 1883,
        user: str = "",
        password: str = "",
        *,
        wifi: "tuple[str, str] | None" = None,
        status: str = "",
        on_event: "Callable[[str, Any], object] | None" = None,
    ) -> None:
        host = host.strip()
        if not host or ":" in host or "/" in host:
            raise ValueError("give the broker's address alone, such as 192.168.1.10")
        self.is_online = False
        self._host, self._port = host, int(port)
        self._address = ""
        self._on_event = on_event
        self._retained: dict[str, bytes] = {}
        self._unannounced: list[str] = []  # of those topics
        self._waiting: list[tuple[Any, str, bytes]] = []  # ticks, topic and publication
        self._stream: Any = None
        self._nudge = asyncio.Event()

        flags, fields = _CLEAN_SESSION, ["harklet" + hexlify(machine.unique_id()).decode()]
        if status:
            self.retain(status, "online")
            flags |= _RETAINED_WILL
            fields += (status, "offline")
        if user:
            flags |= _LOGIN
            fields += (user, password)
        self._greeting = _field("MQTT") + bytes((4, flags, 0, _KEEP_ALIVE_S))
        self._greeting += b"".join(map(_field, fields))
        self._wifi = None
        if wifi and wifi[0]:
            from .wifi import Wifi

            self._wifi = Wifi(*wifi)
        self._task: Any = asyncio.create_task(self._stay_connected())

    def publish(self, topic: str, message: "str | bytes") -> None:
        """Returns at once. The message is sent once and within 10 s, or there is an "unsent"."""
        self._waiting.append((time.ticks_ms(), topic, _publication(topic, message)))
        self._drop_stale()
        self._nudge.set()

    def retain(self, topic: str, message: "str | bytes") -> None:
        """Have the broker keep this for later subscribers. It is sent again on each connection."""
        self._retained[topic] = _publication(topic, message)
        if topic not in self._unannounced:
            self._unannounced.append(topic)
        self._nudge.set()

    def close(self) -> None:
        self._task.cancel()

    async def _stay_connected(self) -> None:
        failures = 0
        while True:
            try:
                await self._connect(failures)
                failures = 0
                await self._serve()
            except MemoryError:
                reason = "the board is out of memory; make the grammar smaller"
            except (OSError, EOFError, asyncio.TimeoutError) as error:  # noqa: UP041
                reason = error.args[0] if error.args else ""
                if not reason or not isinstance(reason, str):
                    reason = f"no answer from {self._host}, port {self._port} ({error!r})"
            finally:
                self.is_online = False
                if self._stream:
                    self._stream.s.close()  # with no goodbye, so that the broker publishes the will
                    self._stream = None
            gc.collect()  # which closes a socket that never connected
            self._tell("offline", reason)
            self._drop_stale()
            await self._rest(min(_FIRST_RETRY_MS << min(failures, 8), _LAST_RETRY_MS))
            failures += 1

    async def _connect(self, failures: int) -> None:
        if self._wifi:
            await self._wifi.join()
        if not self._address or failures % _LOOK_UP_EVERY == _LOOK_UP_EVERY - 1:
            try:
                found = socket.getaddrinfo(self._host, self._port)[0][-1]
            except OSError:
                raise OSError(f"cannot find {self._host}; give the broker's address") from None
            self._address = found[0] if isinstance(found, tuple) else self._host
        opening = asyncio.open_connection(self._address, self._port)
        self._stream = (await asyncio.wait_for_ms(opening, _PATIENCE_MS))[0]
        answer = await self._ask(_CONNECT, self._greeting, b"\x20\2", 4)
        if answer[3] in (4, 5):
            raise OSError("the broker refuses the user or the password")
        if answer[3]:
            raise OSError(f"the broker refuses the connection, with code {answer[3]}")
        self._unannounced = list(self._retained)

    async def _serve(self) -> None:
        while True:
            while self._unannounced:
                publication = self._retained[self._unannounced.pop(0)]
                await self._ask(_PUBLISH + 1, publication, b"\x40\2", 4)
            # A command is never sent twice, so none is risked on a connection that may be dead.
            await self._ask(_PING, b"", b"\xd0\0", 2)
            if not self.is_online:
                self.is_online = True
                self._tell("online", self._host)
            self._drop_stale()
            if self._waiting and not self._unannounced:
                await self._publish(*self._waiting.pop(0)[1:])
            elif not self._unannounced:
                await self._rest(_PING_MS)

    async def _publish(self, name: str, publication: bytes) -> None:
        try:
            await self._ask(_PUBLISH, publication, b"\x40\2", 4)
        except Exception:
            self._tell("unsent", name)
            raise

    async def _ask(self, kind: int, body: bytes, expected: bytes, size: int) -> bytes:
        """Send a packet. Its answer has that `size`, and starts as `expected`."""
        if self._wifi:
            self._wifi.check()
        head, length = bytearray((kind,)), len(body)
        while length > 127:
            head.append(length & 127 | 128)
            length >>= 7
        head.append(length)
        answer: bytes = await asyncio.wait_for_ms(self._exchange(head + body, size), _PATIENCE_MS)
        if not answer.startswith(expected):
            raise OSError(f"port {self._port} is not an MQTT broker's, or it needs TLS")
        return answer

    async def _exchange(self, packet: bytearray, size: int) -> "Any":
        self._stream.write(packet)
        await self._stream.drain()
        return await self._stream.readexactly(size)

    async def _rest(self, duration_ms: int) -> None:
        """Or less, if there is something new to send."""
        self._nudge.clear()
        try:  # noqa: SIM105
            await asyncio.wait_for_ms(self._nudge.wait(), duration_ms)
        except asyncio.TimeoutError:  # noqa: UP041
            pass

    def _drop_stale(self) -> None:
        waiting = self._waiting
        while waiting and (
            len(waiting) > _MOST_WAITING
            or time.ticks_diff(time.ticks_ms(), waiting[0][0]) > _STALE_MS
        ):
            self._tell("unsent", waiting.pop(0)[1])

    def _tell(self, name: str, detail: str) -> None:
        send(name, detail)
        if self._on_event:
            self._on_event(name, detail)
