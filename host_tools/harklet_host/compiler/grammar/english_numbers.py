"""The English number grammar: a range as a small tree, whose words do the arithmetic."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

from harklet.meaning import DIGITS, MINUS, SCALE
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.syntax import (
    NULL,
    VOID,
    Choice,
    Node,
    Sequence,
    Shared,
    SpokenWord,
    optional,
)
from harklet_host.compiler.lexicon.numbers import cardinal

Values = range | tuple[int, ...]  # rising, and none below 0


def _word(word: str, *arithmetic: tuple[int, ...]) -> SpokenWord:
    return SpokenWord(word, word, word, arithmetic)


@cache
def _named(number: int, times: int = 1) -> Node:
    """A number of one word. `times` makes room for it in what has been said so far."""
    words = ("zero", "oh") if number == 0 else cardinal(number)
    return _any(*(_word(word, (DIGITS, times, number)) for word in words))


def _any(*items: Node) -> Node:
    kept = tuple(item for item in items if item is not VOID)
    return VOID if not kept else kept[0] if len(kept) == 1 else Choice(kept)


def _all(*items: Node) -> Node:
    return VOID if VOID in items else Sequence(items)


def _between(values: Values, low: int, high: int) -> Values:
    """Those from `low` up to but not including `high`."""
    return values[bisect_left(values, low) : bisect_left(values, high)]


class _Verbaliser:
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
            if part := _between(values, base, base + unit):
                rests: Values = (
                    range(part.start - base, part.stop - base, part.step)
                    if isinstance(part, range)
                    else tuple(value - base for value in part)
                )
                heads.setdefault(rests, []).append(head)
        self._budget.spend(60 * len(heads))
        return _any(*(say(tuple(counts), rests) for rests, counts in heads.items()))

    def _then(self, rests: Values, said: Node) -> Node:
        return optional(said) if rests[0] == 0 else said

    def _below_100(self, values: Values, times: int = 1) -> Node:
        def tens(counts: Values, rests: Values) -> Node:
            units = _any(*(_named(rest) for rest in rests if rest))
            return _all(_any(*(_named(10 * n, times) for n in counts)), self._then(rests, units))

        small = (_named(value, times) for value in _between(values, 1, 20))
        return _any(*small, self._split(_between(values, 20, 100), 10, tens))

    def _scaled(self, values: Values, unit: int, leading: bool) -> Node:
        """As in "two hundred [and] five". A number may also start with "[a] hundred"."""
        name = cardinal(unit)[-1]

        def say(counts: Values, rests: Values) -> Node:
            heads = [_all(self.counted(counts, leading), _word(name, (SCALE, unit)))]
            if leading and 1 in counts:
                heads.append(_all(optional(_word("a")), _word(name, (DIGITS, 1, unit))))
            with_and = _all(_word("and"), self._below_100(rests))
            return _all(_any(*heads), self._then(rests, _any(self.counted(rests, False), with_and)))

        return self._split(values, unit, say)

    def _counted(self, values: Values, leading: bool) -> Node:
        """The full forms of the values above zero."""
        scales = ((100, 1000), (1000, 10**6), (10**6, 10**9))
        large = (self._scaled(_between(values, unit, end), unit, leading) for unit, end in scales)
        forms = _any(self._below_100(values), *large)
        return forms if forms is VOID else Shared(forms)

    def _pair(self, values: Values) -> Node:
        """The last two digits of "nineteen eighty four" or "one oh five"."""
        units = _any(*(_named(value) for value in _between(values, 1, 10)))
        after_oh = _all(_word("oh", (DIGITS, 100, 0)), units)
        return _any(after_oh, self._below_100(_between(values, 10, 100), times=100))

    def _digits(self, values: Values, count: int) -> Node:
        def say(firsts: Values, rests: Values) -> Node:
            return _all(_any(*(_named(d, 10) for d in firsts)), self.digits(rests, count - 1))

        return Shared(self._split(values, 10 ** (count - 1), say)) if count else NULL

    def unsigned(self, values: Values, width: int) -> Node:
        forms = [self.counted(values, True), *(_named(0) for _ in _between(values, 0, 1))]
        if width > 1:
            forms.append(self.digits(_between(values, 0, 10**width), width))
        if width == 2 or (width == 1 and values[-1] in (55, 59) and values[0] == 0):
            forms.append(self._pair(_between(values, 1, 10)))  # minutes: "seven oh five"
        if values[-1] > 100:
            # "twelve hundred", but not "twenty hundred"
            for thousand in range(1000, min(values[-1], 9999) + 1, 1000):
                forms.append(
                    self._scaled(_between(values, thousand + 100, thousand + 1000), 100, False)
                )
            forms.append(
                self._split(
                    _between(values, 100, 10_000),
                    100,
                    lambda heads, rests: _all(self._below_100(heads), self._pair(rests)),
                )
            )
            for count in range(3, len(str(values[-1])) + 1):
                forms.append(self.digits(_between(values, 10 ** (count - 1), 10**count), count))
        return _any(*forms)


def verbalise_range(values: range, width: int, budget: Budget) -> Node:
    verbaliser = _Verbaliser(budget)
    forms = []
    if positive := _between(values, 0, values[-1] + 1):
        sign: Node = optional(_word("plus")) if values[0] < 0 else NULL
        forms.append(_all(sign, verbaliser.unsigned(positive, width)))
    if negative := _between(values, values[0], 0):
        sign = _any(_word("minus", (MINUS,)), _word("negative", (MINUS,)))
        sizes = range(-negative[-1], -negative[0] + 1, values.step)
        forms.append(_all(sign, verbaliser.unsigned(sizes, 1)))
    return _any(*forms)
