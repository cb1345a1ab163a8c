"""`only`: which intents and values are heard. A board imports this when a program first asks."""

from .slot_values import SlotValues
from .stages import STEP_MS
from .table.table_format import ALWAYS, WAKE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .command import Command
    from .stream import Stream


class Narrowing:
    """Of a stream, for as long as it keeps its table."""

    def __init__(self, stream: "Stream") -> None:
        self._intents = stream._table.grammar["intents"]
        self._enabled = stream._search.enabled
        decider: Any = stream._decider
        spared = [intent[0] for intent in self._intents if intent[1] & (WAKE | ALWAYS)]
        decider._reader = self._values = SlotValues(stream._table, decider._reader, spared)
        self._changed = (0, 0.0)

    def choose(self, names: "Sequence[str]", slots: "dict[str, Any]", stream: "Stream") -> None:
        """The same choice again changes nothing."""
        now = (stream._days, stream._steps * STEP_MS / 1000)
        known = [intent[0] for intent in self._intents]
        for name in names:
            if name not in known:
                raise ValueError("the grammar has no intent " + repr(name))
        allowed = self._values.checked(slots)
        if allowed != self._values.allowed:
            self._values.allowed, self._changed = allowed, now
        for number, intent in enumerate(self._intents):
            wanted = not names or intent[0] in names or intent[1] & (WAKE | ALWAYS) > 0
            if self._enabled[number] != wanted:
                self._enabled[number] = wanted
                self._changed = now

    def allows(self, command: "Command") -> bool:
        """The search checks an intent as its sentence is spoken, which may be before the choice."""
        for number, intent in enumerate(self._intents):
            if intent[0] == command.intent and not intent[1] & (WAKE | ALWAYS):
                is_wanted = self._enabled[number] > 0 and self._values.fits(command)
                return is_wanted and (command.days, command.end) > self._changed
        return bool(command.intent) or (command.days, command.start) > self._changed

    def sift(self, news: "list[tuple[str, Any]]") -> None:
        """Of a listener's commands and rejections that wait, keep those that it allows."""
        news[:] = [it for it in news if not hasattr(it[1], "slots") or self.allows(it[1])]
