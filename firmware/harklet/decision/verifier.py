"""Whether a sentence was really said: utterance verification, by weights fitted to the model."""

from struct import pack_into

from ..kernels.evidence import AHEAD, CLOSENESS, COUNT, MEASURES, Evidence, log_odds, measure
from ..portable import address, allocate, const, set_up
from ..search.viterbi import Search
from ..table import Table

ODDS_UNIT = const(16)  # log odds are in 1/16 nat

# Kinds of sentence. Each has rows of weights, one for each way in which it could be false.
COMMAND = const(0)
KEYWORD = const(1)
WAKE_PHRASE = const(2)
FOLLOWED = const(3)  # a command that another follows at once, which is no stray talk
WORD_ERROR_ROWS = const(4)  # a command's first rows are for a wrong word, and the rest for talk


class Verifier:
    """`weigh` leaves what it found in `evidence`, which is an `Evidence` at the address `at`."""

    @set_up
    def __init__(self, table: Table, search: Search) -> None:
        calibration = table.model["calibration"]
        self._search = search
        kinds = calibration.pop("weights")  # as lists they would keep 1 KB of the heap
        self.evidence = allocate(Evidence.SIZE + 2 * COUNT * sum(map(len, kinds)))
        self.at = address(self.evidence)
        pack_into("<2I", self.evidence, 0, table.grammar["choices"], calibration.get("hush", 0))
        self._kinds: list[tuple[int, int]] = []
        offset = Evidence.SIZE
        for rows in kinds:
            self._kinds.append((self.at + offset, len(rows)))
            for row in rows:  # a short one gives the last measures no weight
                pack_into("<" + "h" * len(row), self.evidence, offset, *row)
                offset += 2 * COUNT
        self._kinds.append((self.at + Evidence.SIZE, min(len(kinds[COMMAND]), WORD_ERROR_ROWS)))

    def weigh(self, end: int, tail: int, trail: int, ahead: int, kind: int, now: int) -> int:
        """The log odds of the sentence that record `end` closes, were there no other reading."""
        measure(self.at, self._search.at, end, tail, trail, now)
        self.evidence[MEASURES + 4 * AHEAD] = max(0, min(ahead, 255))
        self._rows = self._kinds[kind]
        return self.among_readings(0)

    def among_readings(self, closeness: int) -> int:
        """And of that sentence, when the other readings are known."""
        self.evidence[MEASURES + 4 * CLOSENESS] = closeness
        weights, rows = self._rows
        return log_odds(self.at, weights, rows)
