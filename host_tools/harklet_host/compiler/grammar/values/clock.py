"""English times of day, as "19:30". The arithmetic is in minutes from midnight."""

from collections.abc import Iterable

from harklet.meaning import DIGITS
from harklet.values import CLOCK, HALF_DAY
from harklet_host.compiler.grammar.syntax import Arithmetic, Choice, Node, Shared, optional
from harklet_host.compiler.grammar.values.trees import all_of, any_of, phrases, word
from harklet_host.compiler.lexicon.numbers import cardinal

# Each holds for the twelve hours from this one.
_PARTS_OF_THE_DAY = {
    "a. m. | in the morning | this morning": 0,
    "p. m. | in the afternoon | this afternoon": 12,
    "in the evening | this evening": 13,
    "at night | tonight": 17,
}
_WEIGHT_OF_24_HOURS = 0.2  # so that "twenty to ten" comes before "twenty two ten"


def _numbers(numbers: Iterable[int], minutes: int = 1, *then: Arithmetic) -> Node:
    """Each counts that many `minutes`."""

    def named(number: int) -> Node:
        return word(cardinal(number)[0], (CLOCK, number * minutes), *then)

    units: dict[int, list[int]] = {}
    for number in numbers:
        first = number - number % 10 if number > 20 else number
        units.setdefault(first, []).append(number - first)
    firsts: dict[tuple[int, ...], list[int]] = {}
    for first, rests in units.items():
        firsts.setdefault(tuple(rests), []).append(first)
    return any_of(
        *(
            all_of(any_of(*map(named, heads)), optional(any_of(*map(named, rests[1:]))))
            for rests, heads in firsts.items()
        )
    )


def verbalise() -> Node:
    zero = phrases("oh | zero", (CLOCK, 0))
    minutes = Shared(any_of(all_of(zero, _numbers(range(1, 10))), _numbers(range(10, 60))))
    parts = (phrases(said, (HALF_DAY, 60 * hour)) for said, hour in _PARTS_OF_THE_DAY.items())
    part_of_day = Shared(optional(any_of(*parts)))
    oclock = word("o'clock")
    noon, midnight = phrases("noon | midday", (CLOCK, 720)), word("midnight", (CLOCK, 0))

    plain = all_of(_numbers(range(1, 13), 60), optional(any_of(oclock, minutes)), part_of_day)
    twelve = all_of(
        word("twelve", (CLOCK, 720)),
        optional(oclock),
        any_of(word("noon"), word("midday"), word("midnight", (HALF_DAY, 0))),
    )

    half = word("half", (CLOCK, 30))
    offset = any_of(
        all_of(_numbers(range(1, 60)), optional(phrases("minute | minutes"))),
        phrases("quarter | a quarter", (CLOCK, 15)),
    )
    way = any_of(phrases("past | after"), phrases("to | till | til | of | before", (DIGITS, -1, 0)))
    hour = _numbers(range(1, 13), 60, (HALF_DAY, 60))  # "ten to one" is 12:50
    relative = all_of(
        any_of(all_of(offset, way), all_of(half, optional(word("past")))),
        any_of(all_of(hour, optional(oclock), part_of_day), noon, midnight),
    )

    hours = any_of(
        all_of(zero, optional(any_of(zero, _numbers(range(1, 10), 60)))),
        _numbers(range(13, 24), 60),
    )
    hundred = all_of(word("hundred"), optional(word("hours")))
    by_24_hours = any_of(
        all_of(hours, any_of(minutes, oclock, hundred)),
        all_of(_numbers(range(10, 13), 60), hundred),
    )
    by_12_hours = any_of(plain, twelve, relative, noon, midnight)
    return Choice((by_12_hours, by_24_hours), (1, _WEIGHT_OF_24_HOURS))
