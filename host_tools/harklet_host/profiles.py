"""What Harklet knows of each board: one file in boards/ for each."""

import tomllib
from dataclasses import dataclass

from . import resources
from .errors import HarkletError

RUNTIME_BYTES = 60_000  # the firmware's code and buffers, beside the table
SPARE_BYTES = 10_000  # the least in which a small program and the collector can work


@dataclass(frozen=True)
class Profile:
    name: str
    title: str
    machines: list[str]  # how `sys.implementation._machine` may begin
    port: str  # of MicroPython: rp2, esp32 or stm32
    arch: str  # as mpy-cross names it
    clock_hz: int  # while listening
    heap_bytes: int  # free at boot
    heap_source: str  # measured, emulated or estimated
    model: str
    pins: dict[str, int | str]  # sck, ws, sd, and the I2S bus where there is a choice

    @property
    def max_table_bytes(self) -> int:
        return self.heap_bytes - RUNTIME_BYTES - SPARE_BYTES


def names() -> list[str]:
    return sorted(path.stem for path in resources.boards().glob("*.toml"))


def load(name: str) -> Profile:
    if name not in names():
        raise HarkletError(f"There is no board '{name}'. Choose from: {', '.join(names())}.")
    text = (resources.boards() / f"{name}.toml").read_text(encoding="utf-8")
    return Profile(name=name, **tomllib.loads(text))


def identify(machine: str) -> Profile | None:
    """The profile of the board that calls itself `machine`."""
    for profile in map(load, names()):
        if machine.startswith(tuple(profile.machines)):
            return profile
    return None
