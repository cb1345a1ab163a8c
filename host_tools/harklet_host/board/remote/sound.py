"""Runs on the board: its side of `harklet mic`. Nothing is written to its storage."""

# mypy: ignore-errors

import binascii
import gc
import io
import os
import sys
import time
from array import array

import machine
from machine import Pin
from uctypes import bytearray_at

_BLOCK = 480
_RESERVE = 12000  # bytes that a recording leaves for sending it
_modules = {}
_recording = []


class _Lent:
    """A read-only filesystem of the modules that the host has sent."""

    def mount(self, readonly: bool, mkfs: bool) -> None:
        pass

    def umount(self) -> None:
        pass

    def stat(self, path: str) -> tuple:
        if path in _modules:
            return (0x8000,) + (0,) * 9
        if any(name.startswith(path + "/") for name in _modules):
            return (0x4000,) + (0,) * 9
        raise OSError(2)

    def open(self, path: str, mode: str) -> io.BytesIO:
        return io.BytesIO(_modules[path])


def lend(path: str, encoded: str) -> None:
    _modules["/lent/" + path] = binascii.a2b_base64(encoded)


def probe(pins: dict) -> str:
    """Both channels' raw words: the first 32 ms in which they change, waiting up to 3 s."""
    frames = bytearray(8 * 512)
    wires = {"sck": Pin(pins["sck"]), "ws": Pin(pins["ws"])}
    wires["sd"] = Pin(pins["sd"], Pin.IN, Pin.PULL_DOWN)
    I2S = machine.I2S
    i2s = I2S(
        pins.get("bus", 0), mode=I2S.RX, bits=32, format=I2S.STEREO, rate=16000, ibuf=8192, **wires
    )
    try:
        for turn in range(94):
            i2s.readinto(frames)
            if turn >= 16 and frames[8:] != frames[:-8]:  # it has had half a second to wake
                break
    finally:
        i2s.deinit()
    return binascii.b2a_base64(frames).decode()


def bias(number: int) -> float:
    """An analogue pin's mean over 100 ms, from 0 to 1."""
    converter = machine.ADC(Pin(number))
    Pin(number, pull=Pin.PULL_DOWN)
    total = 0
    for _ in range(100):
        time.sleep_ms(1)
        total += converter.read_u16()
    return total / (100 * 65535)


def start(pins: dict) -> None:
    """Open the firmware's own capture."""
    global _capture
    os.mount(_Lent(), "/ram")
    sys.path.insert(0, "/ram")
    try:
        from lent.capture_choice import choose

        _capture = choose({}, pins)
    finally:
        sys.path.pop(0)
        os.umount("/ram")
        _modules.clear()
    time.sleep_ms(500)


def stop() -> None:
    global _capture
    _capture.close()
    _capture = None


def _read() -> bytearray:
    for _ in range(200):
        if _capture.waiting() >= _BLOCK:
            return bytearray_at(_capture.read(), 2 * _BLOCK)
        time.sleep_ms(5)
    raise EOFError("the capture gives no samples")


def gives_samples() -> bool:
    try:
        extremes(1)
    except EOFError:
        return False
    return True


def extremes(blocks: int) -> tuple:
    _capture.drop()
    samples = array("h", b"".join([bytes(_read()) for _ in range(blocks)]))
    return min(samples), max(samples)


def reserve(blocks: int) -> int:
    """Make room for a recording. Returns the blocks that fit."""
    _recording.clear()
    gc.collect()
    for _ in range(min(blocks, (gc.mem_free() - _RESERVE) // (2 * _BLOCK + 64))):
        _recording.append(bytearray(2 * _BLOCK))
    return len(_recording)


def record() -> None:
    _capture.drop()
    for block in _recording:
        block[:] = _read()


def send() -> None:
    while _recording:
        sys.stdout.buffer.write(_recording.pop(0))
