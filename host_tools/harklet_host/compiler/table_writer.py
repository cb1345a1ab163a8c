"""Joins a model's sections and a graph into a table."""

import itertools
import json
import struct
from collections.abc import Iterator, Mapping, Sequence

from harklet import meaning
from harklet.lists.list_format import LIST_SECTIONS, SECTION_LABELS
from harklet.table import table_format
from harklet_host.compiler.graph.ties import NO_TIES
from harklet_host.errors import HarkletError
from harklet_host.model.container import Section, pack, to_json


def write_table(
    model: Sequence[Section],
    grammar: Mapping[str, object],
    pages: Sequence[bytes],
    labels: Sequence[bytes],
    ties: bytes = NO_TIES,
) -> bytes:
    description = to_json(grammar)
    if len(description) > table_format.MAX_SECTION:
        raise HarkletError(
            f"the intents' names take {len(description):,} bytes, and the limit is "
            f"{table_format.MAX_SECTION:,}; make the phrases the values of a slot in one intent"
        )
    lists = grammar.get("lists", {})
    assert isinstance(lists, dict)
    batches = [[b""] * SECTION_LABELS] * LIST_SECTIONS * len(lists) + [
        *_batches(list(_compacted(labels)))
    ]
    return pack(
        [
            *model,
            (table_format.GRAMMAR, description),
            (table_format.TIES, ties),
            *((table_format.PAGE, page) for page in pages),
            *((table_format.LABELS, _label_section(batch)) for batch in batches),
        ]
    )


def _compacted(labels: Sequence[bytes]) -> Iterator[bytes]:
    """A word that differs from an earlier one only in its slot names that one, and the slot's."""
    words: dict[bytes, int] = {}
    slots: dict[str, int] = {}
    for number, label in enumerate(labels):
        short = _shortened(label)
        match json.loads(label):
            case [str(text), [[_, str(slot), *_], *_] as actions] if all(
                a[1] == slot for a in actions
            ):
                word = words.setdefault(to_json([text, [[a[0], *a[2:]] for a in actions]]), number)
                distances = number - word, number - slots.setdefault(slot, number)
                if all(distances):
                    short = min(
                        short, struct.pack("<BHH", table_format.DERIVED, *distances), key=len
                    )
        yield short


def _shortened(label: bytes) -> bytes:
    """A word with one action or none needs little JSON, unless its text could be mistaken."""
    match json.loads(label):
        case [str(text), []]:
            parts = [text]
        case [str(text), [[meaning.WORDS, str(slot)]]]:
            parts = [text, slot]
        case [str(text), [[verb, str(slot), *arguments]]]:
            parts = [text, slot, to_json([verb, *arguments]).decode()]
        case _:
            return label
    is_plain = not text.startswith("[") and "\t" not in "".join(parts)
    return "\t".join(parts).encode() if is_plain else label


def _batches(labels: Sequence[bytes]) -> Iterator[list[bytes]]:
    room = table_format.MAX_SECTION - 4
    batch: list[bytes] = []
    used = 0
    for label in labels:
        if len(label) + 2 > room:
            raise HarkletError(f"a word with its slots takes over {room:,} bytes; shorten it")
        if used + len(label) + 2 > room:
            yield batch
            batch, used = [], 0
        batch.append(label)
        used += len(label) + 2
    yield batch


def _label_section(labels: Sequence[bytes]) -> bytes:
    offsets = itertools.accumulate(map(len, labels), initial=4 + 2 * len(labels))
    return struct.pack(f"<{len(labels) + 2}H", len(labels), *offsets) + b"".join(labels)
