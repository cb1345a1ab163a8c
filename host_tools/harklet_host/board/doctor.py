"""`harklet doctor`: what the attached board really does. Its files are left as they were."""

import platform
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from typing import NamedTuple

from harklet_host.board import sound, specimens, transfer, trial, wiring
from harklet_host.board.identity import PACKAGE, Identity, identify
from harklet_host.board.install import firmware_for
from harklet_host.board.link import BoardLost, Link
from harklet_host.compiler import building
from harklet_host.errors import HarkletError
from harklet_host.model.acoustic import Model

_SPECIMEN = "specimen.hark"
_MOST_LOAD = 0.9  # capture and the listener's loop come on top
_SAME_BITS = "the same bits as on this computer"


class Finding(NamedTuple):
    topic: str
    text: str
    is_fault: bool = False


def examine(link: Link, board: str | None = None) -> Iterator[Finding]:
    """Each finding as it is made. A check that fails does not stop the others."""
    host = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield Finding("version", f"Harklet {metadata.version('harklet')}, on {host}")
    identity = identify(link, board)
    identity = replace(identity, pins=wiring.choose_pins(link, identity, {}))
    profile = identity.profile
    yield Finding("board", f"{identity.machine}; MicroPython {identity.release}, {identity.arch}")
    yield Finding("profile", f"{profile.name}, with the {profile.model} model")
    psram = " with PSRAM" * profile.has_psram
    yield Finding("memory", f"{identity.free_bytes:,} bytes free at boot{psram}")
    transfer.prepare(link)
    block, free_blocks = link.call("free_space")
    yield Finding("disk", f"{block * free_blocks:,} bytes free")
    firmware = firmware_for(identity)
    yield _installed(link, firmware)
    checks = {
        "capture": _captures,
        "classic scorer": _classic,
        "known clip": _known_clip,
        "tables": _own_tables,
    }
    for topic, check in checks.items():
        try:
            yield from check(link, identity, firmware)
        except BoardLost:
            raise
        except HarkletError as error:
            yield Finding(topic, str(error), True)
    link.stop_program()
    works, sentence = sound.check(link, board)
    yield Finding("microphone", sentence, not works)


def _installed(link: Link, firmware: dict[str, bytes]) -> Finding:
    present = link.call("digests", list(firmware))
    if present == [*map(transfer.digest, firmware.values())]:
        return Finding("firmware", "installed, and of this version")
    if any(present):
        return Finding("firmware", f"{PACKAGE} is of another version; run `harklet flash`", True)
    return Finding("firmware", "not installed yet")


def _compare(
    link: Link, identity: Identity, firmware: dict[str, bytes], table: bytes, short: bool
) -> trial.Outcome:
    script = trial.script_for(table, short)
    with transfer.staged(link, firmware | {_SPECIMEN: table}, firmware) as places:
        library = trial.library_in(places)
        return trial.run(link, identity.profile, library, places[_SPECIMEN], script)


def _bits(topic: str, stage: str | None) -> Finding:
    wrong = f"the {stage} gives other bits than on this computer; please report this"
    return Finding(topic, wrong if stage else _SAME_BITS, bool(stage))


def _captures(link: Link, identity: Identity, firmware: dict[str, bytes]) -> Iterator[Finding]:
    yield _bits("capture", None if trial.captures_agree(link, identity.arch) else "capture")


def _classic(link: Link, identity: Identity, firmware: dict[str, bytes]) -> Iterator[Finding]:
    outcome = _compare(link, identity, firmware, specimens.classic_table(), short=True)
    yield _bits("classic scorer", outcome.wrong_stage)


def _known_clip(link: Link, identity: Identity, firmware: dict[str, bytes]) -> Iterator[Finding]:
    profile = identity.profile
    if Model.load(profile.model).size_bytes > profile.max_table_bytes:
        yield Finding("known clip", "left out, as the model does not fit this board")
        return
    table = building.build(specimens.lamp(), profile, profile.model)
    outcome = _compare(link, identity, firmware, table, short=False)
    yield _bits("network scorer", outcome.wrong_stage)
    said = ", ".join(f'"{text}"' for text in outcome.heard) or "nothing"
    yield _cost("known clip", outcome, f"heard {said}; ")


def _own_tables(link: Link, identity: Identity, firmware: dict[str, bytes]) -> Iterator[Finding]:
    """As they are installed. Another version's firmware may have no means to be tried."""
    if _installed(link, firmware).is_fault:
        return
    names = sorted(name for name in link.call("os.listdir") if name.endswith(".hark"))
    script = trial.Script(trial.blocks_of_clip(short=False), [], [])
    for name in names if link.call("is_folder", PACKAGE) else []:
        try:
            yield _cost(name, trial.run(link, identity.profile, "lib", name, script))
        except BoardLost:
            raise
        except HarkletError as error:
            yield Finding(name, str(error), True)


def _cost(topic: str, outcome: trial.Outcome, before: str = "") -> Finding:
    text = (
        f"{before}load {outcome.load:.2f}, and {outcome.worst_load:.2f} at worst; "
        f"{outcome.free_bytes:,} bytes left"
    )
    is_slow = outcome.load > _MOST_LOAD
    return Finding(topic, text + ". It cannot keep up: try a smaller model" * is_slow, is_slow)
