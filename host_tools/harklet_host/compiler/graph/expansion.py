"""Expands an automaton of words into nodes, with cross-word phonetic context."""

from collections.abc import Callable, Collection

from harklet.table import graph_format, table_format
from harklet_host.compiler.grammar.automaton import Automaton, Ending
from harklet_host.compiler.graph.context import (
    ANY,
    SILENCE,
    Branch,
    ContextExpander,
    Tree,
    least_cells,
)
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pauses import Pauses
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.graph.store import (
    GraphTooLarge,
    Link,
    NodeStore,
    to_cost,
    too_many_cells,
)
from harklet_host.compiler.lexicon.word_lists import FILLERS, FILLERS_IN_DICTATION
from harklet_host.model.container import to_json
from harklet_host.model.units import Units

# In nats, for a dictated word's rarer pronunciations, or "our" would often stand in for "are".
VARIANT_COST = 2.0


class Expansion:
    """`start` and `anywhere` are nodes of `store`, or None. `free` holds dictation's states.

    The first `choices` labels are of words that decide a meaning, and so must be clearly heard.
    """

    def __init__(self, automaton: Automaton, units: Units, free: Collection[int]) -> None:
        self.store = NodeStore()
        self.labels: dict[tuple[bytes, bool], int] = {}
        self._automaton = automaton
        self._states = automaton.states
        self._free = free
        self._context = ContextExpander(self.store, units)
        self._pronouncer = Pronouncer(automaton.respellings, units)
        self._trees: dict[int, Tree] = {}
        self._unguarded = before_any_gate(automaton)
        self._decisive = find_decisive_words(self._states, self._unguarded, free)
        for _, word in self._decisive:
            self._label([word.text, word.actions], is_decisive=True)
        self.choices = len(self.labels)
        self._pauses = self._pauses_with(FILLERS)
        free_words = {arc.word.spoken for n in free for arc in self._states[n].arcs if arc.word}
        self._pronouncer.prepare(sorted(free_words))
        self._free_pauses = self._pauses_with(
            {word: cost for word, cost in FILLERS_IN_DICTATION.items() if word not in free_words}
        )
        # People hesitate before a command's free words, and some free word fits any mumble.
        self._opening_pauses = self._pauses_with(FILLERS, reduced=True)
        fixed = (state for number, state in enumerate(self._states) if number not in free)
        self._after_fixed_words = {arc.target for state in fixed for arc in state.arcs}

        self.start = self.anywhere = None
        if automaton.start is not None:
            words = self._onset(automaton.start, SILENCE)
            words += self._pauses_at(automaton.start).before(words)
            self.start = self._entry(automaton.start, words)
        if automaton.anywhere is not None:
            words = self._onset(automaton.anywhere, ANY)
            self.anywhere = self._entry(automaton.anywhere, words)
        self.store.resolve_deferred()

    def _entry(self, state: int, links: list[Link]) -> int:
        intent = self._states[state].only_intent
        if intent is None:
            return self.store.junction(links)
        return self.store.add(graph_format.GATE, intent, links)

    def _tree(self, state: int) -> Tree:
        if state in self._trees:
            return self._trees[state]
        arcs = [(arc, arc.word) for arc in self._states[state].arcs if arc.word]
        usual = {self._pronouncer.numbered(word.spoken)[0][0] for _, word in arcs}
        if least_cells(usual) > graph_format.MAX_CELLS:  # sooner than the store would find out
            raise too_many_cells()
        branches = []
        for arc, word in arcs:
            label = self._label([word.text, word.actions], (state, word) in self._decisive)
            for rank, (phones, cost) in enumerate(self._pronouncer.numbered(word.spoken)):
                if rank and state in self._free:
                    cost += VARIANT_COST
                node = self.store.chain(
                    graph_format.WORD, label, self._after_word(arc.target, phones[-1])
                )
                branches.append(Branch(phones, node, to_cost(arc.cost + cost)))
        self._trees[state] = self._context.tree(branches)
        return self._trees[state]

    def _after_word(self, state: int, phone: int) -> int:
        """All that may follow the first half of `phone`, which ends a word into `state`."""

        def links() -> list[Link]:
            at_once = self._endings(state, need_pause=False)
            at_once += self._garbage(state)
            pauses = self._pauses_at(state)
            endings = self._endings(state, need_pause=True)
            quiet = endings + at_once + pauses.after(endings)
            quiet += pauses.between(self._onset(state, SILENCE) + self._garbage(state))
            return self._gated(
                state,
                self._across(state, phone)
                + self._context.leave(phone, SILENCE, quiet)
                + self._context.leave(phone, ANY, at_once),
            )

        return self.store.deferred(("after", state, phone), links)

    def _across(self, state: int, phone: int) -> list[Link]:
        """Straight on from `phone` into the next word."""
        return self._words(state, self._context.join, phone)

    def _onset(self, state: int, before: int) -> list[Link]:
        """Into the next word, after silence or unknown speech."""
        return self._words(state, self._context.enter, before)

    def _words(self, state: int, into: Callable[[int, Tree], list[Link]], phone: int) -> list[Link]:
        """From `phone` `into` the words of `state`, and of those that its epsilon arcs reach."""

        def links() -> list[Link]:
            own = into(phone, self._tree(state))
            for target, cost in self._epsilon_arcs(state):
                own += self._gated(target, self._words(target, into, phone), cost)
            return own

        if not self._states[state].arcs:
            return []
        return [(self.store.deferred((into, state, phone), links), 0)]

    def _garbage(self, state: int) -> list[Link]:
        """Into any speech, and through it to the next word."""

        def links() -> list[Link]:
            pause = self._pauses.between(self._onset(state, SILENCE) + self._garbage(state))
            return [(self.store.add(graph_format.GARBAGE, 0, self._onset(state, ANY) + pause), 0)]

        own = []
        if self._states[state].garbage and self._states[state].arcs:
            own.append((self.store.deferred(("garbage", state), links), 0))
        for target, cost in self._epsilon_arcs(state):
            own += self._gated(target, self._garbage(target), cost)
        return own

    def _endings(self, state: int, need_pause: bool, went_on: bool = False) -> list[Link]:
        """The endings that need a pause after them, or those that need none."""
        here = self._states[state]
        can_go_on = went_on or self._has_words(state)
        links = []
        for ending in here.endings:
            if self._needs_pause(ending) == need_pause:
                end = self._end(ending, can_go_on)
                if state in self._unguarded:
                    end = self.store.chain(graph_format.GATE, ending.intent, end)
                links.append((end, to_cost(ending.cost)))
        for target, cost in self._epsilon_arcs(state):
            links += self._gated(target, self._endings(target, need_pause, can_go_on), cost)
        return links

    def _end(self, ending: Ending, can_go_on: bool) -> int:
        tail = self.store.add(graph_format.TAIL, int(not self._needs_pause(ending)), [])
        flags = table_format.CAN_GO_ON * can_go_on | table_format.OPEN_ENDED * ending.open_ended
        label = self._label([ending.intent, ending.actions, flags])
        return self.store.chain(graph_format.END, label, tail)

    def _gated(self, state: int, links: list[Link], cost: int = 0) -> list[Link]:
        """`links` lead on from `state`, and are taken only while its intent is enabled."""
        intent = self._states[state].only_intent
        if intent is None or not links:
            return [(target, own + cost) for target, own in links]
        return [(self.store.add(graph_format.GATE, intent, links), cost)]

    def _needs_pause(self, ending: Ending) -> bool:
        intent = self._automaton.intents[ending.intent]
        return not (intent.wake or intent.always or ending.open_ended)

    def _epsilon_arcs(self, state: int) -> list[Link]:
        return [(a.target, to_cost(a.cost)) for a in self._states[state].arcs if a.word is None]

    def _has_words(self, state: int) -> bool:
        return any(arc.word or self._has_words(arc.target) for arc in self._states[state].arcs)

    def _pauses_at(self, state: int) -> Pauses:
        if state not in self._free:
            return self._pauses
        return self._opening_pauses if state in self._after_fixed_words else self._free_pauses

    def _pauses_with(self, costs: dict[str, float], reduced: bool = False) -> Pauses:
        fillers = {
            phones: to_cost(cost)
            for word, cost in costs.items()
            for phones in self._pronouncer.filler(word, reduced)
        }
        return Pauses(self.store, self._context, fillers, self._label(["", []]))

    def _label(self, content: list[object], is_decisive: bool = False) -> int:
        number = self.labels.setdefault((to_json(content), is_decisive), len(self.labels))
        if number >= graph_format.MAX_LABELS:
            raise GraphTooLarge(f"there are more than {graph_format.MAX_LABELS:,} words, the limit")
        return number
