"""The desktop's side of `portable`. Never copied to a board."""

from typing import Any, TypeVar

import numpy as np

_Value = TypeVar("_Value")

allocate = bytearray


def address(buffer: Any) -> int:
    return int(np.frombuffer(buffer, np.uint8).ctypes.data)


def set_up(method: _Value) -> _Value:
    """Marks a method that runs only while a table is loaded. A board then drops its code."""
    return method


def const(value: _Value) -> _Value:
    return value
