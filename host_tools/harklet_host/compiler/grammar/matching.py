"""What a typed sentence means: the best path of a grammar that says it."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from harklet import meaning
from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import DICTATION, Action, Automaton, Word
from harklet_host.compiler.lexicon.word_lists import FILLERS, POLITE_CLOSINGS, POLITE_OPENINGS
from harklet_host.errors import HarkletError

MAX_CHARACTERS = 2000
_MOST_TOKENS = 6  # in one word of a grammar: a respelled name, or spelled letters
_SKIPPED = 100.0  # nats for a word that the grammar does not name, so that naming it wins
_LESS_USUAL = 2.0  # nats for each reading of a token that comes before this one

_Label = tuple[str, tuple[Action, ...]]
_Labels = tuple["_Labels", _Label] | None  # the last is outermost


@dataclass(frozen=True)
class Meaning:
    intent: str
    slots: dict[str, Any]
    text: str


class NotInGrammar(HarkletError):
    """Its message says how far the sentence could be followed."""


def _key(word: str) -> str:
    """The same for "p.m." and "PM", and for "o'clock" and "oclock"."""
    return re.sub(r"(?<!\d)\.|\.(?!\d)|[-'\u2019 ]", "", word.casefold())


class _Lattice:
    """The ways to say the typed tokens. Node n, up to their number, stands before token n."""

    def __init__(self, sentence: str, as_written: bool) -> None:
        self.tokens = [token for token in map(lexicon.trim, sentence.split()) if token]
        self.end = len(self.tokens)
        self.edges: list[list[tuple[str, int, float]]] = [[] for _ in range(self.end + 1)]
        for at, token in enumerate(self.tokens):
            ways = [(token,), tuple(token.split("-"))]
            if not as_written:
                ways = [*lexicon.readings(token, not sentence.isupper()), *ways]
                ways += [("oh",)] * (token.lower() == "o")
            for rank, way in enumerate(ways):
                self._add(at, at + 1, way, _LESS_USUAL * min(rank, 3))
                apart = [part for word in way for part in _letters(word)]
                if apart != list(way):
                    self._add(at, at + 1, tuple(apart), _LESS_USUAL * min(rank, 3))

    def _add(self, source: int, target: int, words: tuple[str, ...], cost: float) -> None:
        for word in words[:-1]:
            self.edges.append([])
            self.edges[source].append((_key(word), len(self.edges) - 1, cost))
            source, cost = len(self.edges) - 1, 0.0
        self.edges[source].append((_key(words[-1]) if words else "", target, cost))

    def after(self, node: int, word: Word) -> Iterator[tuple[int, float]]:
        """Where saying the word leads. Its letters, or the words of a name, may be typed apart."""
        keys = {_key(word.spoken), _key(word.text)}
        yield from ((target, cost) for said, target, cost in self.edges[node] if said in keys)
        for end in range(node + 2, min(node + _MOST_TOKENS, self.end) + 1):
            apart = self.tokens[node:end]
            may_part = " " in word.spoken or all(len(_key(token)) == 1 for token in apart[:-1])
            if may_part and _key("".join(apart)) in keys:
                yield end, _LESS_USUAL

    def past(self, node: int, phrases: Iterable[str]) -> list[int]:
        """Where each of the phrases that is typed here ends."""
        typed = [token.lower() for token in self.tokens[node : node + _MOST_TOKENS]]
        return [
            node + len(words) for words in map(str.split, phrases) if typed[: len(words)] == words
        ]


def _letters(word: str) -> list[str]:
    is_spelled = re.fullmatch(r"(?:[a-z]\.)+|[ap]m|[^aeiouy\W\d]{2,4}", word)
    return list(word.replace(".", "")) if is_spelled else [word]


def match(automaton: Automaton, sentence: str, as_written: bool = False) -> Meaning:
    """The wake phrase may stand first, or be left out. Raises NotInGrammar."""
    if len(sentence) > MAX_CHARACTERS:
        raise HarkletError(f"a sentence has {MAX_CHARACTERS:,} characters at most")
    lattice = _Lattice(sentence, as_written)
    order = count()  # of equal paths, the first in the grammar wins
    heap: list[tuple[float, tuple[int, ...], int, int, int, _Labels]] = []
    seen: set[tuple[int, int]] = set()
    found: list[tuple[tuple[float, int, float], _Labels]] = []

    def push(cost: float, way: tuple[int, ...], state: int, node: int, labels: _Labels) -> None:
        heapq.heappush(heap, (cost, way, next(order), state, node, labels))

    entries = automaton.entries
    for entry in entries:
        push(0.0, (), entry, 0, None)
    while heap:
        cost, way, _, number, node, labels = heapq.heappop(heap)
        if (number, node) in seen:
            continue
        seen.add((number, node))
        state = automaton.states[number]
        for ending in state.endings:
            if automaton.intents[ending.intent].wake and node != lattice.end:
                for entry in entries:
                    push(cost, way, entry, node, None)
            elif node == lattice.end or (ending.open_ended and node < lattice.end):
                loose = cost // _SKIPPED + (node != lattice.end) * 0.5
                rank = (loose, ending.intent, cost + ending.cost)
                found.append((rank, (labels, ("", ending.actions))))
        is_free = node < lattice.end and (state.garbage or number == automaton.anywhere)
        for said, target, _ in lattice.edges[node]:
            if not said or (said in FILLERS and not as_written):
                push(cost + _SKIPPED * bool(said), way, number, target, labels)
        polite = [*POLITE_OPENINGS] * (number in entries) + [*POLITE_CLOSINGS] * bool(state.endings)
        for target in () if as_written else lattice.past(node, polite):
            push(cost + _SKIPPED, way, number, target, labels)
        if is_free:
            push(cost + _SKIPPED, way, number, node + 1, labels)
        for index, arc in enumerate(state.arcs):
            onward, more = (*way, index), cost + arc.cost
            if arc.word is None:
                push(more, onward, arc.target, node, labels)
            elif arc.word.spoken == DICTATION:
                dictated = labels
                for end in range(node, lattice.end):
                    dictated = dictated, (lattice.tokens[end].lower(), arc.word.actions)
                    push(more + _SKIPPED * (end + 1 - node), onward, arc.target, end + 1, dictated)
            else:
                label = arc.word.text, arc.word.actions
                for target, unusual in lattice.after(node, arc.word):
                    push(more + unusual, onward, arc.target, target, (labels, label))
    if not found:
        raise NotInGrammar(_how_far(automaton, lattice, seen))
    (_, intent, _), labels = min(found, key=lambda each: each[0])
    listed = []
    while labels:
        labels, label = labels
        listed.append(label)
    name = automaton.intents[intent].name
    text, slots = meaning.read(listed[::-1], automaton.list_slots.get(name, ()))
    return Meaning(name, slots, text)


def _how_far(automaton: Automaton, lattice: _Lattice, seen: set[tuple[int, int]]) -> str:
    begun = [
        (node, number)
        for number, node in seen
        if node <= lattice.end and not (node and number == automaton.anywhere)
    ]
    furthest = max(node for node, _ in begun)
    arcs = (
        arc for node, n in sorted(begun) if node == furthest for arc in automaton.states[n].arcs
    )
    words = list(dict.fromkeys(arc.word.text or arc.word.spoken for arc in arcs if arc.word))
    listed = ", ".join(words[:12]) + ", ..." * (len(words) > 12)
    where = f'after "{" ".join(lattice.tokens[:furthest])}"' if furthest else "at the start"
    instead = f', not "{lattice.tokens[furthest]}"' if furthest < lattice.end else ""
    expected = f"one of: {listed}" if words else "the end"
    return f"the grammar lacks this sentence: {where} it expects {expected}{instead}"
