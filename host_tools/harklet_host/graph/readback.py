"""The words of a built table as an automaton again, so that a table can be explained too."""

from functools import cache

from harklet import layout
from harklet.table import Table

from ..grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from . import Graph
from .reader import next_labels, read_nodes


def read_automaton(table: Table) -> Automaton:
    """Without costs or garbage. Each word is taken to be spoken as its text."""
    nodes = read_nodes(Graph({}, [bytes(page) for page in table.pages], []))
    label_of = cache(table.label)
    places: list[frozenset[int]] = []
    numbers: dict[frozenset[int], int] = {}

    def state_at(cells: frozenset[int]) -> int:
        if cells not in numbers:
            numbers[cells] = len(places)
            places.append(cells)
        return numbers[cells]

    start, anywhere = (
        state_at(frozenset([cell])) if cell else None
        for cell in (table.grammar["start"], table.grammar["anywhere"])
    )
    states = []
    for cells in places:  # grows as words lead on
        states.append(state := State())
        for label, links in next_labels(nodes, [(cell, 0) for cell in sorted(cells)]).items():
            head, actions, *flags = label_of(label)
            actions = tuple(map(tuple, actions))
            if flags:
                state.endings.append(Ending(head, actions))
            elif head:
                target = state_at(frozenset(cell for cell, _ in links))
                state.arcs.append(Arc(Word(head, head, actions), target))
    described = table.grammar["intents"]
    kinds = (layout.WAKE, layout.ALWAYS, layout.CAREFUL)
    intents = [Intent(name, *(bool(flags & k) for k in kinds)) for name, flags, _ in described]
    return Automaton(
        states, start, anywhere, intents, {name: lists for name, _, lists in described}
    )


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
