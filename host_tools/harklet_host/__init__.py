"""Harklet's host tools. The names here are `api`'s, imported only when they are first used."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harklet_host.api import (
        Command,
        Dictation,
        HarkletError,
        build,
        recognize,
        recognize_stream,
        with_names,
    )

__all__ = [
    "Command",
    "Dictation",
    "HarkletError",
    "build",
    "recognize",
    "recognize_stream",
    "with_names",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(".api", __name__), name)
