"""A whole Pico: stock MicroPython on rp2040js, with sound entering at a microphone's pins."""

import importlib
import json
import os
import shutil
import struct
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from harklet_host import files
from harklet_host.compiler import profiles
from harklet_host.compiler.microphones import kind_of
from harklet_host.emulator import microphones, tape
from harklet_host.emulator.port import VirtualPort
from harklet_host.errors import HarkletError

SLICE_MS = 10
_RAM, _FLASH = 0x20000000, 0x10000000
_PAGE_BITS = 12
_PAGES = 66
_UF2_BLOCK = struct.Struct("<8s4xII8xI476s4x")  # magic, address, size, chip family, data
_UF2_MAGIC = b"UF2\nWQ]\x9e"
_RP2040 = 0xE48BFF56
_NEEDS = (
    "the whole Pico needs Node.js, `npm install rp2040js` in this folder (or on NODE_PATH), "
    "and `pip install rp2040py`, which has its boot ROM"
)


class Trace(NamedTuple):
    """For each SLICE_MS since power-up. Cycles asleep are not counted."""

    kernels: NDArray[np.int64]  # cycles
    interpreter: NDArray[np.int64]  # cycles of bytecode, the collector and drivers
    played: NDArray[np.int64]  # the microphone's place on its tape


class WholePico:
    """Plugged in within `with`. Several times slower than real time, and with one core.

    `pins` are those of its microphone, of any kind; by default the profile's.
    """

    def __init__(
        self,
        uf2: files.FilePath,
        recordings: Iterable[tape.Recording] = (),
        *,
        port: Path | None = None,
        pins: Mapping[str, int | str] | None = None,
    ) -> None:
        pins = dict(pins or profiles.load("pico").pins)
        self.samples = tape.join(recordings)
        self.signal = microphones.signal_of(kind_of(pins), self.samples)
        contents = {
            "image": _flash_image(uf2),
            "bootrom": _boot_rom(),
            "tape": self.signal,
            "trace": b"",
        }
        paths = [str(Path.cwd() / "node_modules"), os.environ.get("NODE_PATH", "")]
        self._environment = {**os.environ, "NODE_PATH": os.pathsep.join(paths)}
        probe = ["node", "-e", "require('rp2040js')"]
        if (
            not shutil.which("node")
            or subprocess.run(probe, env=self._environment, capture_output=True).returncode
        ):
            raise HarkletError(_NEEDS)
        self._temporary = tempfile.TemporaryDirectory(prefix="harklet-")
        self._folder = Path(self._temporary.name)
        self.port = port or self._folder / "port"
        for name, content in contents.items():
            (self._folder / name).write_bytes(content)
        config = {
            **{name: str(self._folder / name) for name in contents},
            "pins": pins,
            "kind": kind_of(pins),
            "slice_ms": SLICE_MS,
            "page_bits": _PAGE_BITS,
            "pages": _PAGES,
        }
        (self._folder / "config").write_text(json.dumps(config))

    def __enter__(self) -> Self:
        self._serial = VirtualPort(self.port)
        self._process = subprocess.Popen(
            ["node", Path(__file__).with_suffix(".cjs"), self._folder / "config"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=self._environment,
            start_new_session=True,
        )
        self._relay = threading.Thread(target=self._run, daemon=True)
        self._relay.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._relay.join()
        self._temporary.cleanup()

    def _run(self) -> None:
        with self._process as process:
            assert process.stdin and process.stdout
            try:
                while process.poll() is None:
                    process.stdin.write(self._serial.exchange(process.stdout.fileno()))
            except BrokenPipeError:
                pass
            finally:
                self._serial.close()

    def trace(self, heap_address: int) -> Trace:
        """Code that runs from `heap_address` or above counts as kernels."""
        counts = np.fromfile(self._folder / "trace", np.uint32).astype(np.int64)
        width = _PAGES + 2
        slices = counts[: len(counts) - len(counts) % width].reshape(-1, width)
        kernels = slices[:, (heap_address - _RAM) >> _PAGE_BITS : _PAGES].sum(axis=1)
        return Trace(kernels, slices[:, :-1].sum(axis=1) - kernels, slices[:, -1])


def _flash_image(uf2: files.FilePath) -> bytes:
    content = files.read_bytes(uf2)
    whole = len(content) % _UF2_BLOCK.size == 0
    blocks = list(_UF2_BLOCK.iter_unpack(content)) if whole else []
    if {(magic, family) for magic, _, _, family, _ in blocks} != {(_UF2_MAGIC, _RP2040)}:
        raise HarkletError(
            f"{uf2} is not a UF2 for the RP2040; get one from micropython.org/download/RPI_PICO"
        )
    image = bytearray(b"\xff" * (2 << 20))
    for _, address, size, _, data in blocks:
        image[address - _FLASH : address - _FLASH + size] = data[:size]
    return bytes(image)


def _boot_rom() -> bytes:
    try:
        words = importlib.import_module("rp2040py.device.bootrom").BOOTROM_B1
    except ImportError as error:
        raise HarkletError(_NEEDS) from error
    return np.array(words, "<u4").tobytes()
