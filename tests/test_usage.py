import json

import pytest

from graph_paths import UNITS
from graph_sentences import sentences
from harklet_host.compiler import grammar, usage
from harklet_host.compiler.graph import compile_graph
from harklet_host.errors import HarkletError

GRAMMAR = """
<ALWAYS> = <stop>;
public <stop> = stop;
public <go> = go (left | right | back) {way};
"""


def costs_after(tmp_path, *lines):
    (tmp_path / "log").write_text("\n".join(lines), encoding="utf-16")
    automaton = grammar.loads(GRAMMAR).automaton
    weighted, used = usage.weigh(automaton, usage.read_log(tmp_path / "log"))
    return {s.text: s.cost for s in sentences(compile_graph(weighted, UNITS))}, used


def said(text, **more):
    return json.dumps({"intent": "go", "slots": {}, "text": text, **more})


def test_what_is_said_often_is_cheap_and_nothing_is_lost(tmp_path):
    costs, used = costs_after(tmp_path, *[said("go left")] * 200, *[said("go right")] * 50)
    assert used == 250
    assert costs["go left"] == 0 < costs["go right"] < costs["go back"] == usage.MAX_COST
    assert costs["stop"] == 0


def test_only_the_grammars_own_commands_count(tmp_path):
    others = ["booting", "[1]", said("go back", event="rejected"), said("go home"), '{"intent": "g']
    assert costs_after(tmp_path, said("go left"), *others) == costs_after(tmp_path, said("go left"))
    with pytest.raises(HarkletError, match="holds no commands"):
        costs_after(tmp_path, "booting")
