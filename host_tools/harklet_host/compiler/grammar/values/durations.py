"""English lengths of time, in seconds."""

from harklet.meaning import DIGITS
from harklet.values import DIVIDE, UNIT
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import NULL, Node, Shared, optional
from harklet_host.compiler.grammar.values.decimals import after_point, by_name
from harklet_host.compiler.grammar.values.integers import Integers
from harklet_host.compiler.grammar.values.trees import all_of, any_of, phrases, word

_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_ONE = (DIGITS, 1, 1)
_AND = optional(word("and"))


def _unit(name: str, plural: bool = True) -> Node:
    """Either form follows a count, as in "a ten minute timer"."""
    names = f"{name} | {name}s" if plural else name
    return phrases(names, (UNIT, _SECONDS[name], 60 if name == "hour" else 1))


def _article(name: str) -> str:
    return "an" if name == "hour" else "a"


def _and_a_part(name: str) -> Node:
    """As in "an hour and a half"."""
    parts = [phrases("a half", _ONE, (UNIT, _SECONDS[name] // 2, 1))]
    if name == "hour":
        parts.append(phrases("a quarter", _ONE, (UNIT, 900, 1)))
        parts.append(phrases("three quarters", _ONE, (UNIT, 2700, 1)))
    return all_of(word("and"), any_of(*parts))


def _part_of_one(name: str) -> Node:
    """As in "half an hour"."""
    one = _article(name)
    quarters = {f"half | a half | half {one} | a half {one} | half of {one}": 2}
    if name in ("hour", "minute"):
        quarters[f"quarter | a quarter | quarter of {one} | a quarter of {one}"] = 1
        quarters[f"three quarters of {one}"] = 3
    return any_of(
        *(
            all_of(phrases(said), word(name, (DIGITS, 1, count * _SECONDS[name]), (DIVIDE, 1, 4)))
            for said, count in quarters.items()
        )
    )


def verbalise(budget: Budget) -> Node:
    integers = Integers(budget)

    def smaller(then: Node) -> Node:
        """From ten up a count needs no unit, as in "an hour twenty"."""
        few, many = (integers.below_100(counts) for counts in (range(1, 10), range(10, 60)))
        return all_of(_AND, any_of(all_of(few, then), all_of(many, optional(then))))

    seconds = _unit("second")
    some_seconds = Shared(smaller(seconds))
    some_minutes = smaller(Shared(any_of(all_of(_unit("minute"), optional(some_seconds)), seconds)))
    some_hours = all_of(_AND, integers.below_100(range(1, 24)), _unit("hour"))
    after: dict[str, Node] = {
        "day": any_of(_and_a_part("day"), some_hours, NULL),
        "hour": Shared(any_of(_and_a_part("hour"), some_minutes, NULL)),
        "minute": Shared(any_of(_and_a_part("minute"), some_seconds, NULL)),
        "second": NULL,
    }
    point = after_point((*range(10, 100, 10), 25, 75), 100, padded=False)
    fraction = any_of(point, all_of(word("and"), by_name((1, 2, 3), 4)))
    count = any_of(
        all_of(integers.counted(range(1, 1000), True), optional(fraction)),
        all_of(optional(word("zero")), point),
    )
    return any_of(
        all_of(count, any_of(*(all_of(_unit(name), rest) for name, rest in after.items()))),
        *(all_of(word(_article(n), _ONE), _unit(n, False), rest) for n, rest in after.items()),
        *map(_part_of_one, _SECONDS),
    )
