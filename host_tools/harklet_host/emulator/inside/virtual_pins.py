"""The virtual board's pins: outputs are logged, and a test drives the inputs."""

# mypy: ignore-errors

from virtual_clock import output, timers, uptime_us
from virtual_host import config

driven = {}  # the level that the test now gives each input
_inputs = config["inputs"][::-1]  # (seconds, name, level) that are still to come, the next last
_levels = {}  # from the program, or a pull
_handlers = {}


class Pin:
    IN, OUT, OPEN_DRAIN = range(3)
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8

    def __init__(self, name: int | str, mode: int = -1, pull: int = -1, *, value: int = -1) -> None:
        if isinstance(name, int) and not 0 <= name < config["pin_count"]:
            raise ValueError("invalid pin")
        self.name = name
        self.init(mode, pull, value=value)

    def init(self, mode: int = -1, pull: int = -1, *, value: int = -1) -> None:
        if mode == Pin.IN:
            _levels[self.name] = int(pull == Pin.PULL_UP)
        if value != -1:
            self.value(value)

    def value(self, *level: object) -> int | None:
        if not level:
            return int(driven.get(self.name, _levels.get(self.name, 0)) >= 0.5)
        _levels[self.name] = int(bool(level[0]))
        output(self.name, _levels[self.name])
        return None

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    high, low = on, off

    def toggle(self) -> None:
        self.value(not self.value())

    def irq(self, handler: object = None, trigger: int = 12, **settings: object) -> None:
        _handlers[self.name] = self, handler, trigger


class _Driver:
    """Gives the inputs their levels as the times come, and raises the interrupts."""

    def check(self) -> None:
        while _inputs and uptime_us() >= 1e6 * _inputs[-1][0]:
            _, name, level = _inputs.pop()
            pin, handler, trigger = _handlers.get(name, (None, None, 0))
            before = pin and pin.value()
            driven[name] = level
            edge = Pin.IRQ_FALLING if before else Pin.IRQ_RISING
            if handler and pin.value() != before and trigger & edge:
                handler(pin)
        if not _inputs and self in timers:
            timers.remove(self)


class Signal:
    def __init__(self, pin: object, *arguments: object, invert: bool = False) -> None:
        self._pin = pin if isinstance(pin, Pin) else Pin(pin, *arguments)
        self._invert = invert

    def value(self, *level: object) -> int | None:
        if level:
            return self._pin.value(bool(level[0]) ^ self._invert)
        return self._pin.value() ^ self._invert

    __call__, on, off = value, Pin.on, Pin.off


class ADC:
    """Reads what a test gives the pin, as a share of 3.3 V."""

    CORE_TEMP = 4
    ATTN_0DB, ATTN_2_5DB, ATTN_6DB, ATTN_11DB = range(4)
    WIDTH_12BIT = 12

    def __init__(self, source: object, **settings: object) -> None:
        self._name = source.name if isinstance(source, Pin) else source
        self._undriven = 0
        if config["port"] == "rp2":
            if isinstance(source, int) and source <= ADC.CORE_TEMP:  # a channel
                self._name += 26
            if self._name not in range(26, 31):
                raise ValueError("Pin doesn't have ADC capabilities")
            self._undriven = 0.706 / 3.3 * (source == ADC.CORE_TEMP)  # 27 degrees

    def read_u16(self) -> int:
        return round(65535 * min(max(driven.get(self._name, self._undriven), 0), 1))

    def read(self) -> int:
        return self.read_u16() >> 4

    def read_uv(self) -> int:
        return 3_300_000 * self.read_u16() // 65535

    def atten(self, setting: int) -> None:
        """The range stays 3.3 V."""

    width = atten


class PWM:
    def __init__(self, pin: object, **settings: int) -> None:
        self._name, self._hz, self._duty = getattr(pin, "name", pin), 1000, 0
        self.init(**settings)

    def init(self, **settings: int) -> None:
        for name in ("freq", "duty_u16", "duty_ns", "duty"):
            getattr(self, name)(settings.pop(name, None))
        if settings:
            raise TypeError("extra keyword arguments given")

    def freq(self, hz: int | None = None) -> int:
        self._hz = hz or self._hz
        return self._hz

    def duty_u16(self, duty: int | None = None) -> int:
        if duty is not None:
            self._duty = duty
            output(self._name, duty / 65535)
        return self._duty

    def duty(self, duty: int | None = None) -> int:
        """An ESP32's, up to 1023."""
        return self.duty_u16(None if duty is None else duty * 65535 // 1023) >> 6

    def duty_ns(self, width_ns: int | None = None) -> int:
        duty = None if width_ns is None else min(round(width_ns * self._hz * 65535 / 1e9), 65535)
        return round(self.duty_u16(duty) * 1e9 / self._hz / 65535)

    def deinit(self) -> None:
        self.duty_u16(0)


timers.append(_Driver())
timers[-1].check()
