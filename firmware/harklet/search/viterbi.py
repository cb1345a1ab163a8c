"""The beam search: its memory, its step, and a view of its tokens and records."""

from struct import pack_into

from ..kernels import search as k
from ..portable import address, allocate, const
from ..table import Table
from ..table.graph_format import HURRIED_SKIP_COST, LARGE_GRAPH, SKIP_COST

_BURST = const(64)  # records that a step may need


class Search:
    """A token or record is known by its offset in `work`, which holds until the next `step`.

    Until then, other stages may work in the `scratch_bytes` at `scratch_at`.
    """

    large_graph = LARGE_GRAPH  # cells, above which more tokens are kept

    def __init__(self, table: Table, costs_at: int, scratch_bytes: int = 0) -> None:
        grammar, tuning = table.grammar, table.model["calibration"]
        large = grammar["cells"] > self.large_graph
        tokens, self._record_room, slots = (400, 800, 1024) if large else (128, 224, 256)
        tokens_bytes = (tokens + 2) * k.ENTRY_BYTES  # each step enters two more
        # The slots, the order and the stack hold nothing between steps. Nor does one of the two
        # arrays of tokens, which take turns. So those three lie between the two.
        middle = k.HEADER_BYTES + tokens_bytes
        order = middle + 2 * slots
        stack = order + 2 * tokens + 4
        spare = max(stack + k.STACK_BYTES, k.HEADER_BYTES + scratch_bytes)
        self.records = spare + tokens_bytes  # the offset of record 0
        self.work = allocate(self.records + self._record_room * k.ENTRY_BYTES)
        self.at = address(self.work)
        self.scratch_at = self.at + middle
        self._turn = self.scratch_at ^ self.at + k.HEADER_BYTES
        self._costs_at, self._senones = costs_at, table.model["senones"]
        self.enabled = allocate(len(grammar["intents"]))  # a byte for each
        self._enabled_at = address(self.enabled)
        offsets = [k.HEADER_BYTES, spare, self.records, middle, order, stack]
        sizes = [slots - 1, tokens, self._record_room]
        entries = [grammar["start"], grammar["anywhere"], 1]
        costs = [tuning["word_cost"], SKIP_COST, tuning["garbage_cost"]]
        if grammar.get("dictation"):
            costs[1] = HURRIED_SKIP_COST
            costs[2] = 255  # it pays for its language, so a cheap background would outrun it
        pack_into("<12I2HI", self.work, 0, *(offsets + sizes + entries + costs))
        self._pages = table.pages
        for number, page in enumerate(self._pages):
            at = address(page)
            pack_into("<II", self.work, 4 * k.PAGES + 8 * number, at >> 24, at & 0xFFFFFF)
        self.reset(0)

    def reset(self, lead: int) -> None:
        """Drop every path. `lead` is how unlike a pause the past should be taken to be."""
        state = (0, 1, 0, k.WIDEST_BEAM, 0, 0, lead, 0, 0, 0)
        pack_into("<10I", self.work, 4 * k.TOKEN_COUNT, *state)
        self.full = False

    def step(self, silence_cost: int) -> int:
        """Returns the token in each kind of tail, or 0: the first, and the second << 15."""
        at, work = self.at, self.work
        most = self._record_room - _BURST
        if work[4 * k.RECORD_COUNT] | work[4 * k.RECORD_COUNT + 1] << 8 > most:
            self.full = k.collect(at, 1) > most - _BURST and k.collect(at, 0) > most - _BURST
        k.note_doubt(self._senones, self._costs_at, at)
        k.enter(at, silence_cost)
        k.rank(at)
        self.scratch_at ^= self._turn
        return k.advance(at, at, self._costs_at, self._enabled_at)

    def get(self, entry: int, field: int) -> int:
        return k.half(self.at, entry, field)

    def put(self, entry: int, field: int, value: int) -> None:
        entry += 2 * field
        self.work[entry] = value & 255
        self.work[entry + 1] = value >> 8

    def follow(self, entry: int, field: int = k.HISTORY) -> int:
        """The record that a token or record names as its history, or its rival; or 0."""
        number = k.half(self.at, entry, field)
        return number and self.records + number * k.ENTRY_BYTES

    def steps_since(self, record: int) -> int:
        return (k.half(self.at, 0, 2 * k.STEP) - k.half(self.at, record, k.WHEN)) & 0xFFFF

    def drop_older(self, age: int, spared_history: int = 0) -> None:
        k.drop_older(self.at, age, spared_history)

    def cheapest_older(self, age: int) -> int:
        return k.cheapest_older(self.at, age)
