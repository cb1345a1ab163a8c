"""Changing a set of files on a board in one step.

New files are copied to a staging folder, under the paths that they are to have, and verified.
Then one rename puts a script in place that moves them home. Before that rename nothing has
changed. After it, if the power fails, `import harklet` runs the script again.
"""

import base64
import contextlib
import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import PurePosixPath
from typing import NoReturn

from tqdm import tqdm

from harklet_host.board.identity import PACKAGE
from harklet_host.board.link import BoardError, BoardLost, Link
from harklet_host.errors import HarkletError

STAGING = "lib/harklet.new"
SWITCH = f"{PACKAGE}/switch.txt"
_CHUNK = 2048
_SPARE_BLOCKS = 12  # for the folders, and for the renames
_LONGEST_NAME = 255  # bytes, on littlefs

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
for path in {moves!a}:
    once(os.rename, {staging!a} + path, {root!a} + path)
for path in {removals!a}:
    once(os.remove, {root!a} + path)
"""

Places = dict[str, str]  # where the new form of each file now is, by its path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def prepare(link: Link) -> bool:
    """Forget an interrupted flash, or finish it if it was switching over. True if it was."""
    link.define("storage.py")
    try:
        was_switching: bool = link.call("run_script", SWITCH)
    except BoardError:
        # It never can finish. Modules of two versions must not run together meanwhile.
        link.call("remove", f"{PACKAGE}/__init__.mpy")
        link.call("remove", SWITCH)
        was_switching = True
    link.call("remove", STAGING)
    return was_switching


def replace(
    link: Link,
    files: dict[str, bytes],
    removals: Iterable[str] = (),
    together: Collection[str] = (),
    approve: Callable[[Places], object] = lambda places: None,
) -> list[str]:
    """Make the board hold `files`, moved home in their order. Returns those that changed.

    `approve` sees them first, and raises to call it all off. `together` is as for `staged`.
    """
    changed = _differing(link, files)
    removals = list(removals)
    if not changed and not removals:
        return []
    root = link.call("os.getcwd").rstrip("/") + "/"
    script = _SCRIPT.format(
        moves=changed, removals=[*removals, SWITCH], root=root, staging=f"{root}{STAGING}/"
    )
    # Under another name, as `import harklet` would run it in the staging folder too.
    waiting = f"{SWITCH}.new"
    with _staged(link, files | {waiting: script.encode()}, [*changed, waiting], together) as places:
        approve(places)
        link.define("storage.py")
        link.call("make_folders", _folders_of([*changed, SWITCH]))
        link.call("os.rename", places[waiting], SWITCH)
        link.call("run_script", SWITCH)
    link.run("getattr(os, 'sync', int)()")  # a pyboard caches its flash
    return changed


def staged(
    link: Link, files: dict[str, bytes], together: Collection[str] = ()
) -> contextlib.AbstractContextManager[Places]:
    """Lend the board those of `files` that it lacks; and all of `together`, if it lacks one."""
    return _staged(link, files, _differing(link, files), together)


def _differing(link: Link, files: dict[str, bytes]) -> list[str]:
    for path in files:
        if len((name := PurePosixPath(path).name).encode()) > _LONGEST_NAME:
            raise HarkletError(
                f"the name {name[:20]}... is too long for a board, whose files' names have at "
                f"most {_LONGEST_NAME} bytes; shorten it"
            )
        if link.call("is_folder", path):
            raise HarkletError(f"the board has a folder {path} where a file must go; move it away")
    present = dict(zip(files, link.call("digests", list(files)), strict=True))
    return [path for path in files if present[path] != digest(files[path])]


@contextlib.contextmanager
def _staged(
    link: Link, files: dict[str, bytes], changed: list[str], together: Collection[str]
) -> Iterator[Places]:
    wanted = {*changed, *(together if set(together) & set(changed) else ())}
    copies = {path: f"{STAGING}/{path}" for path in files if path in wanted}
    _check_space(link, {path: len(files[path]) for path in copies})
    total = sum(len(files[path]) for path in copies)
    try:
        try:
            link.call("make_folders", _folders_of(copies.values()))
            with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
                for path, place in copies.items():
                    _copy(link, files[path], place, path, bar)
        except BoardError as error:
            full = error.reason.endswith((" 28", "ENOSPC"))
            cause = "the board's disk is full; delete files from it" if full else error.reason
            raise HarkletError(f"nothing was changed, as copying failed: {cause}") from error
        yield {path: path for path in files} | copies
    except BoardLost:
        raise
    except HarkletError:
        with contextlib.suppress(HarkletError):
            link.stop_program()  # which may have filled the memory
            prepare(link)
        raise
    prepare(link)


def _folders_of(paths: Iterable[str]) -> list[str]:
    """Each before those within it."""
    return sorted({str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]})


def _check_space(link: Link, sizes: dict[str, int]) -> None:
    block, free_blocks = link.call("free_space")
    needed_blocks = sum(size // block + 1 for size in sizes.values()) + _SPARE_BLOCKS
    if sizes and needed_blocks > free_blocks:
        old = [path for path in sizes if link.call("head", path, 1) is not None]
        spare = {f"{PACKAGE}/*.mpy" if path.endswith(".mpy") else path for path in old}
        listed = ", ".join(sorted(path for path in spare if path.endswith((".mpy", ".hark"))))
        raise HarkletError(
            f"the board's disk is too full: {needed_blocks * block:,} bytes are needed and "
            f"{free_blocks * block:,} are free; delete files from it (`mpremote ls`, `mpremote rm`)"
            + f". These may go, as they are about to be replaced: {listed}"
            * bool(listed)
        )


def _copy(link: Link, content: bytes, path: str, old: str, progress: "tqdm[NoReturn]") -> None:
    """Chunks that the `old` file has already, such as a table's model, skip the cable."""
    known = dict(enumerate(link.call("chunk_digests", old, _CHUNK)))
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
