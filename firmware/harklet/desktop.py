"""The desktop's side of `portable`. Never copied to a board."""

import io
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

_Value = TypeVar("_Value")

allocate = bytearray


def address(buffer: Any) -> int:
    return int(np.frombuffer(buffer, np.uint8).ctypes.data)


def open_table(path: str | bytes) -> BinaryIO:
    """One of an older format is brought up to date, as `harklet flash` does for a board."""
    migration = import_module("harklet_host.compiler.migration")  # which itself loads tables
    content = path if isinstance(path, bytes) else Path(path).read_bytes()
    return io.BytesIO(migration.upgraded_table(content))


def set_up(method: _Value) -> _Value:
    """Marks a method that runs only while a table is loaded. A board then drops its code."""
    return method


def const(value: _Value) -> _Value:
    return value
