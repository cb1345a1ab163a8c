"""`only(slot=values)`: which values of a slot count.

The others stay in the search, so that one which is said is refused, and not taken for the nearest
that is allowed.
"""

from math import log

from .table import Table, table_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from .command import Command

_ROUNDING = 0.015  # two confidences that differ by less were equal


class SlotValues:
    """Stands in for a decider's `reader`. The `spared` intents may have any values."""

    def __init__(self, table: Table, reader: "Any", spared: "Collection[str]") -> None:
        self._labels = table.sections(table_format.LABELS)
        self._reader = reader
        self._spared = spared
        self.allowed: dict[str, list[Any]] = {}

    def checked(self, slots: "dict[str, Any]") -> "dict[str, list[Any]]":
        """As `allowed` holds them. A misspelling would leave the board deaf, or allow all."""
        allowed = {}
        for slot, values in slots.items():
            if not (self._is_written('"' + slot + '"') or self._is_written("\t" + slot)):
                raise ValueError("the grammar has no slot " + repr(slot))
            allowed[slot] = [values] if isinstance(values, (str, int, float)) else list(values)
            for value in allowed[slot]:
                for word in value.split() if isinstance(value, str) else ():
                    if word.isalpha() and not self._is_written(word):
                        raise ValueError("no slot has the value " + repr(value))
        return allowed

    def _is_written(self, text: str) -> bool:
        return any([text.encode() in section for section in self._labels])

    def fits(self, command: "Command") -> bool:
        for slot, found in command.slots.items():
            if slot in self.allowed and command.intent not in self._spared:
                for value in found if isinstance(found, list) else (found,):
                    if value not in self.allowed[slot]:
                        return False
        return True

    def command(self, *sentence: int) -> "Command":
        """Of readings that sound just alike, those that fit take the confidence of the others."""
        best: Command = self._reader.command(*sentence)
        readings = [best] + best.alternatives  # noqa: RUF005
        fitting = [reading for reading in readings if self.fits(reading)]
        if len(fitting) == len(readings):
            return best
        least = best.confidence - _ROUNDING
        tied = [reading for reading in fitting if reading.confidence > least]
        if not tied:
            best.confidence, best.reason = 0.0, "unwanted"
            return best
        total = sum([reading.confidence for reading in readings if reading.confidence > least])
        for reading in tied:
            reading.confidence = int(min(total, 1) / len(tied) * 100) / 100
        chosen = fitting[0]
        chosen.evidence = best.evidence
        chosen.log_odds = int(16 * log((chosen.confidence + 0.005) / (1.005 - chosen.confidence)))
        chosen.slot_confidence = {
            slot: max(best.slot_confidence.get(slot, 0), chosen.confidence) for slot in chosen.slots
        }
        chosen.alternatives = fitting[1:]
        return chosen
