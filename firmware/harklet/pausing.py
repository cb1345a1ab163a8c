"""A listener's `pause`. A board imports this when a program first asks."""

import time

from .portable import const
from .stream import Command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SAMPLES_PER_MS = const(16)
_LONG_MS = const(3_600_000)  # beyond which the capture's count of samples is not trusted
_AGREEMENT_MS = const(600_000)


class Pause:
    """Keeps its length right, although `ticks_ms` starts again every 12 days."""

    def __init__(self, news: "list[tuple[str, Any]]") -> None:
        """The commands and rejections that wait in `news` are dropped."""
        news[:] = [entry for entry in news if not isinstance(entry[1], Command)]
        self._ticks_ms, self._calendar_s = time.ticks_ms(), int(time.time())

    def skip(self, dropped: int) -> int:
        """The samples since it began or was last asked, of which the capture counted `dropped`."""
        ticks_ms, calendar_s = time.ticks_ms(), int(time.time())
        period_ms: int = time.ticks_add(0, -1) + 1  # type: ignore[type-var]
        length_ms = time.ticks_diff(ticks_ms, self._ticks_ms) % period_ms
        missed_ms = 1000 * (calendar_s - self._calendar_s) - length_ms
        self._ticks_ms, self._calendar_s = ticks_ms, calendar_s
        # The calendar counts the periods. If it disagrees with the ticks, it was set meanwhile.
        periods, rest_ms = divmod(missed_ms + _AGREEMENT_MS, period_ms)
        if periods > 0 and rest_ms < 2 * _AGREEMENT_MS:
            length_ms += periods * period_ms
        return length_ms * _SAMPLES_PER_MS if length_ms > _LONG_MS else dropped
