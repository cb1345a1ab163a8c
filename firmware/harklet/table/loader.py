"""Reads a table, and refuses one that is damaged or that a kernel could not safely read."""

import io
import json
import struct
import sys
from binascii import crc32

from ..portable import address, allocate
from . import Intents, graph_format, table_format
from .graph_checks import highest_senone, sweep
from .model_checks import is_classic, is_front_end, is_network

if sys.implementation.name == "micropython":

    def open_table(path: "str | bytes") -> "Any":
        return io.BytesIO(path) if isinstance(path, bytes) else open(path, "rb")

else:
    from ..desktop import open_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    Entry = tuple[bytes, int, int, int]  # as table_format.ENTRY
    Sections = dict[bytes, list[bytearray]]  # by tag


class Unusable(Exception):
    """Its message says why."""


def load(path: "str | bytes", kept_hash: str, kept: "Sections") -> "tuple[Any, Any, Sections]":
    """The descriptions of the model and the grammar, and the other sections.

    If the model has the hash `kept_hash`, its sections are those of `kept`.
    """
    try:
        with open_table(path) as file:
            entries = read_directory(file)
            model = _read_json(file, entries, table_format.MODEL)
            grammar = _read_json(file, entries, table_format.GRAMMAR)
            grammar["intents"] = Intents(grammar["intents"])
            sections = _read_buffers(file, entries, kept if model["hash"] == kept_hash else {})
        labels = _count_labels(sections[table_format.LABELS])
        _check_graph(grammar, model["senones"], sections, labels)
        front_end = sections.get(table_format.FRONT_END)
        is_new = front_end is not kept.get(table_format.FRONT_END)
        check_model(sections, model["senones"], is_new)
        if front_end and is_new:
            # The window is symmetric, and a kernel makes the twiddles and the order as it goes.
            front_end[:3] = [_first_half(front_end[0])]
    except (ValueError, KeyError, TypeError, IndexError, AttributeError):
        raise Unusable("damaged (its description)") from None
    return model, grammar, sections


def check_model(sections: "Sections", senones: int, with_front_end: bool = True) -> None:
    checks = {table_format.NETWORK: is_network, table_format.CLASSIC: is_classic}
    if with_front_end:
        checks[table_format.FRONT_END] = is_front_end
    for tag, is_sound in checks.items():
        _require(tag not in sections or is_sound(sections[tag], senones), "its model")


