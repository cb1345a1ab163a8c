"""The search and its lattice, on made-up senone costs, against exhaustive answers."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_states import States
from harklet.kernels import search as k
from harklet.portable import address, allocate
from harklet.search.lattice import readings
from harklet.search.viterbi import Search
from harklet.table import Table, TableError, graph_format
from harklet_host import api
from harklet_host.bench.machine import Machine
from harklet_host.compiler import grammar
from harklet_host.compiler.building import compile_automaton
from harklet_host.compiler.graph import compile_graph
from harklet_host.compiler.graph.reader import read_nodes
from harklet_host.compiler.table_writer import write_table
from harklet_host.model.acoustic import Model

MODEL = Model.load("small")
CHOICES = "public <a> = (sue | fee) (me | law) [key];"
PHRASES = "public <a> = <w> <w> [key]; <w> = sue fee | law shoe | thigh mow | joy | chow;"
SHARED = (
    "public <a> = <w> {x} <w> {y} [key]; <w> = sue | fee | law | shoe | thigh | mow | joy | chow;"
)


def searched(source, costs, dictation=False):
    """The search after those steps, and its tail. Sentences begin in the first step alone."""
    table = Table(compile_automaton(grammar.loads(source, "test").automaton, MODEL, (), dictation))
    table.grammar["tokens"] = 400
    given_costs = allocate(costs.shape[1])
    search = Search(table, address(given_costs))
    search.enabled[0] = 1
    search.put(k.SearchState.garbage_cost, 0, 255)
    for step in costs:
        given_costs[:] = step.tobytes()
        tails = search.step(int(step[0]))
        search.put(k.SearchState.is_open, 0, 0)
        search.put(k.SearchState.start, 0, 0)
    return search, tails & 0x7FFF


def best_by_sentence(source, costs, skip_cost):
    """Every sentence's least cost, by Viterbi over (node, return, labels) with no pruning."""
    graph = compile_graph(grammar.loads(source, "test").automaton, MODEL.units)
    graph_nodes = States(graph, MODEL.units)

    def arrive(node, back, labels, cost):
        kind, value, _ = graph_nodes[node]
        if kind <= graph_format.TAIL:
            yield (node, back, labels), cost
        if kind == graph_format.CALL:
            yield from arrive(value, node, labels, cost)
        elif kind == graph_format.RETURN:
            yield from leave(back, 0, labels, cost)
        elif kind == graph_format.BRIEF or kind > graph_format.TAIL:
            cost += skip_cost * (kind == graph_format.BRIEF)
            cost += MODEL.info["calibration"]["word_cost"] * (kind == graph_format.WORD)
            said = (value,) if kind == graph_format.WORD and not back else ()
            yield from leave(node, back, labels + said, cost)

    def leave(node, back, labels, cost):
        for target, further in graph_nodes[node][2]:
            yield from arrive(target, back, labels, cost + further)

    moves = list(arrive(graph_nodes.entries["start"], 0, (), 0))
    for step in costs:
        paths = {}
        for key, cost in moves:
            kind, value, _ = graph_nodes[key[0]]
            cost += int(step[0 if kind == graph_format.TAIL else value])
            paths[key] = min(cost, paths.get(key, cost))
        moves = [*paths.items(), *(m for key, cost in paths.items() for m in leave(*key, cost))]
    return {
        key[2]: cost for key, cost in paths.items() if graph_nodes[key[0]][0] == graph_format.TAIL
    }


def random_costs(seed, steps):
    return np.random.default_rng(seed).integers(0, 24, (steps, MODEL.info["senones"]), np.uint8)


def words_of(search, records):
    labels = (search.get(record, k.LABEL) for record in records)
    return tuple(label for label in labels if label < k.ENDED and search._table.label(label)[0])


