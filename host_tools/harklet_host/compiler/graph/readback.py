"""The words of a built table as an automaton again, so that a table can be explained too."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from harklet.table import Table, graph_format, table_format
from harklet_host.compiler.grammar.automaton import (
    LIST,
    Arc,
    Automaton,
    Ending,
    Intent,
    State,
    Word,
    refuses,
)
from harklet_host.compiler.grammar.homophones import apart
from harklet_host.compiler.graph.reader import Node, read_inlined, read_nodes


def read_automaton(table: Table) -> Automaton:
    """Without costs, garbage or refusing paths. Each word is taken to be spoken as its text.

    A junction stays an epsilon arc, or each state of a language model would list every word again.
    """
    graph = read_inlined(table)
    label_of = cache(_with_placeholders(table, graph))
    places: list[frozenset[int]] = []
    numbers: dict[frozenset[int], int] = {}

    def state_at(cells: Iterable[int]) -> int:
        if (place := frozenset(cells)) not in numbers:
            numbers[place] = len(places)
            places.append(place)
        return numbers[place]

    start, anywhere = (
        state_at([cell]) if cell else None
        for cell in (table.grammar["start"], table.grammar["anywhere"])
    )
    states = []
    for cells in places:  # grows as words lead on
        states.append(state := State())
        for kind, value, links in _next_stops(graph, cells):
            if kind == graph_format.JUNCTION:
                state.arcs.append(Arc(None, state_at(cell for cell, _ in links)))
                continue
            head, actions, *_ = label_of(value)
            actions = tuple(
                tuple(tuple(p) if isinstance(p, list) else p for p in a) for a in actions
            )
            if kind == graph_format.END:
                state.endings.append(Ending(head, actions))
            elif not refuses(actions):
                target = state_at(cell for cell, _ in links)
                state.arcs += [Arc(word, target) for word in apart(Word(head, head, actions))]
    described = table.grammar["intents"]
    kinds = (table_format.WAKE, table_format.ALWAYS, table_format.CAREFUL)
    intents = [Intent(name, *(bool(flags & k) for k in kinds)) for name, flags, _ in described]
    return Automaton(
        states, start, anywhere, intents, {name: lists for name, _, lists in described}
    )


def _with_placeholders(table: Table, graph: dict[int, Node]) -> Callable[[int], Any]:
    """Makes each call of a list one WORD, with a label below zero. Gives the labels."""
    lists = table.grammar.get("lists", {})
    names = {page << graph_format.PAGE_SHIFT: name for name, (_, page, _) in lists.items()}
    labels: list[object] = []
    for cell, node in read_nodes(table).items() if lists else ():
        if node.kind == graph_format.RULE and node.value in names:
            word = graph[node.links[0][0]]
            labels.append([f"{LIST}{names[node.value]}>", table.label(word.value)[1]])
            graph[cell] = word._replace(value=-len(labels))
    return lambda number: labels[-1 - number] if number < 0 else table.label(number)


def _next_stops(graph: dict[int, Node], cells: frozenset[int]) -> Iterator[Node]:
    """The words, endings and junctions that come first from these cells, past any subroutine."""
    seen = set()
    stack = sorted(cells, reverse=True)
    while stack:
        if (cell := stack.pop()) not in seen:
            seen.add(cell)
            if graph[cell].kind in (graph_format.WORD, graph_format.END, graph_format.JUNCTION):
                yield graph[cell]
            else:
                stack += (target for target, _ in reversed(graph[cell].links))


def slots_of(automaton: Automaton) -> dict[str, list[str]]:
    """By intent: the slots that are filled on the way to its endings."""
    filled: list[set[str]] = [set() for _ in automaton.states]
    found: dict[str, set[str]] = {intent.name: set() for intent in automaton.intents}
    waiting = list(range(len(filled)))
    for number in waiting:  # a state comes again when it learns of another slot
        state = automaton.states[number]
        for ending in state.endings:
            name = automaton.intents[ending.intent].name
            found[name] |= filled[number] | {str(action[1]) for action in ending.actions}
        for arc in state.arcs:
            own = {str(action[1]) for action in arc.word.actions} if arc.word else set()
            if not filled[number] | own <= filled[arc.target]:
                filled[arc.target] |= filled[number] | own
                waiting.append(arc.target)
    return {name: sorted(slots) for name, slots in found.items()}
