"""The kinds of array that learning passes around, and the one way to store them."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from harklet_host.files import write_atomically

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
States = NDArray[np.uint16]  # one for each step: see `alignment.Alignment`

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    jitted: Any = numba.njit(cache=True, fastmath=True, error_model="numpy", nogil=True)(function)
    same: _Function = jitted
    return same


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_atomically(path, content.getvalue())


def load_arrays(path: Path) -> dict[str, Any]:
    with np.load(path) as file:
        return dict(file)
