"""Semantic checks: warnings about grammars that build, but would not do what their author meant."""

import heapq

from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.grammar.problems import Problems
from harklet_host.compiler.grammar.syntax import Rule
from harklet_host.compiler.grammar.vocabulary import Vocabulary
from harklet_host.compiler.lexicon.phones import VOWELS
from harklet_host.model.units import in_english

MIN_WAKE_PHONES = 6
MIN_WAKE_SYLLABLES = 2
_MAX_COMPARED = 200_000


def check_intents_can_fire(automaton: Automaton, rules: list[Rule], problems: Problems) -> None:
    able = {ending.intent for state in automaton.states for ending in state.endings}
    for number, rule in enumerate(rules):
        if number not in able:
            fatal = not able or automaton.intents[number].wake
            (problems.error if fatal else problems.warn)(
                rule.place,
                f"<{rule.name}> can never fire: it has no words, or needs <VOID>, or never ends",
            )


def check_single_values(automaton: Automaton, rules: list[Rule], problems: Problems) -> None:
    """For another product's file: there, a slot that is filled twice keeps its last value."""
    for rule in rules:
        for slot in automaton.list_slots.get(rule.name, ()):
            problems.warn(
                rule.place,
                f"a sentence of {rule.name} fills '{slot}' twice, so in this intent it is always "
                "a list. For single values, give the two their own names",
            )


def check_wake_phrase(
    automaton: Automaton, rule: Rule, vocabulary: Vocabulary, problems: Problems
) -> None:
    """The wake phrase is intent 0. Only its shortest form matters."""
    heap = [(0, 0, "", entry) for entry in automaton.entries]
    seen = set()
    while heap:
        phones, syllables, said, number = heapq.heappop(heap)
        state = automaton.states[number]
        if number in seen or state.only_intent:
            continue
        seen.add(number)
        if any(ending.intent == 0 for ending in state.endings):
            if phones < MIN_WAKE_PHONES or syllables < MIN_WAKE_SYLLABLES:
                problems.warn(
                    rule.place,
                    f'the wake phrase "{said.strip()}" is too short to be safe: other speech '
                    f"will set it off. Use {MIN_WAKE_PHONES} sounds or more (it has {phones}), "
                    'in three or four syllables, as in "hey computer"',
                )
            return
        for arc in state.arcs:
            sounds = (
                min(vocabulary.sounds(arc.word.spoken), key=len, default=()) if arc.word else ()
            )
            vowels = sum(phone in VOWELS for phone in in_english(sounds))
            text = f"{said} {arc.word.text}" if arc.word else said
            heapq.heappush(heap, (phones + len(sounds), syllables + vowels, text, arc.target))


def check_always_interrupts(automaton: Automaton, rules: list[Rule], problems: Problems) -> None:
    """An <ALWAYS> intent fires in the middle of speech, so also in the middle of a command."""
    if automaton.anywhere is None or not any(intent.always for intent in automaton.intents):
        return
    states = automaton.states
    moves: list[dict[str, list[int]]] = [{} for _ in states]
    for number, state in enumerate(states):
        for arc in state.arcs:
            if arc.word:
                moves[number].setdefault(arc.word.spoken, []).append(arc.target)
    commands = [] if automaton.start is None else [automaton.start]
    seen = set(commands)
    for number in commands:
        commands += (new := {arc.target for arc in states[number].arcs} - seen)
        seen |= new
    queue = [(automaton.anywhere, number, "") for number in commands]
    pairs: set[tuple[int, int]] = set()
    reported: set[int] = set()
    for own, other, said in queue:
        for intent in {ending.intent for ending in states[own].endings} - reported:
            if automaton.intents[intent].always:
                reported.add(intent)
                problems.warn(
                    rules[intent].place,
                    f'"{said.strip()}" is also part of another command, which this <ALWAYS> '
                    "intent will cut short. Reword one",
                )
        for word in sorted(moves[own].keys() & moves[other].keys()):
            for pair in ((a, b) for a in moves[own][word] for b in moves[other][word]):
                if pair not in pairs and len(pairs) < _MAX_COMPARED:
                    pairs.add(pair)
                    queue.append((*pair, f"{said} {word}"))
