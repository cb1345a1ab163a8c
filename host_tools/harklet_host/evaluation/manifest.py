"""Manifests: one JSON object for each recording, with what is known of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_text

_EXAMPLE = '{"audio": "a.wav", "text": "lights on"}'
# Between objects: also comments, and the brackets and commas of a list saved as one JSON array.
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a]|(?:#|//).*)*")


@dataclass(frozen=True)
class Entry:
    """`labelled`: the line has an intent, which is None where nothing may be recognised.

    `slots`, `text` and `speaker` are None where the line does not tell.
    """

    audio: Path
    text: str | None = None
    speaker: str | None = None
    intent: str | None = None
    slots: dict[str, Any] | None = None
    labelled: bool = False
    where: str = ""  # file:line, for messages


def read(path: FilePath) -> list[Entry]:
    """Read a manifest, or a folder's manifest.jsonl. Audio paths are relative to its folder."""
    file = Path(path) / "manifest.jsonl" if Path(path).is_dir() else Path(path)
    entries = [_entry(fields, file.parent, f"{file}:{line}") for line, fields in _objects(file)]
    if not entries:
        raise HarkletError(f"{file} lists no recordings; each line should be like {_EXAMPLE}")
    return entries


def _objects(path: FilePath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON lines file, with the line on which it starts."""
    text = read_text(path)
    decoder = json.JSONDecoder(parse_float=_number)
    at, line, counted = 0, 1, 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        line += text.count("\n", counted, at)
        counted = at
        if text[at] != "{":
            raise HarkletError(f"{path}:{line}: expected a JSON object, like {_EXAMPLE}")
        try:
            fields, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise HarkletError(
                f"{path}:{error.lineno}:{error.colno}: this is not JSON ({error.msg}); "
                f"each line should be like {_EXAMPLE}"
            ) from error
        except RecursionError:
            raise HarkletError(f"{path}:{line}: this line is nested too deeply") from None
        yield line, fields


def _number(text: str) -> float:
    """A spreadsheet writes 75 as 75.0."""
    return int(float(text)) if float(text).is_integer() else float(text)


def _entry(written: dict[str, Any], folder: Path, where: str) -> Entry:
    fields = {key.strip().lower(): value for key, value in written.items()}

    def text_of(key: str) -> str | None:
        value = fields.get(key)
        if isinstance(value, list | dict):
            raise HarkletError(f'{where}: "{key}" should be text in double quotes')
        return None if value is None else str(value).strip()

    audio, slots = text_of("audio"), fields.get("slots")
    if not audio:
        raise HarkletError(f'{where}: there is no "audio"; each line should be like {_EXAMPLE}')
    if not audio.isprintable() and not (folder / audio).exists():
        raise HarkletError(f"{where}: {audio!r} has a lone backslash; write / between folders")
    if not isinstance(slots, dict | None):
        raise HarkletError(f'{where}: "slots" should be like {{"room": "kitchen"}}')
    return Entry(
        audio=folder / audio.replace("\\", "/"),
        text=text_of("text"),
        speaker=text_of("speaker"),
        intent=text_of("intent") or None,
        slots=slots,
        labelled="intent" in fields,
        where=where,
    )
