"""A board's life from reset to reset: boot.py, main.py, and the friendly and raw prompts."""

# mypy: ignore-errors

import io
import os
import sys

import virtual_memory
from virtual_host import announce_end, config, set_interruptible
from virtual_machine import Reset

_A, _B, _C, _D, _E = (bytes([code]) for code in range(1, 6))
_RAW_BANNER = "raw REPL; CTRL-B to exit\r\n"
_PASTE_WINDOW = 1024

_print = print
_send = sys.stdout.buffer.write
_names = {"__name__": "__main__"}
_is_raw = config["raw"]


def print_cooked(*values: object, file: object = None, **options: str) -> None:
    text = file or io.StringIO()
    _print(*values, file=text, **options)
    if not file:
        _send(text.getvalue().replace("\n", "\r\n"))


def kbd_intr(code: int) -> None:
    set_interruptible(code == _C[0])


def _receive() -> bytes:
    byte = sys.stdin.buffer.read(1)
    if not byte:
        sys.exit()  # the host has gone
    return byte


def _run(source: bytes | None, name: str, mode: str = "exec") -> str:
    """Returns the traceback, if any. With no source, it runs the file of that name."""
    try:
        try:
            set_interruptible(True)
            if source is None:
                execfile(name, _names)  # noqa: F821
                virtual_memory.check()
            else:
                exec(compile(source, name, mode), _names)
        finally:
            set_interruptible(False)
    except Reset:
        raise
    except SystemExit:
        pass
    except BaseException as error:
        text = io.StringIO()
        sys.print_exception(error, text)
        lines = text.getvalue().split("\n")
        return "\r\n".join(line for line in lines if "virtual_" not in line)
    return ""


def _run_file(name: str) -> None:
    try:
        os.stat(name)
    except OSError:
        return
    _send(_run(None, name))


def _answer(source: bytes) -> None:
    traceback = _run(source, "<stdin>")
    _send(_D + traceback.encode() + _D + b">")


def _raw_paste() -> None:
    _send(b"R\x01" + _PASTE_WINDOW.to_bytes(2, "little"))
    source = bytearray()
    while (byte := _receive()) not in (_C, _D):
        source += byte
        if len(source) % _PASTE_WINDOW == 0:
            _send(_A)
    _send(_D)
    _answer(bytes(source) if byte == _D else b"raise KeyboardInterrupt")


def _raw_prompt() -> None:
    _send(_RAW_BANNER + ">")
    source = b""
    while (byte := _receive()) != _B:
        if byte == _A and source == _E + b"A":
            _raw_paste()
        elif byte == _A:
            _send(_RAW_BANNER + ">")
        elif byte == _D:
            _send("OK")
            if not source:
                _send("\r\n")
                raise Reset(False)
            _answer(source)
        source = b"" if byte in (_A, _C, _D) else source + byte
    _send("\r\n")


def _friendly_prompt(uname: object) -> None:
    _send(f"MicroPython v{uname.release}; {uname.machine}\r\n")
    _send('Type "help()" for more information.\r\n>>> ')
    line = b""
    while (byte := _receive()) != _A:
        if byte == _D and not line:
            _send("\r\n")
            raise Reset(False)
        if byte in b"\r\x02\x03":
            _send("\r\n")
            if byte == b"\r" and line:
                _send(_run(line + b"\n", "<stdin>", "single"))
            line = b""
            _send(">>> ")
        elif byte in b"\b\x7f":
            _send("\b \b" if line else "")
            line = line[:-1]
        elif byte >= b" ":
            _send(byte)
            line += byte
    _send("\r\n")


def serve(uname: object) -> int:
    """Returns the exit status that tells the host how to start the board again."""
    global _is_raw
    try:
        _run_file("boot.py")
        if not _is_raw:
            _run_file("main.py")
            announce_end()
        while True:
            try:
                _raw_prompt() if _is_raw else _friendly_prompt(uname)
                _is_raw = not _is_raw
            except KeyboardInterrupt:  # it was meant for code that had just ended
                set_interruptible(False)
    except Reset as reset:
        hard = reset.args[0]
        if not hard:
            _send("MPY: soft reboot\r\n")
        return config["restart_raw" if _is_raw and not hard else "restart"]
