"""Lines for `harklet monitor`: a marker, then [name, detail] as JSON.

A write to a USB port that is open but not read waits for half a second, and polling promises
room for one byte only. So a line goes a byte at a time, and is given up if the host stalls.
"""

import json
import select
import sys

from .portable import const

MARKER = const("#harklet ")
_PATIENCE_MS = const(5)  # a host that reads takes a packet every millisecond

_line_is_cut = False


def send(name: str, detail: object) -> None:
    global _line_is_cut
    port = select.poll()
    port.register(sys.stdout, select.POLLOUT)
    if not port.poll(0):
        return
    line = ("\r\n" * _line_is_cut + MARKER + json.dumps((name, detail)) + "\r\n").encode()
    _line_is_cut = True
    ready = port.ipoll
    write = sys.stdout.buffer.write
    for at in range(len(line)):
        for _ in ready(_PATIENCE_MS):
            write(line, at, 1)
            break
        else:
            return
    _line_is_cut = False
