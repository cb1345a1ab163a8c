"""Virtual boards for tests, started from storage that is flashed once."""

import atexit
import contextlib
import functools
import os
import shutil
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pytest

from harklet_host import api, audio, resources
from harklet_host.board import transfer
from harklet_host.board.install import install
from harklet_host.board.link import connect
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.testing import watch_run

if not shutil.which("micropython") and not os.environ.get("CI"):
    pytest.skip("needs micropython", allow_module_level=True)

LAMP = resources.examples() / "lamp" / "lamp.gram"
HOUSE = resources.examples() / "mqtt" / "house.gram"
ON, DIM, OFF = (
    LAMP.with_name(f"{name}.flac")
    for name in ("turn_on_the_lamp", "dim_the_lamp", "switch_the_lamp_off")
)
HEATING = HOUSE.with_name("heating.flac")

_folder = tempfile.TemporaryDirectory()
atexit.register(_folder.cleanup)


@functools.cache
def table(grammar):
    """Its file."""
    path = Path(_folder.name) / f"{grammar.stem}.hark"
    path.write_bytes(api.build(grammar))
    return path


@functools.cache
def _flashed_storage():
    with VirtualBoard(speed=0) as virtual:
        with borrow(virtual) as link:
            install(link, [table(LAMP), table(HOUSE)])
        return virtual.disk.read_bytes()


@contextlib.contextmanager
def flashed(*recordings, storage=None, speed=0, **settings):
    """With lamp.hark, house.hark and the default main.py."""
    virtual = VirtualBoard(recordings, speed=speed, **settings)
    virtual.disk.write_bytes(storage or _flashed_storage())
    with virtual:
        yield virtual


def borrow(virtual):
    return connect(str(virtual.port), restart=False)


def put(virtual, files):
    with borrow(virtual) as link:
        transfer.prepare(link)
        transfer.replace(link, files)


def files_of(virtual):
    """The digest of each file, by its path."""
    with borrow(virtual) as link:
        link.define("storage.py")
        paths = [path.removeprefix("./") for path in link.call("files_in", ".")]
        return dict(zip(paths, link.call("digests", paths), strict=True))


def program(source):
    return ("import gc, time\nimport harklet\n" + textwrap.dedent(source)).encode()


def run(source, *recordings, seconds=None, files=None, **settings):
    with flashed(*recordings, **settings) as virtual:
        put(virtual, {"main.py": program(source), **(files or {})})
        return watch_run(virtual, seconds)


def intents(result):
    return [command["intent"] for command in result.commands]


def hiss(seconds):
    return np.random.default_rng(0).integers(-14, 15, round(seconds * audio.RATE), np.int16)
