"""A list's graph and labels: a prefix tree of its names' phones, with their costs pushed."""

from struct import pack_into

from ..meaning import ALIKE
from ..portable import const
from ..table.graph_format import EDGE, EXIT, JUNCTION, PHONE, SILENCE, SOUND, WORD
from ..table.table_format import MAX_SECTION
from .cells import Cells, allocate_low
from .english_format import PHONE_COUNT
from .list_format import FIRST_GROUP, FIRST_NAME, LIST_LABELS, NO_TEXT, REFUSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_BATCH_BYTES = const(1000)
_BETWEEN_WAYS = const(b"\xfe")
_PHONES_END = const(b"\xff")
_REFUSAL = const(b"?\t")  # the label of a word that fills the slot with no name
# Any other name is heard by a loop of all phones, which must fit this much better. In 1/8 nat:
_UNLISTED_COST = const(40)
_UNLISTED_PHONE_COST = const(32)  # for each phone after the first


class Tree:
    """Memory is short, so the ways wait as bytes, and are sorted for one first phone at a time."""

    def __init__(self, cells: Cells, first_label: int) -> None:
        self._cells, self._first_label = cells, first_label
        self._waiting: list[bytes | bytearray] = [_BETWEEN_WAYS]
        self._entry = cells.reserve()
        self._exit = [cells.node(EXIT, 0, [])]
        self._groups: dict[bytes, int] = {}  # the label that the names with those numbers share

    def add(self, phones: bytes, cost: int, name: int) -> None:
        """A way to say the name of that number."""
        latest = self._waiting[-1] + phones + _PHONES_END + bytes((cost, name)) + _BETWEEN_WAYS
        self._waiting[-1] = latest
        if len(latest) > _BATCH_BYTES:
            kept = self._waiting[-1] = allocate_low(len(latest))
            kept[:] = latest
            self._waiting.append(_BETWEEN_WAYS)

    def grow(self) -> None:
        """Write it into the cells."""
        links = [(_UNLISTED_COST, self._phone_loop())]
        for phone in range(1, PHONE_COUNT):
            links += self._branch(sorted(self._ways_from(phone)))
        self._waiting.clear()
        self._cells.lead(self._entry, self._cells.node(JUNCTION, 0, links)[1])

    def _ways_from(self, phone: int) -> "Iterator[bytes]":
        start = _BETWEEN_WAYS + bytes((phone,))
        for batch in self._waiting:
            end = 0
            while (at := batch.find(start, end)) >= 0:
                end = batch.find(_BETWEEN_WAYS, at + 1)
                yield bytes(batch[at + 1 : end])

    def _phone_loop(self) -> int:
        cells = self._cells
        again = cells.reserve()
        ends = [self._word(REFUSED, self._exit), (_UNLISTED_PHONE_COST, again)]
        after = [cells.node(JUNCTION, 0, ends)]
        phones = [cells.node(PHONE, phone, after) for phone in range(1, PHONE_COUNT)]
        start = cells.node(JUNCTION, 0, phones)[1]
        cells.lead(again, start)
        return start

    def _branch(self, ways: "list[bytes]") -> "list[tuple[int, int]]":
        open_links: list[list[tuple[int, int]]] = [[]]  # so far, after each phone of this way
        names = b""
        for number, way in enumerate(ways):
            following = ways[number + 1] if number + 1 < len(ways) else _PHONES_END
            if way[-1:] not in names:
                names += way[-1:]
            if following[:-1] == way[:-1]:
                continue
            length, shared = len(way) - 3, 0
            while len(open_links) <= length:
                open_links.append([])
            label = FIRST_NAME + names[0]
            if len(names) > 1:
                label = self._groups.setdefault(names, FIRST_GROUP + len(self._groups))
            open_links[length].append((way[-2], self._word(label, self._exit)[1]))
            names = b""
            while shared < length and way[shared] == following[shared]:
                shared += 1
            for depth in range(length - 1, shared - 1, -1):
                link = self._phone(way[depth], open_links.pop())
                open_links[depth].append(link)
        return open_links[0]

    def _phone(self, phone: int, links: "list[tuple[int, int]]") -> "tuple[int, int]":
        cells = self._cells
        if phone:
            return cells.node(PHONE, phone, links)
        onward = cells.node(JUNCTION, 0, links)  # at once, or after a pause
        pause = cells.node(EDGE, SILENCE, [cells.node(SOUND, SILENCE, [onward])])
        return self._word(NO_TEXT, [onward, pause])

    def _word(self, label: int, links: "list[tuple[int, int]]") -> "tuple[int, int]":
        if label >= LIST_LABELS:
            raise ValueError("too many of the names sound alike; give fewer")
        return self._cells.node(WORD, self._first_label + label, links)

    def labels(self, names: "list[str]") -> bytearray:
        """The section. Each label is made twice, so that they are never all in memory."""
        at = 4 + 2 * LIST_LABELS
        size = at + sum(map(len, self._texts(names)))
        if size > MAX_SECTION:
            raise ValueError("the names are too long for one list; give fewer")
        section = allocate_low(size)
        pack_into("<HH", section, 0, LIST_LABELS, at)
        for number, text in enumerate(self._texts(names)):
            section[at : at + len(text)] = text
            at += len(text)
            pack_into("<H", section, 4 + 2 * number, at)
        return section

    def _texts(self, names: "list[str]") -> "Iterator[bytes]":
        groups = {label: group for group, label in self._groups.items()}
        for label in range(LIST_LABELS):
            if 0 <= label - FIRST_NAME < len(names):
                yield _label(names[label - FIRST_NAME])
            elif label in groups:
                yield _label(ALIKE.join([names[number] for number in groups[label]]))
            else:
                yield _REFUSAL if label == REFUSED else b""


def _label(text: str) -> bytes:
    if text[0] == "[" or "\t" in text:  # it would be taken for one with actions
        escaped = [f"\\u{ord(each):04x}" if each < " " or each in '"\\' else each for each in text]
        text = '["' + "".join(escaped) + '",[]]'
    return text.encode()
