import json
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_paths import MODEL, UNITS, phrases, table_of
from harklet import meaning
from harklet.table import Table, TableError, graph_format, table_format
from harklet.table.graph_format import (
    BRIEF,
    CALL,
    EDGE,
    END,
    EXIT,
    FALLS,
    GATE,
    JUNCTION,
    PAIR,
    PAUSE,
    PHONE,
    RETURN,
    RULE,
    SECOND_ARC,
    SOUND,
    TAIL,
    WORD,
)
from harklet_host.compiler.graph import Graph, compile_graph
from harklet_host.compiler.graph.reader import read_nodes
from harklet_host.compiler.table_writer import write_table
from harklet_host.errors import HarkletError
from harklet_host.model.acoustic import Model
from harklet_host.model.container import pack
from harklet_host.toolchain import native

ARC, HOPS = 1 << graph_format.ARCS_SHIFT, graph_format.HOPS
GRAPH = compile_graph(phrases("lights on", "lights off"), UNITS)
TABLE = table_of(GRAPH)
CONTEXTS = len(UNITS.phones)


def graph_of(*cells, start=1):
    page = b"".join(struct.pack("<HH", *cell) for cell in [(0, 0), *cells])
    about = {
        "start": start,
        "anywhere": 0,
        "choices": 0,
        "tokens": graph_format.USUAL_TOKENS,
        "cells": len(cells) + 1,
        "intents": [["a", 0, []]],
    }
    return Graph(about, [page], [b"[0,[],0]"], GRAPH.ties)


def test_a_table_gives_back_what_was_written():
    table = Table(TABLE)
    intents = [[name, flags, list(slots)] for name, flags, slots in table.grammar["intents"]]
    assert table.grammar | {"intents": intents} == GRAPH.description
    assert table.pages == GRAPH.pages
    assert table.sections(b"FAKE") == [b"weights!"]
    assert [table.label(n) for n in range(len(GRAPH.labels))] == list(map(json.loads, GRAPH.labels))


_TEXTS = st.text('a é[]"\t\\,', max_size=4)


@given(_TEXTS, st.none() | _TEXTS)
def test_a_word_and_its_slot_come_back_whatever_their_characters(text, slot):
    label = [text, [] if slot is None else [[meaning.WORDS, slot]]]
    labels = [json.dumps(label).encode()] * len(GRAPH.labels)
    assert Table(table_of(replace(GRAPH, labels=labels))).label(1) == label


@given(
    st.lists(
        st.tuples(_TEXTS, st.integers(0, 7), st.lists(_TEXTS, max_size=2)), min_size=2, max_size=5
    )
)
def test_intents_come_back_whatever_their_names(intents):
    table = Table(table_of(replace(GRAPH, description=GRAPH.description | {"intents": intents})))
    assert [(*own[:2], list(own[2])) for own in table.grammar["intents"]] == intents


_SLOTS = st.sampled_from(["", "hours", "minutes"])
_ACTIONS = st.tuples(st.just(meaning.WORDS), _SLOTS) | st.tuples(
    st.just(meaning.DIGITS), _SLOTS, st.just(1), st.integers(1, 2)
)


@given(
    st.lists(
        st.tuples(st.sampled_from(["one", "two"]), st.lists(_ACTIONS, max_size=2)), max_size=20
    )
)
def test_words_that_differ_in_their_slots_come_back(words):
    labels = GRAPH.labels + [json.dumps(word).encode() for word in words]
    table = Table(table_of(replace(GRAPH, labels=labels)))
    assert [table.label(n) for n in range(len(labels))] == list(map(json.loads, labels))


def test_a_word_in_another_slot_takes_seven_bytes():
    def size(slots):
        words = [[f"w{n}", [[meaning.DIGITS, slot, 1, n]]] for slot in slots for n in range(21)]
        labels = GRAPH.labels + [json.dumps(word).encode() for word in words]
        return len(table_of(replace(GRAPH, labels=labels)))

    assert size("ab") - size("a") == 20 * 7 + 2 + len("w0 b [3,1,0]")


def test_labels_fill_several_sections():
    labels = [json.dumps([f"café {n}" * 9, []], ensure_ascii=False).encode() for n in range(900)]
    table = Table(table_of(replace(GRAPH, labels=labels)))
    assert len(table.sections(table_format.LABELS)) > 1
    assert [table.label(n)[0] for n in (0, 450, 899)] == [f"café {n}" * 9 for n in (0, 450, 899)]


