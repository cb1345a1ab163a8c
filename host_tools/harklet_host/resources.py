"""Where the shipped files are: inside the package in a wheel, else in the checkout."""

import os
from pathlib import Path

import platformdirs

import harklet

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]


def models() -> Path:
    return _ROOT / "models"


def boards() -> Path:
    return _ROOT / "boards"


def examples() -> Path:
    return _ROOT / "examples"


def cache() -> Path:
    """The user's folder for what can be made again."""
    return Path(os.environ.get("HARKLET_CACHE") or platformdirs.user_cache_dir("harklet", False))


def firmware() -> Path:
    """The folder of the `harklet` package."""
    return Path(harklet.__file__).resolve().parent


def english() -> Path:
    """The letter-to-sound file, which a board needs for lists."""
    return firmware() / "lists" / "english.bin"
