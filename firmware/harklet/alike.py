"""Names that sound just alike share a label. This makes a reading of each, none of them sure."""

from .meaning import ALIKE, REFUSED
from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .command import Command

_MOST_READINGS = const(10)


class Alike:
    """Stands in for the decider's `reader`, where a table has lists or such names."""

    def __init__(self, reader: "Any", read: "Any") -> None:
        """`read` is `meaning.read`, of which a board has room for one copy."""
        self._reader = reader
        self._read_labels = read

    def command(self, *sentence: int) -> "Command":
        best: Command = self._reader.command(*sentence)
        readings = [best] + best.alternatives  # noqa: RUF005
        at = 0
        while at < len(readings):
            shared = [n for n, label in enumerate(readings[at].labels) if ALIKE in label[0]]
            if shared:
                readings[at : at + 1] = self._each_of(shared[0], readings[at])
                del readings[_MOST_READINGS:]
            else:
                at += 1
        readings[0].alternatives = readings[1:]
        return readings[0]

    def _each_of(self, at: int, command: "Command") -> "list[Command]":
        """The names' actions are parted as their texts are. A list's names have none."""
        label, actions = command.labels[at]
        names = label.split(ALIKE)
        parts: list[list[Any]] = [[]]
        for action in actions:
            if action[1] == ALIKE:
                parts.append([])
            else:
                parts[-1].append(action)
        lists = [slot for slot, value in command.slots.items() if isinstance(value, list)]
        found = []
        for number, name in enumerate(names[:_MOST_READINGS]):
            reading = type(command)("", {}, "", 0, 0)
            for field, value in command.__dict__.items():
                setattr(reading, field, value)
            reading.labels = list(command.labels)
            reading.labels[at] = name, parts[number % len(parts)]
            reading.text, reading.slots = self._read_labels(reading.labels, lists)
            reading.slots.pop(REFUSED, None)
            reading.words = [(name,) + w[1:] if w[0] == label else w for w in command.words]  # noqa: RUF005
            reading.alternatives = []
            found.append(reading)
        ways = 1 if all([each.slots == found[0].slots for each in found]) else len(names)
        for reading in found:
            reading.confidence = _share(command.confidence, ways)
            reading.slot_confidence = {}
            for slot, value in reading.slots.items():
                is_sure = all([each.slots.get(slot) == value for each in found])
                confidence = command.slot_confidence.get(slot, 0)
                reading.slot_confidence[slot] = _share(confidence, 1 if is_sure else ways)
        return found[:ways]


def _share(confidence: float, ways: int) -> float:
    """Always under a half, which would be enough to act on."""
    return confidence if ways == 1 else int(99 * confidence / ways) / 100
