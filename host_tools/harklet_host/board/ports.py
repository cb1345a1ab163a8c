"""Finding a board's serial port, and saying why one does not open."""

import contextlib
import errno
import sys
import time
from collections.abc import Iterator

import serial
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools.list_ports import comports

from harklet_host.errors import HarkletError

BAUD = 115200
READ_TIMEOUT_S = 0.1
_LOCK_S = 1
# Raspberry Pi, MicroPython, Espressif, Arduino, Seeed; and the USB bridges of ESP32 boards.
_BOARD_VENDORS = {0x2E8A, 0xF055, 0x303A, 0x2341, 0x2886, 0x10C4, 0x1A86, 0x0403}
_HELD = "close the editor, terminal or `harklet monitor` that has it open"


class PortMissing(HarkletError):
    """Nothing is plugged in there, just now."""


def choose(port: str | None) -> str:
    """The port given, else that of the one board attached."""
    if port:
        return port
    usb = [found for found in comports() if found.vid is not None]
    candidates = [found for found in usb if found.vid in _BOARD_VENDORS] or usb
    if not candidates:
        raise PortMissing(
            "no board found; plug it in with a cable that carries data, and install MicroPython "
            "on it (micropython.org/download), or name its port with --port"
        )
    if len(candidates) > 1:
        listed = ", ".join(f"{found.device} ({found.description})" for found in candidates)
        raise HarkletError(f"more than one board found: {listed}; choose one with --port")
    return str(candidates[0].device)


@contextlib.contextmanager
def open_port(port: str) -> Iterator[serial.Serial]:
    transport = open_transport(port, READ_TIMEOUT_S)
    try:
        yield transport.serial
    finally:
        close_transport(transport)


def open_transport(port: str, timeout_s: float) -> SerialTransport:
    """mpremote moves DTR and RTS in the order that does not reset an ESP32 on Windows.

    A lock can outlast its owner's `close` for a moment, so a locked port is tried again.
    """
    deadline = time.monotonic() + _LOCK_S
    while True:
        with contextlib.suppress(TransportError, ValueError):
            return SerialTransport(port, BAUD, timeout=timeout_s)
        try:  # mpremote hides the cause
            serial.serial_for_url(port, BAUD, exclusive=True).close()
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) != errno.EAGAIN or time.monotonic() > deadline:
                raise _explain(port, error) from error
        if time.monotonic() > deadline + _LOCK_S:
            raise HarkletError(f"{port} was busy; try again")
        time.sleep(0.02)


def close_transport(transport: SerialTransport) -> None:
    with contextlib.suppress(OSError):  # it may have been unplugged
        transport.close()
    transport.serial.close()


def _explain(port: str, error: Exception) -> HarkletError:
    code = getattr(error, "errno", None)
    # On Windows pyserial keeps only the text, and a port in use is "denied".
    if code in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
        return HarkletError(f"{port} is in use by another program; {_HELD}")
    if code in (errno.EACCES, errno.EPERM):
        cure = "`sudo usermod -aG dialout $USER` (uucp on Arch), then log in again"
        return HarkletError(
            f"no permission to open {port}; "
            + (f"run {cure}" if sys.platform == "linux" else "check who owns it")
        )
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in str(error):
        return PortMissing(
            f"no board at {port}; plug it in, or leave out --port to have it searched for"
        )
    return HarkletError(f"cannot use {port} as a serial port ({error}); check its name")
