"""Tables made straight from words, for trying a model with the firmware's recogniser."""

from collections.abc import Iterable

from harklet_host.compiler.building import compile_automaton
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.compiler.refusals import with_refusals
from harklet_host.model.acoustic import Model

Words = tuple[str, ...]


def phrases_table(phrases: Iterable[Words], model: Model, anywhere: bool = False) -> bytes:
    """An intent for each phrase. If `anywhere`, they are heard in the middle of other speech."""
    states = [State()]
    intents: list[Intent] = []
    reached: dict[Words, State] = {(): states[0]}
    for phrase in dict.fromkeys(phrases):
        for length, word in enumerate(phrase, 1):
            if phrase[:length] not in reached:
                reached[phrase[: length - 1]].arcs.append(Arc(Word(word, word), len(states)))
                states.append(reached.setdefault(phrase[:length], State()))
        reached[phrase].endings.append(Ending(len(intents)))
        intents.append(Intent(str(len(intents)), always=anywhere))
    start, keywords = (None, 0) if anywhere else (0, None)
    return users_table(Automaton(states, start, keywords, intents), model)


def users_table(automaton: Automaton, model: Model) -> bytes:
    """With all that a user's grammar would get."""
    return compile_automaton(with_refusals(automaton, model), model)