def test_only_the_same_model_is_kept_in_memory():
    first = Table(TABLE)
    second = Table(table_of(compile_graph(phrases("stop"), UNITS)), keep=first)
    assert second.sections(b"FAKE")[0] is first.sections(b"FAKE")[0]
    other = replace(MODEL, sections=[(b"FAKE", b"another!")]).table_sections()
    third = Table(
        write_table(other, GRAPH.description, GRAPH.pages, GRAPH.labels, GRAPH.ties), keep=first
    )
    assert third.sections(b"FAKE") == [b"another!"]


def test_a_stage_whose_sections_are_missing_is_refused():
    with pytest.raises(TableError, match="its model"):
        Table(TABLE).sections(table_format.FRONT_END)


def test_every_flipped_bit_is_refused():
    ties = TABLE.index(GRAPH.ties)
    alike = range(8 * (ties + 8), 8 * (ties + len(GRAPH.ties) - 8))
    for bit in (bit for bit in range(8 * len(TABLE)) if bit not in alike or bit % 61 == 0):
        damaged = bytearray(TABLE)
        damaged[bit >> 3] ^= 1 << (bit & 7)
        with pytest.raises(TableError):
            Table(bytes(damaged))


def test_every_cut_is_refused():
    for length in range(table_format.HEADER_BYTES, len(TABLE)):
        with pytest.raises(TableError, match="cut short"):
            Table(TABLE[:length])


def test_another_version_is_named():
    with pytest.raises(TableError, match="version 7"):
        Table(TABLE[:4] + b"\7\0" + TABLE[6:])


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param([(SOUND, MODEL.info["senones"])], id="senone"),
        pytest.param([(WORD, 1)], id="word's label"),
        pytest.param([(END, 1)], id="end's label"),
        pytest.param([(GATE, 1)], id="intent"),
        pytest.param([(TAIL, 2)], id="tail's value"),
        pytest.param([(TAIL | ARC, 0), (1, 0)], id="tail with an arc"),
        pytest.param([(RETURN | FALLS, 0), (SOUND, 0)], id="return that falls"),
        pytest.param([(SOUND | FALLS, 0)], id="fall off the page"),
        pytest.param([(SOUND | 2 * ARC, 0), (1, 0)], id="arcs past the page"),
        pytest.param([(SOUND | ARC, 0), (0, 0)], id="arc to no node"),
        pytest.param([(SOUND | ARC, 0), (2, 0)], id="arc to an arc"),
        pytest.param([(SOUND | ARC, 0), (60000, 0)], id="arc past the graph"),
        pytest.param([(SOUND | ARC, 0), (1, SECOND_ARC)], id="second arc to no node"),
        pytest.param([(SOUND | ARC, 0), (1, SECOND_ARC + 2)], id="second arc to an arc"),
        pytest.param([(SOUND | ARC, 0), (1, 60000)], id="second arc past the graph"),
        pytest.param([(CALL | ARC, 2), (3, 0), (SOUND, 0)], id="call to an arc"),
        pytest.param([(JUNCTION | FALLS, 0), (BRIEF | ARC, 0), (1, 0)], id="timeless loop"),
        pytest.param([(SOUND | HOPS, 0)], id="hop to no node"),
        pytest.param([(SOUND | HOPS, 3), (SOUND | ARC, 0), (1, 0)], id="hop to an arc"),
        pytest.param([(SOUND | HOPS, 60000)], id="hop past the graph"),
        pytest.param([(SOUND | HOPS | MODEL.info["senones"] * ARC, 1)], id="hop's senone"),
        pytest.param([(SOUND | HOPS | FALLS, 1), (SOUND, 0)], id="hop that falls"),
        pytest.param([(CALL | HOPS | 2 * ARC, 2), (SOUND, 0)], id="call that hops"),
        pytest.param([(RULE | HOPS | 2 * ARC, 2), (SOUND, 0)], id="rule that hops"),
        pytest.param([(WORD | HOPS | ARC, 2), (SOUND, 0)], id="hop's label"),
        pytest.param([(PHONE, CONTEXTS)], id="phone"),
        pytest.param([(PAIR, CONTEXTS | 1 << 8)], id="pair's first phone"),
        pytest.param([(PAIR, 1 | CONTEXTS << 8)], id="pair's second phone"),
        pytest.param([(PAUSE, 1)], id="pause's context"),
        pytest.param([(EDGE, CONTEXTS)], id="context"),
        pytest.param([(EDGE | HOPS, 1)], id="edge that leads to itself"),
        pytest.param([(RULE | ARC, 2), (3, 0), (SOUND, 0)], id="rule that calls an arc"),
        pytest.param([(RULE | ARC, 3), (2, 0), (SOUND, 0)], id="exit to an arc"),
        pytest.param([(EXIT | ARC, 0), (1, 0)], id="exit with an arc"),
        pytest.param([(BRIEF | HOPS, 1)], id="timeless hop to itself"),
        pytest.param([(CALL, 1)], id="call to itself"),
        pytest.param([(JUNCTION | FALLS, 0)] * graph_format.MAX_RUN + [(RETURN, 0)], id="long run"),
    ],
)
def test_an_unsafe_graph_is_refused(cells):
    with pytest.raises(TableError, match="graph"):
        Table(table_of(graph_of(*cells)))


