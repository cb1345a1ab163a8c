"""Builds the trees of spoken values."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

from harklet.values import DIVIDE
from harklet_host.compiler.grammar.syntax import (
    VOID,
    Arithmetic,
    Choice,
    Node,
    Sequence,
    Shared,
    SpokenWord,
)


def word(spoken: str, *arithmetic: Arithmetic) -> SpokenWord:
    text = spoken.removesuffix(".")  # of a letter's name
    return SpokenWord(spoken.casefold(), text, text, arithmetic)


def any_of(*items: Node) -> Node:
    kept = tuple(item for item in items if item is not VOID)
    return VOID if not kept else kept[0] if len(kept) == 1 else Choice(kept)


def all_of(*items: Node) -> Node:
    return VOID if VOID in items else Sequence(items)


def phrases(written: str, *arithmetic: Arithmetic) -> Node:
    """Alternatives parted by |. The last word of each does the arithmetic."""
    ways = (way.split() for way in written.split("|"))
    return any_of(*(all_of(*map(word, way[:-1]), word(way[-1], *arithmetic)) for way in ways))


def multiplied(tree: Node, factor: Fraction) -> Node:
    """The same words, for numbers that are `factor` times as large."""

    @cache
    def changed(node: Node) -> Node:
        if isinstance(node, Sequence | Choice):
            return replace(node, items=tuple(map(changed, node.items))) if node.items else node
        if isinstance(node, Shared):
            return Shared(changed(node.item))
        assert isinstance(node, SpokenWord)
        if not node.arithmetic:
            return node
        kept = [step for step in node.arithmetic if step[0] != DIVIDE]
        by = next((int(step[2]) for step in node.arithmetic if step[0] == DIVIDE), 1)
        return replace(
            node, arithmetic=(*kept, (DIVIDE, factor.numerator, by * factor.denominator))
        )

    return tree if factor == 1 else changed(tree)
