"""Compiles an automaton of words to the graph that the firmware searches."""

from collections.abc import Collection
from dataclasses import dataclass

from harklet.table import graph_format, table_format
from harklet_host.compiler.grammar.automaton import Automaton, Intent
from harklet_host.compiler.grammar.gc_control import no_collection
from harklet_host.compiler.graph.cells import lay_out
from harklet_host.compiler.graph.expansion import Expansion
from harklet_host.compiler.graph.junctions import add_junctions, dissolve_junctions
from harklet_host.compiler.graph.pairs import pair_phones
from harklet_host.compiler.graph.store import GraphTooLarge
from harklet_host.compiler.graph.ties import NO_TIES, write_ties
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.compiler.lists.layout import count_cells, with_empty_lists
from harklet_host.errors import HarkletError
from harklet_host.model.units import Units

__all__ = ["WIDE_SEARCH", "Graph", "GraphTooLarge", "compile_graph"]

WIDE_SEARCH = 400  # tokens, for dictation, in which any word may follow any other


@dataclass(frozen=True)
class Graph:
    """`description` becomes a table's `.grammar`. Each label is a JSON text."""

    description: dict[str, object]
    pages: list[bytes]
    labels: list[bytes]
    ties: bytes = NO_TIES


@no_collection()
def compile_graph(automaton: Automaton, units: Units, free: Collection[int] = ()) -> Graph:
    """The same input gives the same bytes. `free` holds the states of a language model."""
    expansion = Expansion(automaton, units, free)
    entries = {"start": expansion.start, "anywhere": expansion.anywhere}
    roots = [node for node in entries.values() if node is not None]
    dissolve_junctions(expansion.store, roots)
    add_junctions(expansion.store, roots)
    pair_phones(expansion.store, roots)
    pages, cells = lay_out(expansion.store, roots)
    lists = {}
    if names := automaton.lists:
        if units.phones[: len(PHONES)] != PHONES:
            raise HarkletError("a <LIST> needs an English model, and this has only your own words")
        calls = {cells[node]: name for node, name in expansion.list_calls.items() if node in cells}
        pages, lists["lists"] = with_empty_lists(pages, names, calls)
    description = {
        **lists,
        **{name: 0 if node is None else cells[node] for name, node in entries.items()},
        "cells": count_cells(pages),
        "choices": expansion.choices,
        "tokens": WIDE_SEARCH if free else graph_format.USUAL_TOKENS,
        "intents": [
            [intent.name, _flags(intent), automaton.list_slots.get(intent.name, [])]
            for intent in automaton.intents
        ],
    }
    kinds, values = expansion.store.kinds, expansion.store.values
    with_unknown = any(kinds[node] == graph_format.EDGE and values[node] for node in cells)
    labels = [label for label, _ in expansion.labels]
    return Graph(description, pages, labels, write_ties(units, with_unknown))


def _flags(intent: Intent) -> int:
    return (
        table_format.WAKE * intent.wake
        | table_format.ALWAYS * intent.always
        | table_format.CAREFUL * intent.careful
    )
