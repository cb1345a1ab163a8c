"""Works out the values of Rhasspy's slots, through its substitutions and converters.

There, what is said and what is put out may differ at each word. So each way to say a tagged part
is listed here, with its value.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, product
from math import isfinite, prod
from typing import Any, NamedTuple

from harklet_host.compiler.grammar.formats.assembly import Assembly, filling, in_turn, one_of
from harklet_host.compiler.grammar.problems import Place
from harklet_host.compiler.grammar.syntax import (
    NULL,
    Choice,
    Node,
    Range,
    Sequence,
    Tag,
    Token,
)

_CONVERTERS: dict[str, Callable[[Any], str | int | float | bool]] = {
    "int": int,
    "float": float,
    "bool": lambda value: value != 0 and str(value).lower() != "false",
    "lower": lambda value: str(value).lower(),
    "upper": lambda value: str(value).upper(),
}


@dataclass(eq=False)
class Item:
    """A word, a range or alternatives; then its substitution, its converters and its tag."""

    place: Place
    said: "str | Range | list[list[Item]]"
    output: list[str] | None = None
    converters: list[str] = field(default_factory=list)
    slot: str = ""


class _Way(NamedTuple):
    said: tuple[Node, ...]
    outputs: tuple[str | int | float | bool | Range, ...]  # a range is one of `said` too


class Outputs:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self.node = cache(self._node)
        self.ways = cache(self._ways)

    def _node(self, item: Item) -> Node:
        if item.slot:
            return one_of(in_turn(way.said) for way in self.ways(item))
        return self._untagged(item)

    def _untagged(self, item: Item) -> Node:
        if isinstance(item.said, list):
            return one_of(in_turn(map(self.node, way)) for way in item.said)
        said = item.said
        return said if isinstance(said, Range) else self._assembly.words(said, item.place)

    def _ways(self, item: Item) -> list[_Way]:
        if item.output is not None:
            ways = [_Way((self._untagged(item),), tuple(item.output))]
        elif isinstance(item.said, list):
            ways = [way for items in item.said for way in self._joined(items, item.place)]
        elif isinstance(item.said, Range):
            ways = [_Way((item.said,), (item.said,))]
        else:
            output = int(item.said) if re.fullmatch(r"-?[0-9]{1,18}", item.said) else item.said
            ways = [_Way((self._untagged(item),), (output,))]
        for name in item.converters:
            ways = [new for way in ways for new in self._converted(way, name, item.place)]
        if item.slot:
            ways = [new for way in ways for new in self._tagged(way, item.slot, item.place)]
        return ways

    def _joined(self, items: list[Item], place: Place) -> list[_Way]:
        return self._product([self.ways(item) for item in items], place)

    def _product(self, parts: list[list[_Way]], place: Place) -> list[_Way]:
        self._assembly.spend((1 + len(parts)) * prod(map(len, parts)), place)
        return [
            _Way(
                tuple(chain.from_iterable(way.said for way in ways)),
                tuple(chain.from_iterable(way.outputs for way in ways)),
            )
            for ways in product(*parts)
        ]

    def _listed(self, way: _Way, place: Place) -> list[_Way]:
        """With each number of its ranges apart."""
        span = next((each for each in way.outputs if isinstance(each, Range)), None)
        if span is None:
            return [way]
        self._assembly.spend(20 * len(span.values), place)
        said, out = way.said.index(span), way.outputs.index(span)
        each = (
            _Way(
                (*way.said[:said], Token(str(number), place), *way.said[said + 1 :]),
                (*way.outputs[:out], number, *way.outputs[out + 1 :]),
            )
            for number in span.values
        )
        return [new for one in each for new in self._listed(one, place)]

    def _converted(self, way: _Way, name: str, place: Place) -> list[_Way]:
        if name not in _CONVERTERS:
            self._assembly.leave_out(f"!{name} is a program; convert in the board's own", place)
            return []
        if name in ("int", "float") and [type(each) for each in way.outputs] == [Range]:
            return [way]
        converted = []
        for each in self._listed(way, place):
            try:
                outputs = tuple(map(_CONVERTERS[name], each.outputs))
                if not all(isfinite(value) for value in outputs if isinstance(value, float)):
                    raise ValueError
            except ValueError:
                words = " ".join(map(str, each.outputs))
                self._assembly.problems.refuse(place, f"!{name} cannot convert '{words}'")
            converted.append(_Way(each.said, outputs))
        return converted

    def _tagged(self, way: _Way, slot: str, place: Place) -> list[_Way]:
        """As in Rhasspy, what fills this slot is no part of a slot around it."""
        match way.outputs:
            case ():
                return [way]
            case (Range() as span,):
                said = (Tag(n, slot, None, place) if n is span else n for n in way.said)
                return [_Way(tuple(said), ())]
        tagged = []
        for each in self._listed(way, place):
            values = [value for value in each.outputs if not isinstance(value, Range)]
            value = values[0] if len(values) == 1 else " ".join(map(str, values))
            whole = in_turn(each.said)
            if words := [node.written for node in each.said if isinstance(node, Token)]:
                whole = Token(" ".join(words), place) if len(words) == len(each.said) else whole
            node = filling(whole, slot, value, place)
            if whole is not NULL and _may_be_silent(whole):
                node = in_turn([whole, Tag(NULL, slot, value, place)])
            tagged.append(_Way((node,), ()))
        return tagged


@lru_cache(maxsize=1 << 12)
def _may_be_silent(node: Node) -> bool:
    if isinstance(node, Sequence | Choice):
        return (all if isinstance(node, Sequence) else any)(map(_may_be_silent, node.items))
    return isinstance(node, Tag) and _may_be_silent(node.item)
