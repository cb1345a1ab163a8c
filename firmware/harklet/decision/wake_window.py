"""The time after the wake phrase in which one command counts."""

from ..kernels.search import IS_OPEN, OPEN_STEPS, PAUSE_STEPS
from ..search.viterbi import Search


class Window:
    """Of a grammar with no wake phrase, it is always open. Times are counts of searched steps."""

    def __init__(self, search: Search, steps: int, has_wake: bool) -> None:
        self._search = search
        self._steps = steps
        self._has_wake = has_wake
        self.close()

    def open(self, now: int) -> None:
        if self._has_wake:
            self._opened, self.closes = now, now + self._steps
            self._search.put(0, 2 * IS_OPEN, 1)

    def close(self) -> None:
        self._opened = self.closes = -1
        self._search.put(0, 2 * IS_OPEN, int(not self._has_wake))

    def admits(self, start: int) -> bool:
        if not self._has_wake:
            return True
        return self.closes >= 0 and self._opened - PAUSE_STEPS <= start <= self.closes

    def expires(self, now: int, is_quiet: bool) -> bool:
        """For each step past `closes`. A command that began in time may still finish."""
        search, late = self._search, now - self.closes
        search.put(0, 2 * IS_OPEN, 0)
        if is_quiet or (late > OPEN_STEPS and not search.cheapest_older(late - 1)):
            self.close()
        return self.closes < 0
