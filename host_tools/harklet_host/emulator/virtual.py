"""The virtual board: desktop MicroPython with a board's storage, prompts and microphone."""

import contextlib
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from harklet_host.audio import Samples
from harklet_host.board.reports import TRACEBACK
from harklet_host.compiler import microphones, profiles
from harklet_host.emulator import tape
from harklet_host.emulator.port import VirtualPort
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath
from harklet_host.toolchain import linking
from harklet_host.toolchain.kernels.machine_code import compile_kernel

END_LINE = "#virtual board stopped"
DISK_BYTES = 848 * 1024  # a Pico W's
_START = Path(__file__).parent / "inside" / "start.py"
_FILES = ("tape", "uart", "log", "sound", "failures", "state")
_RESTART, _RESTART_RAW = 10, 11  # exit statuses
_CTRL_C = b"\x03"
_RUNNING, _ASKED_TO_STOP = b"1", b"2"  # in the state file
_STOPPING_S = 1
_PYBOARD_DISK_BYTES = 112 * 1024
_OWN_BYTES = 200_000  # of the heap, for the virtual hardware's code
# By which rp2's capture exceeds the one through `machine.I2S` that stands for it.
_RING_BYTES = {microphones.I2S: 7_100, microphones.PDM: 32_000, microphones.ANALOGUE: 19_000}
_ESP32_WIFI_BYTES = 50_000  # estimated. A Pico W's radio has had its share before boot

Input = tuple[float, int | str, float]  # seconds, a pin or "wifi", and its level from then on


class Output(NamedTuple):
    seconds: float  # since the board started
    name: int | str  # a pin; or "uart", "i2c", "spi", "i2s", "speaker" or "wifi"
    value: Any  # see docs/virtual-board.md


def find_micropython() -> str:
    program = shutil.which("micropython")
    if not program:
        raise HarkletError(
            "the virtual board needs Linux or WSL on x86-64, and MicroPython 1.23 or newer as "
            "`micropython` on PATH; get it with `conda install -c conda-forge micropython`"
        )
    return program


