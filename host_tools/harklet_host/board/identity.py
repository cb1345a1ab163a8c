"""What is attached, and whether the firmware can run on it."""

import json
from dataclasses import dataclass
from typing import Any

from harklet_host.board.link import BoardError, Link
from harklet_host.compiler import profiles
from harklet_host.errors import HarkletError
from harklet_host.toolchain import native

PACKAGE = "lib/harklet"
SETTINGS = f"{PACKAGE}/settings.json"
_OLDEST = (1, 23)
_PORTS = {"pyboard": "stm32"}  # where `sys.platform` is not the port's name

# Any MicroPython can run this, however old.
_DESCRIBE = """
import gc, os, sys
def describe():
    gc.collect()
    it = sys.implementation
    return (it.name, tuple(it.version[:3]), getattr(it, "_mpy", 0), os.uname().machine,
            sys.platform, gc.mem_free())
def read_text(path):
    with open(path) as file:
        return file.read()
"""

Pins = dict[str, int | str]


@dataclass(frozen=True)
class Identity:
    profile: profiles.Profile
    arch: str  # its own word: a Pico 2 may run as RISC-V
    free_bytes: int
    settings: dict[str, Any]  # as the last flash left them


def identify(link: Link, board: str | None = None) -> Identity:
    link.run(_DESCRIBE)
    name, version, mpy, machine, platform, free_bytes = link.call("describe")
    arch = check_interpreter(name, version, mpy)
    try:
        settings = json.loads(link.call("read_text", SETTINGS))
    except (BoardError, ValueError):
        settings = {}
    return Identity(_profile(machine, platform, board, settings), arch, free_bytes, settings)


def check_interpreter(name: str, version: tuple[int, ...], mpy: int) -> str:
    """Returns the architecture of the native code that it loads."""
    release = ".".join(map(str, version))
    if name != "micropython" or version < _OLDEST:
        raise HarkletError(
            f"the board runs {name} {release}, and Harklet needs MicroPython 1.23 or newer; "
            "install it from micropython.org/download"
        )
    arch = dict(enumerate(native.ARCHES)).get(mpy >> 10 & 15)
    if not arch:
        raise HarkletError(
            f"this build of MicroPython {release} cannot load native code for any architecture "
            "that Harklet compiles for; install a stock build (for the virtual board, x86-64)"
        )
    if (mpy & 255, mpy >> 8 & 3) != native.MPY_VERSION:
        raise HarkletError(
            f"MicroPython {release} loads .mpy format {mpy & 255}.{mpy >> 8 & 3}, and Harklet "
            "makes {}.{}; update Harklet, or install MicroPython 1.29".format(*native.MPY_VERSION)
        )
    return arch


def _profile(
    machine: str, platform: str, board: str | None, settings: dict[str, Any]
) -> profiles.Profile:
    found = profiles.identify(machine)
    if not board:
        if found:
            return found
        if settings.get("board") not in profiles.names():
            raise HarkletError(
                f"there is no profile for '{machine}'; name the nearest with --board: "
                + ", ".join(profiles.names())
            )
        board = settings["board"]
    wanted = profiles.load(board)
    if found and (found.port, found.arch) != (wanted.port, wanted.arch):
        raise HarkletError(
            f"--board {board} has the architecture {wanted.arch}, but the board attached is a "
            f"{found.title} ({found.arch}); leave out --board"
        )
    if not found and _PORTS.get(platform, platform) != wanted.port:
        raise HarkletError(
            f"--board {board} is for MicroPython's {wanted.port} port, but '{machine}' runs "
            f"{platform}; choose a board with the same architecture"
        )
    return wanted
