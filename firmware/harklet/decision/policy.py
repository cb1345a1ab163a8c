"""Whether a sentence is wanted now: the wake window and the thresholds."""

from ..kernels.evidence import Evidence
from ..kernels.search import PAUSE_STEPS, SearchState
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table import Table
from ..table.table_format import ALWAYS, CAREFUL, OPEN_ENDED, WAKE
from .verifier import COMMAND, FOLLOWED

_SENSITIVITY_RANGE = const(80)  # log odds, so that no setting accepts what is barely reported
_KEYWORD_LOCKOUT_STEPS = const(500)  # 15 s, unless the talk stops first
# Indices of a calibration's thresholds, after those for each kind of sentence.
CAREFUL_INDEX = const(3)
_ALWAYS_INDEX = const(4)


class Policy:
    """The window is the time after the wake phrase, or `wake()`, in which one command is expected.

    A grammar with no wake phrase is heard outside it too. Times are counts of searched steps.
    """

    locked_until: int  # for keywords

    @set_up
    def __init__(
        self, table: Table, search: Search, evidence: bytearray, window: int, sensitivity: float
    ) -> None:
        self._search = search
        self._evidence = evidence
        self._thresholds: list[int] = table.model["calibration"]["needs"]
        self._leniency = int((sensitivity - 0.5) * _SENSITIVITY_RANGE)
        self._window_steps = window
        self.has_wake = False
        for number, intent in enumerate(table.grammar["intents"]):
            self.has_wake |= intent[1] & WAKE > 0
            search.enabled[number] = 1
        self.close()

    def threshold(self, kind: int, intent_flags: int) -> int:
        """The log odds that a sentence needs."""
        thresholds = self._thresholds
        kind = COMMAND if kind == FOLLOWED else _ALWAYS_INDEX if intent_flags & ALWAYS else kind
        odds = thresholds[kind]
        if intent_flags & CAREFUL:
            odds = thresholds[CAREFUL_INDEX] + max(odds - thresholds[COMMAND], 0)
        return odds - self._leniency

    def admits(self, intent_flags: int, ending: int, start: int, end: int, level: int) -> bool:
        """Whether a sentence that was said is passed on. It may open or close the window."""
        if intent_flags & WAKE:
            self.open(end, level)
        elif not intent_flags & ALWAYS:
            opened = self.closes - self._window_steps - PAUSE_STEPS
            if self.has_wake and not (self.closes >= 0 and opened <= start <= self.closes):
                return False
            if ending & OPEN_ENDED:
                if start < self.locked_until:
                    return False
                self.locked_until = end + _KEYWORD_LOCKOUT_STEPS
            self.close()
        return True

    def open(self, now: int, level: int = 1) -> None:
        """For a speaker of that level. The default is any."""
        self.closes, self.locked_until = now + self._window_steps, -1
        self._evidence[Evidence.speaker] = level
        self.let_begin(True)

    def close(self) -> None:
        self.closes = -1
        self._evidence[Evidence.speaker] = self._evidence[Evidence.muted] = 0
        self.let_begin(False)

    def let_begin(self, in_window: bool) -> None:
        self._search.put(SearchState.is_open, 0, int(in_window or not self.has_wake))
