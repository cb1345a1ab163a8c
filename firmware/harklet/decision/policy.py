"""Whether a sentence is wanted now: the wake window and the thresholds."""

from ..kernels.search import IS_OPEN, PAUSE_STEPS
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table import Table
from ..table.table_format import ALWAYS, CAREFUL, OPEN_ENDED, WAKE
from .verifier import COMMAND

_SENSITIVITY_RANGE = const(80)  # log odds, so that no setting accepts what is barely reported
_KEYWORD_LOCKOUT_STEPS = const(500)  # 15 s, unless the talk stops first
_LATE_STEPS = const(37)  # after the window, in which a sentence that began in it may still show
# Indices of a calibration's thresholds, after those for each kind of sentence.
_CAREFUL = const(3)
_ALWAYS = const(4)


class Policy:
    """The window is the time after the wake phrase in which one command counts.

    Of a grammar with no wake phrase, it is always open. Times are counts of searched steps.
    """

    @set_up
    def __init__(self, table: Table, search: Search, window_steps: int, sensitivity: float) -> None:
        self._search = search
        self._thresholds: list[int] = table.model["calibration"]["needs"]
        self._leniency = int((sensitivity - 0.5) * _SENSITIVITY_RANGE)
        self._window_steps = window_steps
        self._has_wake = False
        for number, intent in enumerate(table.grammar["intents"]):
            self._has_wake |= intent[1] & WAKE > 0
            search.enabled[number] = 1
        self.locked_until = -1  # for keywords
        self.close()

    def threshold(self, kind: int, intent_flags: int, is_last: int) -> int:
        """The log odds that a sentence needs. One that another follows at once is not `is_last`."""
        thresholds = self._thresholds
        odds = thresholds[_ALWAYS if intent_flags & ALWAYS and is_last else kind]
        if intent_flags & CAREFUL:
            odds = thresholds[_CAREFUL] + max(odds - thresholds[COMMAND], 0)
        return odds - self._leniency

    def admits(self, intent_flags: int, ending_flags: int, start: int, end: int) -> bool:
        """Whether a sentence that was said is passed on. It may open or close the window."""
        if intent_flags & WAKE:
            self.open(end)
        elif not intent_flags & ALWAYS:
            in_window = self.closes >= 0 and self._opened - PAUSE_STEPS <= start <= self.closes
            if self._has_wake and not in_window:
                return False
            if ending_flags & OPEN_ENDED:
                if start < self.locked_until:
                    return False
                self.locked_until = end + _KEYWORD_LOCKOUT_STEPS
            self.close()
        return True

    def open(self, now: int) -> None:
        if self._has_wake:
            self._opened, self.closes = now, now + self._window_steps
            self._search.put(0, 2 * IS_OPEN, 1)

    def close(self) -> None:
        self._opened = self.closes = -1
        self._search.put(0, 2 * IS_OPEN, int(not self._has_wake))

    def expires(self, now: int, is_quiet: bool) -> bool:
        """For each step past `closes`. A command that began in time may still finish."""
        search, late = self._search, now - self.closes
        search.put(0, 2 * IS_OPEN, 0)
        if is_quiet or (late > _LATE_STEPS and not search.cheapest_older(late - 1)):
            self.close()
        return self.closes < 0
