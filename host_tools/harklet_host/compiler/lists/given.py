"""Names that are given on the host, and put into a table by the board's own code."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from harklet.lists.filling import fill
from harklet.lists.list_format import FIRST_NAME, LIST_LABELS
from harklet.meaning import ALIKE
from harklet.table import Table, table_format
from harklet_host import files
from harklet_host.compiler import profiles
from harklet_host.compiler.lists.layout import count_cells
from harklet_host.compiler.room import needed_bytes
from harklet_host.errors import HarkletError
from harklet_host.model.container import pack, to_json, unpack

Sounds = Mapping[str, str | Sequence[str]]  # by name

_MAX_FILE_BYTES = 1_000_000
# A bullet, numbering or a comment.
_NOT_A_NAME = re.compile(r"^([-*\u2022]|\d+[.)])\s+|^(#(?!\d)|//).*")


def read_lists(
    paths: Iterable[tuple[str, files.FilePath]],
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Each list's names, and their sounds. A line is a name, or `Siobhan = shiv awn | shivon`."""
    lists: dict[str, list[str]] = {}
    sounds: dict[str, list[str]] = {}
    for list_name, path in paths:
        names = lists.setdefault(list_name, [])
        for line in _lines(path):
            name, _, ways = map(str.strip, line.partition("="))
            names.append(name)
            if ways:
                own = (way.strip(' \t";\u201c\u201d') for way in ways.split("|"))
                sounds.setdefault(name, []).extend(own)
    return lists, sounds


def _lines(path: files.FilePath) -> list[str]:
    text = files.decode_text(files.read_bytes(path, _MAX_FILE_BYTES), path)
    lines = [own for line in text.split("\n") if (own := _NOT_A_NAME.sub("", line.strip()))]
    if len(lines) == 1 and len(re.findall("[,;|]", lines[0].partition("=")[0])) > 1:
        raise HarkletError(f"{path} has all its names on one line; put one on each")
    is_table = Path(path).suffix.lower() in (".csv", ".tsv") and re.search("[,;]", text)
    if is_table or any("\t" in line and "=" not in line for line in lines):
        raise HarkletError(f"{path} has columns; save just the names, one on each line")
    if re.match(r'\s*(BEGIN:VCARD|[\[{]\s*["{])', text):
        raise HarkletError(f"{path} is not a plain list; save just the names, one on each line")
    return lines


def with_names(
    table: bytes, lists: Mapping[str, Iterable[str]], sounds: Sounds | None = None
) -> bytes:
    """The table as it would be after a `set_list` for each of the `lists`."""
    if not lists:
        return table
    filled = Table(table)
    known = filled.grammar.get("lists", {})
    for name, names in lists.items():
        try:
            fill(filled, name, names, sounds)
        except (ValueError, TypeError) as error:
            if name in known:
                raise HarkletError(f"the list {name}: {error}") from error
            raise HarkletError(f"{error}. Its lists: {', '.join(known) or 'none'}") from error
    changed = (table_format.GRAMMAR, table_format.PAGE, table_format.LABELS)
    return pack(
        [
            *(section for section in unpack(table) if section[0] not in changed),
            (
                table_format.GRAMMAR,
                to_json(
                    filled.grammar
                    | {
                        "cells": count_cells(filled.pages),
                        "intents": list(filled.grammar["intents"]),
                    }
                ),
            ),
            *((tag, bytes(section)) for tag in changed[1:] for section in filled.sections(tag)),
        ]
    )


def with_files(
    table: bytes,
    paths: Iterable[tuple[str, files.FilePath]],
    board: str,
    report: Callable[[str], None] = lambda line: None,
) -> bytes:
    """The same, from each list's file. `report` is told of a list that stays empty."""
    filled = with_names(table, *read_lists(paths))
    profile = profiles.load(board)
    if len(filled) > len(table) and (needed := needed_bytes(filled)) > profile.max_table_bytes:
        raise HarkletError(
            f"with those names the table needs {needed:,} bytes, and the board "
            f"{profile.name} has {profile.max_table_bytes:,}; give fewer"
        )
    for line in hints_for_empty(names_in(Table(filled))):
        report(line)
    return filled


def groups_in(table: Table, name: str) -> list[list[str]]:
    """For each label of that list, the names that share it."""
    first = table.grammar["lists"][name][0] * LIST_LABELS
    texts = (table.label(number)[0] for number in range(first + FIRST_NAME, first + LIST_LABELS))
    return [text.split(ALIKE) for text in texts if text]


def names_in(table: Table) -> dict[str, list[str]]:
    """By list."""
    return {
        name: sorted({each for group in groups_in(table, name) for each in group})
        for name in table.grammar.get("lists", ())
    }


def hints_for_empty(lists: Mapping[str, Sequence[str]]) -> list[str]:
    return [
        f"<LIST:{name}> has no names here. Give some with --list {name}=FILE, one on each line."
        for name, names in lists.items()
        if not names
    ]
