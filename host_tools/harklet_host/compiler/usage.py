"""Weights a grammar by what a monitor's log shows that people say."""

import json
import math
from collections import Counter
from dataclasses import replace

from harklet_host.compiler.grammar.automaton import Automaton, predecessors
from harklet_host.compiler.grammar.digraph import reachable
from harklet_host.compiler.lexicon.word_lists import FILLERS
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_text

MAX_COST = 3.0  # nats for each choice, so that what was never said can still be heard
_PRIOR_COUNT = 2

Branch = tuple[int, int]  # a state, and an index into its arcs followed by its endings


def read_log(path: FilePath) -> Counter[tuple[str, str]]:
    """How often each intent and text came. Lines that are not commands are passed over."""
    said: Counter[tuple[str, str]] = Counter()
    for line in read_text(path).split("\n"):
        try:
            fields = json.loads(line)
            if fields.get("event") in (None, "command"):
                said[str(fields["intent"]), str(fields["text"])] += 1
        except (ValueError, KeyError, AttributeError, RecursionError):
            continue
    if not said:
        raise HarkletError(f"{path} holds no commands; save the output of harklet monitor --json")
    return said


def weigh(automaton: Automaton, said: Counter[tuple[str, str]]) -> tuple[Automaton, int]:
    """The weighted automaton, and how many of the commands are its sentences.

    At each state the commonest choice stays free. So does the way to a wake phrase or an
    <ALWAYS> intent, which must be heard however seldom it is said.
    """
    counts: Counter[Branch] = Counter()
    used = 0
    for (intent, text), times in said.items():
        path = _path(automaton, intent, text.split())
        used += times * bool(path)
        for choice in path:
            counts[choice] += times
    exempt = _leading_to_exempt(automaton)
    states = []
    for number, state in enumerate(automaton.states):
        seen = [counts[number, index] for index in range(len(state.arcs) + len(state.endings))]
        most = max(seen, default=0) + _PRIOR_COUNT
        costs = [min(math.log(most / (times + _PRIOR_COUNT)), MAX_COST) for times in seen]
        arcs = [
            arc
            if arc.target in exempt or (arc.word and arc.word.spoken in FILLERS)
            else replace(arc, cost=arc.cost + cost)
            for arc, cost in zip(state.arcs, costs, strict=False)
        ]
        endings = [
            ending
            if _is_exempt(automaton, ending.intent)
            else replace(ending, cost=ending.cost + cost)
            for ending, cost in zip(state.endings, costs[len(arcs) :], strict=True)
        ]
        states.append(replace(state, arcs=arcs, endings=endings))
    return replace(automaton, states=states), used


def _path(automaton: Automaton, intent: str, words: list[str]) -> list[Branch]:
    """The choices that say these words with this intent, or none."""
    seen = set()
    stack: list[tuple[int, int, list[Branch]]] = [(entry, 0, []) for entry in automaton.entries]
    while stack:
        number, at, path = stack.pop()
        if (number, at) in seen:
            continue
        seen.add((number, at))
        state = automaton.states[number]
        for index, ending in enumerate(state.endings, len(state.arcs)):
            if at == len(words) and automaton.intents[ending.intent].name == intent:
                return [*path, (number, index)]
        for index, arc in enumerate(state.arcs):
            text = arc.word.text.split() if arc.word else []
            if words[at : at + len(text)] == text:
                stack.append((arc.target, at + len(text), [*path, (number, index)]))
    return []


def _is_exempt(automaton: Automaton, intent: int) -> bool:
    return automaton.intents[intent].wake or automaton.intents[intent].always


def _leading_to_exempt(automaton: Automaton) -> set[int]:
    states = automaton.states
    ends = (n for n, s in enumerate(states) for e in s.endings if _is_exempt(automaton, e.intent))
    return set(reachable(ends, predecessors(states).__getitem__))
