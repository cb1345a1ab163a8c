"""The virtual board's `network`. Any name and password join, and sockets are the host's."""

# mypy: ignore-errors

import virtual_memory
from virtual_clock import output, ticks_us
from virtual_host import config
from virtual_pins import driven

STA_IF, AP_IF = range(2)
if config["port"] == "esp32":
    STAT_IDLE, STAT_CONNECTING, STAT_GOT_IP = 1000, 1001, 1010
    STAT_NO_AP_FOUND, STAT_WRONG_PASSWORD, STAT_CONNECT_FAIL = 201, 202, 203
else:
    STAT_IDLE, STAT_CONNECTING, STAT_GOT_IP = 0, 1, 3
    STAT_NO_AP_FOUND, STAT_WRONG_PASSWORD, STAT_CONNECT_FAIL = -2, -3, -1

_JOINING_US = 500_000
_names = {"hostname": "virtual", "country": "XX"}
_interfaces = {}


def _name(key: str, given: tuple) -> str:
    _names[key] = given[0] if given else _names[key]
    return _names[key]


def hostname(*given: str) -> str:
    return _name("hostname", given)


def country(*given: str) -> str:
    return _name("country", given)


class WLAN:
    """The access point is out of reach while a test holds the input "wifi" at 0."""

    IF_STA, IF_AP = range(2)
    PM_NONE, PM_PERFORMANCE, PM_POWERSAVE = range(3)

    def __new__(cls, interface: int = STA_IF) -> "WLAN":
        if interface not in _interfaces:
            self = _interfaces[interface] = super().__new__(cls)
            self._interface, self._active, self._joined_us = interface, False, None
            self._settings = {"mac": b"\x02virtu", "ssid": "", "channel": 1, "pm": 1}
            self._addresses = ("127.0.0.1", "255.0.0.0", "127.0.0.1", "127.0.0.1")
            virtual_memory.wifi_bytes = config["wifi_bytes"]
            virtual_memory.collect()
        return _interfaces[interface]

    def __init__(self, interface: int = STA_IF) -> None:
        """There is one object for each interface."""

    def active(self, *wanted: bool) -> bool:
        if wanted:
            self._active = bool(wanted[0])
        if not self._active:
            self._joined_us = None
        return self._active

    def connect(self, ssid: str = "", key: str = "", **settings: object) -> None:
        if not self._active:
            raise OSError("Wifi Not Started" if config["port"] == "esp32" else 1)
        self._settings["ssid"], self._joined_us = ssid, ticks_us() + _JOINING_US
        output("wifi", ssid)

    def disconnect(self) -> None:
        self._joined_us = None
        output("wifi", None)

    def status(self, *what: str) -> int:
        if what:
            return -50  # the signal's strength
        if self._joined_us is None:
            return STAT_IDLE
        if ticks_us() < self._joined_us:
            return STAT_CONNECTING
        return STAT_GOT_IP if driven.get("wifi", 1) else STAT_NO_AP_FOUND

    def isconnected(self) -> bool:
        return self._active if self._interface == AP_IF else self.status() == STAT_GOT_IP

    def ifconfig(self, *given: object) -> tuple:
        return self._addresses if self.isconnected() else ("0.0.0.0",) * 4

    def ipconfig(self, *what: str, **settings: object) -> object:
        address, mask, gateway, _ = self.ifconfig()
        known = {"addr4": (address, mask), "gw4": gateway, "has_dhcp4": self.isconnected()}
        return known[what[0]] if what else None

    def config(self, *what: str, **settings: object) -> object:
        self._settings.update(settings)
        return self._settings[what[0]] if what else None

    def scan(self) -> list:
        return [(b"virtual", b"\x02point", 1, -50, 3, False)] * bool(driven.get("wifi", 1))
