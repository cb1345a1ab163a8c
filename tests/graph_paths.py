"""Hand-made units and automata, and a plain walk of a graph along a string of senones."""

import json
from collections import defaultdict

import numpy as np

from graph_states import States
from harklet.table import graph_format
from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.compiler.table_writer import write_table
from harklet_host.model.acoustic import Model
from harklet_host.model.units import Units

CLASSES = 6


def _tied(offset):
    """Each half of each phone has six senones, for contexts drawn at random."""
    contexts = np.random.default_rng(offset).integers(CLASSES, size=(len(PHONES), len(PHONES)))
    senones = 1 + offset + 2 * CLASSES * (np.arange(len(PHONES))[:, None] - 1) + contexts
    senones[0] = 0
    return senones.astype(np.uint16)


UNITS = Units(PHONES, _tied(0), _tied(CLASSES))
MODEL = Model({"senones": int(UNITS.second.max()) + 1}, [(b"FAKE", b"weights!")], UNITS)


def table_of(graph):
    return write_table(
        MODEL.table_sections(), graph.description, graph.pages, graph.labels, graph.ties
    )


def phrases(*texts, **flags):
    """One intent for each phrase, sharing their beginnings."""
    states = [State()]
    following = {}
    for intent, text in enumerate(texts):
        at = 0
        for word in text.split():
            if (at, word) not in following:
                following[at, word] = len(states)
                states[at].arcs.append(Arc(Word(word, word), len(states)))
                states.append(State())
            at = following[at, word]
        states[at].endings.append(Ending(intent))
    entries = (None, 0) if flags.get("wake") or flags.get("always") else (0, None)
    return Automaton(states, *entries, [Intent(text, **flags) for text in texts])


def senones_of(text):
    """For words in their usual sound, or [PH ON ES] joined by dots. "_" is a pause."""
    numbers = [0]
    for word in text.split():
        sounds = ["SIL"] if word == "_" else word.split(".") if word.isupper() else None
        numbers += map(PHONES.index, sounds or lexicon.pronounce(word)[0])
    senones = []
    for before, phone, after in zip(numbers, numbers[1:], [*numbers[2:], 0], strict=False):
        senones += [UNITS.first[phone, before], UNITS.second[phone, after]] if phone else [0]
    return senones


def walk(graph, senones, entry="start", disabled=(), units=UNITS):
    """The least cost in nats of each reading that takes exactly these senones to a TAIL.

    A reading is its words, with <intent> for each END and the TAIL's value last. None among
    the senones stands for a sound that only GARBAGE takes.
    """
    graph_nodes = States(graph, units)
    labels = [json.loads(label) for label in graph.labels]
    found = defaultdict(lambda: float("inf"))
    stack = [(graph_nodes.entries[entry], 0, None, (), 0)]
    while stack:
        cell, at, caller, said, cost = stack.pop()
        kind, value, links = graph_nodes[cell]
        if kind == graph_format.TAIL and at == len(senones):
            reading = " ".join([*said, str(value)])
            found[reading] = min(found[reading], cost / graph_format.NAT)
        elif kind in (graph_format.SOUND, graph_format.BRIEF, graph_format.GARBAGE):
            if senones[at : at + 1] != [None if kind == graph_format.GARBAGE else value]:
                continue
            at += 1
        elif kind == graph_format.WORD and labels[value][0]:
            said += (labels[value][0],)
        elif kind == graph_format.END:
            said += (f"<{labels[value][0]}>",)
        elif kind == graph_format.GATE and value in disabled:
            continue
        elif kind == graph_format.CALL:
            assert caller is None
            caller, links = cell, [(value, 0)]
        elif kind == graph_format.RETURN:
            caller, links = None, graph_nodes[caller].links
        stack += [(target, at, caller, said, cost + further) for target, further in links]
    return dict(found)
