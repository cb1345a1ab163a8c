"""Expands an automaton of words into nodes: trees of phones, with pauses between the words."""

import itertools
from collections import defaultdict
from collections.abc import Collection

from harklet.lists.list_format import LIST_LABELS
from harklet.table import graph_format, table_format
from harklet_host.compiler.grammar.automaton import (
    LIST,
    Aside,
    Automaton,
    Ending,
    State,
    is_placeholder,
    refuses,
)
from harklet_host.compiler.graph.calls import Calls
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.offers import Entry, Offer, Outcome
from harklet_host.compiler.graph.pauses import Filler, Pauses
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.graph.store import (
    GraphTooLarge,
    Link,
    NodeStore,
    to_cost,
    too_many_cells,
)
from harklet_host.compiler.graph.ties import unknown_contexts
from harklet_host.compiler.graph.trees import Branch, Sounds, edge, prefix_tree, tree_size
from harklet_host.compiler.lexicon.word_lists import FILLERS, FILLERS_IN_DICTATION
from harklet_host.model.container import to_json
from harklet_host.model.units import Units

# In nats, for a dictated word's rarer pronunciations, or "our" would often stand in for "are".
VARIANT_COST = 2.0
# In nats. What a shared word costs beyond a multiple of this is paid at its end, so that weights
# which differ a little from place to place do not keep it from being shared.
_SHARED_COST_STEP = 3.0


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
        self._unknown = unknown_contexts(units)
        self._pronouncer = Pronouncer(automaton.respellings, units)
        self._unguarded = before_any_gate(automaton)
        self._decisive = find_decisive_words(self._states, self._unguarded, free)
        self.first_label = LIST_LABELS * len(automaton.lists)
        for _, word in self._decisive:
            if not word.spoken.startswith(LIST):
                self._label([word.text, word.actions], is_decisive=True)
        self.choices = self.first_label + len(self.labels)
        self._fillers = self._fillers_of(FILLERS)
        self._pauses: dict[tuple[Aside, ...], Pauses] = {}
        free_words = {arc.word.spoken for n in free for arc in self._states[n].arcs if arc.word}
        self._pronouncer.prepare(sorted(free_words))
        costs = {
            word: cost for word, cost in FILLERS_IN_DICTATION.items() if word not in free_words
        }
        self._free_pauses = Pauses(self.store, self._fillers_of(costs))
        # People hesitate before a command's free words, and some free word fits any mumble.
        self._opening_pauses = Pauses(self.store, self._fillers_of(FILLERS, reduced=True))
        fixed = (state for number, state in enumerate(self._states) if number not in free)
        self._after_fixed_words = {arc.target for state in fixed for arc in state.arcs}

        self._shared = self._share_words()
        self._calls: dict[int, list[Link]] = defaultdict(list)  # of lists
        self.list_calls: dict[int, str] = {}  # by RULE
        self._call_lists()

        self.start = self.anywhere = None
        if automaton.start is not None:
            words = self._words(automaton.start)
            words += self._pauses_at(automaton.start).before(words)
            self.start = self._entry(automaton.start, words)
        if automaton.anywhere is not None:
            words = self._after_any(automaton.anywhere)
            self.anywhere = self._entry(automaton.anywhere, words)
        self.store.resolve_deferred()

    def _entry(self, state: int, links: list[Link]) -> int:
        intent = self._states[state].only_intent
        if intent is None:
            return self.store.junction(links)
        return self.store.add(graph_format.GATE, intent, links)

    def _share_words(self) -> Calls:
        """Dictation's words are left out, as they have other costs in every state."""
        fixed = (state for state in range(len(self._states)) if state not in self._free)
        offers = {state: self._offer(state) for state in fixed}
        pauses = {n: self._pauses_at(n) for n in offers if _has_only_words(self._states[n])}
        return Calls(self.store, offers, pauses, self._after_word)

    def _call_lists(self) -> None:
        """A list's words have no actions. A word with no text follows each, and has the place's."""
        for number, state in enumerate(self._states):
            for arc in state.arcs:
                if arc.word and arc.word.spoken.startswith(LIST):
                    label = self._label(["", arc.word.actions])
                    after = self.store.chain(graph_format.WORD, label, self._after_word(arc.target))
                    callee = self.store.deferred(arc.word.spoken, list)  # until it has its pages
                    rule = self.store.add(graph_format.RULE, callee, [(after, 0)])
                    self.list_calls[rule] = arc.word.spoken[len(LIST) : -1]
                    self._calls[number].append((rule, to_cost(arc.cost)))

    def _offer(self, state: int) -> Offer:
        """A pronunciation has one entry, so that its homophones keep their order."""
        ways = self._ways(state)
        offer = {}
        for phones, found in ways.items():
            paid = min(to_cost(own + cost - cost % _SHARED_COST_STEP) for _, _, cost, own in found)
            offer[Entry(phones, paid)] = tuple(
                Outcome(label, target, to_cost(own + cost) - paid)
                for label, target, cost, own in found
            )
        return offer

    def _ways(self, state: int) -> dict[Sounds, list[tuple[int, int, float, float]]]:
        """For each word that is said so: its label, target and cost, and the pronunciation's."""
        arcs = [(arc, arc.word) for arc in self._states[state].arcs if arc.word]
        arcs = [(arc, word) for arc, word in arcs if not word.spoken.startswith(LIST)]
        usual = {self._pronouncer.numbered(word.spoken)[0][0] for _, word in arcs}
        if tree_size(usual) + len(usual) > graph_format.MAX_CELLS:  # sooner than the store finds
            raise too_many_cells()
        ways = defaultdict(list)
        for arc, word in arcs:
            label = self._label([word.text, word.actions], (state, word) in self._decisive)
            for rank, (phones, cost) in enumerate(self._pronouncer.numbered(word.spoken)):
                if rank and state in self._free:
                    cost += VARIANT_COST
                ways[phones].append((label, arc.target, max(arc.cost, 0), cost))
        return ways

    def _tree(self, state: int) -> list[Link]:
        """Into the words that the state shares with no other."""
        called = self._shared.called_by(state)
        branches = [
            Branch(
                phones,
                self.store.chain(graph_format.WORD, label, self._after_word(target)),
                to_cost(cost + own),
            )
            for phones, found in self._ways(state).items()
            if phones not in called
            for label, target, cost, own in found
        ]
        return prefix_tree(self.store, branches)

    def _after_word(self, state: int) -> int:
        """All that may follow the first half of the last phone of a word into `state`."""

        def links() -> list[Link]:
            at_once = self._endings(state, need_pause=False)
            at_once += self._garbage(state)
            pauses = self._pauses_at(state)
            endings = self._endings(state, need_pause=True)
            quiet = endings + at_once + pauses.after(endings)
            if garbage := self._garbage(state):
                quiet += pauses.between(self._words(state) + garbage)
            onward = self._words(state) if garbage else pauses.within(self._words(state))
            onward += edge(self.store, graph_format.SILENCE, quiet)
            return self._gated(state, onward + self._beside_speech(at_once))

        return self.store.deferred(("after", state), links)

    def _words(self, state: int) -> list[Link]:
        """Into the words of `state`, and of those that its epsilon arcs reach."""

        def links() -> list[Link]:
            own = [*self._tree(state), *self._shared.links(state), *self._calls[state]]
            for target, cost in self._epsilon_arcs(state):
                own += self._gated(target, self._words(target), cost)
            return own

        if not self._states[state].arcs:
            return []
        return [(self.store.deferred(("words", state), links), 0)]

    def _after_any(self, state: int) -> list[Link]:
        """Into the next word, after silence or unknown speech."""
        return self._words(state) + self._beside_speech(self._words(state))

    def _beside_speech(self, links: list[Link]) -> list[Link]:
        """To `links`, with each of the contexts that stand for unknown speech."""
        if len(links) > 1:
            links = [(self.store.junction(links), 0)]
        return [link for context in self._unknown for link in edge(self.store, context, links)]

    def _garbage(self, state: int) -> list[Link]:
        """Into any speech, and through it to the next word."""

        def links() -> list[Link]:
            pause = self._pauses_with(()).between(self._words(state) + self._garbage(state))
            return [(self.store.add(graph_format.GARBAGE, 0, self._after_any(state) + pause), 0)]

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
        """Other than those that are there to be refused."""
        return any(
            not refuses(arc.word.actions) if arc.word else self._has_words(arc.target)
            for arc in self._states[state].arcs
        )

    def _pauses_at(self, state: int) -> Pauses:
        if state not in self._free:
            return self._pauses_with(self._states[state].asides)
        return self._opening_pauses if state in self._after_fixed_words else self._free_pauses

    def _pauses_with(self, asides: tuple[Aside, ...]) -> Pauses:
        if asides not in self._pauses:
            more = [filler for aside in asides for filler in self._aside(aside)]
            self._pauses[asides] = Pauses(self.store, self._fillers + more)
        return self._pauses[asides]

    def _fillers_of(self, costs: dict[str, float], reduced: bool = False) -> list[Filler]:
        label = self._label(["", []])
        return [
            Filler(phones, label, to_cost(cost))
            for word, cost in costs.items()
            for phones in self._pronouncer.filler(word, reduced)
        ]

    def _aside(self, aside: Aside) -> list[Filler]:
        """In its words' usual pronunciations alone."""
        label = self._label([aside.word.text, aside.word.actions])
        usual = [
            [phones for phones, cost in self._pronouncer.numbered(word) if not cost]
            for word in aside.word.spoken.split()
        ]
        return [
            Filler(sum(way, ()), label, to_cost(aside.cost)) for way in itertools.product(*usual)
        ]

    def _label(self, content: list[object], is_decisive: bool = False) -> int:
        number = self.labels.setdefault(
            (to_json(content), is_decisive), self.first_label + len(self.labels)
        )
        if number >= graph_format.MAX_LABELS:
            raise GraphTooLarge(f"there are more than {graph_format.MAX_LABELS:,} words, the limit")
        return number


def _has_only_words(state: State) -> bool:
    """Such a state can lie within a call."""
    if state.endings or state.garbage or state.only_intent is not None or not state.arcs:
        return False
    return all(arc.word and not is_placeholder(arc.word.spoken) for arc in state.arcs)
