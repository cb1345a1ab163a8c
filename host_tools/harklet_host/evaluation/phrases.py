"""Tables made straight from words, for trying a model with the firmware's recogniser."""

from collections.abc import Iterable

from ..acoustics.model import Model
from ..grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from ..graph import compile_graph
from ..tables.writer import write_table

Words = tuple[str, ...]


def automaton_table(automaton: Automaton, model: Model, dictation: bool = False) -> bytes:
    graph = compile_graph(automaton, model.units, range(len(automaton.states) * dictation))
    description = graph.description | {"dictation": dictation}
    return write_table(model.table_sections(), description, graph.pages, graph.labels)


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
    return automaton_table(Automaton(states, start, keywords, intents), model)
