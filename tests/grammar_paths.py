"""What an automaton makes of some words, found by trying every path."""

from harklet import meaning
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.sentences import Sentences


def parses(automaton, text, entries=None):
    """Each (cost, intent, slots) for these spoken words, the cheapest first."""
    words, found = text.split(), []
    stack = [(entry, [], 0.0) for entry in entries or automaton.entries]
    while stack:
        number, labels, cost = stack.pop()
        state = automaton.states[number]
        for ending in state.endings if len(labels) == len(words) else ():
            name = automaton.intents[ending.intent].name
            whole = [*labels, ("", ending.actions)]
            slots = meaning.read(whole, automaton.list_slots.get(name, ()))[1]
            found.append((cost + ending.cost, name, slots))
        for arc in state.arcs:
            if arc.word is None:
                stack.append((arc.target, labels, cost + arc.cost))
            elif [arc.word.spoken] == words[len(labels) : len(labels) + 1]:
                label = arc.word.text, arc.word.actions
                stack.append((arc.target, [*labels, label], cost + arc.cost))
    return sorted(found, key=lambda parse: parse[0])


def slots(source, text):
    """The slots of the one cheapest parse, or None if there is no parse."""
    found = parses(grammar.loads(source).automaton, text)
    assert len(found) < 2 or found[0][0] < found[1][0] or found[0][1:] == found[1][1:]
    return found[0][2] if found else None


def sentences(source):
    return set(Sentences(grammar.loads(source).automaton))


def errors(source):
    try:
        grammar.loads(source, "test.gram")
    except grammar.GrammarError as error:
        return error.problems
    return []


def warnings(source):
    return [problem.message for problem in grammar.loads(source).warnings]
