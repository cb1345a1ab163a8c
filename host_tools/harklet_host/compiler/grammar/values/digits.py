"""Runs of digits, such as a PIN or a telephone number, as text."""

from functools import cache

from harklet.meaning import DIGITS
from harklet.values import APPEND
from harklet_host.compiler.grammar.syntax import NULL, VOID, Choice, Node, Shared, optional
from harklet_host.compiler.grammar.values.trees import all_of, any_of, phrases, word
from harklet_host.compiler.lexicon.numbers import cardinal

_WEIGHT_OF_GROUPS = 0.002  # "fifteen" and "fifty" must not stand in for an unclear "five"
_WEIGHT_OF_REPEATS = 0.1
_TELEPHONE = 7  # digits. Only in so long a number can more follow "eight hundred"


def _named(numbers: range, dropped: int = 0) -> Node:
    return any_of(*(word(cardinal(n)[0], (APPEND, str(n), dropped)) for n in numbers))


def verbalise(fewest: int, most: int) -> Node:
    """With no "nought": on real speech, it was heard in place of other digits."""
    zero, nonzero = phrases("zero | oh", (APPEND, "0", 0)), _named(range(1, 10))
    digit = any_of(zero, nonzero)
    teens, tens, units = _named(range(10, 20)), _named(range(20, 100, 10)), _named(range(1, 10), 1)
    repeats = {2: word("double", (DIGITS, 0, 1)), 3: word("triple", (DIGITS, 0, 2))}
    hundred, thousand = word("hundred", (APPEND, "00", 0)), word("thousand", (APPEND, "000", 0))

    def stop(said: int) -> Node:
        return NULL if fewest <= said <= most else VOID

    @cache
    def round_number(said: int) -> Node:
        """It ends the digits, as "two hundred five" is not 2005."""
        more = rest(said + 2) if fewest >= _TELEPHONE else stop(said + 2)
        return any_of(all_of(hundred, more), all_of(thousand, stop(said + 3)))

    @cache
    def rest(said: int, after_tens: bool = False) -> Node:
        """After "forty", "two" is always its units."""
        if said >= most:
            return stop(said)
        after_one, after_two = rest(said + 1), rest(said + 2)
        repeated = any_of(*(all_of(how, digit, rest(said + n)) for n, how in repeats.items()))
        singly = any_of(
            stop(said),
            all_of(zero, after_one),
            VOID if after_tens else all_of(nonzero, any_of(after_one, round_number(said + 1))),
        )
        if after_two is VOID:
            return Shared(singly)
        pair = any_of(teens, all_of(tens, units))
        in_pairs = any_of(
            all_of(pair, any_of(after_two, round_number(said + 2))),
            all_of(tens, any_of(rest(said + 2, True), round_number(said + 2))),
        )
        return Shared(
            Choice((singly, repeated, in_pairs), (1, _WEIGHT_OF_REPEATS, _WEIGHT_OF_GROUPS))
        )

    return rest(0)


def one_by_one(fewest: int, most: int, names: list[list[str]]) -> Node:
    """`names` has the words of each digit, in any language."""
    digit = any_of(
        *(
            all_of(*map(word, name[:-1]), word(name[-1], (APPEND, str(number), 0)))
            for number, name in enumerate(names)
        )
    )
    rest: Node = NULL
    for said in reversed(range(most)):
        rest = all_of(digit, rest) if said < fewest else optional(all_of(digit, rest))
    return rest
