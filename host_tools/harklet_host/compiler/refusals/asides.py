"""Chooses what may be said around a command or a number: polite words, and words that refuse it."""

from collections.abc import Iterator, Mapping

from harklet import meaning, values
from harklet_host.compiler.grammar.automaton import DICTATION, Aside, Automaton, Word, refusing
from harklet_host.compiler.lexicon import word_lists
from harklet_host.compiler.lexicon.relations import TENS, UNITS

_AFTER_TENS = dict.fromkeys(UNITS, 3.0)  # "thirty five", of a range that ends at 30


def is_number(word: Word | None) -> bool:
    verbs = meaning.DIGITS, meaning.SCALE, values.CLOCK, values.APPEND
    return word is not None and any(action[0] in verbs for action in word.actions)


def asides_of(automaton: Automaton) -> Iterator[tuple[Aside, ...]]:
    """For each state. Few differ, as each different set takes room of its own."""
    states, intents = automaton.states, automaton.intents
    arcs = [arc for state in states for arc in state.arcs if arc.word]
    after_numbers = {arc.target for arc in arcs if is_number(arc.word)}
    after_tens = {arc.target for arc in arcs if arc.word and arc.word.spoken in TENS}
    after_dictation = {arc.target for arc in arcs if arc.word and arc.word.spoken == DICTATION}
    # One that is itself a command must be heard as that.
    commands = {
        arc.word.spoken
        for entry in automaton.entries
        for arc in states[entry].arcs
        if arc.word and states[arc.target].endings
    }

    def polite(costs: Mapping[str, float]) -> list[Aside]:
        return [Aside(Word(own, ""), cost) for own, cost in costs.items() if own not in commands]

    def refused(costs: Mapping[str, float]) -> list[Aside]:
        return [Aside(refusing(own), cost) for own, cost in costs.items() if own not in commands]

    opening = polite(word_lists.POLITE_OPENINGS) + refused(word_lists.NEGATIONS)
    closing = polite(word_lists.POLITE_CLOSINGS) + refused(word_lists.CORRECTIONS)
    for number, state in enumerate(states):
        words = [arc.word for arc in state.arcs if arc.word]
        is_free = number in after_dictation or any(word.spoken == DICTATION for word in words)
        if is_free or state.garbage or number == automaton.anywhere:
            yield ()
            continue
        asides = opening * (number == automaton.start)
        if any(
            not (ending.open_ended or intents[ending.intent].wake or intents[ending.intent].always)
            for ending in state.endings
        ):
            asides += closing
        goes_to_number = any(map(is_number, words))
        if number in after_numbers:
            lacks_units = number in after_tens and not goes_to_number
            asides += refused(word_lists.AFTER_NUMBERS | (_AFTER_TENS if lacks_units else {}))
        elif goes_to_number:
            asides += refused(word_lists.BEFORE_NUMBERS)
        yield tuple(dict.fromkeys(asides))
