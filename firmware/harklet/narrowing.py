"""`only`: which intents are heard. A board imports this when a program first asks."""

from .stream import Command
from .table.table_format import ALWAYS, WAKE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Narrowing:
    """Of one table. `enabled` is the search's byte for each of its `intents`."""

    def __init__(self, intents: "Sequence[Any]", enabled: bytearray) -> None:
        self._intents = intents
        self._enabled = enabled
        self._changed = (0, 0.0)

    def choose(self, names: "Sequence[str]", now: "tuple[int, float]") -> None:
        """`now` is a day and a second. The same choice again changes nothing."""
        known = [intent[0] for intent in self._intents]
        for name in names:
            if name not in known:
                raise ValueError("the grammar has no intent " + repr(name))
        for number, intent in enumerate(self._intents):
            wanted = not names or intent[0] in names or intent[1] & (WAKE | ALWAYS) > 0
            if self._enabled[number] != wanted:
                self._enabled[number] = wanted
                self._changed = now

    def allows(self, command: Command) -> bool:
        """The search checks an intent as its sentence is spoken, which may be before the choice."""
        for number, intent in enumerate(self._intents):
            if intent[0] == command.intent and not intent[1] & (WAKE | ALWAYS):
                return self._enabled[number] > 0 and (command.days, command.end) > self._changed
        return True

    def sift(self, news: "list[tuple[str, Any]]") -> None:
        """Of a listener's commands and rejections that wait, keep those that it allows."""
        news[:] = [it for it in news if not isinstance(it[1], Command) or self.allows(it[1])]
