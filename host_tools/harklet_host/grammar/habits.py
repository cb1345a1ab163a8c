"""Warnings for what is valid JSGF, but was likely written with another notation in mind."""

import re
from itertools import pairwise

from .problems import Problems
from .syntax import Node, Range, Tag, Token


def check_word(token: Token, problems: Problems) -> None:
    written = token.written
    if (span := re.fullmatch(r"(\d{1,9})[-\u2013](\d{1,9})", written)) and (
        int(span[1]) < int(span[2])
    ):
        problems.warn(
            token.place, f"{written} is said as two numbers; a range is ({span[1]}..{span[2]})"
        )
    elif re.fullmatch("[a-z]{2,}(/[a-z]{2,})+", written):
        choice = written.replace("/", " | ")
        problems.warn(token.place, f"all of {written} must be said; a choice is ({choice})")


def check_sequence(items: list[Node], problems: Problems) -> None:
    commas = [item for item in items if isinstance(item, Token) and item.written.endswith(",")]
    if commas and len(commas) == len(items) - 1 and (len(items) > 2 or commas[0].written == ","):
        problems.warn(commas[0].place, "all of these must be said; alternatives are parted by |")
    for item, after in pairwise(items):
        if isinstance(item, Token) and item.written.endswith("?"):
            problems.warn(item.place, "? is only punctuation; an optional part stands in [ ]")
        elif (
            isinstance(item, Range)
            and isinstance(after, Tag)
            and isinstance(after.item, Token)
            and after.value is None
        ):
            problems.warn(
                after.place,
                f"this slot holds only '{after.item.written}'; "
                f"for the number, put {{{after.slot}}} straight after the range",
            )