def _first_half(section: bytearray) -> bytearray:
    half = allocate(len(section) // 2)
    half[:] = section[: len(half)]
    return half


def _require(sound: object, part: str) -> None:
    if not sound:
        raise Unusable("damaged (" + part + ")")


def read_directory(file: "BinaryIO", oldest: int = table_format.VERSION) -> "list[Entry]":
    length = file.seek(0, 2)
    file.seek(0)
    header = file.read(table_format.HEADER_BYTES)
    if len(header) < table_format.HEADER_BYTES or header[:4] != table_format.MAGIC:
        raise Unusable("not made by harklet")
    _, version, count, checksum = struct.unpack(table_format.HEADER, header)
    if not oldest <= version <= table_format.VERSION:
        raise Unusable(f"format version {version}, but this harklet reads {table_format.VERSION}")
    _require(count <= table_format.MAX_SECTIONS, "header")
    end = table_format.HEADER_BYTES + count * table_format.ENTRY_BYTES
    entries = []
    if end <= length:
        directory = file.read(count * table_format.ENTRY_BYTES)
        _require(crc32(directory) == checksum, "directory's checksum")
        for at in range(0, len(directory), table_format.ENTRY_BYTES):
            tag, offset, size, checksum = struct.unpack_from(table_format.ENTRY, directory, at)
            _require(offset == end and 0 < size <= table_format.MAX_SECTION, "directory")
            entries.append((tag, offset, size, checksum))
            end += size
    if end > length:
        raise Unusable(f"cut short at {length} bytes")
    _require(end == length, "bytes after its end")
    return entries


def read_section(file: "BinaryIO", entry: "Entry") -> bytearray:
    _, offset, size, checksum = entry
    section = allocate(size)
    view = memoryview(section)
    file.seek(offset)
    file.readinto(view)
    _require(crc32(view) == checksum, "a section's checksum")
    return section


def _read_json(file: "BinaryIO", entries: "list[Entry]", tag: bytes) -> "Any":
    for entry in entries:
        if entry[0] == tag:
            return json.loads(bytes(memoryview(read_section(file, entry))))
    raise Unusable("holds no " + ("model" if tag == table_format.MODEL else "grammar"))


def _read_buffers(file: "BinaryIO", entries: "list[Entry]", kept: "Sections") -> "Sections":
    of_graph = (table_format.PAGE, table_format.TIES, table_format.LABELS)
    sections = {tag: kept[tag] for tag in kept if tag not in of_graph}
    skipped = (table_format.MODEL, table_format.GRAMMAR)
    wanted = [entry for entry in entries if entry[0] not in skipped and entry[0] not in sections]
    # Largest first, while the heap still has large blocks.
    read = {e[1]: read_section(file, e) for e in sorted(wanted, key=lambda entry: -entry[2])}
    for tag, offset, _, _ in wanted:
        sections.setdefault(tag, []).append(read[offset])
    return sections


def _count_labels(sections: list[bytearray]) -> int:
    total = 0
    for section in sections:
        count = section[0] | section[1] << 8
        _require(4 + 2 * count <= len(section), "labels")
        total += count
    _require(total <= graph_format.MAX_LABELS, "labels")
    return total


def _count_contexts(ties: bytearray, senones: int) -> int:
    contexts, bits = ties[0] | ties[1] << 8, ties[2] | ties[3] << 8
    _require(bits <= graph_format.MAX_VARIANT_BITS and contexts << bits <= 32768, "ties")
    _require(len(ties) == 6 + 4 * contexts + contexts * contexts * bits // 4, "ties")
    _require(highest_senone(address(ties)) < senones, "ties")
    return contexts


def _check_graph(grammar: "Any", senones: int, sections: "Sections", labels: int) -> None:
    intents, pages = len(grammar["intents"]), sections[table_format.PAGE]
    _require(graph_format.USUAL_TOKENS <= grammar["tokens"] <= graph_format.MAX_TOKENS, "tokens")
    cells = ((len(pages) - 1) << graph_format.PAGE_SHIFT) + len(pages[-1]) // 4
    _require(cells == grammar["cells"] <= graph_format.MAX_CELLS, "graph's size")
    _require(isinstance(senones, int) and 0 < senones < 65536, "senones")
    contexts = _count_contexts(sections[table_format.TIES][0], senones)
    _require(not any(memoryview(pages[0])[:4]), "graph")
    _require(0 <= grammar["choices"] <= labels, "labels")
    bounds = allocate(16 * 4)
    # In the order of the kinds.
    limits = (senones, senones, 1, 2, 1, labels, intents, labels, cells, 1)
    of_phones = (cells, graph_format.MAX_ARCS, contexts, 1, contexts, contexts)
    struct.pack_into("<16I", bounds, 0, *(limits + of_phones))
    size = len(pages) << (graph_format.PAGE_SHIFT - 3)
    settled, found = allocate(size), allocate(size)
    for _ in range(graph_format.MAX_RUN + 1):
        unsettled = 0
        for number, page in enumerate(pages):
            _require(len(page) % 4 == 0 and len(page) <= 4 << graph_format.PAGE_SHIFT, "page")
            first, length = number << graph_format.PAGE_SHIFT, len(page) // 4
            count = sweep(
                address(page), first, length, address(bounds), address(settled), address(found)
            )
            _require(count >= 0, "a node of the graph")
            unsettled += count
        if not unsettled:
            break
        settled, found = found, settled
    _require(not unsettled, "an arc of the graph")
    for entry in (grammar["start"], grammar["anywhere"]):
        _require(0 <= entry < cells and found[entry >> 3] >> (entry & 7) & 1, "entry node")
