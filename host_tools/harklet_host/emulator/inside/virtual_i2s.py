"""The virtual board's `machine.I2S` as an input: a microphone that plays a tape."""

# mypy: ignore-errors

import io
import select

from virtual_clock import output, sleep_us, uptime_us
from virtual_host import config, tape

_POLL = 3  # ioctl's request


class I2S(io.IOBase):
    """As an ESP32's, with the ESP-IDF that loses sound soonest. An overrun is silent."""

    RX, TX = range(2)
    MONO, STEREO = range(2)
    _LUMP = 256

    def __init__(
        self, bus: int, *, mode: int, bits: int, format: int, rate: int, ibuf: int, **pins: object
    ) -> None:
        if (mode, bits, rate) != (I2S.RX, 32, 16000):
            raise ValueError("the virtual board's microphone gives only 32 bits at 16 kHz")
        self._stereo = format == I2S.STEREO
        self._is_pdm = self._stereo and pins["ws"].name == pins["sck"].name
        if self._is_pdm != config["is_pdm"]:
            raise ValueError("the virtual board has the kind of microphone that its profile names")
        self._width = 8 if self._is_pdm else 4  # of a sample on the tape
        self._nearly_full = ibuf // (8 * I2S._LUMP) - 2  # lumps in the driver's queue
        self._length = tape.seek(0, 2) // self._width
        self._began_us = uptime_us()
        self._read = 0  # samples
        self._waits = True
        # On rp2 this stands for the firmware's own capture, whose ring is smaller.
        self._buffer = bytearray(config["ring_bytes"] or ibuf)
        output("i2s", {role: pin.name for role, pin in pins.items()})

    def _ready(self) -> int:
        arrived = (uptime_us() - self._began_us) * 16 // 1000 // I2S._LUMP
        begun = -(-self._read // I2S._LUMP)
        if arrived - begun >= self._nearly_full:  # `i2s_channel_read` then leaves its lump
            self._read = (arrived - self._nearly_full) * I2S._LUMP
        return arrived * I2S._LUMP - self._read

    def ioctl(self, request: int, flags: int) -> int:
        if request != _POLL:
            return -22
        self._waits = False
        return flags & select.POLLIN if self._ready() else 0

    def readinto(self, buffer: bytearray, size: int | None = None) -> int:
        size = len(buffer) if size is None else size
        frame = 8 if self._stereo else 4
        done = 0
        while done < size:
            ready = self._ready()
            at = self._read % self._length
            count = min(ready, (size - done) // frame, self._length - at)
            if count:
                tape.seek(self._width * at)
                buffer[done : done + frame * count] = self._frames(tape.read(self._width * count))
                self._read += count
                done += frame * count
            elif self._waits:
                sleep_us(1000)
            else:
                break
        return done

    def _frames(self, words: bytes) -> bytes:
        left = config["channel"] == "left"
        if self._is_pdm or not self._stereo:
            return words if left else bytes(len(words))
        heard = [words[at : at + 4] for at in range(0, len(words), 4)]
        return b"".join(word + bytes(4) if left else bytes(4) + word for word in heard)

    def deinit(self) -> None:
        self._buffer = None
        output("i2s", None)


class Analogue:
    """Stands for the firmware's module for an analogue microphone, which needs an rp2's DMA."""

    @staticmethod
    def AnalogueCapture(adc: int) -> object:
        from harklet.capture_i2s import I2sCapture

        if config["port"] != "rp2":
            raise ValueError("this board cannot read that kind of microphone")
        return I2sCapture(adc, adc, adc)
