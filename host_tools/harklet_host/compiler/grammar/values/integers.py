"""English whole numbers, from zero up."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

from harklet.meaning import DIGITS, SCALE
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import NULL, VOID, Node, Shared, optional
from harklet_host.compiler.grammar.values.trees import all_of, any_of, word
from harklet_host.compiler.lexicon.numbers import cardinal

Values = range | tuple[int, ...]  # rising, and none below 0


@cache
def _named(number: int, times: int = 1) -> Node:
    """A number of one word. `times` makes room for it in what has been said so far."""
    words = ("zero", "oh") if number == 0 else cardinal(number)
    return any_of(*(word(name, (DIGITS, times, number)) for name in words))


def between(values: Values, low: int, high: int) -> Values:
    """Those from `low` up to but not including `high`."""
    return values[bisect_left(values, low) : bisect_left(values, high)]


class Integers:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.counted = cache(self._counted)
        self.digits = cache(self._digits)

    def _split(self, values: Values, unit: int, say: Callable[[Values, Values], Node]) -> Node:
        """Says each value as its count of `unit` and its rest. Counts share equal sets of rests."""
        heads: dict[Values, list[int]] = {}
        for head in range(values[0] // unit, values[-1] // unit + 1) if values else ():
            self._budget.spend(10)
            base = head * unit
            if part := between(values, base, base + unit):
                rests: Values = (
                    range(part.start - base, part.stop - base, part.step)
                    if isinstance(part, range)
                    else tuple(value - base for value in part)
                )
                heads.setdefault(rests, []).append(head)
        self._budget.spend(60 * len(heads))
        return any_of(*(say(tuple(counts), rests) for rests, counts in heads.items()))

    def _then(self, rests: Values, said: Node) -> Node:
        return optional(said) if rests[0] == 0 else said

    def below_100(self, values: Values, times: int = 1) -> Node:
        def tens(counts: Values, rests: Values) -> Node:
            units = any_of(*(_named(rest) for rest in rests if rest))
            return all_of(
                any_of(*(_named(10 * n, times) for n in counts)), self._then(rests, units)
            )

        small = (_named(value, times) for value in between(values, 1, 20))
        return any_of(*small, self._split(between(values, 20, 100), 10, tens))

    def _scaled(self, values: Values, unit: int, leading: bool) -> Node:
        """As in "two hundred [and] five". A number may also start with "[a] hundred"."""
        name = cardinal(unit)[-1]

        def say(counts: Values, rests: Values) -> Node:
            heads = [all_of(self.counted(counts, leading), word(name, (SCALE, unit)))]
            if leading and 1 in counts:
                heads.append(all_of(optional(word("a")), word(name, (DIGITS, 1, unit))))
            with_and = all_of(word("and"), self.below_100(rests))
            return all_of(
                any_of(*heads), self._then(rests, any_of(self.counted(rests, False), with_and))
            )

        return self._split(values, unit, say)

    def _counted(self, values: Values, leading: bool) -> Node:
        """The full forms of the values above zero."""
        scales = ((100, 1000), (1000, 10**6), (10**6, 10**9))
        large = (self._scaled(between(values, unit, end), unit, leading) for unit, end in scales)
        forms = any_of(self.below_100(values), *large)
        return forms if forms is VOID else Shared(forms)

    def _pair(self, values: Values) -> Node:
        """The last two digits of "nineteen eighty four" or "one oh five"."""
        units = any_of(*(_named(value) for value in between(values, 1, 10)))
        after_oh = all_of(word("oh", (DIGITS, 100, 0)), units)
        return any_of(after_oh, self.below_100(between(values, 10, 100), times=100))

    def _digits(self, values: Values, count: int) -> Node:
        def say(firsts: Values, rests: Values) -> Node:
            return all_of(any_of(*(_named(d, 10) for d in firsts)), self.digits(rests, count - 1))

        return Shared(self._split(values, 10 ** (count - 1), say)) if count else NULL

    def unsigned(self, values: Values, width: int) -> Node:
        forms = [self.counted(values, True), *(_named(0) for _ in between(values, 0, 1))]
        if width > 1:
            forms.append(self.digits(between(values, 0, 10**width), width))
        if width == 2 or (width == 1 and values[-1] in (55, 59) and values[0] == 0):
            forms.append(self._pair(between(values, 1, 10)))  # minutes: "seven oh five"
        if values[-1] > 100:
            # "twelve hundred", but not "twenty hundred"
            for thousand in range(1000, min(values[-1], 9999) + 1, 1000):
                forms.append(
                    self._scaled(between(values, thousand + 100, thousand + 1000), 100, False)
                )
            forms.append(
                self._split(
                    between(values, 100, 10_000),
                    100,
                    lambda heads, rests: all_of(self.below_100(heads), self._pair(rests)),
                )
            )
            for count in range(3, len(str(values[-1])) + 1):
                forms.append(self.digits(between(values, 10 ** (count - 1), 10**count), count))
        return any_of(*forms)
