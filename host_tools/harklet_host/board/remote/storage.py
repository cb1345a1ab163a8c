"""Runs on the board: its side of copying files. Paths are relative to its root."""

# mypy: ignore-errors

import binascii
import hashlib
import os
import sys

_FOLDER = 0x4000


def _hex(hasher: object) -> str:
    return binascii.hexlify(hasher.digest()).decode()


def _chunks(path: str, size: int) -> object:
    with open(path, "rb") as file:
        while chunk := file.read(size):
            yield chunk


def digests(paths: list) -> list:
    """The SHA-256 of each file; None where there is none."""
    found = []
    for path in paths:
        hasher = hashlib.sha256()
        try:
            for chunk in _chunks(path, 1024):
                hasher.update(chunk)
            found.append(_hex(hasher))
        except OSError:
            found.append(None)
    return found


def chunk_digests(path: str, size: int) -> list:
    if head(path, 1) is None:
        return []
    return [_hex(hashlib.sha256(chunk))[:12] for chunk in _chunks(path, size)]


def head(path: str, size: int) -> bytes | None:
    """How a file begins; empty for a folder, and None if there is nothing."""
    try:
        if os.stat(path)[0] & _FOLDER:
            return b""
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return None


def is_folder(path: str) -> bool:
    return head(path, 1) is not None and bool(os.stat(path)[0] & _FOLDER)


def files_in(folder: str, ending: str = "") -> list:
    found = []
    if head(folder, 1) is not None:
        for entry in os.ilistdir(folder):
            path = folder + "/" + entry[0]
            if entry[1] & _FOLDER:
                found += files_in(path, ending)
            elif path.endswith(ending):
                found.append(path)
    return found


def make_folders(folders: list) -> None:
    for folder in folders:
        if not is_folder(folder):
            os.mkdir(folder)


def remove(path: str) -> None:
    """With all that is in it, if it is there."""
    if is_folder(path):
        for name in os.listdir(path):
            remove(path + "/" + name)
        os.rmdir(path)
    elif head(path, 1) is not None:
        os.remove(path)


def free_space() -> tuple:
    """The size of a block, and how many are free."""
    numbers = os.statvfs(os.getcwd())
    return numbers[0], numbers[3]


def begin(path: str) -> None:
    global _file
    _file = open(path, "wb")  # noqa: SIM115


def append(encoded: str) -> None:
    _file.write(binascii.a2b_base64(encoded))


def append_from(path: str, at: int, size: int) -> None:
    with open(path, "rb") as source:
        source.seek(at)
        _file.write(source.read(size))


def end() -> None:
    _file.close()


def send(path: str) -> None:
    for chunk in _chunks(path, 1024):
        sys.stdout.buffer.write(chunk)


def run_script(path: str) -> bool:
    script = head(path, -1)
    if script:
        exec(script, {})
    return bool(script)
