"""Tries a model on takes, with the firmware's recogniser."""

import math
from collections.abc import Collection

from harklet.command import Command
from harklet.kernels import evidence
from harklet_host.api import recognize_stream
from harklet_host.compiler.building import compile_automaton
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.evaluation.word_errors import WordErrors, count_word_errors
from harklet_host.learning.personal.takes import Take
from harklet_host.model.acoustic import Model

_INSERTION_COST = 5.0  # nats, or slow speech would be heard as many short words
_LEAST_VOICE = 12  # a phrase with less could as well be silence


def word_errors(takes: list[Take], vocabulary: Collection[str], model: Model) -> WordErrors:
    """When any word of the vocabulary may follow any other, and no speech is rejected."""
    cost = math.log(len(vocabulary)) + _INSERTION_COST
    arcs = [Arc(Word(word, word), 1, cost) for word in sorted(vocabulary)]
    states = [State(arcs), State(arcs, [Ending(0)])]
    automaton = Automaton(states, 0, None, [Intent("words")])
    table = compile_automaton(automaton, model, range(len(states)), only_dictation=True)

    def heard(take: Take) -> list[str]:
        phrases = listen(table, take)[0]
        voiced = (phrase for phrase in phrases if phrase.evidence[evidence.VOICE] >= _LEAST_VOICE)
        return [word for phrase in voiced for word in phrase.text.split()]

    return count_word_errors((take.words, heard(take)) for take in takes)


def listen(table: bytes, take: Take) -> tuple[list[Command], list[Command]]:
    """The commands that are accepted, and those that are rejected."""
    rejected: list[Command] = []
    accepted = list(recognize_stream(table, [take.samples], take.rate, 0.5, rejected.append))
    return accepted, rejected
