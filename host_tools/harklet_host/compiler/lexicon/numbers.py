"""How people say a number that is written in digits."""

import re
from functools import cache

from unicode_rbnf import RbnfEngine

Reading = tuple[str, ...]  # spoken words
MAX_DIGITS = 12  # longer numbers are read digit by digit


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")


def _spell(number: int, style: str) -> Reading:
    text = _engine().format_number(number, ruleset_names=[f"spellout-{style}"]).text
    return tuple(re.findall("[a-z]+", text))


@cache
def cardinal(number: int) -> Reading:
    return _spell(number, "cardinal")


def ordinals(number: int) -> list[Reading]:
    return list(dict.fromkeys([_spell(number, "ordinal"), _spell(number, "ordinal-verbose")]))


def digit_by_digit(digits: str) -> list[Reading]:
    plain = tuple(cardinal(int(digit))[0] for digit in digits)
    return list(dict.fromkeys([plain, tuple("oh" if word == "zero" else word for word in plain)]))


def two_digits(number: int) -> Reading:
    """The end of a year or a time: "oh five", "forty two"."""
    return ("oh", *cardinal(number)) if number < 10 else cardinal(number)


def quantities(number: int) -> list[Reading]:
    """The forms that name hundreds and thousands: "one hundred five", "a hundred and five"."""
    forms = [cardinal(number), _spell(number, "cardinal-verbose")]
    forms += [("a", *form[1:]) for form in forms if form[0] == "one" and len(form) > 1]
    return list(dict.fromkeys(forms))


def whole(digits: str) -> list[Reading]:
    """The ways to say a run of digits, the likeliest first."""
    if digits.startswith("0") or len(digits) > MAX_DIGITS:
        return digit_by_digit(digits)
    number = int(digits)
    forms = quantities(number)
    hundreds, rest = divmod(number, 100)
    if 1 <= hundreds <= 99 and number % 1000:
        paired = cardinal(hundreds) + (two_digits(rest) if rest else ("hundred",))
        is_year = 1100 <= number < 2000 or 2010 <= number < 2100
        forms.insert(0 if is_year else len(forms), paired)
    if number > 100 and rest:
        forms += digit_by_digit(digits)
    return list(dict.fromkeys(forms))


def decimal(integer: str, fraction: str) -> list[Reading]:
    if integer.strip("0"):
        heads = whole(integer)[:1] if len(integer) > MAX_DIGITS else quantities(int(integer))
    else:
        heads = [("zero",), (), ("oh",)]
    return [(*head, "point", *tail) for head in heads for tail in digit_by_digit(fraction)]


def fraction(above: int, below: int) -> list[Reading]:
    *part, last = {2: ("half",), 4: ("quarter",)}.get(below) or ordinals(below)[0]
    if above != 1:
        return [(*cardinal(above), *part, "halves" if below == 2 else last + "s")]
    return [
        ("an" if below == 8 else "a", *part, last),
        ("one", *part, last),
        *([("half",)] if below == 2 else []),
    ]


def clock(hour: int, minute: int) -> list[Reading]:
    if minute:
        return [cardinal(hour) + two_digits(minute)]
    return [(*cardinal(hour), "o'clock" if 1 <= hour <= 12 else "hundred"), cardinal(hour)]
