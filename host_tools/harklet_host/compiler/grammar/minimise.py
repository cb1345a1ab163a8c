"""Trims dead ends, merges equivalent states, and marks where intents part."""

from collections.abc import Hashable

from harklet_host.compiler.grammar.automaton import Arc, State, predecessors

_SEVERAL = -1


def _intents_ahead(states: list[State]) -> dict[int, int]:
    """For each state that leads to an ending: its one intent, or _SEVERAL."""
    sources = predecessors(states)
    ahead: dict[int, int] = {}
    pending = [(n, ending.intent) for n, state in enumerate(states) for ending in state.endings]
    while pending:
        number, intent = pending.pop()
        if ahead.get(number) not in (intent, _SEVERAL):
            ahead[number] = _SEVERAL if number in ahead else intent
            pending += [(source, ahead[number]) for source in sources[number]]
    return ahead


def _equivalents(states: dict[int, State]) -> dict[int, int]:
    """The block of each state, by Hopcroft's algorithm."""
    labels: dict[Hashable, int] = {}
    incoming: dict[int, list[tuple[int, int]]] = {number: [] for number in states}
    alike: dict[Hashable, set[int]] = {}
    for number, state in states.items():
        alike.setdefault((state.garbage, tuple(state.endings)), set()).add(number)
        for arc in state.arcs:
            incoming[arc.target].append(
                (labels.setdefault((arc.word, arc.cost), len(labels)), number)
            )
    blocks = list(alike.values())
    block_of = {number: at for at, block in enumerate(blocks) for number in block}
    waiting = list(range(len(blocks)))
    while waiting:
        sources: dict[int, list[int]] = {}
        for number in blocks[waiting.pop()]:
            for label, source in incoming[number]:
                sources.setdefault(label, []).append(source)
        for group in sources.values():
            touched: dict[int, set[int]] = {}
            for source in group:
                touched.setdefault(block_of[source], set()).add(source)
            for at, inside in touched.items():
                if len(inside) < len(blocks[at]):
                    smaller = inside if 2 * len(inside) <= len(blocks[at]) else blocks[at] - inside
                    blocks[at] -= smaller
                    block_of.update(dict.fromkeys(smaller, len(blocks)))
                    waiting.append(len(blocks))
                    blocks.append(smaller)
    return block_of


def minimise(states: list[State], entries: list[int]) -> tuple[list[State], list[int | None]]:
    """The new states, numbered breadth first, and what became of each entry."""
    ahead = _intents_ahead(states)
    for state in states:
        state.arcs = [arc for arc in state.arcs if arc.target in ahead]
    block_of = _equivalents({number: states[number] for number in sorted(ahead)})
    order: list[int] = []
    numbers: dict[int, int] = {}
    gated: set[int] = set()

    def reach(old: int, from_several: bool) -> int:
        if block_of[old] not in numbers:
            numbers[block_of[old]] = len(order)
            order.append(old)
        if from_several and ahead[old] != _SEVERAL:
            gated.add(numbers[block_of[old]])
        return numbers[block_of[old]]

    new_entries = [reach(entry, True) if entry in ahead else None for entry in entries]
    merged = []
    for old in order:  # grows as states are reached
        state, several = states[old], ahead[old] == _SEVERAL
        arcs = [Arc(arc.word, reach(arc.target, several), arc.cost) for arc in state.arcs]
        merged.append(State(arcs, list(state.endings), state.garbage))
    for number in gated:
        merged[number].only_intent = ahead[order[number]]
    return merged, new_entries
