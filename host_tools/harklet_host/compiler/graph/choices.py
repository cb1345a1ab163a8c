"""Finds the words that decide a sentence's meaning. The firmware wants those plainly heard."""

from collections import defaultdict
from collections.abc import Collection

from harklet_host.compiler.grammar.automaton import DECOY, Arc, Automaton, State, Word

_ARTICLES = ("a", "an", "the")  # often too slight to be heard
_LONGEST_NAME = 4  # words, up to the one that fills a slot: "living room {room=2}"


def before_any_gate(automaton: Automaton) -> set[int]:
    """The states that some path reaches without passing a gate."""
    states = automaton.states
    found = set()
    waiting = automaton.entries
    while waiting:
        state = waiting.pop()
        if state not in found and states[state].only_intent is None:
            found.add(state)
            waiting.extend(arc.target for arc in states[state].arcs)
    return found


def find_choices(
    states: list[State], undecided: Collection[int], free: Collection[int]
) -> dict[tuple[int, Word], None]:
    """In order, each state and word where another word would pick another intent or value.

    The intent is still open in the `undecided` states. Dictation's `free` states have no choices.
    """
    found: dict[tuple[int, Word], None] = {}
    groups = [[number] for number in range(len(states)) if number not in free]
    grouped = set(free)
    for group in groups:  # grows by the states that the same words reach with different meanings
        arcs = [(number, arc, arc.word) for number in group for arc in states[number].arcs]
        words = [
            (number, arc, word) for number, arc, word in arcs if word and word.actions != DECOY
        ]
        targets: dict[str, dict[int, None]] = defaultdict(dict)
        for _, arc, word in words:
            targets[word.spoken][arc.target] = None
        for reached in targets.values():
            if len(fresh := [target for target in reached if target not in grouped]) > 1:
                grouped.update(fresh)
                groups.append(fresh)
        telling = len(group) > 1 or group[0] in undecided
        if len(targets) > 1 and (telling or any(_fills_slot(states, arc) for _, arc, _ in words)):
            found |= {(n, word): None for n, _, word in words if word.spoken not in _ARTICLES}
    return found


def _fills_slot(states: list[State], arc: Arc) -> bool:
    """It does, or a word that must follow it."""
    for _ in range(_LONGEST_NAME):
        if arc.word and arc.word.actions:
            return True
        if len(states[arc.target].arcs) != 1:
            break
        [arc] = states[arc.target].arcs
    return False
