"""English ranges, with their signs and fractions."""

from fractions import Fraction
from math import gcd

from harklet.meaning import DIGITS, MINUS
from harklet.values import DIVIDE
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import NULL, VOID, Node, Range, optional
from harklet_host.compiler.grammar.values.integers import Integers, Values, between
from harklet_host.compiler.grammar.values.trees import all_of, any_of, phrases, word
from harklet_host.compiler.lexicon.numbers import cardinal

_NAMED = {
    Fraction(1, 2): "a half | one half",
    Fraction(1, 4): "a quarter | one quarter",
    Fraction(3, 4): "three quarters",
}
_MOST_LISTED = 2000  # whole parts. More stay ranges, which cost no time for their length


def _digit(digit: int, place: int, times: int = 10) -> Node:
    names = "zero | oh" if digit == 0 else cardinal(digit)[0]
    return phrases(names, (DIGITS, times, digit), (DIVIDE, 1, 10**place))


def _digits(tails: list[str], place: int = 1) -> Node:
    """Each of these runs of digits after the point, one by one."""
    rests: dict[str, list[str]] = {}
    for tail in filter(None, tails):
        rests.setdefault(tail[0], []).append(tail[1:])
    firsts: dict[tuple[str, ...], list[Node]] = {}
    for first, rest in rests.items():
        firsts.setdefault(tuple(rest), []).append(_digit(int(first), place))
    ways = (all_of(any_of(*said), _digits([*rest], place + 1)) for rest, said in firsts.items())
    return any_of(*ways, NULL if "" in tails else VOID)


def _hundredths(rests: Values) -> Node:
    """As in "point seventy five"."""

    def said(number: int) -> Node:
        tens, units = divmod(number, 10) if number >= 20 else (0, 0)
        first = word(cardinal(number)[0], (DIGITS, 100, 10 * tens or number), (DIVIDE, 1, 100))
        return all_of(first, _digit(units, 2, times=1)) if units else first

    return any_of(*(said(rest) for rest in rests if rest >= 10))


def after_point(rests: Values, unit: int, padded: bool = True) -> Node:
    """The fractions `rests` / `unit`, as "point" and digits. If `padded`, also with last zeros."""
    full = [str(unit + rest)[1:] for rest in rests]
    tails = [tail.rstrip("0") or "0" for tail in full] + full * padded
    return all_of(word("point"), _digits(list(dict.fromkeys(tails))))


def by_name(rests: Values, unit: int) -> Node:
    """Those of the fractions that have one: "a half"."""
    return any_of(
        *(
            phrases(
                names, (DIGITS, part.denominator, part.numerator), (DIVIDE, 1, part.denominator)
            )
            for part, names in _NAMED.items()
            if part * unit in rests
        )
    )


def _by_fractions(values: range, unit: int, budget: Budget) -> list[tuple[Values, Values]]:
    """Whole parts, grouped by the fractions that may follow them. Those repeat with a period."""
    first, last = values[0] // unit, values[-1] // unit
    period = values.step // gcd(values.step, unit)
    inner = (range(start, last, period) for start in range(first + 1, last)[:period])
    groups: dict[Values, list[range]] = {}
    for wholes in (range(first, first + 1), *inner, range(max(last, first + 1), last + 1)):
        base = wholes.start * unit
        rests = tuple(value - base for value in between(values, base, base + unit))
        budget.spend(10 + len(rests))
        if wholes and rests:
            groups.setdefault(rests, []).append(wholes)
    found: list[tuple[Values, Values]] = []
    for rests_, runs in groups.items():
        if sum(map(len, runs)) <= _MOST_LISTED:
            found.append((tuple(sorted(whole for run in runs for whole in run)), rests_))
        else:
            found += [(run, rests_) for run in runs]
    return found


def _unsigned(values: range, unit: int, width: int, budget: Budget) -> Node:
    integers = Integers(budget)
    if unit == 1:
        return integers.unsigned(values, width)
    forms = []
    for wholes, rests in _by_fractions(values, unit, budget):
        budget.spend(30 * len(rests))
        point, named = after_point(rests, unit), by_name(rests, unit)
        if unit == 100:
            point = any_of(point, all_of(word("point"), _hundredths(rests)))
        tail = any_of(point, all_of(word("and"), named), NULL if rests[0] == 0 else VOID)
        forms.append(all_of(integers.unsigned(wholes, width), tail))
        if wholes[0] == 0:
            half = word("half", (DIGITS, 2, 1), (DIVIDE, 1, 2)) if unit // 2 in rests else VOID
            forms += [all_of(optional(word("nought")), point), named, half]
    return any_of(*forms)


def verbalise(numbers: Range, budget: Budget) -> Node:
    values, unit = numbers.values, numbers.unit
    forms = []
    if positive := between(values, 0, values[-1] + 1):
        assert isinstance(positive, range)
        sign: Node = optional(word("plus")) if values[0] < 0 else NULL
        forms.append(all_of(sign, _unsigned(positive, unit, numbers.width, budget)))
    if negative := between(values, values[0], 0):
        sizes = range(-negative[-1], -negative[0] + 1, values.step)
        forms.append(
            all_of(phrases("minus | negative", (MINUS,)), _unsigned(sizes, unit, 1, budget))
        )
    return any_of(*forms)