@pytest.mark.parametrize(
    ("source", "dictation"), [(CHOICES, False), (CHOICES, True), (SHARED, False), (PHRASES, False)]
)
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(7, 11))
def test_the_best_reading_is_that_of_exhaustive_search(source, dictation, seed, steps):
    costs = random_costs(seed, steps)
    costs[:, 0] = 40
    skip_cost = graph_format.HURRIED_SKIP_COST if dictation else graph_format.SKIP_COST
    expected = best_by_sentence(source, costs, skip_cost)
    least, second = sorted(expected.values())[:2]
    search, tail = searched(source, costs, dictation)
    (_, best), (margin, runner_up) = readings(search, search.follow(tail), tail, 2, 254)
    assert expected[words_of(search, best)] == least
    # A runner-up is a real path, though not always its sentence's best. Margins are rounded down.
    assert second <= expected[words_of(search, runner_up)] <= least + 2 * margin + 3


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_the_a_star_list_is_every_path_of_the_lattice_in_order(seed):
    search, tail = searched(CHOICES, random_costs(seed, 14))

    def paths_into(entry):
        if entry != tail and search.get(entry, k.LABEL) == k.BEGUN:
            return [(0, [])]
        ways = [(search.follow(entry), 0)]
        if search.work[entry + k.MARGIN] < 255:
            ways.append((search.follow(entry, k.RUNNER_UP), search.work[entry + k.MARGIN]))
        return [
            (lost + margin, [*path, record])
            for record, lost in ways
            for margin, path in paths_into(record)
        ]

    listed = readings(search, search.follow(tail), tail, 10**6, 10**6)
    assert len(listed) > 2
    assert sorted(listed) == sorted(paths_into(tail))
    assert all(a[0] <= b[0] for a, b in itertools.pairwise(listed))


@pytest.mark.parametrize("spread", [1, 20, 256])
def test_no_sound_overfills_the_tokens_or_the_records(spread):
    words = "one two three four five six seven eight nine ten red green blue black white left right"
    source = f"public <a> = ({' | '.join(words.split())})+;"
    table = Table(api.compile_grammar(grammar.loads(source, "test"), MODEL))
    costs = allocate(MODEL.info["senones"])
    search = Search(table, address(costs))
    search.enabled[0] = 1
    random = np.random.default_rng(0)
    for _ in range(3000):
        costs[:] = random.integers(0, spread, len(costs), np.uint8).tobytes()
        search.step(costs[0])
        if search.full:
            search.drop_older(0)
        assert search.get(k.SearchState.token_count, 0) <= search.get(k.SearchState.token_room, 0)
        assert search.get(k.SearchState.record_count, 0) <= search.get(k.SearchState.record_room, 0)
        assert search.get(k.SearchState.background, 0) < 1024


def test_an_altered_graph_that_loads_is_searched_within_its_buffers():
    """The emulator stops at any access outside them."""
    graph = compile_graph(grammar.loads(PHRASES, "test").automaton, MODEL.units)
    random, searched_graphs = np.random.default_rng(0), 0
    with Machine("armv6m", checked=True) as machine:
        tables, viterbi = machine.module("table"), machine.module("search.viterbi")
        costs = machine.allocate(MODEL.info["senones"])
        while searched_graphs < 12:
            cells = np.frombuffer(graph.pages[0], "<u2").reshape(-1, 2).copy()
            for node in random.choice(
                list(read_nodes(graph)), 2
            ):  # another kind, in the same cells
                cells[node, 0] = int(cells[node, 0]) & ~graph_format.KIND_MASK | random.integers(16)
            parts = (graph.description, [cells.tobytes()], graph.labels, graph.ties)
            content = write_table(MODEL.table_sections(), *parts)
            try:
                Table(content)
            except TableError:
                continue
            searched_graphs += 1
            search = viterbi.Search(tables.Table(content), machine.address(costs))
            search.enabled[0] = 1
            for _ in range(8):
                search.step(0)
            assert search.get(k.SearchState.token_count, 0) <= graph_format.USUAL_TOKENS
