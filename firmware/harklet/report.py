"""Lines for `harklet monitor`: a marker, then [name, detail] as JSON.

A write to a USB port that is open but not read waits for half a second, and polling promises
room for one byte only. So a line goes a byte at a time, and is given up if the host stalls.
An ESP32 always claims to have room. There a stall is known by the wait, and lines are then left
out for a while.
"""

import json
import select
import sys
import time

from .portable import const

MARKER = const("#harklet ")
_PATIENCE_MS = const(5)  # a host that reads takes a packet every millisecond
_STALL_MS = const(300)
_LINES_AFTER_STALL = const(25)  # two minutes of statuses

_unsent = 0  # 1 if the last line was cut short; above that, lines to leave out


def send(name: str, detail: object) -> None:
    global _unsent
    if _unsent > 1:
        _unsent -= 1
        return
    port = select.poll()
    port.register(sys.stdout, select.POLLOUT)
    if not port.poll(0):
        return
    line = ("\r\n" * _unsent + MARKER + json.dumps((name, detail)) + "\r\n").encode()
    _unsent = 1
    ready = port.ipoll
    write = sys.stdout.buffer.write
    for at in range(len(line)):
        began = time.ticks_ms()
        for _ in ready(_PATIENCE_MS):
            write(line, at, 1)
            break
        else:
            return
        if time.ticks_diff(time.ticks_ms(), began) > _STALL_MS:
            _unsent = _LINES_AFTER_STALL
            return
    _unsent = 0
