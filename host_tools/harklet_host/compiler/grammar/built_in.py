"""Reads ranges, and the names of the built-in values."""

import re
from decimal import Decimal

from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.problems import Place, Problems
from harklet_host.compiler.grammar.syntax import (
    NULL,
    Digits,
    Duration,
    Node,
    Range,
    Reference,
    Rule,
    Time,
)

NAME = re.compile(r"DURATION|TIME|DIGITS(?::[^<>\s]*)?")


def rule(reference: Reference, problems: Problems) -> Rule:
    """For a name that matches NAME, and that the grammar does not define."""
    name, place = reference.name, reference.place
    body: Node = Duration(place) if name == "DURATION" else Time(place)
    if name.startswith("DIGITS"):
        counts = re.fullmatch(r"DIGITS:([0-9]+)(?:\.\.([0-9]+))?", name)
        fewest, most = (int(counts[1]), int(counts[2] or counts[1])) if counts else (0, 0)
        if not 1 <= fewest <= most <= limits.MAX_DIGITS:
            problems.error(
                place,
                f"say how many digits, from 1 to {limits.MAX_DIGITS}: <DIGITS:4> or <DIGITS:3..6>",
            )
        body = Digits(fewest, most, place)
    return Rule(name, body, False, place)


def numbers(written: str, place: Place, problems: Problems) -> Node:
    """A range such as 15..28 step 0.5. With no step, it counts in its last decimal place."""
    plain = re.sub("[\u2212\u2013]", "-", written.replace(",", ""))
    texts = re.findall(r"-?\d*\.?\d+", re.sub(r"\.\.+", " ", plain))
    places = max(len(text.partition(".")[2]) for text in texts)
    if places > limits.MAX_DECIMALS:
        problems.error(place, f"a range has {limits.MAX_DECIMALS} decimal places at most")
        return NULL
    unit = 10**places
    if any(abs(Decimal(text[:40])) * unit > limits.MAX_NUMBER for text in texts):
        problems.error(place, f"a range passes the limit of {limits.MAX_NUMBER // unit:,}")
        return NULL
    low, high, step = [*(int(Decimal(text) * unit) for text in texts), 1][:3]
    if low > high:
        problems.error(place, f"a range goes upwards; did you mean ({texts[1]}..{texts[0]})?")
    elif step < 1:
        problems.error(place, "a range's step is above 0")
    else:
        values = range(low, high + 1, step)
        if values[-1] != high:
            last = Decimal(values[-1]) / unit
            problems.warn(place, f"in steps of {texts[2]}, this range ends at {last}")
        whole = texts[0].partition(".")[0]
        return Range(values, len(whole) if whole.startswith("0") else 1, place, unit)
    return NULL