class VirtualBoard:
    """Plugged in within `with`. Its microphone plays `recordings` in a loop.

    port     where its serial port appears; by default in a temporary folder
    disk     a file that keeps its storage; by default it starts empty
    speed    of its clock against real time; 0 is as fast as the host can
    channel  "right" is a microphone whose L/R pin is wired wrongly
    uart     bytes that arrive at `machine.UART`
    inputs   what drives the pins
    i2c      each device's registers, by its address
    """

    def __init__(
        self,
        recordings: Iterable[tape.Recording] = (),
        *,
        board: FilePath = "pico",
        port: Path | None = None,
        disk: Path | None = None,
        speed: float = 1,
        channel: str = "left",
        uart: bytes = b"",
        inputs: Iterable[Input] = (),
        i2c: Mapping[int, bytes] | None = None,
    ) -> None:
        self._program = find_micropython()
        self._profile = profiles.load(board)
        self.samples = tape.join(recordings)
        self._temporary = tempfile.TemporaryDirectory(prefix="harklet-")
        self._folder = Path(self._temporary.name)
        self.port = port or self._folder / "port"
        self.disk = disk or self._folder / "disk"
        self._settings = {
            "speed": speed,
            "channel": channel,
            "inputs": _in_order(inputs),
            "i2c": [(address, list(registers)) for address, registers in (i2c or {}).items()],
            **_hardware(self._profile),
        }
        _prepare_disk(self.disk)
        (self._folder / "tape").write_bytes(_tape_for(self._profile, self.samples))
        (self._folder / "uart").write_bytes(uart)
        self._relay: threading.Thread | None = None
        self._plugged_in = False

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *exception: object) -> None:
        self.unplug()
        self._temporary.cleanup()

    def plug_in(self) -> None:
        self._serial = VirtualPort(self.port)
        self._plugged_in = True
        self.reset()

    def unplug(self) -> None:
        """Cut the power at once. The storage stays."""
        self.halt()
        if self._plugged_in:
            self._serial.close()
            self._plugged_in = False

    def reset(self, stop_after_s: float | None = None) -> None:
        """Press the reset button. The board writes END_LINE and halts at `stop_after_s`."""
        self.halt()
        self._stop_ms = None if stop_after_s is None else 1000 * stop_after_s
        for name in ("log", "sound", "failures"):
            (self._folder / name).write_bytes(b"")
        self._powered = True
        self._relay = threading.Thread(target=self._run, daemon=True)
        self._relay.start()

    def outputs(self) -> list[Output]:
        """What programs have done with the pins since the last `reset`."""
        lines = (self._folder / "log").read_text(encoding="utf-8").splitlines()
        sound = (self._folder / "sound").read_bytes()
        entries = map(json.loads, lines)
        return [Output(at, name, _decoded(name, value, sound)) for at, name, value in entries]

    def failure(self) -> str | None:
        """What a real board would not have survived, since the last `reset`."""
        return (self._folder / "failures").read_text(encoding="utf-8").partition("\n")[0] or None

    def halt(self) -> None:
        """Stop the processor where it is, until `reset`."""
        if self._relay:
            self._powered = False
            self._relay.join()
            self._relay = None

    def _run(self) -> None:
        # The channels outlive each process, as a board's USB outlives a soft reset.
        to_board, board_input = socket.socketpair()
        from_board, board_output = os.pipe()
        with to_board, board_input, open(from_board), open(board_output, "w"):
            raw = False
            while self._powered:
                process = self._spawn(raw, board_input.fileno(), board_output)
                while self._powered and process.poll() is None:
                    received = self._serial.exchange(from_board)
                    to_board.sendall(self._interrupt(process, board_input, received))
                process.kill()
                status = process.wait()
                if self._powered and status not in (_RESTART, _RESTART_RAW):
                    os.set_blocking(board_output, False)
                    crash = f"\r\n{TRACEBACK}\r\nMicroPython died ({status})\r\n{END_LINE}\r\n"
                    with contextlib.suppress(BlockingIOError):
                        os.write(board_output, crash.encode())
                    while self._powered:  # until reset, as after a hard fault
                        self._serial.exchange(from_board)
                raw = status == _RESTART_RAW

    def _interrupt(
        self, process: subprocess.Popen[bytes], board_input: socket.socket, received: bytes
    ) -> bytes:
        """Act on a Ctrl-C, new or unread, while code runs. Returns the input left."""
        unread = b""
        with contextlib.suppress(BlockingIOError):
            unread = board_input.recv(4096, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        state = self._folder / "state"
        if _CTRL_C not in unread + received or state.read_bytes() != _RUNNING:
            return received
        with contextlib.suppress(BlockingIOError):
            received = board_input.recv(4096, socket.MSG_DONTWAIT) + received
        # The unix port raises a signal anywhere, even inside its collector, which wrecks it.
        # So the program is asked to stop at its next sleep, and signalled only if it does not.
        with state.open("r+b") as file:
            file.write(_ASKED_TO_STOP)
        deadline = time.monotonic() + _STOPPING_S
        while state.read_bytes() == _ASKED_TO_STOP and time.monotonic() < deadline:
            time.sleep(0.002)
        if state.read_bytes() == _ASKED_TO_STOP:
            state.write_bytes(_RUNNING)
            process.send_signal(signal.SIGINT)
        return received.rpartition(_CTRL_C)[2]

    def _spawn(self, raw: bool, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        (self._folder / "state").write_bytes(b"0")
        config = {
            **self._settings,
            **{name: str(self._folder / name) for name in _FILES},
            "disk": str(self.disk),
            "raw": raw,
            "stop_ms": self._stop_ms,
            "end_line": END_LINE,
            "restart": _RESTART,
            "restart_raw": _RESTART_RAW,
        }
        heap = f"heapsize={2 * self._profile.heap_bytes + _OWN_BYTES}"  # words are twice the size
        (self._folder / "config").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
        command = [self._program, "-X", heap, str(_START), str(self._folder / "config")]
        return subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stdout,
            start_new_session=True,
            env=os.environ | {"TZ": "UTC"},
        )


def _tape_for(profile: profiles.Profile, samples: Samples) -> bytes:
    if microphones.kind_of(profile.pins) != microphones.PDM:
        return tape.i2s_words(samples)
    from harklet_host.emulator.microphones import pdm_bits  # numba is slow to import

    return pdm_bits(samples)


def _hardware(profile: profiles.Profile) -> dict[str, object]:
    # The firmware takes the virtual board for an ESP32, and asks for that one's buffer.
    rings = {"rp2": _RING_BYTES[microphones.kind_of(profile.pins)], "stm32": 16_384}
    return {
        "title": profile.title,
        "machine": f"{[*profile.machines, profile.title][0]} virtual hardware",
        "port": profile.port,
        "pin_count": 30 if profile.port == "rp2" else 49,
        "clock_hz": profile.clock_hz,
        "wifi": profile.wifi,
        "disk_bytes": _PYBOARD_DISK_BYTES if profile.port == "stm32" else DISK_BYTES,
        "heap_bytes": profile.heap_bytes,
        "code_bytes": _machine_code_bytes(profile.arch),
        "ring_bytes": rings.get(profile.port),
        "is_pdm": microphones.kind_of(profile.pins) == microphones.PDM,
        "wifi_bytes": _ESP32_WIFI_BYTES * (profile.port == "esp32"),
    }


@functools.cache
def _machine_code_bytes(arch: str) -> dict[str, int]:
    """In each of the firmware's modules, on a real board."""
    return {
        f"harklet.{entry}": sum(len(compile_kernel(kernel, arch).code) for kernel in kernels)
        for entry, parts in linking.link(False).items()
        if (kernels := linking.kernels_in(parts))
    }


def _in_order(inputs: Iterable[Input]) -> list[Input]:
    try:
        given = [(float(seconds), pin, float(level)) for seconds, pin, level in inputs]
    except (TypeError, ValueError) as error:
        raise HarkletError("give the inputs as a list of (seconds, pin, level)") from error
    return sorted(given, key=lambda each: each[0])


def _decoded(name: int | str, value: Any, sound: bytes) -> Any:
    match name, value:
        case "i2c", [address, written]:
            return address, bytes.fromhex(written)
        case "spi", str():
            return bytes.fromhex(value)
        case "speaker", {"at": at, "size": size, **form}:
            return {**form, "bytes": sound[at : at + size]}
        case _, list():  # of NeoPixels
            return list(map(tuple, value))
    return value


def _prepare_disk(disk: Path) -> None:
    """Make an empty one. A board formats what it cannot mount, so other files are refused."""
    try:
        if not disk.exists():
            disk.write_bytes(b"\xff" * DISK_BYTES)
        elif disk.stat().st_size != DISK_BYTES:
            raise HarkletError(f"{disk} is not a virtual board's storage; give a new file's name")
    except OSError as error:
        raise HarkletError(f"cannot write {disk}: {error.strerror}") from error
