"""A list's labels: its names, and the sets of them that sound alike."""

from struct import pack_into

from ..meaning import ALIKE
from ..portable import const
from ..table.table_format import MAX_SECTION
from .cells import allocate_low
from .list_format import FIRST_GROUP, FIRST_NAME, LIST_LABELS, REFUSED, SECTION_LABELS

_REFUSAL = const(b"?\t")  # a word that fills the slot with no name


class Labels:
    def __init__(self, names: "list[str]") -> None:
        self._names = names
        self._groups: list[bytes] = []

    def of(self, numbers: bytes) -> int:
        """The label for the names that have those numbers."""
        if len(numbers) == 1:
            return FIRST_NAME + numbers[0]
        if numbers not in self._groups:
            self._groups.append(numbers)
        label = FIRST_GROUP + self._groups.index(numbers)
        if label >= LIST_LABELS:
            raise ValueError("too many of the names sound alike; give fewer")
        return label

    def sections(self) -> "list[bytearray]":
        return [self._section(first) for first in range(0, LIST_LABELS, SECTION_LABELS)]

    def _section(self, first: int) -> bytearray:
        texts = [self._text(label) for label in range(first, first + SECTION_LABELS)]
        at = 4 + 2 * SECTION_LABELS
        size = at + sum(map(len, texts))
        if size > MAX_SECTION:
            raise ValueError("too many of the names sound alike; give fewer")
        section = allocate_low(size)
        pack_into("<HH", section, 0, SECTION_LABELS, at)
        for number, text in enumerate(texts):
            section[at : at + len(text)] = text
            at += len(text)
            pack_into("<H", section, 4 + 2 * number, at)
        return section

    def _text(self, label: int) -> bytes:
        names = self._names
        if 0 <= label - FIRST_NAME < len(names):
            return _label(names[label - FIRST_NAME])
        if 0 <= label - FIRST_GROUP < len(self._groups):
            group = self._groups[label - FIRST_GROUP]
            return _label(ALIKE.join([names[number] for number in group]))
        return _REFUSAL if label == REFUSED else b""


def _label(text: str) -> bytes:
    if text[0] == "[" or "\t" in text:  # it would be taken for one with actions
        escaped = [f"\\u{ord(each):04x}" if each < " " or each in '"\\' else each for each in text]
        text = '["' + "".join(escaped) + '",[]]'
    return text.encode()
