"""Changing a set of files on a board in one step.

New files are copied to a staging folder and verified. Then one rename puts a script in place
that moves them home. Before that rename nothing has changed. After it, if the power fails,
`import harklet` runs the script again.
"""

import base64
import contextlib
import hashlib
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NoReturn

from tqdm import tqdm

from harklet_host.board.identity import PACKAGE
from harklet_host.board.link import BoardError, Link
from harklet_host.errors import HarkletError

STAGING = "lib/harklet.new"
SWITCH = f"{PACKAGE}/switch.txt"
_CHUNK = 2048
_SPARE_BLOCKS = 8  # for the folders, and for the renames

# It may run twice. It does not ask whether a file is still there: after a power cut in a rename,
# littlefs's `stat` can miss that file's neighbour until something is written.
_SCRIPT = """\
import errno, os
def once(action, *paths):
    try:
        action(*paths)
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise
for staged, home in {moves!a}:
    once(os.rename, staged, home)
for path in {removals!a}:
    once(os.remove, path)
"""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def prepare(link: Link) -> bool:
    """Forget an interrupted flash, or finish it if it was switching over. True if finished."""
    link.define("storage.py")
    finished: bool = link.call("run_script", SWITCH)
    link.call("remove_folder", STAGING)
    return finished


def replace(link: Link, files: dict[str, bytes], removals: Iterable[str] = ()) -> list[str]:
    """Make the board hold `files`, moved home in their order. Returns those that it copied."""
    present = dict(zip(files, link.call("digests", list(files)), strict=True))
    changed = [path for path in files if present[path] != digest(files[path])]
    removals = list(removals)
    if not changed and not removals:
        return []
    staged = {path: f"{STAGING}/{number}" for number, path in enumerate(changed)}
    root = PurePosixPath(link.call("os.getcwd"))
    script = _SCRIPT.format(
        moves=[(str(root / staged[path]), str(root / path)) for path in changed],
        removals=[str(root / path) for path in (*removals, SWITCH)],
    ).encode()
    _check_space(link, [len(files[path]) for path in changed] + [len(script)])
    folders = {folder for path in (*changed, SWITCH) for folder in PurePosixPath(path).parents[:-1]}
    total = sum(len(files[path]) for path in changed) + len(script)
    try:
        link.call("make_folders", [*sorted(map(str, folders)), STAGING])
        with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as progress:
            for path in changed:
                _copy(link, files[path], staged[path], path if present[path] else None, progress)
            _copy(link, script, f"{STAGING}/switch", None, progress)
        link.call("os.rename", f"{STAGING}/switch", SWITCH)
    except BoardError as error:
        with contextlib.suppress(HarkletError):
            link.call("remove_folder", STAGING)
        full = error.reason.endswith((" 28", "ENOSPC"))
        cause = "the board's disk is full; delete files from it" if full else error.reason
        raise HarkletError(f"nothing was changed, as copying failed: {cause}") from error
    link.call("run_script", SWITCH)
    link.call("remove_folder", STAGING)
    link.run("getattr(os, 'sync', int)()")  # a pyboard caches its flash
    return changed


def _check_space(link: Link, sizes: list[int]) -> None:
    block, free_blocks = link.call("free_space")
    needed_blocks = sum(size // block + 1 for size in sizes) + _SPARE_BLOCKS
    if needed_blocks > free_blocks:
        raise HarkletError(
            f"the board's disk is too full: {needed_blocks * block:,} bytes are needed and "
            f"{free_blocks * block:,} are free; delete files from it (`mpremote ls`, `mpremote rm`)"
        )


def _copy(
    link: Link, content: bytes, path: str, old: str | None, progress: "tqdm[NoReturn]"
) -> None:
    """Chunks that the `old` file has already, such as a table's model, skip the cable."""
    known = dict(enumerate(link.call("chunk_digests", old, _CHUNK))) if old else {}
    link.call("begin", path)
    for number, at in enumerate(range(0, len(content), _CHUNK)):
        chunk = content[at : at + _CHUNK]
        if number in known and digest(chunk).startswith(known[number]):
            link.call("append_from", old, at, _CHUNK)
        else:
            link.call("append", base64.b64encode(chunk).decode())
        progress.update(len(chunk))
    link.call("end")
    if link.call("digests", [path]) != [digest(content)]:
        raise HarkletError(
            "nothing was changed, as a file came out damaged on the board; try another cable"
        )
