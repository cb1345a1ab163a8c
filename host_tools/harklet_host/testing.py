"""Test your own board program on sentences or recordings, under pytest or anything else.

def test_the_lamp_goes_on():
    run = run_on_board("main.py", ["lamp.gram"], ["turn on the lamp"])
    assert run.levels(15) == [1]
"""

import ast
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from harklet_host import audio
from harklet_host.board import ports, reports, transfer
from harklet_host.board.install import install
from harklet_host.board.link import connect
from harklet_host.emulator import typed_speech
from harklet_host.emulator.mosquitto import Mosquitto as Mosquitto
from harklet_host.emulator.tape import Recording
from harklet_host.emulator.virtual import END_LINE, Input, Output, VirtualBoard
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_bytes, read_text


class ProgramError(AssertionError):
    """The board program raised an exception, hung, or would not have fitted the board."""


@dataclass
class Run:
    commands: list[dict[str, Any]] = field(default_factory=list)  # as `monitor --json` gives them
    events: list[reports.Report] = field(default_factory=list)  # what `on_event` is told
    printed: list[str] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)

    def levels(self, pin: int | str) -> list[Any]:
        """Each value that the program gave a pin: 0 or 1, or a duty from 0 to 1."""
        return [output.value for output in self.outputs if output.name == pin]


def run_on_board(
    program: FilePath | None,
    grammars: Sequence[FilePath],
    recordings: Iterable[Recording] = (),
    *,
    seconds: float | None = None,
    board: FilePath = "pico",
    model: str | None = None,
    files: Mapping[str, FilePath | bytes] | None = None,
    uart: bytes = b"",
    inputs: Iterable[Input] = (),
    i2c: Mapping[int, bytes] | None = None,
    timeout_s: float = 120,
) -> Run:
    """Flash a virtual board, play the recordings to it, and return what it did.

    program     becomes main.py; None for the one that `harklet flash` writes
    recordings  sentences as text, files or 16 kHz samples. Each has 1 s of silence before it,
                and 1.65 s after
    seconds     when to stop, by the board's clock; by default after the last recording
    files       more files for the board, by their paths on it
    uart        bytes that arrive at `machine.UART`
    inputs      (seconds, pin, level): what drives a pin from then on. An ADC reads 0 to 1
    i2c         the registers of each device, by its address
    timeout_s   real time after which the program is taken to hang
    """
    if isinstance(grammars, str | os.PathLike):
        raise HarkletError(f"give the grammars as a list: [{str(grammars)!r}]")
    recordings, for_text = typed_speech.prepare(recordings, grammars, str(board), model)
    virtual = VirtualBoard(recordings, board=board, speed=0, uart=uart, inputs=inputs, i2c=i2c)
    with virtual:
        with connect(str(virtual.port), restart=False) as link:
            install(link, grammars, main=program, board=str(board), model=model)
            transfer.replace(
                link,
                {
                    Path(path).as_posix().lstrip("/"): (
                        content if isinstance(content, bytes) else read_bytes(content)
                    )
                    for path, content in {**for_text, **(files or {})}.items()
                },
            )
        return watch_run(virtual, seconds, timeout_s)


def with_settings(program: FilePath, folder: FilePath, **settings: object) -> Path:
    """A copy of a program in that folder, with other values for some of its top-level names."""
    tree, missing = ast.parse(read_text(program)), set(settings)
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in settings:
                statement.value = ast.parse(repr(settings[name]), mode="eval").body
                missing.discard(name)
    if missing:
        raise HarkletError(f"{program} has no line that sets {', '.join(sorted(missing))}")
    copy = Path(folder, Path(program).name)
    if copy.exists() and copy.samefile(program):
        raise HarkletError(f"give another folder than that of {program}, which would be changed")
    copy.write_text(ast.unparse(tree), "utf-8")
    return copy


def watch_run(virtual: VirtualBoard, seconds: float | None = None, timeout_s: float = 120) -> Run:
    """Reset a virtual board, and collect what its main.py does."""
    run = Run()
    deadline = monotonic() + timeout_s
    virtual.halt()
    with ports.open_port(str(virtual.port)) as serial_port:
        virtual.reset(len(virtual.samples) / audio.RATE if seconds is None else seconds)
        for report in reports.read(serial_port):
            if monotonic() > deadline:
                raise ProgramError(f"the program hangs. It printed: {run.printed}")
            if report == ("print", END_LINE):
                break
            if report and report.name == "print":
                run.printed.append(report.detail)
            elif report and report.name == "command":
                run.commands.append(report.detail)
            elif report and report.name not in ("listening", "status"):
                run.events.append(report)
    if run.printed[-1:] == [""]:  # from starting END_LINE on a line of its own
        run.printed.pop()
    if reports.TRACEBACK in run.printed:
        raise ProgramError("\n".join(run.printed[run.printed.index(reports.TRACEBACK) :]))
    if failure := virtual.failure():
        raise ProgramError(failure)
    run.outputs = virtual.outputs()
    return run
