"""Finds the words that decide a sentence's meaning. The firmware verifies those strictly."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from harklet_host.compiler.grammar.automaton import Arc, Automaton, State, Word, refuses
from harklet_host.compiler.grammar.digraph import reachable
from harklet_host.compiler.lexicon.word_lists import ARTICLES

_LONGEST_NAME = 4  # words, up to the one that fills a slot: "living room {room=2}"


def before_any_gate(automaton: Automaton) -> set[int]:
    """The states that some path reaches while more than one intent is still possible."""
    states = automaton.states
    ungated = {number for number, state in enumerate(states) if state.only_intent is None}
    reached = reachable(automaton.entries, lambda n: states[n].targets if n in ungated else ())
    return ungated.intersection(reached)


def find_decisive_words(
    states: list[State], undecided: Collection[int], free: Collection[int]
) -> dict[tuple[int, Word], None]:
    """In order, each state and word where another word would pick another intent or value.

    The intent is still open in the `undecided` states. Dictation's `free` states have none.
    """
    found: dict[tuple[int, Word], None] = {}
    groups = [[number] for number in range(len(states)) if number not in free]
    grouped = set(free)
    for group in groups:  # grows by the states that the same words reach with different meanings
        arcs = [(number, arc, arc.word) for number in group for arc in states[number].arcs]
        words = [
            (number, arc, word) for number, arc, word in arcs if word and not refuses(word.actions)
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
            found |= {(n, word): None for n, _, word in words if word.spoken not in ARTICLES}
    return found


def _fills_slot(states: list[State], arc: Arc) -> bool:
    """It does, or a word that must follow it."""
    for _ in range(_LONGEST_NAME):
        if arc.word and arc.word.actions:
            return True
        true = (a for a in states[arc.target].arcs if not (a.word and refuses(a.word.actions)))
        if len(following := list(islice(true, 2))) != 1:
            break
        [arc] = following
    return False
