"""Reading what a running board writes to its serial port."""

import json
import time
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from harklet.report import MARKER
from harklet_host.board import ports
from harklet_host.errors import HarkletError

TRACEBACK = "Traceback (most recent call last):"
_RETRY_S = 0.2
_STALE_S = 0.05
_SETTLING_TRIES = 15  # a port that has just appeared may not have its permissions yet
_LONGEST_LINE = 65536


class Report(NamedTuple):
    """`name` is the firmware's (command, rejected, overrun, overflow, wake_expired, mic_fault,
    listening, status) or the host's (print, connected, disconnected)."""

    name: str
    detail: Any


def parse(line: str) -> tuple[str, Report | None]:
    """Split a line into what the user's program printed, and the firmware's report."""
    printed, marker, rest = line.rstrip("\r\n").partition(MARKER)
    if not marker:
        return printed, None
    try:
        name, detail = json.loads(rest)
    except (ValueError, TypeError):  # the board gave the line up
        return printed, None
    if isinstance(detail, dict) and "days" in detail:  # which a board's floats could not hold
        days_s = 86_400 * detail.pop("days")
        detail["start"] += days_s
        detail["end"] += days_s
    return printed, Report(name, detail)


def read(serial_port: Any) -> Iterator[Report | None]:
    """The reports and printed lines of an open port, and None whenever it is quiet."""
    pending = b""
    while True:
        received = serial_port.read(serial_port.in_waiting or 1)
        *lines, pending = (pending + received).split(b"\n")
        if len(pending) > _LONGEST_LINE:
            lines.append(pending)
            pending = b""
        for line in lines:
            text = line.decode(errors="replace")
            printed, report = parse(text)
            if printed or MARKER not in text:
                yield Report("print", printed)
            if report:
                yield report
        if not received:
            yield None


def watch(port: str | None) -> Generator[Report | None, None, None]:
    """As `read`, for ever: it waits for a board that has gone, and never interrupts one."""
    transport = ports.open_transport(ports.choose(port), ports.READ_TIMEOUT_S)
    while True:
        serial_port = transport.serial
        try:
            # A USB board first sends what it wrote last, however long ago.
            time.sleep(_STALE_S)
            serial_port.read(serial_port.in_waiting)
            yield Report("connected", serial_port.port)
            yield from read(serial_port)
        except OSError:
            pass
        finally:
            ports.close_transport(transport)
        yield Report("disconnected", serial_port.port)
        failures = 0
        while True:
            yield None
            time.sleep(_RETRY_S)
            try:
                transport = ports.open_transport(ports.choose(port), ports.READ_TIMEOUT_S)
                break
            except ports.PortMissing:
                failures = 0
            except HarkletError:
                failures += 1
                if failures == _SETTLING_TRIES:
                    raise
