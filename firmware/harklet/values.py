"""The actions of decimals, durations, times and digits. Only a grammar with one imports this."""

from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

DIVIDE = const(6)  # (DIVIDE, slot, times, by) gives the number so far, as that ratio of it
UNIT = const(7)  # (UNIT, slot, seconds, next) ends a count. One with no unit counts `next` seconds
CLOCK = const(8)  # (CLOCK, slot, minutes) adds to a time of day
HALF_DAY = const(9)  # (HALF_DAY, slot, start) moves it into the twelve hours from that minute
APPEND = const(10)  # (APPEND, slot, digits, dropped) puts them in place of the last `dropped`


def _ratio(above: int, below: int) -> "int | float":
    """One division, so that a board's 21.1 is the same float as its program's."""
    return above / below if above % below else above // below


def apply(item: "Any", action: "Sequence[Any]") -> None:
    """`item` is one of `meaning`'s, whose value is `given`, or else `sign` times `number`."""
    verb, operand = action[0], action[2]
    if verb == DIVIDE:
        item.parts = action[3]
        item.given = _ratio(item.sign * item.number * operand, item.parts)
    elif verb == UNIT:
        carried = getattr(item, "carried", 0)  # of `number`, by the units before this one
        added = _ratio((item.number - carried) * operand, getattr(item, "parts", 1))
        item.number = item.carried = _ratio(carried * item.sign + added, action[3])
        item.given, item.sign, item.parts = None, action[3], 1
    elif verb == APPEND:
        digits = item.given or ""
        item.given = digits[: len(digits) - action[3]] + operand * (1 + item.number)
        item.number = 0  # "double" and "triple" count the repeats in it
    else:
        if verb == CLOCK:
            item.number += operand
        else:
            item.number = operand + (item.number - operand) % 720
        item.given = f"{item.number // 60 % 24:02}:{item.number % 60:02}"
