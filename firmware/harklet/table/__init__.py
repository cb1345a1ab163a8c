"""A table in memory: a model, a graph and its labels."""

import json
import struct

from ..meaning import WORDS
from ..portable import set_up
from . import table_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class TableError(ValueError):
    """The file is not a table that this firmware can use. The message says why."""


class Intents:
    """A sequence of (name, flags, list slots). As objects, each would take 100 bytes."""

    @set_up
    def __init__(self, described: "list[Any]") -> None:
        self._names = self._places = b""
        self._list_slots: dict[int, Sequence[str]] = {}
        for number, (name, flags, slots) in enumerate(described):
            start = len(self._names)
            self._names += name.encode()
            self._places += struct.pack("<HH", start, len(self._names)) + bytes((flags,))
            if slots:
                self._list_slots[number] = slots

    def __len__(self) -> int:
        return len(self._places) // 5

    def __getitem__(self, number: int) -> "tuple[str, int, Sequence[str]]":
        flags = self._places[5 * number + 4]  # its IndexError ends a loop over them
        start, end = struct.unpack_from("<HH", self._places, 5 * number)
        return self._names[start:end].decode(), flags, self._list_slots.get(number, ())


class Table:
    """From a file's path or its bytes, wholly validated.

    `keep` is an earlier table, whose model's buffers are shared if it is the same model.
    """

    model: "dict[str, Any]"
    grammar: "dict[str, Any]"
    _sections: dict[bytes, list[bytearray]]

    @set_up
    def __init__(self, path: "str | bytes", keep: "Table | None" = None) -> None:
        from .loader import Unusable, load

        try:
            self.model, self.grammar, self._sections = (
                load(path, keep.model["hash"], keep._sections) if keep else load(path, "", {})
            )
        except Unusable as reason:
            raise TableError(str(reason)) from None
        self.pages = self._sections[table_format.PAGE]

    def sections(self, tag: bytes) -> list[bytearray]:
        if tag not in self._sections:
            raise TableError("damaged (its model)")
        return self._sections[tag]

    def label(self, number: int) -> "Any":
        """A WORD's [text, actions], or an END's [intent, actions, flags]."""
        at = number
        for section in self._sections[table_format.LABELS]:
            count = section[0] | section[1] << 8
            if at < count:
                start, end = struct.unpack_from("<HH", section, 2 + 2 * at)
                content = memoryview(section)[start:end]
                if end > start and content[0] == table_format.DERIVED:
                    _, word, slot = struct.unpack("<BHH", content)
                    found, slot = self.label(number - word), self.label(number - slot)[1][0][1]
                    for action in found[1]:
                        action[1] = slot
                    return found
                label = str(content, "utf-8")
                if label[:1] == "[":
                    return json.loads(label)
                parts = label.split("\t")
                if len(parts) < 3:
                    return [parts[0], [[WORDS, parts[1]]] if parts[1:] else []]
                action = json.loads(parts[2])
                action.insert(1, parts[1])
                return [parts[0], [action]]
            at -= count
        raise IndexError
