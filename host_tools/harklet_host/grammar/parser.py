"""Reads one file, JSGF or a plain list of phrases, into a tree."""

import math
import re
from typing import Any

import lark

from .. import lexicon
from . import habits, limits
from .problems import Place, Problems, Source
from .statements import Statements, place_of
from .syntax import (
    NULL,
    Choice,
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

_WAKE_LINE = re.compile(r"^[ \t]*<WAKE> *=[^;<\n]*;[ \t]*(?=$|//|#)", re.M)
_JSGF = re.compile(r"<[^<>\n]{1,200}>|/\*|^[ \t]*(?:#JSGF|grammar [\w.]+;|public \w+ ?=)", re.M)
_PHRASE = re.compile(r"^[ \t]*(?:[-*\u2022][ \t]+|\d{1,5}[.)][ \t]+)?(.*)", re.M)
_PHRASE_COMMENT = re.compile(r"(?<!\S)(?://|#+(?!\S))|^#(?!\d)")
_PHRASE_SYNTAX = re.compile(r"[][|{}]|\d ?\.\. ?-?\d|^(?:[^\s=]+|\"[^\"]*\") *=")
_RESERVED = ("WAKE", "ALWAYS", "CAREFUL", "NULL", "VOID")


class Parser:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._statements = Statements(problems)

    def parse(self, source: Source) -> Module:
        if len(source.text) > limits.MAX_CHARACTERS:
            self._problems.refuse(
                Place(source, limits.MAX_CHARACTERS),
                f"the file passes the limit of {limits.MAX_CHARACTERS:,} characters",
            )
        if control := re.search("[\x00-\x08\x0e-\x19\x1b-\x1f\x7f\ufffd]", source.text):
            self._problems.refuse(
                Place(source, control.start()),
                f"U+{ord(control[0]):04X} is not text; save the grammar as plain UTF-8 text",
            )
        if other := re.match(r"\s*(?:(<\?xml|<grammar\s)|(#ABNF)|(\{\\rtf))", source.text):
            kind = ("XML", "ABNF", "rich text")[(other.lastindex or 1) - 1]
            self._problems.refuse(
                Place(source, other.end() - 1),
                f"this is {kind}; a grammar is plain text: JSGF, or one phrase on each line",
            )
        self._module = Module(source)
        if _JSGF.search(_WAKE_LINE.sub("", source.text)):
            for tree in self._statements.of_file(source):
                self._statement(tree)
        else:
            self._phrases()
        return self._module

    def _place(self, token: lark.Token) -> Place:
        return place_of(self._module.source, token)

    def _phrases(self) -> None:
        source = self._module.source
        seen = set()
        for line in _PHRASE.finditer(source.text):
            phrase = _PHRASE_COMMENT.split(line[1], maxsplit=1)[0]
            place = Place(source, line.start(1))
            if _PHRASE_SYNTAX.search(phrase):
                tree = self._statements.of_line(source, place.offset, place.offset + len(phrase))
                if tree and tree.data != "choice":
                    self._statement(tree)
                    continue
                name = " ".join(phrase.split())
                body = self._node(tree, 0, place) if tree else NULL
            else:
                words = list(re.finditer(r"\S+", phrase))
                self._statements.count_symbols(len(words), place)
                name = " ".join(filter(None, (lexicon.trim(word[0]) for word in words)))
                places = (Place(source, place.offset + word.start()) for word in words)
                body = Sequence(tuple(map(self._checked, (word[0] for word in words), places)))
            if name.casefold() in seen:
                self._problems.warn(place, "this phrase is listed twice")
            elif any(character.isalnum() for character in name):
                seen.add(name.casefold())
                name = name.lower() if name in _RESERVED else name
                self._module.rules.append(Rule(name, body, True, place))

    def _statement(self, tree: lark.Tree[Any]) -> None:
        parts: list[Any] = tree.children
        if tree.data == "name":
            self._module.name = str(parts[1])
        elif tree.data == "import_":
            self._module.imports.append(self._reference(parts[1]))
        elif tree.data == "rule":
            name = self._reference(parts[1])
            public = parts[0] is not None and parts[0].type == "PUBLIC"
            body = self._node(parts[3], 0, name.place)
            self._module.rules.append(Rule(name.name, body, public, name.place))
        else:
            ways = ([self._token(token) for token in way.children] for way in parts[2:])
            sounds = (Token(" ".join(t.written for t in way), way[0].place) for way in ways)
            self._module.respellings.append(Respelling(self._token(parts[0]), tuple(sounds)))

    def _node(self, tree: lark.Tree[Any] | lark.Token, depth: int, rule: Place) -> Node:
        if isinstance(tree, lark.Token):
            if tree.type == "RULE":
                return self._reference(tree)
            return self._range(tree) if tree.type == "RANGE" else self._token(tree)
        if depth > limits.MAX_NESTING:
            self._problems.refuse(
                rule, f"this rule passes the limit of {limits.MAX_NESTING} levels of nesting"
            )
        parts: list[Any] = tree.children
        if tree.data == "choice":
            return self._choice(parts, depth + 1, rule)
        item = self._node(parts[0], depth + (tree.data != "optional"), rule)
        if tree.data == "tag":
            return self._tag(item, parts[1])
        if tree.data == "optional":
            return optional(item)
        return Repeat(item) if tree.data == "repeat" else optional(Repeat(item))

    def _choice(self, alternatives: list[Any], depth: int, rule: Place) -> Node:
        items: list[Node] = []
        for alternative in alternatives:
            parts = [self._node(part, depth, rule) for part in alternative.children[1:]]
            habits.check_sequence(parts, self._problems)
            items.append(parts[0] if len(parts) == 1 else Sequence(tuple(parts)))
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
            return self._checked(_unescape(token[1:-1]), place)
        if re.search(r"\w\.\.(?!\.[^\d])|^\.\.\d", token) and not token.endswith("..."):
            self._problems.error(place, "a range is two whole numbers, as in (0..100) percent")
        word = self._checked(str(token), place)
        habits.check_word(word, self._problems)
        return word

    def _checked(self, written: str, place: Place) -> Token:
        if any(len(word) > limits.MAX_WORD_LENGTH for word in written.split()):
            self._problems.error(
                place, f"this word passes the limit of {limits.MAX_WORD_LENGTH} characters"
            )
        return Token(written, place)

    def _range(self, token: lark.Token) -> Node:
        place = self._place(token)
        plain = re.sub("[\u2212\u2013]", "-", token.replace(",", ""))
        low, high, step = [*re.findall(r"-?\d+", plain), "1"][:3]
        if any(len(n.lstrip("-")) > len(str(limits.MAX_NUMBER)) for n in (low, high, step)):
            self._problems.error(place, f"a range passes the limit of {limits.MAX_NUMBER:,}")
        elif int(low) > int(high):
            self._problems.error(place, f"a range goes upwards; did you mean ({high}..{low})?")
        elif int(step) < 1:
            self._problems.error(place, "a range's step is 1 or more")
        else:
            values = range(int(low), int(high) + 1, int(step))
            if values[-1] != int(high):
                self._problems.warn(place, f"in steps of {step}, this range ends at {values[-1]}")
            return Range(values, len(low) if low.startswith("0") else 1, place)
        return NULL

    def _tag(self, item: Node, token: lark.Token) -> Node:
        place = self._place(token)
        text = _unescape(token[1:-1]).strip()
        if not text:
            return item
        given = re.fullmatch(r"""([\w.$-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^=;"]+?))\s*;?""", text)
        if not given:
            if not re.fullmatch(r"[\w.$ -]+", text):
                self._problems.warn(
                    place, "a tag is {slot} or {slot=value}; all of this one is the slot's name"
                )
            return Tag(item, text, None, place)
        slot, double_quoted, single_quoted, bare = given.groups()
        if bare and re.fullmatch(r"[-+]?[0-9]+", bare):
            return Tag(item, slot, int(bare), place)
        return Tag(item, slot, bare or double_quoted or single_quoted or "", place)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
