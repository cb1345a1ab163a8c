"""The ways to say a part of a template, sorted by what the rest of its block must know of them."""

from collections.abc import Iterable

from harklet_host.compiler.grammar.formats.assembly import in_turn, one_of
from harklet_host.compiler.grammar.syntax import NULL, VOID, Node

SLOT, CONTEXT = "fills the slot", "gives the context"  # each with a name
KEYWORD = ("holds a keyword", "")

Facts = frozenset[tuple[str, str]]
Forms = dict[Facts, Node]  # empty for what cannot be said


def just(node: Node, *facts: tuple[str, str]) -> Forms:
    return {} if node is VOID else {frozenset(facts): node}


def either(parts: Iterable[Forms]) -> Forms:
    ways: dict[Facts, list[Node]] = {}
    for forms in parts:
        for facts, node in forms.items():
            ways.setdefault(facts, []).append(node)
    return {facts: one_of(nodes) for facts, nodes in ways.items()}


def joined(parts: Iterable[Forms]) -> Forms:
    ways: dict[Facts, list[Node]] = {frozenset(): [NULL]}  # each list is said in turn
    for forms in parts:
        longer: dict[Facts, list[list[Node]]] = {}
        for before, said in ways.items():
            for facts, node in forms.items():
                longer.setdefault(before | facts, []).append([*said, node])
        ways = {f: w[0] if len(w) == 1 else [one_of(map(in_turn, w))] for f, w in longer.items()}
    return {facts: in_turn(said) for facts, said in ways.items()}
