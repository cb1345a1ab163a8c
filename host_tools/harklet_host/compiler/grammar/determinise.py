"""Weighted determinisation (Mohri, 1997): at most one arc for each word leaves a state."""

from typing import NamedTuple

from harklet.table.graph_format import NAT
from harklet_host.compiler.grammar.automaton import Action, Arc, Ending, Intent, State, Word
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.nfa import MAX_COST, Nfa

Subset = dict[int, int]  # NFA states, in the grammar's order, and their residual costs


class _Exit(NamedTuple):
    """What may come next at an NFA state: a word, or the end of a sentence."""

    symbol: Word | Ending
    target: int
    cost: int
    after_garbage: bool


class _Determiniser:
    def __init__(self, nfa: Nfa) -> None:
        self._nfa = nfa
        self._budget = Budget(nfa.rule_sizes.total())
        self._exits: dict[int, list[_Exit]] = {}
        self._numbers: dict[frozenset[tuple[int, int]], int] = {}
        self.waiting: list[tuple[State, Subset]] = []
        self.states: list[State] = []

    def exits(self, start: int) -> list[_Exit]:
        """The epsilon closure, depth first."""
        if start in self._exits:
            return self._exits[start]
        nfa_states = self._nfa.nfa_states
        found = self._exits[start] = []
        cheapest: dict[tuple[int, int, tuple[Action, ...], bool], int] = {}
        pending: tuple[Action, ...] = ()
        stack = [(iter(nfa_states[start].transitions), nfa_states[start].depth, pending, False, 0)]
        if nfa_states[start].final:
            found.append(_Exit(Ending(nfa_states[start].intent), start, 0, False))
        while stack:
            transitions, lowest, pending, garbage, cost = stack[-1]
            if (transition := next(transitions, None)) is None:
                stack.pop()
                continue
            self._budget.spend(
                (8 if transition.said else 3) + len(pending) + 3 * len(transition.scopes)
            )
            nfa_state, cost = nfa_states[transition.target], cost + transition.cost
            if transition.said:
                word = self._nfa.word(transition, nfa_state.intent, lowest, pending)
                found.append(_Exit(word, transition.target, cost, garbage))
                continue
            if not all(action in pending for action in transition.actions):
                pending += transition.actions
            lowest, garbage = min(lowest, nfa_state.depth), garbage or transition.garbage
            if cost < cheapest.get(key := (transition.target, lowest, pending, garbage), cost + 1):
                cheapest[key] = cost
                stack.append((iter(nfa_state.transitions), lowest, pending, garbage, cost))
                if nfa_state.final:
                    ending = Ending(nfa_state.intent, pending, open_ended=garbage)
                    found.append(_Exit(ending, transition.target, cost, False))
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
                # Capping the residuals ends the construction on loops of unequal weight.
                residual = {
                    nfa_state: min(cost - least, 2 * MAX_COST) for nfa_state, cost in subset.items()
                }
                state.arcs.append(Arc(symbol, self._state_of(residual), least / NAT))

    def expand(self, state: State, subset: Subset) -> None:
        exits = [
            option._replace(cost=option.cost + residual) if residual else option
            for nfa_state, residual in subset.items()
            for option in self.exits(nfa_state)
        ]
        self.fill(state, [option for option in exits if not option.after_garbage])
        if later := [option for option in exits if option.after_garbage]:
            state.arcs.append(Arc(None, self.new_state(garbage=True)))
            self.fill(self.states[-1], later)


def determinise(nfa: Nfa, intents: list[Intent]) -> list[State]:
    """State 0 is entered after a pause, and state 1 anywhere. Some states may be dead ends."""
    builder = _Determiniser(nfa)
    entries: tuple[list[_Exit], list[_Exit]] = [], []
    for intent, start in zip(intents, nfa.starts, strict=True):
        for option in builder.exits(start):
            if isinstance(option.symbol, Word):  # an empty sentence never fires
                entries[option.after_garbage or intent.wake or intent.always].append(option)
    for number in (builder.new_state(), builder.new_state()):
        builder.fill(builder.states[number], entries[number])
    while builder.waiting:
        builder.expand(*builder.waiting.pop())
    return builder.states
