"""The bytes of a board's heap that listening takes: code, table and buffers."""

import ast
from collections import Counter
from typing import Any

from harklet_host import resources
from harklet_host.bench.machine import Machine
from harklet_host.bench.memory import in_blocks
from harklet_host.bench.stages import CAPTURE, DECISION, TABLE, stage_of
from harklet_host.compiler.microphones import extra_bytes
from harklet_host.compiler.profiles import Profile
from harklet_host.errors import HarkletError
from harklet_host.toolchain import deferring, linking, mpy, native

# A capture's module, and the buffers that it and the I2S driver make.
_CAPTURE = {
    "rp2": ("capture_rp2", 9_100),
    "esp32": ("capture_i2s", 2_000 + 8 * 4352),
    "stm32": ("capture_i2s", 2_000 + 8 * 2048),
}
# Fitted to the heap of a whole emulated Pico.
_FUNCTION = 24  # its object, and its place among its siblings
_STAND_IN = 56  # of a set-up method: a closure and its cell
_NAME = 8  # an interned string's entry, beside its text
_USE = 2  # of a name, in a module's table
_MODULE = 96
_OBJECTS = 3_000  # instances, lists, and the table's descriptions
_INTENT = 5  # beside its name
_INTENTS = 144  # their object, its two buffers and its dictionary


def start_recognizer(machine: Machine, table: bytes) -> Any:
    """As a listener does, which wants to hear of every event."""
    try:
        return machine.module("recognizer").Recognizer(table, on_event=lambda name, detail: None)
    except machine.module("table").TableError as error:
        raise HarkletError(f"cannot use the table: {error}. Build it again") from error


def footprint(machine: Machine, recognizer: Any, profile: Profile) -> Counter[str]:
    """Bytes by stage."""
    capture, buffers = _CAPTURE[profile.port]
    buffers += extra_bytes(profile.pins, profile.port)
    table = recognizer._table
    intents = _INTENTS + sum(_INTENT + len(name.encode()) for name, *_ in table.grammar["intents"])
    sizes = Counter({CAPTURE: buffers, DECISION: _OBJECTS, TABLE: intents})
    interned: set[bytes | None] = {None}
    resident = ["__init__", "table", "stream", table.model["scorer"], "listener", capture]
    resident += ["loader"] * (profile.port == "esp32")  # which never frees machine code
    for entry in dict.fromkeys([*resident, "loader", deferring.ENTRY]):
        module = mpy.read(native.compile_entry(entry, machine.arch))
        new = set(module.names) - interned  # these are kept for ever
        interned |= new
        sizes[_stage_of_entry(entry)] += sum(_NAME + len(name or b"") for name in new)
        if entry in resident:
            sizes += _code_bytes(entry, module)
    for at, size in machine.memory.live.items():
        if at in machine.owners:
            sizes[stage_of(machine.owners[at])] += in_blocks(size) + 16
    return sizes


def _stage_of_entry(entry: str) -> str:
    return stage_of(resources.firmware() / linking.ENTRIES.get(entry, "stages.py"))


def _code_bytes(entry: str, module: mpy.Module) -> Counter[str]:
    """By stage, what stays of a module once it is imported."""
    constants = sum(16 + in_blocks(size) for size in module.constants if size)
    sizes = Counter({_stage_of_entry(entry): _MODULE + _USE * len(module.names) + constants})
    sources = [
        source
        for source, statements in linking.link(False)[entry].items()
        for statement in statements
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
    ]
    for source, function in zip(sources, module.body.children, strict=True):
        sizes[stage_of(source)] += sum(
            _FUNCTION + in_blocks(len(each.code)) for each in function.walk()
        )
    for source, methods in linking.link(False)[deferring.ENTRY].items():
        sizes[stage_of(source)] += _STAND_IN * len(methods) * (source in sources)
    return sizes
