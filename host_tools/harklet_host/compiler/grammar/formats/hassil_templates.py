"""Turns hassil's templates, which are of letters, into trees of words.

In `light[s]` or `what('s| is)` the parts touch. Only such parts are multiplied out.
"""

import re
from itertools import permutations
from math import factorial
from typing import NamedTuple

import yaml
from hassil import (
    Alternative,
    Expression,
    ListReference,
    Permutation,
    RuleReference,
    Sequence,
    TextChunk,
    parse_sentence,
)
from hassil.parser import ParseError

from harklet_host.compiler.grammar.formats.assembly import Assembly
from harklet_host.compiler.grammar.formats.hassil_forms import KEYWORD, Forms, either, joined, just
from harklet_host.compiler.grammar.formats.hassil_lists import ORDINAL_ENDINGS, Block, Lists
from harklet_host.compiler.grammar.formats.yaml_document import Document
from harklet_host.compiler.grammar.problems import Place, nearest
from harklet_host.compiler.lexicon.word_lists import ENDINGS

_LONGEST = 10_000  # characters of a template; hassil's time grows with their square
_SPACE = " "
_AFTER_A_LIST = {*ENDINGS, *ORDINAL_ENDINGS, "'"}  # anything else there begins a word

_Atom = str | Expression  # letters with no space, _SPACE, or anything but text and sequences


class _Edges(NamedTuple):
    """What may touch its neighbours."""

    starts: frozenset[str]  # letters
    ends_in_letters: bool
    ends_in_list: bool
    may_be_empty: bool


_EMPTY = _Edges(frozenset(), False, False, True)


def _in_turn(first: _Edges, second: _Edges) -> _Edges:
    through = second.may_be_empty
    return _Edges(
        first.starts | second.starts if first.may_be_empty else first.starts,
        second.ends_in_letters or (through and first.ends_in_letters),
        second.ends_in_list or (through and first.ends_in_list),
        first.may_be_empty and through,
    )


def _atoms(expression: Expression) -> list[_Atom]:
    if isinstance(expression, TextChunk):
        text = _SPACE if expression.text == "-" else expression.text  # as in {minutes}( |-)minute
        return list(re.findall(r" |\S+", text))
    if isinstance(expression, Sequence):
        return [atom for item in expression.items for atom in _atoms(item)]
    return [_SPACE, expression, _SPACE] if isinstance(expression, Permutation) else [expression]


class Templates:
    def __init__(self, assembly: Assembly, document: Document) -> None:
        self._assembly = assembly
        self._document = document
        self._parsed: dict[str, list[_Atom]] = {}

    def begin(self, block: Block, lists: Lists) -> None:
        """Each block has its own rules, lists and context."""
        self._block, self._lists = block, lists
        self._edges: dict[int, _Edges | None] = {}  # by an atom's id; None while it is measured

    def sentence(self, node: yaml.Node) -> Forms:
        self._place: Place = self._document.place(node)
        self._made: dict[tuple[int | str, ...], Forms] = {}  # by the atoms of a run
        return self._template(node, "")

    def _template(self, node: yaml.Node, ending: str) -> Forms:
        return self._forms([*self._parse(node), *[ending] * bool(ending)])

    def _parse(self, node: yaml.Node) -> list[_Atom]:
        text = self._document.text(node)
        if len(text) > _LONGEST:
            self._document.refuse(node, f"this passes the limit of {_LONGEST:,} characters")
        if text not in self._parsed:
            try:
                self._parsed[text] = _atoms(parse_sentence(text).expression)
            except (ParseError, AssertionError):
                self._document.refuse(node, "a bracket here is empty, or is not opened and closed")
        return self._parsed[text]

    def _options(self, atom: Expression) -> list[list[_Atom]]:
        if isinstance(atom, Alternative):
            return list(map(_atoms, atom.items))
        if isinstance(atom, Permutation):
            self._assembly.spend(20 * factorial(min(len(atom.items), 20)), self._place)
            orders = permutations(map(_atoms, atom.items))
            return [[each for item in order for each in item] for order in orders]
        assert isinstance(atom, RuleReference)
        name, rules = atom.rule_name, self._block.rules
        if name not in rules:
            close = nearest(name, rules)
            cure = f"did you mean <{close}>?" if close else "define it under expansion_rules:"
            self._assembly.problems.refuse(self._place, f"there is no rule <{name}>; {cure}")
        return [self._parse(rules[name])]

    def _edges_of(self, atom: _Atom) -> _Edges:
        if isinstance(atom, str):
            letters = atom != _SPACE
            return _Edges(frozenset([atom] * letters), letters, False, False)
        if isinstance(atom, ListReference | Permutation):
            return _Edges(frozenset(), False, isinstance(atom, ListReference), False)
        if id(atom) not in self._edges:
            self._edges[id(atom)] = None
            ways = [self._running(option)[-1] for option in self._options(atom)]
            starts, *flags = zip(*ways, strict=True)
            self._edges[id(atom)] = _Edges(frozenset().union(*starts), *map(any, flags))
        return self._edges[id(atom)] or self._assembly.problems.refuse(
            self._place, "a rule that this uses holds itself"
        )

    def _running(self, atoms: list[_Atom]) -> list[_Edges]:
        """Of no atom, of the first, of the first two, and so on."""
        found = [_EMPTY]
        for atom in atoms:
            found.append(_in_turn(found[-1], self._edges_of(atom)))
        return found

    def _forms(self, atoms: list[_Atom]) -> Forms:
        self._assembly.spend(3 * len(atoms), self._place)
        before, after = self._running(atoms), _EMPTY
        runs: list[list[_Atom]] = [[]]
        for at in reversed(range(len(atoms))):
            runs[-1].insert(0, atoms[at])
            after = _in_turn(self._edges_of(atoms[at]), after)
            starts = after.starts & _AFTER_A_LIST if before[at].ends_in_list else frozenset()
            if not (starts or (before[at].ends_in_letters and after.starts)):
                runs.append([])
        return joined([self._run(run) for run in reversed(runs) if run not in ([], [_SPACE])])

    def _run(self, atoms: list[_Atom]) -> Forms:
        """Atoms that may touch."""
        key = tuple(atom if isinstance(atom, str) else id(atom) for atom in atoms)
        if key not in self._made:
            self._made[key] = self._multiplied(atoms)
        return self._made[key]

    def _multiplied(self, atoms: list[_Atom]) -> Forms:
        for at, atom in enumerate(atoms):
            if not isinstance(atom, str | ListReference):
                options = self._options(atom)
                return either(self._forms([*atoms[:at], *way, *atoms[at + 1 :]]) for way in options)
        letters = "".join(atom for atom in atoms if isinstance(atom, str))
        if isinstance(atoms[0], ListReference):
            return self._lists.forms(atoms[0], letters, self._place, self._template)
        facts = [KEYWORD] * (letters.casefold() in self._block.keywords)
        return just(self._assembly.words(letters, self._place), *facts)
