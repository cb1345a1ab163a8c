"""Builds a file's syntax tree from its parsed statements, and checks what they hold."""

import math
import re
from typing import Any

import lark

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar import built_in, limits, lint
from harklet_host.compiler.grammar.problems import Place, Problems, Source
from harklet_host.compiler.grammar.statements import place_of
from harklet_host.compiler.grammar.syntax import (
    Choice,
    Given,
    Module,
    Node,
    Range,
    Reference,
    Repeat,
    Respelling,
    Rule,
    Sequence,
    Tag,
    Token,
    optional,
)


class TreeBuilder:
    def __init__(self, source: Source, problems: Problems) -> None:
        self.module = Module(source)
        self._problems = problems

    def add(self, tree: lark.Tree[Any]) -> None:
        """A whole statement."""
        parts: list[Any] = tree.children
        if tree.data == "name":
            self.module.name = str(parts[1])
        elif tree.data == "import_":
            self.module.imports.append(self._reference(parts[1]))
        elif tree.data == "rule":
            name = self._reference(parts[1])
            public = parts[0] is not None and parts[0].type == "PUBLIC"
            body = self.node(parts[3], 0, name.place)
            self.module.rules.append(Rule(name.name, body, public, name.place))
        else:
            ways = ([self._token(token) for token in way.children] for way in parts[2:])
            sounds = (Token(" ".join(t.written for t in way), way[0].place) for way in ways)
            self.module.respellings.append(Respelling(self._token(parts[0]), tuple(sounds)))

    def node(self, tree: lark.Tree[Any] | lark.Token, depth: int, rule: Place) -> Node:
        """`rule` is where to report that it is nested too deeply."""
        if isinstance(tree, lark.Token):
            if tree.type == "RULE":
                return self._reference(tree)
            if tree.type == "RANGE":
                return built_in.numbers(tree, self._place(tree), self._problems)
            return self._token(tree)
        if depth > limits.MAX_NESTING:
            self._problems.refuse(
                rule, f"this rule passes the limit of {limits.MAX_NESTING} levels of nesting"
            )
        parts: list[Any] = tree.children
        if tree.data == "choice":
            return self._choice(parts, depth + 1, rule)
        item = self.node(parts[0], depth + (tree.data != "optional"), rule)
        if tree.data == "tag":
            return self._tag(item, parts[1])
        if tree.data == "optional":
            first = parts[0].children[0].children[1]  # of the first alternative, after its weight
            if isinstance(item, Range) and isinstance(first, lark.Token):
                lint.check_optional_range(first, item.place, self._problems)
            return optional(item)
        return Repeat(item) if tree.data == "repeat" else optional(Repeat(item))

    def _place(self, token: lark.Token) -> Place:
        return place_of(self.module.source, token)

    def _choice(self, alternatives: list[Any], depth: int, rule: Place) -> Node:
        sequences: list[list[Node]] = []
        for alternative in alternatives:
            sequences.append([self.node(part, depth, rule) for part in alternative.children[1:]])
            lint.check_sequence(sequences[-1], self._problems)
        if depth == 1:
            lint.check_outer_choice(sequences, self._problems)
        sequences = list(map(_with_punctuation, sequences))
        items = [parts[0] if len(parts) == 1 else Sequence(tuple(parts)) for parts in sequences]
        given = [alternative.children[0] for alternative in alternatives]
        if not any(given):
            return items[0] if len(items) == 1 else Choice(tuple(items))
        if not all(given):
            first = self._place(next(filter(None, given)))
            self._problems.warn(first, "only some alternatives have weights; the others get /1/")
        weights = [self._weight(token) if token else 1.0 for token in given]
        kept = (item for item, weight in zip(items, weights, strict=True) if weight)
        return Choice(tuple(kept), tuple(filter(None, weights)))

    def _weight(self, token: lark.Token) -> float:
        weight = float(token.strip("/fF \t"))
        if weight < 0 or math.isinf(weight):
            self._problems.error(self._place(token), "a weight is 0 or more, and finite")
        return weight

    def _reference(self, token: lark.Token) -> Reference:
        return Reference(token[1:-1].strip(), self._place(token))

    def _token(self, token: lark.Token) -> Token:
        place = self._place(token)
        if token.type == "QUOTED":
            return self.word(_unescape(token[1:-1]), place)
        if re.search(r"\w\.\.(?!\.[^\d])|^\.\.\d", token) and not token.endswith("..."):
            self._problems.error(
                place, "a range is two numbers, as in (0..100) percent or (15..28 step 0.5)"
            )
        word = self.word(str(token), place)
        lint.check_word(word, self._problems)
        return word

    def word(self, written: str, place: Place) -> Token:
        if any(len(word) > limits.MAX_WORD_LENGTH for word in written.split()):
            self._problems.error(
                place, f"this word passes the limit of {limits.MAX_WORD_LENGTH} characters"
            )
        return Token(written, place)

    def _tag(self, item: Node, token: lark.Token) -> Node:
        place = self._place(token)
        text = _unescape(token[1:-1]).strip()
        if not text:
            return item
        lint.check_count(item, text, place, self._problems)
        given = re.fullmatch(r"""([\w.$-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^=;"]+?))\s*;?""", text)
        if not given:
            if not re.fullmatch(r"[\w.$ -]+", text):
                self._problems.warn(
                    place, "a tag is {slot} or {slot=value}; all of this one is the slot's name"
                )
            return Tag(item, text, None, place)
        slot, double_quoted, single_quoted, bare = given.groups()
        return Tag(
            item, slot, _typed(bare) if bare else double_quoted or single_quoted or "", place
        )


def _typed(bare: str) -> Given:
    if re.fullmatch(r"[-+]?[0-9]+", bare):
        return int(bare)
    if re.fullmatch(r"[-+]?[0-9]{0,30}\.[0-9]+", bare):
        return float(bare)
    return {"true": True, "false": False}.get(bare.lower(), bare)


def _with_punctuation(items: list[Node]) -> list[Node]:
    """A sign that nobody says joins the word beside it, so that a slot keeps it."""
    joined: list[Node] = []
    for item in items:
        last = joined[-1] if joined else None
        if (
            isinstance(item, Token)
            and isinstance(last, Token)
            and not (lexicon.trim(item.written) and lexicon.trim(last.written))
        ):
            joined[-1] = Token(f"{last.written} {item.written}", last.place)
        else:
            joined.append(item)
    return joined


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
