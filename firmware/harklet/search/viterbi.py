"""The beam search: its memory, its step, and a view of its tokens and records."""

from struct import pack_into

from ..kernels.beam import search_step
from ..kernels.records import cheapest_older, drop_older, half, reclaim, since_first
from ..kernels.search import (
    BEGUN,
    BLANK_MARGIN,
    COST,
    DROPPED,
    FEW_SLOTS,
    HISTORY,
    LABEL,
    NO_RUNNER_UP,
    TALLY,
    TRAIL_SHIFT,
    WHEN,
    WIDEST_BEAM,
    Record,
    SearchState,
    Token,
)
from ..portable import POINTER_BYTES, address, allocate, const, set_up
from ..table import Table
from ..table.graph_format import HURRIED_SKIP_COST, PAGE_SHIFT, SKIP_COST, USUAL_TOKENS, Cell
from ..table.table_format import TIES

_USUAL_RECORDS = const(164)
_BURST = const(44)  # records that a step may need
_FREED = const(20)  # at least, so that it is not done in every step
_NARROWEST_BEAM = const(24)  # that is worth keeping, where records run out


class Search:
    """A token or record is known by its offset in `work`, which holds until the next `step`.

    Until then, other stages may work in the `scratch_bytes` at `scratch_at`. Record 0 lies at
    `records`.
    """

    @set_up
    def __init__(self, table: Table, costs_at: int, scratch_bytes: int = 0) -> None:
        grammar, tuning = table.grammar, table.model["calibration"]
        tokens = grammar["tokens"]
        large = tokens > USUAL_TOKENS
        records, slots = 2 * tokens if large else _USUAL_RECORDS, FEW_SLOTS
        while slots < 2 * tokens:
            slots *= 2
        self._most_records = records - _BURST
        survivors = tokens * 4 // 5  # the rest would find the next step's room taken
        ranked_bytes = survivors * Token.SIZE
        first = SearchState.SIZE + POINTER_BYTES * len(table.pages)
        self.records = first + (tokens + 2) * Token.SIZE  # each step enters two more
        ranked = self.records + records * Record.SIZE  # from here on, nothing outlasts a step
        self.work = allocate(ranked + max(ranked_bytes + 2 * slots * large, scratch_bytes))
        self.at = address(self.work)
        self.scratch_at = self.at + ranked
        self.enabled = allocate(len(grammar["intents"]))  # a byte for each
        self._table = table  # whose buffers the kernels read

        # Dictation pays for its language, so a cheap background would outrun it.
        dictation = grammar.get("dictation")
        costs = (HURRIED_SKIP_COST, 255) if dictation else (SKIP_COST, tuning["garbage_cost"])
        self._narrowest_beam = WIDEST_BEAM if dictation else _NARROWEST_BEAM  # it is cut instead
        fields = [1, 1, first, self.records, ranked, (ranked + ranked_bytes) * large]
        fields += (slots - 1, tokens, records, survivors)
        fields += (grammar["start"], grammar["anywhere"], tuning["word_cost"])
        fields += costs
        fields += (table.model["senones"], costs_at, address(self.enabled))
        fields.append(self.at + SearchState.SIZE)  # the pages' addresses
        fields.append(address(table.sections(TIES)[0]))
        pack_into("<16I4Q", self.work, SearchState.is_open, *fields)
        for number, page in enumerate(table.pages):
            at = address(page) - (number * Cell.SIZE << PAGE_SHIFT)
            pack_into("<Q", self.work, SearchState.SIZE + POINTER_BYTES * number, at)
        self.work[BLANK_MARGIN] = NO_RUNNER_UP
        self.reset(0)

    def reset(self, lead: int) -> None:
        """Drop every path. `lead` is how unlike a pause the past should be taken to be."""
        pack_into(
            "<10I", self.work, SearchState.token_count, 0, 1, 0, WIDEST_BEAM, 0, 0, lead, 0, 0, 0
        )
        self.full = False

    def step(self, silence_cost: int) -> int:
        """Returns the token in each kind of tail, or 0: the first, and the second << 15."""
        at, most = self.at, self._most_records
        if half(at, SearchState.record_count, 0) > most:
            self.full = reclaim(at, most - _FREED, self._narrowest_beam) > 0
        return search_step(at, silence_cost)

    def get(self, entry: int, field: int) -> int:
        return half(self.at, entry, field)

    def put(self, entry: int, field: int, value: int) -> None:
        entry += 2 * field
        self.work[entry] = value & 255
        self.work[entry + 1] = value >> 8

    def follow(self, entry: int, field: int = HISTORY) -> int:
        """The record that a token or record names as its history, or its runner-up; or 0."""
        number = half(self.at, entry, field)
        return number and self.records + number * Record.SIZE

    def steps_since(self, record: int) -> int:
        return (half(self.at, SearchState.step, 0) - half(self.at, record, WHEN)) & 0xFFFF

    def trail(self, tail: int) -> int:
        """How unlike a pause the sound in that tail has been, in quarter nats."""
        return self.get(tail, TALLY) >> TRAIL_SHIFT

    def drop(self, tail: int, as_a_pause: bool) -> None:
        """If its sentence counts `as_a_pause`, the next may follow it at once."""
        self.put(tail, COST, DROPPED)
        if as_a_pause:
            self.put(SearchState.lead, 0, 2 * self.trail(tail))

    def since_first(self, token: int) -> int:
        """Steps since its sentence began, or the first that it follows with no pause."""
        return token and since_first(self.at, self.get(token, HISTORY))

    def drop_older(self, age: int, spared: int = 0) -> None:
        """A `spared` token, and those with its words, go on as a sentence that has just begun."""
        drop_older(self.at, age, spared and self.get(spared, HISTORY))
        if spared:
            record = self.follow(spared)
            for field in range(HISTORY, Record.SIZE // 2):
                self.put(record, field, 0)
            self.put(record, LABEL, BEGUN)

    def cheapest_older(self, age: int) -> int:
        return cheapest_older(self.at, age)
