"""What Harklet knows of each board: one file in boards/ for each."""

import tomllib
from dataclasses import dataclass

from harklet_host import files, resources
from harklet_host.errors import HarkletError

# The firmware's code and buffers, beside the table: on rp2, those of the large model. An ESP32
# keeps machine code and the I2S driver's buffers outside the heap; a pyboard has room for the
# classic scorer alone.
_RUNTIME_BYTES = {"rp2": 72_000, "esp32": 52_000, "stm32": 57_000}
_SPARE_BYTES = 10_000  # the least in which a small program and the collector can work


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

    def __post_init__(self) -> None:
        if self.port not in _RUNTIME_BYTES:
            raise ValueError(f"the port must be one of {', '.join(_RUNTIME_BYTES)}")
        if not isinstance(self.machines, list):  # each letter of a string would claim boards
            raise ValueError("machines must be a list")

    @property
    def reserved_bytes(self) -> int:
        """Of the heap, which a table must leave."""
        return _RUNTIME_BYTES[self.port] + _SPARE_BYTES

    @property
    def max_table_bytes(self) -> int:
        return self.heap_bytes - self.reserved_bytes


def names() -> list[str]:
    return sorted(path.stem for path in resources.boards().glob("*.toml"))


def load(name: str) -> Profile:
    if name not in names():
        raise HarkletError(f"there is no board '{name}'; choose from {', '.join(names())}")
    path = resources.boards() / f"{name}.toml"
    try:
        return Profile(name=name, **tomllib.loads(files.read_text(path)))
    except (ValueError, TypeError) as error:
        raise HarkletError(f"{path}: {error}; pico.toml beside it shows the form") from error


def identify(machine: str) -> Profile | None:
    """The profile of the board that calls itself `machine`."""
    for profile in map(load, names()):
        if machine.startswith(tuple(profile.machines)):
            return profile
    return None
