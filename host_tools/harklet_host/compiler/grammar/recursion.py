"""Rewrites rules that begin with themselves as repeats, by Arden's lemma, and refuses nested ones.

A rule that comes back to itself only as its last item needs nothing: the NFA loops there.
"""

from collections.abc import Iterator
from itertools import chain, product

from harklet_host.compiler.grammar.digraph import components, shortest_path
from harklet_host.compiler.grammar.modules import Linked, nodes_in
from harklet_host.compiler.grammar.problems import Problems
from harklet_host.compiler.grammar.syntax import (
    NULL,
    Choice,
    Node,
    Reference,
    Repeat,
    Rule,
    Sequence,
    children,
    optional,
)

_MOST_TERMS = 500  # of a rule
_MOST_RULES = 8  # that begin with each other

_Term = tuple[Node | Rule, ...]  # an alternative, in which a rule of the group stands as itself


class _Nested(Exception):
    """The rules are not of a form that is known to be regular."""


def _inner_references(node: Node, last: bool) -> Iterator[Reference]:
    """Those that something may follow."""
    if isinstance(node, Reference) and not last:
        yield node
    items = children(node)
    for at, item in enumerate(items):
        ends = at == len(items) - 1 if isinstance(node, Sequence) else not isinstance(node, Repeat)
        yield from _inner_references(item, last and ends)


def remove_recursion(linked: Linked, problems: Problems) -> None:
    for group in components(list(linked.uses), linked.uses.__getitem__):
        members = set(group)
        inner = ((rule, node) for rule in group for node in _inner_references(rule.body, True))
        found = next((each for each in inner if linked.targets.get(each[1]) in members), None)
        if not found:
            continue
        try:
            bodies = _solve(group, linked)
        except _Nested:
            rule, reference = found
            cycle = [rule, *shortest_path(linked.targets[reference], rule, linked.uses.__getitem__)]
            problems.error(
                reference.place,
                f"nested recursion: {' -> '.join(f'<{r.name}>' for r in cycle)}. A rule may come "
                "back to itself only as its first or last item; or repeat with + or *",
            )
            continue
        for rule, body in bodies.items():
            rule.body = body
            linked.uses[rule] = [linked.targets[n] for n in nodes_in(rule) if n in linked.targets]


def _solve(group: list[Rule], linked: Linked) -> dict[Rule, Node]:
    """Eliminates one rule after another, as from linear equations."""
    if len(group) > _MOST_RULES:
        raise _Nested
    equations = {rule: _whole(rule.body, rule, group, linked) for rule in group}
    for rule in group:
        solved = equations[rule] = _without_itself(rule, equations[rule])
        for other, terms in equations.items():
            equations[other] = _few(new for term in terms for new in _put(solved, rule, term))
    return {rule: _node(terms) for rule, terms in equations.items()}


def _put(solved: list[_Term], rule: Rule, term: _Term) -> list[_Term]:
    parts: list[list[_Term]] = [solved if item is rule else [(item,)] for item in term]
    return _in_turn(parts)


def _whole(node: Node, rule: Rule, group: list[Rule], linked: Linked) -> list[_Term]:
    """The terms of a rule's body. There, (x | A)+ is x | A A."""
    if isinstance(node, Choice) and any(isinstance(n, Repeat | Choice) for n in node.items):
        return _few(term for item in node.items for term in _whole(item, rule, group, linked))
    if isinstance(node, Repeat) and (rule,) in (terms := _terms(node.item, group, linked)):
        return [*terms, (rule, rule)]
    return _terms(node, group, linked)


def _terms(node: Node, group: list[Rule], linked: Linked) -> list[_Term]:
    if isinstance(node, Reference) and linked.targets.get(node) in group:
        return [(linked.targets[node],)]
    parts = [_terms(item, group, linked) for item in children(node)]
    if not any(isinstance(item, Rule) for part in parts for term in part for item in term):
        return [()] if node is NULL else [(node,)]
    if isinstance(node, Sequence):
        return _in_turn(parts)
    if not isinstance(node, Choice):
        raise _Nested
    return _few(chain.from_iterable(parts))


def _in_turn(parts: list[list[_Term]]) -> list[_Term]:
    return _few(tuple(chain.from_iterable(terms)) for terms in product(*parts))


def _few(terms: Iterator[_Term]) -> list[_Term]:
    kept = []
    for term in terms:
        kept.append(term)
        if len(kept) > _MOST_TERMS or len(term) > _MOST_TERMS:
            raise _Nested
    return kept


def _without_itself(rule: Rule, terms: list[_Term]) -> list[_Term]:
    """A = y A | A x | A w A | z is y* z x* (w y* z x*)*."""
    kinds: dict[tuple[bool, bool], list[_Term]] = {}
    for term in terms:
        if term != (rule,):
            left, right = term[:1] == (rule,), term[-1:] == (rule,)
            kinds.setdefault((left, right), []).append(term[left : len(term) - right])
    if any(rule in term for kind in kinds.values() for term in kind):
        raise _Nested
    before, after = (
        (optional(Repeat(_node(kinds[kind]))),) if kind in kinds else ()
        for kind in ((False, True), (True, False))
    )
    plain = kinds.get((False, False), [])
    if plain and not any(isinstance(item, Rule) for term in plain for item in term):
        plain = [(_node(plain),)]
    once = [(*before, *term, *after) for term in plain]
    if (True, True) not in kinds:
        return once
    return [(_node(once), optional(Repeat(Sequence((_node(kinds[True, True]), _node(once))))))]


def _node(terms: list[_Term]) -> Node:
    """Of terms that hold no rule of the group."""
    ways = [tuple(item for item in term if not isinstance(item, Rule)) for term in terms]
    if ways != terms:
        raise _Nested
    return Choice(tuple(map(Sequence, ways)))
