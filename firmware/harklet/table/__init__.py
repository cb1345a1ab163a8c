"""A table in memory: a model, a graph and its labels."""

import json
import struct

from ..meaning import WORDS
from ..portable import set_up
from . import table_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class TableError(ValueError):
    """The file is not a table that this firmware can use. The message says why."""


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
