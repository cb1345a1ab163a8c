"""The virtual board's files on the host, opened before its own storage hides them."""

# mypy: ignore-errors
# ruff: noqa: SIM115

import json
import sys

config = json.load(open(sys.argv[1]))
disk = open(config["disk"], "r+b")
tape = open(config["tape"], "rb")
uart_input = open(config["uart"], "rb")
sound = open(config["sound"], "r+b")
sound.seek(0, 2)
_failures = open(config["failures"], "ab")
_log = open(config["log"], "ab")
_state = open(config["state"], "r+b")


def log(*entry: object) -> None:
    _log.write(json.dumps(entry) + "\n")


def fail(cause: str) -> None:
    """Tell a test what a real board would not have survived, whatever the program catches."""
    _failures.write(cause + "\n")


def set_interruptible(interruptible: bool) -> None:
    """Tell the host whether Ctrl-C is now an interrupt, or a byte like any other."""
    _state.seek(0)
    _state.write(b"1" if interruptible else b"0")


def check_interrupt() -> None:
    _state.seek(0)
    if _state.read(1) == b"2":  # the host has had a Ctrl-C
        set_interruptible(True)
        raise KeyboardInterrupt


def announce_end() -> None:
    if config["stop_ms"] is not None:
        sys.stdout.write("\r\n" + config["end_line"] + "\r\n")
