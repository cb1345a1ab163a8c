"""Floors just under what the shipped models reach. `python -m benchmarks.accuracy` has the rest."""

from functools import cache

import numpy as np
import pytest

from benchmarks import figures
from benchmarks.engines import Harklet
from benchmarks.speech import Speech
from harklet_host import api
from harklet_host.evaluation.replay import Replay, score
from harklet_host.evaluation.summary import summarize


@pytest.fixture(scope="module")
def small():
    return Harklet("small")


@pytest.fixture(scope="module")
def speech(shared):
    return Speech(shared, every=3)


# Percent right, for small and for large, on the whole of each set with one draw of noise.
FLOORS = {
    ("rooms", "Orders in a room"): (82.0, 85.5),
    ("talker", "Orders beside a talker"): (88.5, 89.0),
    ("talker", "The ten words beside a talker, 20 dB"): (81, 84.5),
    ("talker", "The ten words beside a talker, 10 dB"): (66, 69.5),
    ("home", "Home commands, exact words, across a room"): (91, 83),
    ("home", "Home commands, exact words, near"): (97, 97),
    ("phone_numbers", "Telephone numbers, all ten digits"): (50, 59),
    ("orders", "Orders, exact slots, clean"): (96, 98),
    ("orders", "Orders, exact slots, 15 dB"): (95.0, 97.0),
    ("orders", "Orders, exact slots, 6 dB"): (81.5, 86.0),
    ("words", "Words, twelve classes"): (88.5, 93),
    ("calls", "Calls routed, telephone band"): (92.5, 92),
    ("wake", 'Wake phrase "computer" missed'): (93, 92),
    ("wake", 'Wake phrase "jarvis" missed'): (91, 94.5),
    ("wake", 'Wake phrase "smart mirror" missed'): (98, 98),
    ("missing_drink", "Orders accepted for a drink that was taken out"): (95, 96),
}


@cache
def measured(model, figure, shared):
    setting = figures.Setting(Speech(shared), (15, 6), 1, None, None, 0)
    return dict((figures.COMPARED | figures.HARKLET_ONLY)[figure](Harklet(model), setting))


@pytest.mark.parametrize(("figure", "row"), FLOORS)
@pytest.mark.parametrize("model", ["small", "large"])
def test_a_figure_keeps_its_floor(shared, model, figure, row):
    percent = float(measured(model, figure, shared)[row].split()[0])
    right = 100 - percent if "missed" in row or "accepted" in row else percent
    assert right >= FLOORS[figure, row][model == "large"]


def test_orders_joined_in_unbroken_noise(small, speech):
    assert 100 * summarize(figures.joined_outcomes(small, speech, draw=0)).accuracy >= 82 - 3


@pytest.mark.parametrize(("place", "most"), [("first", 0.08), ("middle", 0.03), ("last", 0.02)])
def test_a_slot_that_was_left_out_is_seldom_invented(small, shared, place, most):
    outcomes = figures.left_out_outcomes(small, Speech(shared), place)
    assert np.mean([bool(outcome.commands) for outcome in outcomes]) <= most


def test_unrelated_sentences_are_not_orders(small, speech):
    outcomes = small.hear(speech.grammar("orders"), speech.clips("sentences"))
    assert [command.text for outcome in outcomes for command in outcome.commands] == []


@pytest.mark.parametrize(("name", "seconds"), [("orders", 1.5), ("words", 0.5)])
def test_a_command_comes_soon_after_its_last_word(small, speech, name, seconds):
    delays = small.delays(speech.grammar(name), speech.clips(name)[::5])
    assert len(delays) >= 10
    assert np.percentile(delays, 95) <= seconds


@pytest.mark.parametrize(("model", "limit"), [("small", 85_000), ("large", 250_000)])
def test_the_orders_table_is_small(speech, model, limit):
    assert Harklet(model).size(speech.grammar("orders")) <= limit


def test_grammars_that_share_a_scorer_hear_what_each_hears_alone(small, speech):
    tables = {name: small.table(speech.grammar(name)) for name in ("orders", "calls")}
    samples = np.concatenate([clip.samples for clip in speech.clips("orders")[:6]])
    steps = list(score(tables["orders"], [samples]))
    for table in tables.values():
        alone = [command.as_dict() for command in api.recognize(table, samples)]
        assert alone and alone == [command.as_dict() for command in Replay(table).hear(steps)]
