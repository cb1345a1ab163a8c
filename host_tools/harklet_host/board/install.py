"""`harklet flash`: what goes on a board, and what must be left as it is."""

import functools
import itertools
import json
import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from harklet.table import Table, table_format
from harklet.table.loader import Unusable
from harklet_host import files, resources
from harklet_host.board import reports, transfer, trial, wiring
from harklet_host.board.identity import PACKAGE, SETTINGS, Identity, Pins, identify, to_remember
from harklet_host.board.link import Link
from harklet_host.compiler import profiles
from harklet_host.compiler.building import Report, build
from harklet_host.compiler.migration import is_outdated, upgraded_table
from harklet_host.errors import HarkletError
from harklet_host.toolchain import native

MAIN = "main.py"
_STARTING_S = 4  # a Pico listens within one. Some programs never say that they do
# What 0.1.0 installed. Later flashes keep their own list in the settings.
_FIRST_MODULES = ["__init__", "table", "loader", "stream", "recognizer", "network", "classic"]
_FIRST_MODULES += ["listener", "listener_async", "second_core", "capture_rp2", "capture_i2s"]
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
    """Nothing changes unless each table starts on the board, and gives the desktop's bits.

    `report` is told of warnings.
    """
    if not grammars:
        raise HarkletError("give a grammar or more")
    identity = identify(link, board)
    if transfer.prepare(link):
        identity = identify(link, board)  # the interrupted flash's settings count
    pins = wiring.choose_pins(link, identity, pins or {})
    identity = replace(identity, pins=pins)
    tables = _build_tables(grammars, identity, model, report)
    firmware = firmware_for(identity)
    _check_nothing_is_in_the_way(link, tables, firmware)
    stale = _stale_modules(link, identity, firmware, report)

    # `__init__` is moved first, as it finishes an interrupted switch, and main.py last.
    content = {f"{PACKAGE}/__init__.mpy": b"", **firmware, **tables}
    content |= _upgraded_tables(link, tables, report)
    if any("lists" in Table(table).grammar for table in tables.values()):
        content[f"{PACKAGE}/{resources.english().name}"] = resources.english().read_bytes()
    program, whose, backup = _choose_main(link, identity, main, next(iter(tables)))
    settings = identity.settings | to_remember(identity.named)
    settings |= wiring.settings_for(pins, identity.named)
    settings["modules"] = [PurePosixPath(path).stem for path in firmware]
    if program is not None:
        settings["main"] = [whose, transfer.digest(program)]
    content[SETTINGS] = json.dumps(settings).encode()
    if backup:
        content[backup] = link.call("head", MAIN, -1)
    if program is not None:
        content[MAIN] = program
    approve = functools.partial(_try_out, link, identity, tables)
    copied = transfer.replace(link, content, stale, firmware, approve)
    return Installed(identity.profile, pins, list(tables), copied, whose, backup)


def firmware_for(identity: Identity) -> dict[str, bytes]:
    unused = ["capture_check"]
    if identity.named.port == "stm32":  # it has no network, and a small disk
        unused += "home_assistant", "mqtt", "wifi"
    return {
        f"lib/{path}": code
        for path, code in native.compile_firmware(identity.arch).items()
        if wiring.is_usable(path, identity.named.port) and PurePosixPath(path).stem not in unused
    }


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
    named, profile = identity.named, identity.profile
    if named.has_psram and not profile.has_psram:
        report(
            "The board shows no PSRAM, so it gets the small model. Octal PSRAM, as on the XIAO "
            "and on modules marked R8, needs MicroPython's SPIRAM_OCT build."
        )
    elif not profile.has_psram and profile.heap_bytes < 0.9 * named.heap_bytes:
        report(
            f"Its profile has {named.heap_bytes:,} bytes of memory, and the board has "
            f"{identity.free_bytes:,} free; see what its boot.py loads."
            + " Wi-Fi keeps its share until the reset button is pressed."
            * (named.port == "esp32")
        )
    tables: dict[str, bytes] = {}
    for grammar in grammars:
        name = Path(grammar).stem + ".hark"
        if name.casefold() in map(str.casefold, tables):
            raise HarkletError(f"two grammars would both become {name}; rename one")
        tables[name] = build(grammar, profile, model, report=report)
        needed = len(tables[name]) + profile.reserved_bytes
        if needed > profile.heap_bytes:
            raise HarkletError(
                f"{name} needs {needed:,} bytes of memory, and the board has "
                f"{profile.heap_bytes:,} free; see what its boot.py loads, or use a smaller model"
            )
    return tables


def _upgraded_tables(link: Link, new: Collection[str], report: Report) -> dict[str, bytes]:
    """The board's other tables, where they are in a format that the firmware no longer reads."""
    upgraded = {}
    for path in (path.removeprefix("./") for path in link.call("files_in", ".", ".hark")):
        if path not in new and is_outdated(link.call("head", path, table_format.HEADER_BYTES)):
            old = link.fetch(f"send({path!a})", link.call("os.stat", path)[6])
            try:
                upgraded[path] = upgraded_table(old)
                report(f"{path} is brought up to the present format.")
            except Unusable as error:
                report(f"{path} is left as it is, and will not load: {error}.")
    return upgraded


def _try_out(
    link: Link, identity: Identity, tables: dict[str, bytes], places: transfer.Places
) -> None:
    """Each table that is new, or whose firmware or microphone is."""
    library = trial.library_in(places)
    same_pins = identity.profile.pins.items() <= identity.settings.get("capture", {}).items()
    for name, table in tables.items():
        if library == "lib" and same_pins and places[name] == name:
            continue
        script = trial.script_for(table, short=True)
        if stage := trial.run(link, identity.profile, library, places[name], script).wrong_stage:
            raise HarkletError(
                f"nothing was changed, as the {stage} gives other bits on this board than on this "
                "computer, and could give wrong commands. This is a fault in Harklet: please "
                "report it, with what `harklet doctor` prints"
            )
        link.stop_program()


def _stale_modules(
    link: Link, identity: Identity, firmware: dict[str, bytes], report: Report
) -> list[str]:
    """Those of earlier flashes that the firmware no longer has. Other files are the user's."""
    modules = identity.settings.get("modules", _FIRST_MODULES)
    ours = {f"{PACKAGE}/{module}.mpy" for module in modules}
    present = set(link.call("files_in", PACKAGE))
    for path in sorted(present & firmware.keys() - ours):
        report(f"{path} is replaced, as the firmware now has a module of that name.")
    return sorted(present & ours - firmware.keys())


def _check_nothing_is_in_the_way(
    link: Link, tables: dict[str, bytes], firmware: dict[str, bytes]
) -> None:
    for name in tables:
        if link.call("head", name, len(table_format.MAGIC)) not in (None, table_format.MAGIC):
            raise HarkletError(
                f"the board has a {name} that is no table; remove it, or rename the grammar"
            )
    sources = [path.removesuffix(".mpy") + ".py" for path in firmware]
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
