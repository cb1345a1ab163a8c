"""Loads a table, and refuses one that is damaged or that a kernel could not safely read."""

import io
import json
import struct
from binascii import crc32

from . import layout, nodes
from .kernels.validate import sweep
from .portable import address, allocate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    Entry = tuple[bytes, int, int, int]  # as layout.ENTRY


class TableError(ValueError):
    """The file is not a table that this firmware can use. The message says why."""


def _require(sound: object, part: str) -> None:
    if not sound:
        raise TableError("damaged (" + part + ")")


def read_directory(file: "BinaryIO") -> "list[Entry]":
    length = file.seek(0, 2)
    file.seek(0)
    header = file.read(layout.HEADER_BYTES)
    if len(header) < layout.HEADER_BYTES or header[:4] != layout.MAGIC:
        raise TableError("not made by harklet")
    _, version, count, checksum = struct.unpack(layout.HEADER, header)
    if version != layout.VERSION:
        raise TableError(f"format version {version}, but this harklet reads {layout.VERSION}")
    _require(count <= layout.MAX_SECTIONS, "header")
    end = layout.HEADER_BYTES + count * layout.ENTRY_BYTES
    entries = []
    if end <= length:
        directory = file.read(count * layout.ENTRY_BYTES)
        _require(crc32(directory) == checksum, "directory's checksum")
        for at in range(0, len(directory), layout.ENTRY_BYTES):
            tag, offset, size, checksum = struct.unpack_from(layout.ENTRY, directory, at)
            _require(offset == end and 0 < size <= layout.MAX_SECTION, "directory")
            entries.append((tag, offset, size, checksum))
            end += size
    if end > length:
        raise TableError(f"cut short at {length} bytes")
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
    raise TableError("holds no " + ("model" if tag == layout.MODEL else "grammar"))


class Table:
    """A model and a graph, from a file's path or its bytes.

    `keep` is an earlier table, whose model's buffers are shared if it is the same model.
    """

    def __init__(self, path: "str | bytes", keep: "Table | None" = None) -> None:
        try:
            with io.BytesIO(path) if isinstance(path, bytes) else open(path, "rb") as file:
                self._read(file, keep)
            self._check_graph(self._count_labels())
        except TableError:
            raise
        except (ValueError, KeyError, TypeError, IndexError):
            raise TableError("damaged (its description)") from None

    def sections(self, tag: bytes) -> list[bytearray]:
        return [section for entry, section in self._sections if entry[0] == tag]

    def label(self, number: int) -> "Any":
        """A WORD's [text, actions], or an END's [intent, actions, flags]."""
        for section in self._labels:
            count = struct.unpack_from("<H", section, 0)[0]
            if number < count:
                start, end = struct.unpack_from("<HH", section, 2 + 2 * number)
                return json.loads(bytes(memoryview(section)[start:end]))
            number -= count
        raise IndexError("no such label")

    def _read(self, file: "BinaryIO", keep: "Table | None") -> None:
        entries = read_directory(file)
        self.model: dict[str, Any] = _read_json(file, entries, layout.MODEL)
        self.grammar: dict[str, Any] = _read_json(file, entries, layout.GRAMMAR)
        shared = {}
        if keep and keep.model["hash"] == self.model["hash"]:
            shared = {(entry[0], entry[2], entry[3]): kept for entry, kept in keep._sections}
        self._sections: list[tuple[Entry, bytearray]] = []
        # Largest first, while the heap still has large blocks.
        for entry in sorted(entries, key=lambda entry: -entry[2]):
            if entry[0] not in (layout.MODEL, layout.GRAMMAR):
                kept = shared.get((entry[0], entry[2], entry[3]))
                self._sections.append((entry, read_section(file, entry) if kept is None else kept))
        self._sections.sort(key=lambda pair: pair[0][1])
        self.pages = self.sections(layout.PAGE)
        self._labels = self.sections(layout.LABELS)

    def _count_labels(self) -> int:
        total = 0
        for section in self._labels:
            count = section[0] | section[1] << 8
            _require(4 + 2 * count <= len(section), "labels")
            total += count
        _require(total <= nodes.MAX_LABELS, "labels")
        return total

    def _check_graph(self, labels: int) -> None:
        senones, intents = self.model["senones"], len(self.grammar["intents"])
        cells = ((len(self.pages) - 1) << nodes.PAGE_SHIFT) + len(self.pages[-1]) // 4
        _require(cells == self.grammar["cells"] <= nodes.MAX_CELLS, "graph's size")
        _require(isinstance(senones, int) and 0 < senones < 65536, "senones")
        _require(not any(memoryview(self.pages[0])[:4]), "graph")
        bounds = allocate(18 * 4)
        # In the order of the kinds.
        limits = (senones, senones, 1, 2, 1, labels, intents, labels, cells, 1)
        struct.pack_into("<10I", bounds, 0, *limits)
        size = len(self.pages) << (nodes.PAGE_SHIFT - 3)
        settled, found = allocate(size), allocate(size)
        for _ in range(nodes.MAX_RUN + 1):
            unsettled = 0
            for number, page in enumerate(self.pages):
                _require(len(page) % 4 == 0 and len(page) <= 4 << nodes.PAGE_SHIFT, "page")
                struct.pack_into("<II", bounds, 16 * 4, number << nodes.PAGE_SHIFT, len(page) // 4)
                count = sweep(address(page), address(bounds), address(settled), address(found))
                _require(count >= 0, "a node of the graph")
                unsettled += count
            if not unsettled:
                break
            settled, found = found, settled
        _require(not unsettled, "an arc of the graph")
        for entry in (self.grammar["start"], self.grammar["anywhere"]):
            _require(0 <= entry < cells and found[entry >> 3] >> (entry & 7) & 1, "entry node")
