"""Runs on the board: its side of trying a table out."""

# mypy: ignore-errors

import gc
import sys
import time
from binascii import a2b_base64, crc32


def start(library: str, table: str, capture_bytes: int, clock_hz: int) -> int:
    """Take the memory that listening takes. Returns what is left."""
    global check
    if clock_hz:
        __import__("machine").freq(clock_hz)
    for name in list(sys.modules):  # boot.py may have imported the firmware that is installed
        if name.split(".")[0] == "harklet":
            del sys.modules[name]
    sys.path.insert(0, library)
    __import__("harklet.listener")
    from harklet.self_check import SelfCheck

    # The microphone is not opened, as the program may have other uses for its usual pins.
    capture = [bytearray(2048) for _ in range(capture_bytes // 2048)]
    check = SelfCheck(table, crc32)
    gc.collect()
    free = gc.mem_free()
    capture.clear()
    return free


def hear(encoded: str) -> tuple:
    """One step. Returns the checksums, the microseconds that it took, and the commands."""
    block = a2b_base64(encoded)
    gc.collect()
    began = time.ticks_us()
    commands = check.feed(block)
    took_us = time.ticks_diff(time.ticks_us(), began)
    check.note_stages()
    return check.checksums, took_us, [command.text for command in commands]


def babble(block: str, noise: str, silence_cost: int, steps: int) -> list:
    check.babble(a2b_base64(block), a2b_base64(noise), silence_cost, steps)
    return check.checksums


def capture_outputs(folder: str, noise: str) -> list:
    sys.path.insert(0, folder)
    return __import__("capture_check").capture_outputs(a2b_base64(noise))
