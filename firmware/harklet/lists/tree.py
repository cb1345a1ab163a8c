"""A list's graph: a prefix tree of its names' phones, beside a loop that hears any other name."""

from ..portable import const
from ..table.graph_format import EDGE, EXIT, JUNCTION, PHONE, SILENCE, SOUND, WORD
from .cells import COST_SHIFT, Cells
from .english_format import PHONE_COUNT
from .labels import Labels
from .list_format import NO_TEXT, REFUSED
from .ways import PHONES_END, Ways

# The loop must fit better than any name by these, in 1/8 nat:
_UNLISTED_COST = const(64)
_UNLISTED_PHONE_COST = const(32)  # for each phone after the first
# A long name may be guessed wrongly in several places, and needs less help to be verified. So a
# phone costs more by this, for each by which the list's mean name passes a short one.
_LENGTH_COST = const(10)
_SHORT_NAME = const(7)  # phones
_LOOP_CELLS = const(100)  # at most, with the root's


class Tree:
    def __init__(self, labels: Labels, first_label: int) -> None:
        self._labels, self._first_label = labels, first_label

    def grow(self, ways: Ways, first_page: int, pages: int) -> "list[bytearray]":
        """Sorting the ways of one first phone at a time keeps few of them as objects."""
        most_cells = _LOOP_CELLS + ways.phones + 4 * ways.gaps + 5 * ways.count
        self._cells = cells = Cells(first_page, pages, most_cells)
        entry = cells.reserve()
        self._exit = cells.node(EXIT, 0, [])
        longer = max((ways.phones - ways.gaps) // max(ways.count, 1) - _SHORT_NAME, 0)
        loop = self._phone_loop(_UNLISTED_PHONE_COST + _LENGTH_COST * longer)
        links = [_UNLISTED_COST << COST_SHIFT | loop]
        for phone in range(1, PHONE_COUNT):
            links += self._branch(sorted(ways.starting_with(phone)))
        cells.lead(entry, cells.node(JUNCTION, 0, links))
        return cells.pages()

    def _phone_loop(self, phone_cost: int) -> int:
        cells = self._cells
        again = cells.reserve()
        ends = [self._word(REFUSED, [self._exit]), phone_cost << COST_SHIFT | again]
        after = cells.node(JUNCTION, 0, ends)
        phones = [cells.hop(PHONE, phone, after) for phone in range(1, PHONE_COUNT)]
        start = cells.node(JUNCTION, 0, phones)
        cells.lead(again, start)
        return start

    def _branch(self, ways: "list[bytes]") -> "list[int]":
        """Of sorted ways. A node is written once no later way can pass through it."""
        waiting: dict[int, list[int]] = {}  # by depth, the links of the nodes that are not
        names = b""
        ways.append(PHONES_END)
        for number in range(len(ways) - 1):
            way, following = ways[number], ways[number + 1]
            if way[-1:] not in names:
                names += way[-1:]
            if following[:-1] == way[:-1]:
                continue
            word = self._word(self._labels.of(names), [self._exit])
            link, names = way[-2] << COST_SHIFT | word, b""
            length, shared = len(way) - 3, 0
            while shared < length and way[shared] == following[shared]:
                shared += 1
            for depth in range(length, shared, -1):
                phone = way[depth - 1]
                if phone and depth not in waiting:
                    link = self._cells.hop(PHONE, phone, link)
                else:
                    links = waiting.pop(depth, [])
                    links.append(link)
                    link = self._cells.node(PHONE, phone, links) if phone else self._gap(links)
            waiting.setdefault(shared, []).append(link)
        return waiting.get(0, [])

    def _gap(self, links: "list[int]") -> int:
        """Between two words of a name: the next follows at once, or after a pause."""
        cells = self._cells
        onward = cells.node(JUNCTION, 0, links)
        pause = cells.hop(EDGE, SILENCE, cells.hop(SOUND, SILENCE, onward))
        return self._word(NO_TEXT, [onward, pause])

    def _word(self, label: int, links: "list[int]") -> int:
        return self._cells.node(WORD, self._first_label + label, links)
