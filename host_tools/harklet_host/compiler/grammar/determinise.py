"""The weighted subset construction: at most one arc for each word leaves a state."""

from typing import NamedTuple

from harklet.table.graph_format import NAT
from harklet_host.compiler.grammar.automaton import Action, Arc, Ending, Intent, State, Word
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.network import MAX_COST, Network

Subset = dict[int, int]  # points of the network, in the grammar's order, and the cost each owes


class _Exit(NamedTuple):
    """What may come next at a point: a word, or the end of a sentence."""

    symbol: Word | Ending
    target: int
    cost: int
    after_garbage: bool


class _Determiniser:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._budget = Budget(network.rule_sizes.total())
        self._exits: dict[int, list[_Exit]] = {}
        self._numbers: dict[frozenset[tuple[int, int]], int] = {}
        self.waiting: list[tuple[State, Subset]] = []
        self.states: list[State] = []

    def exits(self, start: int) -> list[_Exit]:
        """Follows empty links, depth first."""
        if start in self._exits:
            return self._exits[start]
        points = self._network.points
        found = self._exits[start] = []
        cheapest: dict[tuple[int, int, tuple[Action, ...], bool], int] = {}
        pending: tuple[Action, ...] = ()
        stack = [(iter(points[start].links), points[start].depth, pending, False, 0)]
        if points[start].final:
            found.append(_Exit(Ending(points[start].intent), start, 0, False))
        while stack:
            links, lowest, pending, garbage, cost = stack[-1]
            if (link := next(links, None)) is None:
                stack.pop()
                continue
            self._budget.spend((8 if link.said else 3) + len(pending) + 3 * len(link.scopes))
            point, cost = points[link.target], cost + link.cost
            if link.said:
                word = self._network.word(link, point.intent, lowest, pending)
                found.append(_Exit(word, link.target, cost, garbage))
                continue
            if not all(action in pending for action in link.actions):
                pending += link.actions
            lowest, garbage = min(lowest, point.depth), garbage or link.garbage
            if cost < cheapest.get(key := (link.target, lowest, pending, garbage), cost + 1):
                cheapest[key] = cost
                stack.append((iter(point.links), lowest, pending, garbage, cost))
                if point.final:
                    ending = Ending(point.intent, pending, open_ended=garbage)
                    found.append(_Exit(ending, link.target, cost, False))
        return found

    def new_state(self, garbage: bool = False) -> int:
        self.states.append(State(garbage=garbage))
        return len(self.states) - 1

    def _state_of(self, subset: Subset) -> int:
        key = frozenset(subset.items())
        if key not in self._numbers:
            self._numbers[key] = self.new_state()
            self.waiting.append((self.states[-1], subset))
        return self._numbers[key]

    def fill(self, state: State, exits: list[_Exit]) -> None:
        moves: dict[Word | Ending, Subset] = {}
        self._budget.spend(10 + 3 * len(exits))
        for symbol, target, cost, _ in exits:
            subset = moves.setdefault(symbol, {})
            subset[target] = min(cost, subset.get(target, cost))
        for symbol, subset in moves.items():
            self._budget.spend(5)
            least = min(subset.values())
            if isinstance(symbol, Ending):
                state.endings.append(
                    Ending(symbol.intent, symbol.actions, least / NAT, symbol.open_ended)
                )
            else:
                # Capping what is owed ends the construction on loops of unequal weight.
                owed = {point: min(cost - least, 2 * MAX_COST) for point, cost in subset.items()}
                state.arcs.append(Arc(symbol, self._state_of(owed), least / NAT))

    def expand(self, state: State, subset: Subset) -> None:
        exits = [
            way._replace(cost=way.cost + owed) if owed else way
            for point, owed in subset.items()
            for way in self.exits(point)
        ]
        self.fill(state, [way for way in exits if not way.after_garbage])
        if later := [way for way in exits if way.after_garbage]:
            state.arcs.append(Arc(None, self.new_state(garbage=True)))
            self.fill(self.states[-1], later)


def determinise(network: Network, intents: list[Intent]) -> list[State]:
    """State 0 is entered after a pause, and state 1 anywhere. Some states may be dead ends."""
    builder = _Determiniser(network)
    entries: tuple[list[_Exit], list[_Exit]] = [], []
    for intent, start in zip(intents, network.starts, strict=True):
        for way in builder.exits(start):
            if isinstance(way.symbol, Word):  # an empty sentence never fires
                entries[way.after_garbage or intent.wake or intent.always].append(way)
    for number in (builder.new_state(), builder.new_state()):
        builder.fill(builder.states[number], entries[number])
    while builder.waiting:
        builder.expand(*builder.waiting.pop())
    return builder.states
