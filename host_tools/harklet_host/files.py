"""Reading users' files, and writing files that are never left half-written."""

import errno
import json
import os
from pathlib import Path

from harklet_host.errors import HarkletError

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath, limit: int | None = None) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(-1 if limit is None else limit + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    if limit is not None and len(data) > limit:
        raise HarkletError(f"{path} is larger than the limit of {limit:,} bytes; use part of it")
    return data


def unreadable(path: FilePath, error: OSError) -> HarkletError:
    cures = {errno.ENOENT: "; check its name and folder", errno.EISDIR: "; name a file in it"}
    return HarkletError(f"cannot read {path}: {error.strerror}{cures.get(error.errno or 0, '')}")


def read_text(path: FilePath) -> str:
    return decode_text(read_bytes(path), path)


def decode_text(data: bytes, path: FilePath) -> str:
    """Unicode text, with or without a byte-order mark. Every line ends in a bare newline."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and 0 in data:
            raise HarkletError(
                f"{path} is not a text file; check the order of the files, or save it as plain text"
            ) from error
        line = data.count(b"\n", 0, error.start) + 1
        raise HarkletError(f"{path}:{line}: this is not UTF-8 text; save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: FilePath, data: bytes, *, overwrite: bool = True) -> None:
    """After a failure or Ctrl-C, `path` holds what it held before. Missing folders are made."""
    target = Path(os.path.realpath(path))
    if not overwrite and target.exists():
        raise HarkletError(f"{path} already exists; choose another name, or delete it first")
    partial = target.parent / _partial_name(target)
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def check_writable(path: FilePath) -> None:
    """Refuses, before long work, what `write_atomically` would refuse after it. Leaves nothing."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target) or not os.path.basename(path):
        raise HarkletError(f"{path} is a folder; give the name of a file")
    if os.path.exists(path) and not os.path.isfile(path):
        return  # a device or a pipe
    folder = next(filter(os.path.exists, target.parents), target.parent)
    try:
        (trial := folder / _partial_name(target)).touch()
        trial.unlink()
    except OSError as error:
        raise _unwritable(path, error) from error


def _partial_name(target: Path) -> str:
    return f".{target.name}.{os.getpid()}.partial"


def _unwritable(path: FilePath, error: OSError) -> HarkletError:
    return HarkletError(f"cannot write {path}: {error.strerror}")
