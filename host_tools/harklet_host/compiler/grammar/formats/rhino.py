"""Picovoice Rhino's contexts: [a, b] is a choice, (a, b) an optional one, $type:name a slot."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

import yaml

from harklet_host.compiler.grammar.formats.assembly import (
    Assembly,
    Brackets,
    filling,
    in_turn,
    one_of,
)
from harklet_host.compiler.grammar.formats.yaml_document import Document
from harklet_host.compiler.grammar.problems import Place, nearest
from harklet_host.compiler.grammar.syntax import NULL, Node, Range, Tag, Token

_TOKEN = re.compile(r"[][(),]|[^][(),\s]+")


def read(assembly: Assembly, document: Document, context: yaml.Node) -> None:
    reader = _Reader(assembly, document, document.mapping(context))
    for intent, expressions in document.mapping(document.needed(context, "expressions")).items():
        for expression in document.items(expressions):
            assembly.add(intent, reader.expression(expression), document.place(expression))


class _Reader:
    def __init__(self, assembly: Assembly, document: Document, parts: dict[str, yaml.Node]) -> None:
        self._assembly = assembly
        self._document = document
        self._slots = document.mapping(parts.get("slots"))
        self._macros = document.mapping(parts.get("macros"))
        self._made: dict[str, Node] = {}

    def expression(self, node: yaml.Node) -> Node:
        place, text = self._document.place(node), self._document.text(node)
        whole = self._assembly.nest(_TOKEN.finditer(text), ",", place)
        items = [item for part in whole.alternatives for item in part]  # here a comma is a comma
        return in_turn(self._node(item, place) for item in items)

    def _node(self, item: Brackets | re.Match[str], place: Place) -> Node:
        if isinstance(item, Brackets):
            ways = [in_turn(self._node(each, place) for each in way) for way in item.alternatives]
            return one_of([*ways, NULL] if item.opener == "(" else ways)
        text = item[0]
        if re.search("[|{}<>]", text):
            self._assembly.problems.error(place, f"{text} is not Rhino's; a choice is [on, off]")
        if text[0] not in "$@":
            return self._assembly.words(text, place)
        if text not in self._made:
            make = self._slot if text[0] == "$" else self._macro
            self._made[text] = make(text[1:].rstrip(".?!"), place)
        return self._made[text]

    def _macro(self, name: str, place: Place) -> Node:
        return one_of(map(self.expression, self._entries(self._macros, name, "macro", place)))

    def _slot(self, text: str, place: Place) -> Node:
        kind, _, slot = text.partition(":")
        if not slot:
            self._assembly.problems.refuse(place, f"a slot needs a name, as in ${kind}:name")
        if kind.startswith("pv.") and kind not in self._slots:
            return _built_in(kind, slot, place) or self._assembly.leave_out(
                f"${kind} is not one of the built-in slots that are known", place
            )
        document, values = self._document, []
        for node in self._entries(self._slots, kind, "slot", place):
            value, at = document.text(node), document.place(node)
            values.append(filling(self._assembly.words(value, at), slot, value.strip(), at))
        return one_of(values)

    def _entries(
        self, known: dict[str, yaml.Node], name: str, kind: str, place: Place
    ) -> list[yaml.Node]:
        if name not in known:
            close = nearest(name, known)
            cure = f"did you mean {close}?" if close else f"list its phrases under {kind}s:"
            self._assembly.problems.refuse(place, f"there is no {kind} {name}; {cure}")
        if not (entries := self._document.items(known[name])):
            self._assembly.leave_out(f"the {kind} {name} is empty", place)
        return entries


def _built_in(kind: str, slot: str, place: Place) -> Node | None:
    def numbers(most: int) -> Node:
        return Tag(Range(range(most + 1), 1, place), slot, None, place)

    def listed(pairs: Iterable[tuple[str, str | int]]) -> Node:
        return one_of(Tag(Token(said, place), slot, value, place) for said, value in pairs)

    letters = listed((f"{letter}.", letter) for letter in ascii_lowercase)
    return {
        "pv.SingleDigitInteger": numbers(9),
        "pv.TwoDigitInteger": numbers(99),
        "pv.Percent": in_turn([numbers(100), Token("percent", place)]),
        "pv.SingleDigitOrdinal": listed((f"{n}th", n) for n in range(1, 10)),
        "pv.TwoDigitOrdinal": listed((f"{n}th", n) for n in range(1, 100)),
        "pv.Alphabetic": letters,
        "pv.Alphanumeric": one_of([letters, numbers(9)]),
    }.get(kind)
