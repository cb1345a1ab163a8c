"""A grammar as a tree. Nodes compare by identity."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from harklet_host.compiler.grammar.problems import Place, Source

Arithmetic = tuple[int | str, ...]  # a word's action in a value, less the slot
Given = str | int | float | bool | tuple[str | int | float | bool, ...]  # a tag's own value


@dataclass(frozen=True, eq=False)
class Token:
    """A word as it is written, or several between quotes."""

    written: str
    place: Place


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    place: Place


@dataclass(frozen=True, eq=False)
class Range:
    values: range
    width: int  # (00..59) has 2: its numbers may be said with leading zeros
    place: Place
    unit: int = 1  # the value of a spoken "one": 10 for (15..28 step 0.5)
    factor: Fraction = Fraction(1)  # by which a slot's number is multiplied


@dataclass(frozen=True, eq=False)
class Digits:
    fewest: int
    most: int
    place: Place


@dataclass(frozen=True, eq=False)
class Duration:
    place: Place


@dataclass(frozen=True, eq=False)
class Time:
    place: Place


@dataclass(frozen=True, eq=False)
class SpokenWord:
    """One spoken word of a token or a number."""

    spoken: str
    text: str
    written: str  # what it adds to a slot of words
    arithmetic: tuple[Arithmetic, ...] = ()


@dataclass(frozen=True, eq=False)
class Sequence:
    items: tuple["Node", ...]


@dataclass(frozen=True, eq=False)
class Choice:
    items: tuple["Node", ...]
    weights: tuple[float, ...] = ()  # none, or one above zero for each item


@dataclass(frozen=True, eq=False)
class Repeat:
    """Once or more."""

    item: "Node"


@dataclass(frozen=True, eq=False)
class Shared:
    """A part of a range that stands in many places of its tree, as a rule would."""

    item: "Node"


@dataclass(frozen=True, eq=False)
class Tag:
    item: "Node"
    slot: str
    value: Given | None
    place: Place


Value = Range | Digits | Duration | Time
Node = Token | Reference | Value | SpokenWord | Sequence | Choice | Repeat | Shared | Tag
NULL = Sequence(())
VOID = Choice(())


def optional(item: Node) -> Choice:
    return Choice((item, NULL))


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Sequence | Choice):
        return node.items
    return (node.item,) if isinstance(node, Repeat | Tag) else ()


@dataclass(eq=False)
class Rule:
    name: str
    body: Node
    public: bool
    place: Place


@dataclass(frozen=True)
class Respelling:
    word: Token
    sounds: tuple[Token, ...]


@dataclass(eq=False)
class Module:
    """One file."""

    source: Source
    name: str = ""
    language: Token | None = None  # as its header names it
    kind: Literal["jsgf", "phrases", "imported"] = "phrases"  # "imported": another product's
    imports: list[Reference] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    respellings: list[Respelling] = field(default_factory=list)
