"""The virtual board's `machine`: a microphone that plays a tape, and outputs that are logged."""

# mypy: ignore-errors

import io
import select

from virtual_clock import sleep_us, timers, uptime_us
from virtual_host import config, log, tape, uart_input

_POLL = 3  # ioctl's request
_clock_hz = config["clock_hz"]


class Reset(SystemExit):
    """Its argument is true for a hard reset."""


def reset() -> None:
    raise Reset(True)


def soft_reset() -> None:
    raise Reset(False)


def freq(hz: int | None = None) -> int:
    global _clock_hz
    _clock_hz = hz or _clock_hz
    return _clock_hz


def unique_id() -> bytes:
    return b"virtual"


def idle() -> None:
    sleep_us(1000)


def _output(name: object, value: object) -> None:
    log(uptime_us() / 1e6, name, value)


class Pin:
    IN, OUT, OPEN_DRAIN = range(3)
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8
    _levels = {}  # noqa: RUF012

    def __init__(self, name: int | str, mode: int = -1, pull: int = -1, *, value: int = -1) -> None:
        if isinstance(name, int) and not 0 <= name < config["pin_count"]:
            raise ValueError("invalid pin")
        self.name = name
        self.init(mode, pull, value=value)

    def init(self, mode: int = -1, pull: int = -1, *, value: int = -1) -> None:
        if mode == Pin.IN:
            Pin._levels[self.name] = int(pull == Pin.PULL_UP)
        if value != -1:
            self.value(value)

    def value(self, *level: object) -> int | None:
        if not level:
            return Pin._levels.get(self.name, 0)
        Pin._levels[self.name] = int(bool(level[0]))
        _output(self.name, Pin._levels[self.name])
        return None

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    high, low = on, off

    def toggle(self) -> None:
        self.value(not self.value())

    def irq(self, *arguments: object, **settings: object) -> None:
        """Nothing drives an input, so it never fires."""


class PWM:
    def __init__(self, pin: Pin, *, freq: int = 1000, duty_u16: int | None = None) -> None:
        self._name, self._hz, self._duty = pin.name, freq, 0
        self.duty_u16(duty_u16)

    def freq(self, hz: int | None = None) -> int:
        self._hz = hz or self._hz
        return self._hz

    def duty_u16(self, duty: int | None = None) -> int:
        if duty is not None:
            self._duty = duty
            _output(self._name, duty / 65535)
        return self._duty

    def duty_ns(self, width_ns: int | None = None) -> int:
        duty = None if width_ns is None else min(round(width_ns * self._hz * 65535 / 1e9), 65535)
        return round(self.duty_u16(duty) * 1e9 / self._hz / 65535)

    def deinit(self) -> None:
        self.duty_u16(0)


class Timer:
    ONE_SHOT, PERIODIC = range(2)

    def __init__(self, number: int = -1, **settings: object) -> None:
        if settings:
            self.init(**settings)

    def init(self, *, callback: object, mode: int = 1, period: int = 1000, freq: float = 0) -> None:
        self.deinit()
        self._callback, self._mode = callback, mode
        self._period_us = int(1e6 / freq) if freq else 1000 * period
        self._due_us = uptime_us() + self._period_us
        timers.append(self)

    def deinit(self) -> None:
        if self in timers:
            timers.remove(self)

    def check(self) -> None:
        if uptime_us() >= self._due_us:
            self._due_us += self._period_us
            if self._mode == Timer.ONE_SHOT:
                self.deinit()
            self._callback(self)


class UART:
    """Receives the host's bytes once, as fast as the line carries them."""

    def __init__(self, number: int, baudrate: int = 115200, **settings: object) -> None:
        self._bytes_per_s = baudrate // 10
        self._began_us = uptime_us()
        self._size = uart_input.seek(0, 2)
        uart_input.seek(0)

    def any(self) -> int:
        arrived = (uptime_us() - self._began_us) * self._bytes_per_s // 1_000_000
        return min(arrived, self._size) - uart_input.tell()

    def read(self, count: int = 1 << 30) -> bytes | None:
        return uart_input.read(min(count, self.any())) or None

    def readinto(self, buffer: bytearray) -> int | None:
        return uart_input.readinto(buffer, min(len(buffer), self.any())) or None

    def write(self, data: bytes | str) -> int:
        _output("uart", data if isinstance(data, str) else "".join(map(chr, data)))
        return len(data)


class I2S(io.IOBase):
    """As an ESP32's: samples come 256 at a time, and an overrun drops the oldest in silence."""

    RX, TX = range(2)
    MONO, STEREO = range(2)
    _LUMP = 256

    def __init__(
        self, bus: int, *, mode: int, bits: int, format: int, rate: int, ibuf: int, **pins: Pin
    ) -> None:
        if (mode, bits, rate) != (I2S.RX, 32, 16000):
            raise ValueError("the virtual board's I2S only receives, 32 bits at 16 kHz")
        self._stereo = format == I2S.STEREO
        self._room = (ibuf // (8 * I2S._LUMP) - 1) * I2S._LUMP
        self._length = tape.seek(0, 2) // 4
        self._began_us = uptime_us()
        self._read = 0  # samples
        self._waits = True
        _output("i2s", {role: pin.name for role, pin in pins.items()})

    def _ready(self) -> int:
        arrived = (uptime_us() - self._began_us) * 16 // 1000 // I2S._LUMP * I2S._LUMP
        self._read = max(self._read, arrived - self._room)
        return arrived - self._read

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
                tape.seek(4 * at)
                buffer[done : done + frame * count] = self._frames(tape.read(4 * count))
                self._read += count
                done += frame * count
            elif self._waits:
                idle()
            else:
                break
        return done

    def _frames(self, words: bytes) -> bytes:
        left = config["channel"] == "left"
        if not self._stereo:
            return words if left else bytes(len(words))
        heard = [words[at : at + 4] for at in range(0, len(words), 4)]
        return b"".join(word + bytes(4) if left else bytes(4) + word for word in heard)

    def deinit(self) -> None:
        _output("i2s", None)
