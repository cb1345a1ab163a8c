"""What the readers share: making nodes, gathering intents, and naming what is left out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.problems import Place, Problem, Problems, Source
from harklet_host.compiler.grammar.syntax import (
    NULL,
    VOID,
    Choice,
    Given,
    Module,
    Node,
    Rule,
    Sequence,
    Tag,
    Token,
    children,
)
from harklet_host.compiler.grammar.tree_builder import TreeBuilder

_CLOSERS = {"(": ")", "[": "]"}
_RESERVED = ("WAKE", "ALWAYS", "CAREFUL", "NULL", "VOID", "GARBAGE")


def one_of(items: Iterable[Node]) -> Node:
    kept = tuple(dict.fromkeys(item for item in items if item is not VOID))
    return VOID if not kept else kept[0] if len(kept) == 1 else Choice(kept)


def in_turn(items: Iterable[Node]) -> Node:
    kept = tuple(item for item in items if item is not NULL)
    if VOID in kept:
        return VOID
    return NULL if not kept else kept[0] if len(kept) == 1 else Sequence(kept)


def filling(said: Node, slot: str, value: Given | None, place: Place) -> Node:
    """A value that is just the words takes less room if it is not given again."""
    is_words = isinstance(said, Token) and said.written == value and lexicon.trim(said.written)
    return VOID if said is VOID else Tag(said, slot, None if is_words else value, place)


@dataclass
class Brackets:
    """`opener` is empty for a whole sentence."""

    opener: str
    alternatives: "list[list[Brackets | re.Match[str]]]" = field(default_factory=lambda: [[]])


class Assembly:
    def __init__(self, source: Source, problems: Problems) -> None:
        self.source = source
        self.problems = problems
        self._builder = TreeBuilder(source, problems)
        self.module = self._builder.module
        self.module.kind = "imported"
        self._intents: dict[str, tuple[Place, list[Node]]] = {}
        self._left_out: dict[str, dict[Place, None]] = {}
        self._sizes: dict[Node, tuple[int, int]] = {}
        self._words = 0
        self._budget = limits.Budget()

    def words(self, text: str, place: Place) -> Node:
        return self._builder.word(text.strip(), place) if text.strip() else NULL

    def spend(self, steps: int, place: Place) -> None:
        try:
            self._budget.spend(steps)
        except limits.OutOfSteps:
            self.problems.refuse(place, "this has too many ways to be said; split it, or use fewer")

    def nest(self, tokens: Iterable[re.Match[str]], separator: str, place: Place) -> Brackets:
        opened = [Brackets("")]
        for token in tokens:
            inner = opened[-1]
            if token[0] in _CLOSERS:
                opened.append(Brackets(token[0]))
                inner.alternatives[-1].append(opened[-1])
            elif token[0] in _CLOSERS.values():
                if _CLOSERS.get(opened.pop().opener) != token[0]:
                    self.problems.refuse(place, f"a {token[0]} here closes no bracket of its kind")
            elif token[0] == separator:
                inner.alternatives.append([])
            else:
                inner.alternatives[-1].append(token)
        if opener := opened[-1].opener:
            self.problems.refuse(place, f"a {opener} here is never closed; add {_CLOSERS[opener]}")
        return opened[0]

    def add(self, intent: str, sentence: Node, place: Place) -> None:
        if sentence is VOID:
            return
        words, depth = self._measure(sentence)
        self._words += words
        if self._words > limits.MAX_EXPANDED:
            self.problems.refuse(
                place,
                f"with every rule and list written out, the file passes the limit of "
                f"{limits.MAX_EXPANDED:,} words here. Keep only the intents and names that you use",
            )
        if depth > limits.MAX_NESTING:
            raise RecursionError
        self._intents.setdefault(intent, (place, []))[1].append(sentence)

    def add_phrase(self, phrase: str, sentence: Node, place: Place) -> None:
        """An intent that is named by its words, as in a list of phrases."""
        name = " ".join(filter(None, map(lexicon.trim, phrase.split())))
        if name:
            self.add(name.lower() if name in _RESERVED else name, sentence, place)

    def leave_out(self, cause: str, place: Place) -> Node:
        """For what cannot be carried over. No sentence that needs it is heard."""
        self._left_out.setdefault(cause, {})[place] = None
        return VOID

    def finish(self) -> Module:
        kind = "warning" if self._intents else "error"
        for cause, places in self._left_out.items():
            first, *others = places
            lines = [f"{place.line}" for place in others if place.source is first.source]
            also = f" and on line{'s' * (len(lines) > 1)} {', '.join(lines)}" if lines else ""
            problem = Problem(kind, first, f"left out here{also}: {cause}")
            (self.problems.warnings if self._intents else self.problems.errors).append(problem)
        if not self._intents and not self.problems.errors:
            self.problems.error(Place(self.source, 0), "the file has no sentence that can be said")
        self.problems.stop_on_errors()
        for name, (place, sentences) in self._intents.items():
            self.module.rules.append(Rule(name, one_of(sentences), True, place))
        return self.module

    def _measure(self, node: Node) -> tuple[int, int]:
        """Its words and its depth. A node may stand in many places."""
        if node not in self._sizes:
            parts = [self._measure(item) for item in children(node) if item is not NULL]
            deepest = max((depth for _, depth in parts), default=0)
            self._sizes[node] = sum(words for words, _ in parts) or 1, deepest + 1
        return self._sizes[node]
