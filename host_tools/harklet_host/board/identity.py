"""What is attached, and whether the firmware can run on it."""

import contextlib
import json
from dataclasses import dataclass, replace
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
def free_bytes():
    gc.collect()
    free = gc.mem_free()
    try:
        import esp32
        heaps = esp32.idf_heap_info(esp32.HEAP_DATA)
    except (ImportError, AttributeError):
        return free
    # Of the blocks that the heap and the I2S driver can draw on, that counts only the largest.
    return free + sum(heap[2] for heap in heaps) - max(heap[2] for heap in heaps)
def describe():
    it = sys.implementation
    return (it.name, tuple(it.version[:3]), getattr(it, "_mpy", 0), os.uname().machine,
            sys.platform, free_bytes())
def read_text(path):
    with open(path) as file:
        return file.read()
"""

Pins = dict[str, int | str]


@dataclass(frozen=True)
class Identity:
    named: profiles.Profile  # as its file has it
    machine: str
    release: str  # of MicroPython
    arch: str  # its own word: a Pico 2 may run as RISC-V
    free_bytes: int
    settings: dict[str, Any]  # as the last flash left them
    pins: Pins | None = None  # of its microphone, once they are chosen

    @property
    def profile(self) -> profiles.Profile:
        """With the memory and the microphone that the board has."""
        return replace(self.named.as_measured(self.free_bytes), pins=self.pins or self.named.pins)


def identify(link: Link, board: str | None = None) -> Identity:
    link.run(_DESCRIBE)
    name, version, mpy, machine, platform, free_bytes = link.call("describe")
    settings = {}
    with contextlib.suppress(BoardError, ValueError, TypeError):
        settings = dict(json.loads(link.call("read_text", SETTINGS)))
    release = ".".join(map(str, version))
    found = profiles.identify(machine)
    if found and name == "micropython":
        _check_release(found, release)
    arch = check_interpreter(name, version, mpy)
    profile: profiles.Profile | None
    if board:
        profile = profiles.load(board)
        if misfit := _misfit(profile, found, machine, platform, arch):
            raise HarkletError(f"--board {board} {misfit}")
    else:
        before = _remembered(settings)
        profile = (
            before if before and not _misfit(before, found, machine, platform, arch) else found
        )
        if not profile:
            raise HarkletError(
                f"there is no profile for '{machine}'; name the nearest with --board: "
                f"{', '.join(profiles.names())}; or give a .toml file of your own"
            )
    _check_release(profile, release)
    return Identity(profile, machine, release, arch, free_bytes, settings)


def to_remember(profile: profiles.Profile) -> dict[str, Any]:
    """For the settings. The board keeps a user's own profile whole, as its file may move."""
    return {"board": profile.name, "profile": None if profile.is_shipped else vars(profile)}


def _remembered(settings: dict[str, Any]) -> profiles.Profile | None:
    if settings.get("board") in profiles.names():
        return profiles.load(settings["board"])
    try:
        return profiles.Profile(**settings["profile"])
    except (KeyError, TypeError, ValueError):
        return None


def _check_release(profile: profiles.Profile, release: str) -> None:
    present, oldest = ([*map(int, each.split("."))] for each in (release, profile.micropython))
    if _OLDEST <= tuple(present) < tuple(oldest):
        raise HarkletError(
            f"the board runs MicroPython {release}, and on the {profile.title} Harklet needs "
            f"{profile.micropython} or newer; install it from micropython.org/download"
        )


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


def _misfit(
    wanted: profiles.Profile, found: profiles.Profile | None, machine: str, platform: str, arch: str
) -> str | None:
    """Why a profile cannot be for the attached board, which calls itself `found`'s."""
    if found and (found.port, found.arch) != (wanted.port, wanted.arch):
        return (
            f"has the architecture {wanted.arch}, but the board attached is a "
            f"{found.title} ({found.arch}); leave out --board"
        )
    if found or platform == "linux":  # which is the virtual board
        return None
    if _PORTS.get(platform, platform) != wanted.port:
        return (
            f"is for MicroPython's {wanted.port} port, but '{machine}' runs "
            f"{platform}; choose a board with the same architecture"
        )
    if platform == "esp32" and arch != wanted.arch:  # and so another clock
        return f"has the architecture {wanted.arch}, but '{machine}' has {arch}; choose another"
    return None
