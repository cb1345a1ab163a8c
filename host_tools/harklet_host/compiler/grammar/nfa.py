"""Expands rules into a nondeterministic automaton (NFA), much as Thompson's construction does.

Tags leave no transitions of their own. Each transition knows the tags around it, and each state how
many are open there; so a word is the first of a tag if its path passed a state outside that tag.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from harklet import meaning
from harklet.table.graph_format import NAT
from harklet_host.compiler.grammar.analysis import MANY, Summaries
from harklet_host.compiler.grammar.automaton import DICTATION, Action, Word
from harklet_host.compiler.grammar.limits import Budget
from harklet_host.compiler.grammar.modules import BUILT_IN, Linked, is_list
from harklet_host.compiler.grammar.problems import Place, Problems
from harklet_host.compiler.grammar.syntax import (
    Choice,
    Given,
    Node,
    Reference,
    Repeat,
    Rule,
    Sequence,
    Shared,
    SpokenWord,
    Tag,
    Token,
    Value,
)
from harklet_host.compiler.grammar.vocabulary import Vocabulary

# Costs are whole numbers of 1/NAT of a nat, as in a graph.
MAX_COST = 8 * NAT  # a costlier alternative would always fall out of the search's beam
_DICTATED = SpokenWord(DICTATION, "", "")


class Scope(NamedTuple):
    """An open tag, or with no tag the inside of a range or another value."""

    tag: Tag | None
    numeric: bool  # nothing but ranges is within it, so far


class Transition(NamedTuple):
    target: int
    cost: int = 0
    said: SpokenWord | None = None
    scopes: tuple[Scope, ...] = ()
    actions: tuple[Action, ...] = ()  # of a tag on <NULL>
    garbage: bool = False


@dataclass(slots=True)
class NfaState:
    intent: int
    depth: int  # open scopes
    transitions: list[Transition] = field(default_factory=list)
    final: bool = False


class _Job(NamedTuple):
    node: Node
    source: int
    target: int
    scopes: tuple[Scope, ...]
    rule: Rule
    place: Place
    cost: int = 0


class Nfa:
    def __init__(
        self, linked: Linked, rules: list[Rule], vocabulary: Vocabulary, problems: Problems
    ) -> None:
        self._targets = linked.targets
        self._summaries = Summaries(linked, rules)
        self._vocabulary = vocabulary
        self._problems = problems
        self._budget = Budget()
        self._entered: dict[tuple[Node, int, tuple[Scope, ...]], int] = {}
        self.nfa_states: list[NfaState] = []
        self.starts: list[int] = []  # by intent, as are the next two
        self.slots = [list(self._summaries[rule.body].slots) for rule in rules]
        self.list_slots = [
            [slot for slot, count in self._summaries[rule.body].slots.items() if count == MANY]
            for rule in rules
        ]
        self.places: dict[tuple[int, str], Place] = {}  # of an intent's spoken word
        self.number_words: set[str] = set()
        self.rule_sizes: Counter[str] = Counter()  # spoken words, over all uses of the rule
        for intent, rule in enumerate(rules):
            self._intent = intent
            start, end = self._new_state(()), self._new_state(())
            self.starts.append(start)
            self.nfa_states[end].final = True
            # Depth first and left to right, so that transitions stand in the grammar's order.
            jobs = [_Job(rule.body, start, end, (), rule, rule.place)]
            while jobs:
                jobs += reversed(self._connect(jobs.pop()))

    def _new_state(self, scopes: tuple[Scope, ...]) -> int:
        self.nfa_states.append(NfaState(self._intent, len(scopes)))
        return len(self.nfa_states) - 1

    def _connect(self, job: _Job) -> list[_Job]:
        """Joins the job's two states by its node, and gives the jobs that are left."""
        node, source, target, scopes, rule, place, cost = job
        self._budget.spend(5 + len(scopes))
        transitions = self.nfa_states[source].transitions
        if isinstance(node, Token):
            place = node.place
            node = self._vocabulary.node(node)
        if isinstance(node, SpokenWord):
            transitions.append(Transition(target, cost, node, scopes))
            self.places.setdefault((self._intent, node.spoken), place)
            self.rule_sizes[rule.name] += 1
            if scopes and scopes[-1].tag is None:
                self.number_words.add(node.spoken)
            return []
        if isinstance(node, Shared):
            return self._enter(node.item, job)
        if isinstance(node, Choice):
            costs = _costs(node.weights) or [0] * len(node.items)
            return [
                _Job(item, source, target, scopes, rule, place, cost + more)
                for item, more in zip(node.items, costs, strict=True)
            ]
        if isinstance(node, Reference):
            return self._reference(node, job)
        if isinstance(node, Tag):
            return self._tag(node, job)
        if isinstance(node, Value):
            said = self._vocabulary.value(node, self._budget)
            inside = (*scopes, Scope(None, True))
            return [_Job(said, source, target, inside, rule, node.place, cost)]
        if scopes and node in self._summaries and not self._summaries[node].numeric:
            scopes = tuple(Scope(scope.tag, False) for scope in scopes)
        if isinstance(node, Repeat):
            first, last = self._new_state(scopes), self._new_state(scopes)
            transitions.append(Transition(first, cost))
            self.nfa_states[last].transitions += [Transition(first), Transition(target)]
            return [_Job(node.item, first, last, scopes, rule, place)]
        assert isinstance(node, Sequence)
        if not node.items:
            transitions.append(Transition(target, cost))
            return []
        stops = [source, *(self._new_state(scopes) for _ in node.items[1:]), target]
        return [
            _Job(item, stops[at], stops[at + 1], scopes, rule, place, 0 if at else cost)
            for at, item in enumerate(node.items)
        ]

    def _enter(self, node: Node, job: _Job) -> list[_Job]:
        """Builds a node once for each target. Right recursion keeps its target, and so loops."""
        key = node, job.target, job.scopes
        jobs = []
        if key not in self._entered:
            self._entered[key] = entry = self._new_state(job.scopes)
            jobs.append(job._replace(node=node, source=entry, cost=0))
        self.nfa_states[job.source].transitions.append(Transition(self._entered[key], job.cost))
        return jobs

    def _reference(self, node: Reference, job: _Job) -> list[_Job]:
        if rule := self._targets.get(node):
            return self._enter(rule.body, job._replace(rule=rule))
        if node.name == "GARBAGE":
            self.nfa_states[job.source].transitions.append(
                Transition(job.target, job.cost, garbage=True)
            )
            return []
        if is_list(node.name):
            name = f"<{node.name}>"
            return [job._replace(node=SpokenWord(name, name, name), place=node.place)]
        return [job._replace(node=BUILT_IN.get(node.name, _DICTATED), place=node.place)]

    def _tag(self, tag: Tag, job: _Job) -> list[_Job]:
        summary = self._summaries[tag.item]
        if summary.empty and tag.value is not None:
            actions: tuple[Action, ...] = (_giving(tag.slot, tag.value),)
            if tag.slot in self.list_slots[self._intent]:
                actions = ((meaning.NEXT, tag.slot), *actions)
            after = self._new_state(job.scopes)
            self.nfa_states[job.source].transitions.append(
                Transition(after, job.cost, actions=actions)
            )
            return [job._replace(node=tag.item, source=after, cost=0)]
        item = tag.item
        if isinstance(item, Reference) and item.name == "GARBAGE" and item not in self._targets:
            self._problems.warn(
                tag.place, "<GARBAGE> has no words to put in a slot; <DICTATION> has"
            )
        is_open = any(scope.tag is tag for scope in job.scopes)
        if is_open or summary.slots.get(tag.slot) == MANY:  # then the inner tags make the list
            return [job._replace(node=item)]
        return [job._replace(node=item, scopes=(*job.scopes, Scope(tag, tag.value is None)))]

    def word(
        self, transition: Transition, intent: int, lowest: int, earlier: tuple[Action, ...]
    ) -> Word:
        """The word on a transition, reached through a state with only `lowest` scopes open."""
        said, scopes = transition.said, transition.scopes
        assert said
        in_range = bool(scopes) and scopes[-1].tag is None
        levels: dict[str, list[int]] = {}
        for level, scope in enumerate(scopes):
            if scope.tag:
                levels.setdefault(scope.tag.slot, []).append(level)
        actions = list(earlier)
        for slot, its_levels in levels.items():
            begins = (
                len(scopes) - 1 if in_range and scopes[its_levels[0]].numeric else its_levels[0]
            )
            if slot in self.list_slots[intent] and lowest <= begins and said is not _DICTATED:
                actions.append((meaning.NEXT, slot))
            tags = ((level, scopes[level].tag) for level in its_levels)
            given = [(level, tag.value) for level, tag in tags if tag and tag.value is not None]
            if given and lowest <= given[-1][0]:
                actions.append(_giving(slot, given[-1][1]))
            elif given:
                if slot in self.list_slots[intent]:  # where a word outside the item would end it
                    actions.append((meaning.WORDS, slot, ""))
            elif in_range and scopes[its_levels[-1]].numeric and said.arithmetic:
                actions += [(verb, slot, *operands) for verb, *operands in said.arithmetic]
            elif said.written != said.text:
                actions.append((meaning.WORDS, slot, said.written))
            else:
                actions.append((meaning.WORDS, slot))
        return Word(said.spoken, said.text, tuple(actions))


def _giving(slot: str, value: Given) -> Action:
    """To Python, True and 1.0 are both 1. Their kinds keep such actions apart."""
    kind = () if type(value) in (str, int) else (type(value).__name__,)
    return (meaning.VALUE, slot, value, *kind)


def _costs(weights: tuple[float, ...]) -> list[int]:
    best = math.log(max(weights, default=1))
    return [min(MAX_COST, round(NAT * (best - math.log(weight)))) for weight in weights]
