"""Messages about a grammar, each pointing at a place in its text."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from harklet_host.errors import HarkletError

NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f\x7f\ud800-\udfff\ufffd]")
MAX_SHOWN = 20  # of each kind
_EXCERPT = 100  # characters of a long line


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str = field(repr=False)


class Place(NamedTuple):
    source: Source
    offset: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.text.rfind("\n", 0, self.offset)

    def excerpt(self) -> str:
        """The line, and a caret under the place."""
        before = min(self.column - 1, _EXCERPT - 20)
        line = self.source.text[self.offset - before :][:_EXCERPT].partition("\n")[0]
        return f"  {printable(line).rstrip()}\n  {' ' * before}^"


@dataclass(frozen=True)
class Problem:
    kind: str  # "error" or "warning"
    place: Place
    message: str

    def __str__(self) -> str:
        where = f"{self.place.source.name}:{self.place.line}:{self.place.column}"
        return f"{where}: {self.kind}: {printable(self.message)}\n{self.place.excerpt()}"


class GrammarError(HarkletError):
    def __init__(self, problems: list[Problem]) -> None:
        self.problems = sorted(problems, key=lambda p: (p.place.source.name, p.place.offset))
        super().__init__("\n".join(map(str, self.problems)))


class Problems:
    """Collects what is wrong, so that one run reports several faults."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def error(self, place: Place, message: str) -> None:
        if (problem := Problem("error", place, message)) not in self.errors:
            self.errors.append(problem)
        if len(self.errors) >= MAX_SHOWN:
            self.stop_on_errors()

    def refuse(self, place: Place, message: str) -> NoReturn:
        raise GrammarError([*self.errors, Problem("error", place, message)])

    def warn(self, place: Place, message: str) -> None:
        problem = Problem("warning", place, message)
        if len(self.warnings) < MAX_SHOWN and problem not in self.warnings:
            self.warnings.append(problem)

    def check_escapes(self, place: Place, text: str) -> str:
        """For a string of JSON or YAML, which can spell what a file of text may not hold."""
        if control := NOT_TEXT.search(text):
            self.refuse(place, f"U+{ord(control[0]):04X} is not text; take it out")
        return text

    def stop_on_errors(self) -> None:
        if self.errors:
            raise GrammarError(self.errors)


def printable(text: str) -> str:
    """A grammar's own text must not steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " for c in text)


def nearest(name: str, names: Iterable[str]) -> str | None:
    by_lower_case = {known.lower(): known for known in names}
    close = difflib.get_close_matches(name.lower(), by_lower_case, 1)
    return by_lower_case[close[0]] if close else None
