"""Reads one file, as JSGF, as a plain list of phrases, or as another product would."""

import re

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar import built_in, formats, limits, lint
from harklet_host.compiler.grammar.problems import NOT_TEXT, Place, Problems, Source
from harklet_host.compiler.grammar.statements import Statements
from harklet_host.compiler.grammar.syntax import NULL, Module, Rule, Sequence, Token
from harklet_host.compiler.grammar.tree_builder import TreeBuilder

_WAKE_LINE = re.compile(r"^[ \t]*<WAKE> *=[^;<\n]*;[ \t]*(?=$|//|#)", re.M)
_JSGF = re.compile(r"<[^<>\n]{1,200}>|/\*|^[ \t]*(?:#JSGF|grammar [\w.]+;|public \w+ ?=)", re.M)
_LANGUAGE = re.compile(
    r"^[ \t]*#JSGF[ \t]+[^\s;]+[ \t]+"
    r"(?:[^\s;]+[ \t]+([a-z][\w-]*)|([a-z]{2}(?:[-_][a-z]{2})?))[ \t]*(?:;|$)",
    re.I | re.M,
)
_VALUE = re.compile(rf"<(?:{built_in.NAME.pattern})>(?!\s*=)")
_FENCE = re.compile(r"^```\w*[ \t]*$", re.M)  # as a chat or a README puts around code
_RULE = re.compile(r"^[ \t]*(?:#JSGF|(?:public[ \t]+)?<[^<>\n]{1,200}>[ \t]*=)", re.M)
_PHRASE = re.compile(r"^[ \t]*(?:[-*\u2022][ \t]+|\d{1,5}[.)][ \t]+)?(.*)", re.M)
_PHRASE_COMMENT = re.compile(r"(?<!\S)(?://|#+(?!\S))|^#(?!\d)")
_PHRASE_SYNTAX = re.compile(r"[][|{}]|<[A-Z]|\w\(e?s\)|\d ?\.\. ?-?\d|^(?:[^\s=]+|\"[^\"]*\") *=")
_RESERVED = ("WAKE", "ALWAYS", "CAREFUL", "NULL", "VOID")


class Parser:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._statements = Statements(problems)

    def parse(self, source: Source) -> Module:
        self._check_is_text(source)
        if _FENCE.search(source.text):
            source = Source(source.name, _FENCE.sub("", source.text))
        if not _RULE.search(source.text) and (module := formats.read(source, self._problems)):
            return module
        builder = TreeBuilder(source, self._problems)
        if _JSGF.search(_VALUE.sub("", _WAKE_LINE.sub("", source.text))):
            builder.module.kind = "jsgf"
            if named := _LANGUAGE.search(source.text):
                at = named.lastindex or 1
                builder.module.language = Token(named[at], Place(source, named.start(at)))
            for tree in self._statements.of_file(source):
                builder.add(tree)
        else:
            self._phrases(builder)
        return builder.module

    def _check_is_text(self, source: Source) -> None:
        if len(source.text) > limits.MAX_CHARACTERS:
            self._problems.refuse(
                Place(source, limits.MAX_CHARACTERS),
                f"the file passes the limit of {limits.MAX_CHARACTERS:,} characters",
            )
        if control := NOT_TEXT.search(source.text):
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

    def _phrases(self, builder: TreeBuilder) -> None:
        source = builder.module.source
        seen = set()
        phrases = [
            (_PHRASE_COMMENT.split(line[1], maxsplit=1)[0], Place(source, line.start(1)))
            for line in _PHRASE.finditer(source.text)
        ]
        lint.check_columns(phrases, self._problems)
        for phrase, place in phrases:
            lint.check_phrase(phrase, place, self._problems)
            if _PHRASE_SYNTAX.search(phrase):
                tree = self._statements.of_line(source, place.offset, place.offset + len(phrase))
                if tree and tree.data != "choice":
                    builder.add(tree)
                    continue
                name = " ".join(phrase.split())
                body = builder.node(tree, 0, place) if tree else NULL
            else:
                words = list(re.finditer(r"\S+", phrase))
                self._statements.count_symbols(len(words), place)
                name = " ".join(filter(None, (lexicon.trim(word[0]) for word in words)))
                places = (Place(source, place.offset + word.start()) for word in words)
                body = Sequence(tuple(map(builder.word, (word[0] for word in words), places)))
            if name.casefold() in seen:
                self._problems.warn(place, "this phrase is listed twice")
            elif any(character.isalnum() for character in name):
                seen.add(name.casefold())
                name = name.lower() if name in _RESERVED else name
                builder.module.rules.append(Rule(name, body, True, place))
