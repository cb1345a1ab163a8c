"""Fetches the default speech: LibriSpeech's development and test parts, from their publisher."""

import hashlib
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import requests
from tqdm import tqdm

from harklet_host.errors import HarkletError


class Archive(NamedTuple):
    name: str
    size: int
    md5: str  # as published


PUBLISHER = "https://www.openslr.org/resources/12"
ARCHIVES = (
    Archive("dev-clean.tar.gz", 337_926_286, "42e2234ba48799c1f50f24a7926300a1"),
    Archive("dev-other.tar.gz", 314_305_928, "c8d0bcc9cca99d4f8b62fcc847357931"),
    Archive("test-clean.tar.gz", 346_663_984, "32fa31d27d2e1cad72775fee3f4849a9"),
    Archive("test-other.tar.gz", 328_757_843, "fb5a50374b501bb3bac4815ee91d3135"),
)
_TIMEOUT_SECONDS = 20
_BLOCK = 1 << 16


def by_hand() -> str:
    names = ", ".join(archive.name for archive in ARCHIVES)
    return (
        f"On any computer, download {names} from {PUBLISHER}/, unpack them into a folder, "
        "and give --corpora FOLDER"
    )


def fetch(folder: Path, agree: Callable[[str], bool]) -> None:
    """Unpacks them in `folder`, if the user will `agree`. A later call goes on where this stops."""
    left = sum(max(each.size - _size(folder / each.name), 0) for each in ARCHIVES)
    if left and not agree(
        "This needs a bank of speech, which is made once. It takes 5 GB of disk at first, and "
        f"keeps 2.5 GB.\nDownload {left / 1e6:,.0f} MB of LibriSpeech (CC BY 4.0) from {PUBLISHER}?"
    ):
        raise HarkletError(f"there is no speech bank yet. Give --yes to download it. {by_hand()}")
    folder.mkdir(parents=True, exist_ok=True)
    for archive in ARCHIVES:
        path = folder / archive.name
        if _size(path) < archive.size:
            _download(archive, path)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        if digest.hexdigest() != archive.md5:
            path.unlink()
            raise HarkletError(f"{archive.name} does not have its published checksum; try again")
        with tarfile.open(path) as packed:
            packed.extractall(folder, filter="data")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _download(archive: Archive, path: Path) -> None:
    headers = {"Range": f"bytes={_size(path)}-", "Accept-Encoding": "identity"}
    try:
        url = f"{PUBLISHER}/{archive.name}"
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply:
            reply.raise_for_status()
            with (
                path.open("ab" if reply.status_code == requests.codes.partial else "wb") as file,
                tqdm(
                    None, archive.name, archive.size, unit="B", unit_scale=True, initial=file.tell()
                ) as progress,
            ):
                for block in reply.iter_content(_BLOCK):
                    progress.update(file.write(block))
                    if file.tell() > archive.size:
                        break
    except requests.RequestException as error:
        raise HarkletError(
            f"cannot download {archive.name} ({type(error).__name__}). Check the network and run "
            f"this again; it goes on where it stopped. Or do without: {by_hand()}"
        ) from error
