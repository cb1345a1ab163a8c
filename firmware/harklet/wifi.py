"""Joining a Wi-Fi network, without blocking."""

import asyncio

import network

from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_POLL_MS = const(100)
_JOINING_MS = const(20_000)


class Wifi:
    """Its methods raise OSError with what is wrong."""

    def __init__(self, name: str, password: str) -> None:
        self._name, self._password = name, password
        self._radio: Any = network.WLAN(network.STA_IF)
        self._radio.active(True)
        self._radio.config(pm=self._radio.PM_NONE)  # a dozing radio delays and drops packets

    async def join(self) -> None:
        radio = self._radio
        if radio.isconnected():
            return
        radio.disconnect()  # an ESP32 refuses to connect while it is still trying
        radio.connect(self._name, self._password)
        for _ in range(_JOINING_MS // _POLL_MS):
            await asyncio.sleep_ms(_POLL_MS)
            if radio.isconnected():
                return
            if radio.status() == network.STAT_WRONG_PASSWORD:
                raise OSError(f"the Wi-Fi network {self._name} refuses the password")
            if radio.status() == network.STAT_NO_AP_FOUND:
                break
        raise OSError(f"cannot join the Wi-Fi network {self._name}; it must be on 2.4 GHz")

    def check(self) -> None:
        if not self._radio.isconnected():
            raise OSError("the Wi-Fi network has gone")
