"""What Harklet knows of each board: one file in boards/ for each, or a user's own."""

import dataclasses
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_origin

from harklet_host import files, resources
from harklet_host.compiler import microphones
from harklet_host.errors import HarkletError

# The firmware's code and buffers, beside the table: on rp2, those of the large model. An ESP32's
# I2S driver takes 34 KB of it; a pyboard has room for the classic scorer alone.
_RUNTIME_BYTES = {"rp2": 72_000, "esp32": 90_000, "stm32": 57_000}
_CAPTURE_BYTES = {"rp2": 12_000, "esp32": 40_000, "stm32": 21_000}  # of those, with I2S
SPARE_BYTES = 10_000  # the least in which a small program and the collector can work
_PSRAM_BYTES = 1_000_000  # no chip of these has so much within itself
_SAME_HEAP = 0.02  # within this share, a board gets the very table that `build` makes for it
_MOST_HEAP_BYTES = 64 << 20
_ARCHES = ("armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp", "rv32imc", "xtensawin")
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a section",
}


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str  # what --board calls it: for a user's own, its file
    title: str
    machines: list[str] = field(default_factory=list)  # how `os.uname().machine` may begin
    port: str  # of MicroPython: rp2, esp32 or stm32
    arch: str  # as mpy-cross names it
    clock_hz: int  # while listening
    heap_bytes: int  # free at boot; on an ESP32, with all that the heap can grow into
    heap_source: str = "estimated"  # or measured, or emulated
    model: str = "small"
    wifi: bool = False
    micropython: str = "1.23"  # the oldest that will do
    buses: list[int] = field(default_factory=list)  # of I2S, where the board has not all
    pins: dict[str, int | str]  # the microphone's, and the I2S bus where there is a choice

    def __post_init__(self) -> None:
        for each in dataclasses.fields(self):
            kind: Any = get_origin(each.type) or each.type
            if type(getattr(self, each.name)) is not kind:
                raise ValueError(f"{each.name} must be {_KINDS[kind]}")
        for name, choices in ("port", _RUNTIME_BYTES), ("arch", _ARCHES):
            if getattr(self, name) not in choices:
                raise ValueError(f"the {name} must be one of {', '.join(choices)}")
        if not all(isinstance(machine, str) and machine for machine in self.machines):
            raise ValueError("machines must be a list of texts in quotes")
        if not all(part.isdecimal() for part in self.micropython.split(".")):
            raise ValueError('micropython must be a version, such as "1.24"')
        if self.clock_hz < 1_000_000:
            raise ValueError("clock_hz is in hertz, such as 125_000_000")
        if not 10_000 <= self.heap_bytes <= _MOST_HEAP_BYTES:
            raise ValueError("heap_bytes is in bytes, such as 240_000, and at most 64 MiB")
        for role, pin in self.pins.items():
            if type(pin) not in (int, str):
                raise ValueError(f"the pin {role} must be a number, or a name in quotes")
        microphones.check_pins(self.pins, self.port)

    @property
    def capture_bytes(self) -> int:
        """The code and buffers of its microphone's capture, and of the driver."""
        return _CAPTURE_BYTES[self.port] + microphones.extra_bytes(self.pins, self.port)

    @property
    def reserved_bytes(self) -> int:
        """Of the heap, which a table must leave."""
        microphone = microphones.extra_bytes(self.pins, self.port)
        return _RUNTIME_BYTES[self.port] + microphone + SPARE_BYTES

    @property
    def max_table_bytes(self) -> int:
        return max(self.heap_bytes - self.reserved_bytes, 0)

    @property
    def is_shipped(self) -> bool:
        return self.name in names()

    @property
    def has_psram(self) -> bool:
        return self.heap_bytes > _PSRAM_BYTES

    def as_measured(self, heap_bytes: int) -> "Profile":
        """With the memory that an attached board has, and the shipped model that goes with it."""
        if abs(heap_bytes - self.heap_bytes) < _SAME_HEAP * self.heap_bytes:
            return self
        heap_bytes = min(max(heap_bytes, 10_000), _MOST_HEAP_BYTES)
        found = dataclasses.replace(self, heap_bytes=heap_bytes, heap_source="measured")
        if found.has_psram != self.has_psram and self.model in ("small", "large"):
            return dataclasses.replace(found, model="large" if found.has_psram else "small")
        return found


def names() -> list[str]:
    return sorted(path.stem for path in resources.boards().glob("*.toml"))


def load(board: files.FilePath | Profile) -> Profile:
    """By a shipped profile's name, or the path of a user's own."""
    if isinstance(board, Profile):
        return board
    name = str(board)
    if name in names():
        path = resources.boards() / f"{name}.toml"
    elif name.lower().endswith(".toml"):
        path = Path(name)
    else:
        raise HarkletError(
            f"there is no board '{name}'; choose from {', '.join(names())}, or give a .toml file"
        )
    try:
        fields = tomllib.loads(files.read_text(path))
        _check_keys(fields)
        if isinstance(model := fields.get("model"), str) and model.endswith(".model"):
            fields["model"] = str(path.resolve().parent / model)
        return Profile(name=name, **fields)
    except (ValueError, RecursionError) as error:
        raise HarkletError(
            f"{path}: {error}; {resources.boards() / 'pico.toml'} shows the form"
        ) from error


def _check_keys(fields: dict[str, Any]) -> None:
    known = {each.name: each for each in dataclasses.fields(Profile) if each.name != "name"}
    pins = fields.get("pins")
    if misplaced := known.keys() & (pins if isinstance(pins, dict) else ()):
        raise ValueError(f"{min(misplaced)} must stand above [pins]")
    if unknown := fields.keys() - known.keys():
        raise ValueError(f"there is no key '{min(unknown)}', but {', '.join(known)}")
    for name, each in known.items():
        if name not in fields and each.default is each.default_factory:  # it has neither
            raise ValueError(f"{name} is missing")


def identify(machine: str) -> Profile | None:
    """The profile that claims the most of `machine`, which is what a board calls itself."""
    claims = {claim: profile for profile in map(load, names()) for claim in profile.machines}
    return claims.get(max(filter(machine.startswith, claims), key=len, default=""))
