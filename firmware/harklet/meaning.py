"""From the words of a sentence to its text and slots.

Each word carries actions, `(verb, slot, ...)`, that the grammar's tags gave it. A slot's
value is the one the grammar gave, else the number that was spoken, else its words.
"""

from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

WORDS = const(0)  # (WORDS, slot) adds the word's text; (WORDS, slot, written) adds that instead
VALUE = const(1)  # (VALUE, slot, value)
NEXT = const(2)  # (NEXT, slot) starts another item of a list
DIGITS = const(3)  # (DIGITS, slot, times, plus)
SCALE = const(4)  # (SCALE, slot, by) multiplies the last three digits: "hundred", "thousand"
MINUS = const(5)  # (MINUS, slot). The verbs after it are in `values`

ALIKE = const("\x1f")  # parts the names that share a label, as they sound the same: see `alike`
REFUSED = const("")  # the slot that the words of a refusing path fill


class _Item:
    def __init__(self) -> None:
        self.given: Any = None
        self.number = 0
        self.sign = 0  # 0 until a number is spoken
        self.words: list[str] = []
        self.last_word = 0

    def apply(self, action: "Sequence[Any]", text: str) -> None:
        verb = action[0]
        if verb == WORDS:
            written = action[2] if len(action) > 2 else text
            if written:
                self.words.append(written)
        elif verb == VALUE:
            self.given = action[2]
        elif verb == DIGITS:
            self.number = self.number * action[2] + action[3]
            self.sign = self.sign or 1
        elif verb == SCALE:
            self.number += self.number % 1000 * (action[2] - 1)
        elif verb == MINUS:
            self.sign = -1
        elif verb > MINUS:
            from .values import apply

            apply(self, action)


def read(
    labels: "Iterable[Sequence[Any]]", list_slots: "Collection[str]"
) -> "tuple[str, dict[str, Any]]":
    """Gives the text and the slots.

    `labels` are the (text, actions) of each word, then ("", the ending's actions).
    A filler has neither text nor actions. Actions with no text are for the word before.
    """
    words: list[str] = []
    said = ""
    items: dict[str, list[_Item]] = {}
    for text, actions in labels:
        if text:
            said = text
            words.append(text)
        for action in actions:
            slot = action[1]
            if slot not in items:
                items[slot] = [_Item()]
            elif slot in list_slots and (
                action[0] == NEXT or items[slot][-1].last_word < len(words) - 1
            ):
                items[slot].append(_Item())  # dictated words have no NEXT: a gap parts them
            items[slot][-1].apply(action, said)
            items[slot][-1].last_word = len(words)
    slots: dict[str, Any] = {}
    for slot, found in items.items():
        values = []
        for item in found:
            spoken = item.sign * item.number if item.sign else " ".join(item.words)
            values.append(spoken if item.given is None else item.given)
        slots[slot] = values if slot in list_slots else values[0]
    return " ".join(words), slots
