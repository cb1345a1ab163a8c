"""Static analysis of rules, without expanding them: their size, and which slots repeat."""

from typing import NamedTuple

from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.digraph import components
from harklet_host.compiler.grammar.modules import FREE_SPEECH, Linked, is_list
from harklet_host.compiler.grammar.problems import Problems
from harklet_host.compiler.grammar.syntax import (
    NULL,
    Choice,
    Node,
    Reference,
    Repeat,
    Rule,
    Sequence,
    Tag,
    Value,
    children,
)

MANY = 2  # counts stop here


class Summary(NamedTuple):
    empty: bool  # it holds no word
    numeric: bool  # its only words are those of ranges
    values: int  # how many a tag on it may give: each range of a numeric item is one
    slots: dict[str, int]  # how many values each slot within it may get


_NOTHING = Summary(True, True, 0, {})
_WORD = Summary(False, False, 1, {})
_NUMBER = Summary(False, True, 1, {})


def check_size(linked: Linked, intents: list[Rule], problems: Problems) -> None:
    sizes: dict[Rule, int] = {}

    def size(node: Node) -> int:
        if isinstance(node, Reference) and node in linked.targets:
            return sizes.get(linked.targets[node], 1)
        return sum(size(item) for item in children(node) if item is not NULL) or 1

    def check(rule: Rule, what: str, words: int) -> None:
        if words > limits.MAX_EXPANDED:
            problems.refuse(
                rule.place,
                f"with every rule written out, {what} has {words:,} words, "
                f"which passes the limit of {limits.MAX_EXPANDED:,}",
            )

    for group in components(intents, linked.uses.__getitem__):
        sizes.update({rule: size(rule.body) for rule in group})
        for rule in group:
            check(rule, f"<{rule.name}>", sizes[rule])
    check(max(intents, key=sizes.__getitem__), "the grammar", sum(sizes[rule] for rule in intents))


def _combine(parts: list[Summary], in_turn: bool) -> Summary:
    """The summary of parts that follow each other, or else of which one is spoken."""
    slots: dict[str, int] = {}
    for part in parts:
        for slot, count in part.slots.items():
            before = slots.get(slot, 0)
            slots[slot] = min(MANY, before + count) if in_turn else max(before, count)
    numeric = all(part.numeric for part in parts)
    values = max((part.values for part in parts), default=0)
    if in_turn:
        values = min(MANY, sum(part.values for part in parts)) if numeric else 1
    return Summary(all(part.empty for part in parts), numeric, values, slots)


class Summaries(dict[Node, Summary]):
    """The summary of every node that the intents use."""

    def __init__(self, linked: Linked, intents: list[Rule]) -> None:
        super().__init__()
        self._targets = linked.targets
        self._rules: dict[Rule, Summary] = {}
        self._budget = limits.Budget()
        for group in components(intents, linked.uses.__getitem__):
            recursive = len(group) > 1 or group[0] in linked.uses[group[0]]
            while sum(map(self._grow, group)) and recursive:
                pass

    def _grow(self, rule: Rule) -> bool:
        before = self._rules.get(rule, _NOTHING)
        self._rules[rule] = _combine([before, self._measure(rule.body)], in_turn=False)
        return self._rules[rule] != before

    def _measure(self, node: Node) -> Summary:
        parts = [self._measure(item) for item in children(node)]
        self._budget.spend(4 + sum(len(part.slots) for part in parts))
        if isinstance(node, Reference) and node in self._targets:
            summary = self._rules.get(self._targets[node], _NOTHING)
        elif isinstance(node, Reference):
            summary = _WORD if node.name in FREE_SPEECH or is_list(node.name) else _NOTHING
        elif isinstance(node, Tag):
            own = max(1, parts[0].values) if node.value is None else 1
            count = max(own, parts[0].slots.get(node.slot, 0))
            summary = parts[0]._replace(slots={**parts[0].slots, node.slot: count})
        elif isinstance(node, Sequence | Choice):
            summary = _combine(parts, in_turn=isinstance(node, Sequence))
        elif isinstance(node, Repeat):
            summary = _combine(parts * MANY, in_turn=True)
        else:
            summary = _NUMBER if isinstance(node, Value) else _WORD
        self[node] = summary
        return summary
