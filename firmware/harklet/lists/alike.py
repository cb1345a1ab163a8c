"""Names that sound just alike share a label. This makes a reading of each, none of them sure."""

from ..portable import const
from .list_format import ALIKE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..command import Command

_MOST_READINGS = const(10)


class Alike:
    """Stands in for the decider's `reader`, where a table has lists."""

    def __init__(self, reader: "Any") -> None:
        self._reader = reader

    def command(self, *sentence: int) -> "Command":
        best: Command = self._reader.command(*sentence)
        readings = [best] + best.alternatives  # noqa: RUF005
        at = 0
        while at < len(readings):
            shared = [word[0] for word in readings[at].words if ALIKE in word[0]]
            if shared:
                readings[at : at + 1] = _each_of(shared[0], readings[at])
                del readings[_MOST_READINGS:]
            else:
                at += 1
        readings[0].alternatives = readings[1:]
        return readings[0]


def _each_of(label: str, command: "Command") -> "list[Command]":
    names = label.split(ALIKE)
    found = []
    for name in names[:_MOST_READINGS]:
        slots = {slot: _with(name, label, value) for slot, value in command.slots.items()}
        ways = 1 if slots == command.slots else len(names)
        text = command.text.replace(label, name)
        reading = type(command)(command.intent, slots, text, command.start, command.end)
        reading.words = [(name,) + word[1:] if word[0] == label else word for word in command.words]  # noqa: RUF005
        reading.confidence = _share(command.confidence, ways)
        for slot, confidence in command.slot_confidence.items():
            is_sure = slots[slot] == command.slots[slot]
            reading.slot_confidence[slot] = _share(confidence, 1 if is_sure else ways)
        found.append(reading)
    return found[:ways]


def _with(name: str, label: str, value: "Any") -> "Any":
    if isinstance(value, list):
        return [_with(name, label, item) for item in value]
    return value.replace(label, name) if isinstance(value, str) else value


def _share(confidence: float, ways: int) -> float:
    """Always under a half, which would be enough to act on."""
    return confidence if ways == 1 else int(99 * confidence / ways) / 100
