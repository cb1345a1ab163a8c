"""The virtual board's `machine`."""

# mypy: ignore-errors
# ruff: noqa: F401

from virtual_buses import I2C, SPI, UART
from virtual_clock import calendar, set_wall_s, sleep_us, timers, uptime_us
from virtual_host import announce_end, config, fail
from virtual_i2s import I2S as Microphone
from virtual_pins import ADC, PWM, Pin, Signal
from virtual_speaker import Speaker

SoftI2C, SoftSPI = I2C, SPI
PWRON_RESET, WDT_RESET = 1, 3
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


def reset_cause() -> int:
    return PWRON_RESET


def disable_irq() -> int:
    return 0


def enable_irq(state: int = 0) -> None:
    """Interrupts come only while the program sleeps."""


def lightsleep(ms: int = 1 << 30) -> None:
    sleep_us(1000 * ms)


def deepsleep(ms: int = 1 << 30) -> None:
    lightsleep(ms)
    reset()


def unique_id() -> bytes:
    return b"virtual"


def idle() -> None:
    sleep_us(1000)


class I2S:
    RX, TX = range(2)
    MONO, STEREO = range(2)

    def __new__(cls, bus: int, **settings: object) -> object:
        return Speaker(**settings) if settings["mode"] == I2S.TX else Microphone(bus, **settings)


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


class WDT:
    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        if config["port"] == "rp2" and timeout > 8388:
            raise ValueError("timeout exceeds 8388")
        self._timeout_ms = timeout
        self.feed()
        timers.append(self)

    def feed(self) -> None:
        self._due_us = uptime_us() + 1000 * self._timeout_ms

    def check(self) -> None:
        if uptime_us() > self._due_us:
            timers.remove(self)
            fail(f"the watchdog reset the board, as it was not fed for {self._timeout_ms} ms")
            announce_end()
            reset()


class RTC:
    """It starts at the host's time, in UTC."""

    def datetime(self, fields: tuple | None = None) -> tuple | None:
        if fields is None:
            year, month, day, hour, minute, second, weekday, _ = calendar()
            return year, month, day, weekday, hour, minute, second, 0
        year, month, day, _, hour, minute, second = fields[:7]
        year, month = divmod(12 * year + month - 3, 12)  # from March, so that a leap day is last
        days = 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day
        set_wall_s((((days - 719469) * 24 + hour) * 60 + minute) * 60 + second)
        return None