@pytest.mark.parametrize(
    "ties",
    [
        pytest.param(GRAPH.ties[:-1], id="short"),
        pytest.param(GRAPH.ties[:3], id="no header"),
        pytest.param(struct.pack("<HH", 2, 6) + bytes(16), id="wide variants"),
        pytest.param(
            struct.pack("<6H", 2, 0, 0, 0, 0, MODEL.info["senones"]) + bytes(2), id="senone"
        ),
        pytest.param(GRAPH.ties[: 4 + 4 * CONTEXTS].ljust(len(GRAPH.ties), b"\xff"), id="variant"),
    ],
)
def test_unsafe_ties_are_refused(ties):
    with pytest.raises(TableError, match="damaged"):
        Table(table_of(replace(graph_of((SOUND, 0)), ties=ties)))


def test_the_longest_run_is_allowed():
    assert Table(table_of(graph_of(*[(JUNCTION | FALLS, 0)] * graph_format.MAX_RUN, (SOUND, 0))))


@pytest.mark.parametrize("start", [2, 3, -1, "1", None])
def test_an_entry_must_be_a_node(start):
    with pytest.raises(TableError):
        Table(table_of(graph_of((SOUND | ARC, 0), (1, 0), start=start)))


@settings(max_examples=300)
@given(st.integers(0, len(GRAPH.pages[0]) - 1), st.integers(0, 255))
def test_an_altered_graph_that_passes_is_safe(at, byte):
    page = bytearray(GRAPH.pages[0])
    page[at] = byte
    graph = replace(GRAPH, pages=[bytes(page)])
    try:
        Table(table_of(graph))
    except TableError:
        return
    found = read_nodes(graph)
    for kind, value, links in found.values():
        assert all(target in found and cost <= graph_format.MAX_ARC_COST for target, cost in links)
        assert kind != PAIR or max(divmod(value, 256)) < CONTEXTS
        assert kind not in (CALL, RULE) or value in found
        assert kind not in (PHONE, EDGE) or value < CONTEXTS
        assert kind not in (SOUND, BRIEF) or value < MODEL.info["senones"]
        assert kind not in (WORD, END) or value < len(graph.labels)


def test_micropython_loads_and_refuses_the_same(tool, tmp_path):
    (tmp_path / "good").write_bytes(TABLE)
    (tmp_path / "loop").write_bytes(table_of(graph_of((JUNCTION | ARC, 0), (1, 0))))
    (tmp_path / "harklet").mkdir()
    for path, code in native.compile_firmware("x64").items():
        (tmp_path / path).write_bytes(code)
    program = """
import sys
from harklet.table import Table, TableError
print(Table("good").label(1))
print([own for own in Table("good").grammar["intents"]])
try:
    Table("loop")
except TableError as error:
    print(error)
print([name for name in sys.modules if "loader" in name or "setup" in name])
"""
    printed = subprocess.check_output([tool("micropython"), "-c", program], cwd=tmp_path, text=True)
    assert printed.splitlines() == [
        str(Table(TABLE).label(1)),
        str(list(Table(TABLE).grammar["intents"])),
        "damaged (an arc of the graph)",
        "[]",
    ]


def test_a_model_survives_its_file(tmp_path):
    lexicon = {f"слово{n}": [("AA", "B")] for n in range(3000)}
    model = replace(MODEL, units=replace(UNITS, lexicon=lexicon, learned={"a": [("EY",)]}))
    model.save(tmp_path / "own.model")
    loaded = Model.load(tmp_path / "own.model")
    assert loaded.table_sections() == model.table_sections()
    assert (loaded.units.lexicon, loaded.units.learned) == (lexicon, {"a": [("EY",)]})
    assert np.array_equal(loaded.units.second, UNITS.second)
    with pytest.raises(TableError, match="no grammar"):
        Table(str(tmp_path / "own.model"))


def test_what_is_not_a_model_is_named(tmp_path):
    (tmp_path / "lamp.hark").write_bytes(TABLE)
    with pytest.raises(HarkletError, match="a table, not a model"):
        Model.load(tmp_path / "lamp.hark")
    (tmp_path / "bare.model").write_bytes(pack(MODEL.sections))
    with pytest.raises(HarkletError, match="holds no model"):
        Model.load(tmp_path / "bare.model")
    with pytest.raises(HarkletError, match="no model huge"):
        Model.load("huge")
