"""PocketSphinx's keyword lists: a phrase on each line, with a threshold such as /1e-20/."""

import re

from harklet_host.compiler.grammar.formats.assembly import Assembly, in_turn
from harklet_host.compiler.grammar.problems import Place
from harklet_host.compiler.grammar.syntax import Reference

_LINE = re.compile(r"([^/]*)(/\s*[-+.\deE]+\s*/)?\s*(?:#.*)?")


def read(assembly: Assembly) -> None:
    thresholds = []
    for line in re.finditer(r"(?m)^[ \t]*([^#\s].*)", assembly.source.text):
        place = Place(assembly.source, line.start(1))
        if not (parts := _LINE.fullmatch(line[1].strip())):
            assembly.problems.error(place, "a keyword's line is written: open the gate /1e-20/")
            continue
        if parts[2]:
            thresholds.append(Place(place.source, place.offset + parts.start(2)))
        before, after = Reference("GARBAGE", place), Reference("GARBAGE", place)
        spotted = in_turn([before, assembly.words(parts[1], place), after])
        assembly.add_phrase(parts[1], spotted, place)
    if thresholds:
        assembly.problems.warn(
            thresholds[0], "PocketSphinx's thresholds are not carried over; use --sensitivity"
        )
