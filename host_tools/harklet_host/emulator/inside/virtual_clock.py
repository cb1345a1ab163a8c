"""The virtual board's time. It passes while every thread sleeps; computing takes none.

So a program hears the same however busy the host is, and a test can outrun real time.
"""

# mypy: ignore-errors

import _thread
import select
import time

import virtual_memory
from virtual_host import announce_end, check_interrupt, config, log

_CLOCK_READ_US = 5  # what reading the clock takes, so that a loop that watches it ends
_POLL_US = 2000
_BLOCKED_AFTER_US = 2_000_000  # real time. A thread that is awake for longer is taken to be blocked
_AWAKE, _ABSENT = 0, 1 << 61
_MOST_THREADS = 8
_MEMORY_CHECK_US = 100_000

# asyncio stamps tasks that are ready with the real clock. Staying far ahead keeps them due.
_origin_us = (time.ticks_ms() + 1_000_000_000) * 1000
_now_us = _origin_us
_real_us = time.ticks_us()  # when the board may reach `_now_us`
# Lists of a fixed length need no lock.
_threads = [_thread.get_ident()] + [None] * _MOST_THREADS
_wake_us = [_AWAKE] + [_ABSENT] * _MOST_THREADS
_checked_us = 0  # when the memory last was
timers = []  # each has a `check`, which is called as time passes


def uptime_us() -> int:
    return _now_us - _origin_us


def output(name: object, value: object) -> None:
    log(uptime_us() / 1e6, name, value)


def _advance(to_us: int) -> None:
    global _now_us, _real_us, _checked_us
    if to_us > _checked_us + _MEMORY_CHECK_US and _thread.get_ident() == _threads[0]:
        _checked_us = to_us
        virtual_memory.check()
    if config["speed"]:
        real_us = time.ticks_us()
        _real_us = max(_real_us + int((to_us - _now_us) / config["speed"]), real_us - 100_000)
        if _real_us > real_us + 1000:
            time.sleep_us(_real_us - real_us)
    _now_us = max(_now_us, to_us)
    if config["stop_ms"] is not None and uptime_us() > 1000 * config["stop_ms"]:
        announce_end()
        while True:
            time.sleep(1)
    for timer in timers[:]:
        timer.check()


def ticks_us() -> int:
    _advance(_now_us + _CLOCK_READ_US)
    return _now_us


def sleep_us(duration_us: int) -> None:
    me = _threads.index(_thread.get_ident())
    end_us = _now_us + duration_us
    try:
        while _now_us < end_us:
            if me == 0:
                check_interrupt()
            _wake_us[me] = min(end_us, _now_us + (1000 if timers else 100_000))
            _await_turn(me)
            _advance(_wake_us[me])
    finally:
        _wake_us[me] = _AWAKE


def _await_turn(me: int) -> None:
    began_us = time.ticks_us()
    while min(_wake_us) < _wake_us[me]:
        time.sleep_us(100)
        if time.ticks_us() - began_us > _BLOCKED_AFTER_US:
            _wake_us[_wake_us.index(min(_wake_us))] = _ABSENT
            began_us = time.ticks_us()


def start_new_thread(function: object, arguments: tuple) -> int:
    me = _threads.index(None)
    _threads[me] = "starting"
    _wake_us[me] = _AWAKE

    def run() -> None:
        _threads[me] = _thread.get_ident()
        try:
            function(*arguments)
        finally:
            _wake_us[me] = _ABSENT
            _threads[me] = None

    return _thread.start_new_thread(run, ())


class Poll:
    def __init__(self) -> None:
        self._real = select.poll()
        self.modify = self._real.modify
        self._outside = set()  # streams whose peers answer in real time

    def register(self, stream: object, *events: int) -> None:
        self._real.register(stream, *events)
        if hasattr(stream, "fileno") and config["speed"] != 1:
            self._outside.add(id(stream))

    def unregister(self, stream: object) -> None:
        self._real.unregister(stream)
        self._outside.discard(id(stream))

    def poll(self, timeout_ms: int | None = -1, flags: int = 0) -> list:
        forever = timeout_ms is None or timeout_ms < 0
        end_us = _ABSENT if forever else _now_us + 1000 * timeout_ms
        ready = self._real.poll(0)
        while not ready and _now_us < end_us:
            sleep_us(min(_POLL_US, end_us - _now_us))
            ready = self._real.poll(_POLL_US // 1000 if self._outside else 0)
        return ready

    ipoll = poll


def wall_s() -> int:
    return _started_s + uptime_us() // 1_000_000


def set_wall_s(seconds: int) -> None:
    global _started_s
    _started_s += seconds - wall_s()


def calendar(seconds: int | None = None) -> tuple:
    """A board knows no time zone."""
    return time.gmtime(wall_s() if seconds is None else seconds)[:8]


_started_s = int(time.time())
REPLACEMENTS = (
    (_thread, {"start_new_thread": start_new_thread}),
    (select, {"poll": Poll}),
    (
        time,
        {
            "ticks_us": ticks_us,
            "ticks_ms": lambda: ticks_us() // 1000,
            "time": wall_s,
            "gmtime": calendar,
            "localtime": calendar,
            "sleep_us": sleep_us,
            "sleep_ms": lambda ms: sleep_us(1000 * ms),
            "sleep": lambda seconds: sleep_us(int(1_000_000 * seconds)),
        },
    ),
)
