"""`harklet flash`: what goes on a board, and what must be left as it is."""

import itertools
import json
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harklet.table import Table, table_format
from harklet_host import files, resources
from harklet_host.board import reports, transfer, wiring
from harklet_host.board.identity import PACKAGE, SETTINGS, Identity, Pins, identify
from harklet_host.board.link import Link
from harklet_host.compiler import profiles
from harklet_host.compiler.building import Report, build
from harklet_host.errors import HarkletError
from harklet_host.toolchain import native

MAIN = "main.py"
_STARTING_S = 4  # a Pico listens within one. Some programs never say that they do
_DEFAULT_MAIN = """\
# `harklet flash` wrote this file. Once you change it, it is yours, and is left alone.
import harklet

for command in harklet.listen({table!a}):
    pass  # `harklet monitor` shows each command
"""


@dataclass(frozen=True)
class Installed:
    profile: profiles.Profile
    pins: Pins
    tables: list[str]
    copied: list[str]
    main: str  # whose it now is: "default", "given" or "kept"
    backup: str | None  # where the main.py that `main` replaced now is


def install(
    link: Link,
    grammars: Sequence[files.FilePath],
    *,
    main: files.FilePath | None = None,
    board: str | None = None,
    model: str | None = None,
    pins: Pins | None = None,
    report: Report = lambda line: None,
) -> Installed:
    """Every check comes before the first byte is copied. `report` is told of warnings."""
    if not grammars:
        raise HarkletError("give a grammar or more")
    identity = identify(link, board)
    if transfer.prepare(link):
        identity = identify(link, board)  # the interrupted flash's settings count
    pins = wiring.choose_pins(link, identity, pins or {})
    tables = _build_tables(grammars, identity, model, report)
    firmware = {
        f"lib/{path}": code
        for path, code in native.compile_firmware(identity.arch).items()
        if wiring.is_usable(path, identity.profile.port)
    }
    installed = link.call("files_in", PACKAGE)
    _check_nothing_is_in_the_way(link, tables, installed)

    if any("lists" in Table(table).grammar for table in tables.values()):
        firmware[f"{PACKAGE}/{resources.english().name}"] = resources.english().read_bytes()

    # `__init__` is moved first, as it finishes an interrupted switch, and main.py last.
    content = {f"{PACKAGE}/__init__.mpy": b"", **firmware, **tables}
    program, whose, backup = _choose_main(link, identity, main, next(iter(tables)))
    settings = {**identity.settings, "board": identity.profile.name}
    settings |= wiring.settings_for(pins, identity.profile)
    if program is not None:
        settings["main"] = [whose, transfer.digest(program)]
    content[SETTINGS] = json.dumps(settings).encode()
    if backup:
        content[backup] = link.call("head", MAIN, -1)
    if program is not None:
        content[MAIN] = program
    stale = [path for path in installed if path.endswith(".mpy") and path not in firmware]
    copied = transfer.replace(link, content, stale)
    return Installed(identity.profile, pins, list(tables), copied, whose, backup)


def startup_failure(link: Link) -> str | None:
    """Restart a board. Gives the traceback, if its main.py stops before it listens."""
    link.restart()
    deadline = time.monotonic() + _STARTING_S
    printed: list[str] = []
    while (left_s := deadline - time.monotonic()) > 0:
        try:
            line, report = reports.parse(link.read_line(left_s))
        except HarkletError:  # a program may reset the board, or put it to sleep
            break
        if report:
            break
        if line.startswith("MicroPython"):  # the prompt's banner
            _, heading, rest = "\n".join(printed).rpartition(reports.TRACEBACK)
            return heading + rest if heading else None
        printed.append(line)
    return None


def _build_tables(
    grammars: Sequence[files.FilePath], identity: Identity, model: str | None, report: Report
) -> dict[str, bytes]:
    tables: dict[str, bytes] = {}
    for grammar in grammars:
        name = Path(grammar).stem + ".hark"
        if name.casefold() in map(str.casefold, tables):
            raise HarkletError(f"two grammars would both become {name}; rename one")
        tables[name] = build(grammar, identity.profile.name, model, report=report)
        needed = len(tables[name]) + identity.profile.reserved_bytes
        if needed > identity.free_bytes:
            raise HarkletError(
                f"{name} needs {needed:,} bytes of memory, and the board has "
                f"{identity.free_bytes:,} free; see what its boot.py loads, or use a smaller model"
            )
    return tables


def _check_nothing_is_in_the_way(
    link: Link, tables: dict[str, bytes], installed: list[str]
) -> None:
    for name in tables:
        if link.call("head", name, len(table_format.MAGIC)) not in (None, table_format.MAGIC):
            raise HarkletError(
                f"the board has a {name} that is no table; remove it, or rename the grammar"
            )
    sources = [path for path in installed if path.endswith(".py")]
    for path in ("harklet", "harklet.py", "harklet.mpy", *sources):
        if link.call("head", path, 1) is not None:
            raise HarkletError(
                f"{path} on the board would be imported in place of the firmware; move it away"
            )


def _choose_main(
    link: Link, identity: Identity, main: files.FilePath | None, table: str
) -> tuple[bytes | None, str, str | None]:
    """The main.py to write, whose it is, and the name for a copy of the one it replaces."""
    [present] = link.call("digests", [MAIN])
    whose, written = identity.settings.get("main", (None, None))
    if main is None:
        if present is None or (present == written and whose == "default"):
            return _DEFAULT_MAIN.format(table=table).encode(), "default", None
        return None, "kept", None
    program = files.read_text(main).encode()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / MAIN
        source.write_bytes(program)
        native.compile_module(source, identity.arch, str(main))
    if present in (None, written, transfer.digest(program)):
        return program, "given", None
    names = (f"main.{number}.bak" for number in itertools.count(1))
    return program, "given", next(name for name in names if link.call("head", name, 1) is None)
