"""The bytes of a board's heap that listening takes: code, table and buffers."""

from collections import Counter
from pathlib import Path
from typing import Any

from .. import resources
from ..errors import HarkletError
from ..profiles import Profile
from . import mpy
from .machine import Machine, compiled
from .memory import in_blocks
from .stages import CAPTURE, DECISION, TABLE, stage_of

# What only a board can import, and the buffers that it and the I2S driver make.
_LISTENING = ("__init__", "portable", "listener", "report")
_I2S = ("capture_i2s", "kernels/narrow")
_CAPTURE = {
    "rp2": (("capture_rp2", "i2s_pio"), 9_300),
    "esp32": (_I2S, 2_000 + 8 * 4096),
    "stm32": (_I2S, 2_000 + 8 * 2048),
}
# Fitted to the heap of a whole emulated Pico.
_FUNCTION = 24  # its object, and its place among its siblings
_NAME = 8  # an interned string's entry, beside its text
_USE = 4  # of a name in a module: its table, and its share of the dictionaries
_MODULE = 96
_OBJECTS = 3_000  # instances, lists, and the table's descriptions
_INTENT = 100


def start_recognizer(machine: Machine, table: bytes) -> Any:
    """As a listener does, which wants to hear of every event."""
    try:
        return machine.module("recognizer").Recognizer(table, on_event=lambda name, detail: None)
    except machine.module("table").TableError as error:
        raise HarkletError(f"cannot use the table: {error}. Build it again") from error


def footprint(machine: Machine, recognizer: Any, profile: Profile) -> Counter[str]:
    """Bytes by stage."""
    modules, buffers = _CAPTURE[profile.port]
    intents = len(recognizer._table.grammar["intents"])
    sizes = Counter({CAPTURE: buffers, DECISION: _OBJECTS, TABLE: _INTENT * intents})
    sources = [resources.firmware() / f"{name}.py" for name in _LISTENING + modules]
    unloaded = {"loader"} if profile.port == "esp32" else {"loader", "validate"}
    code = _code_bytes(sorted({*sources, *machine.imported}), machine.arch, unloaded)
    for source, size in code.items():
        sizes[stage_of(source.stem)] += size
    for at, size in machine.memory.live.items():
        if at in machine.owners:
            sizes[stage_of(machine.owners[at])] += in_blocks(size) + 16
    return sizes


def _code_bytes(sources: list[Path], arch: str, unloaded: set[str]) -> dict[Path, int]:
    """What stays of each module once it is imported. A name is charged to its first user."""
    interned: set[bytes | None] = {None}
    sizes = {}
    for source in sources:
        module = compiled(source, arch)
        new = set(module.names) - interned
        interned |= new
        sizes[source] = sum(_NAME + len(name or b"") for name in new)  # kept for ever
        if source.stem not in unloaded:
            sizes[source] += (
                _MODULE
                + _USE * len(module.names)
                + sum(16 + in_blocks(size) for size in module.constants if size)
                + sum(_function_bytes(function) for function in module.body.children)
            )
    return sizes


def _function_bytes(function: mpy.Function) -> int:
    return sum(_FUNCTION + in_blocks(len(each.code)) for each in function.walk())
