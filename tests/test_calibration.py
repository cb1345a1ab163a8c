"""Fitting a confidence to what was true in trials. The measures are made up."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harklet.decision.result import chance
from harklet.decision.verifier import WORD_ERROR_ROWS, Verifier
from harklet.kernels import evidence
from harklet.kernels.search import SearchState
from harklet.portable import address
from harklet.search.viterbi import Search
from harklet.table import Table
from harklet_host import api
from harklet_host.compiler import grammar
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.learning.calibration.calibrate import fit
from harklet_host.learning.calibration.findings import Findings, Outcomes
from harklet_host.learning.calibration.logistic import fit_weights, log_odds
from harklet_host.learning.calibration.shifting import shifted
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import row

USUAL = row({evidence.ONE: 64, evidence.FEW_PHONES: 6, evidence.PHONES: 12, evidence.STEPS: 30})


def sentences(seed, count, **means):
    measures = np.tile(USUAL, (count, 1))
    measures[:, evidence.PHONES] = means.get("PHONES", 12)
    for name in ("STEP_COST", "ENTROPY", "WORST_WORD", "WORST_GAP", "UNHEARD"):
        drawn = np.random.default_rng([seed, *name.encode()]).normal(means.get(name, 30), 8, count)
        measures[:, getattr(evidence, name)] = np.clip(drawn, 0, None)
    return measures.tolist()


def accepted(measures, rows):
    return np.mean([odds >= 0 for odds in log_odds(measures, rows)])


def test_a_trial_is_searched_with_the_settings_of_a_users_table():
    model = Model.load("small")
    tables = (
        phrases_table([("yes",)], model),
        api.compile_grammar(grammar.loads("public <a> = yes;", "a"), model),
    )
    trial, users = (Search(Table(table), 0) for table in tables)
    assert trial.get(SearchState.garbage_cost, 0) == users.get(SearchState.garbage_cost, 0)


def test_of_sentences_given_a_confidence_that_share_is_true():
    true, false = sentences(0, 4000), sentences(1, 4000, STEP_COST=42)
    weights = [fit_weights(true, false, 1.0)]
    given = np.array([chance(odds) for odds in log_odds(true + false, weights)])
    for low in (0.1, 0.5, 0.85):
        band = (given >= low) & (given < low + 0.1)
        assert band[: len(true)].sum() / band.sum() == pytest.approx(given[band].mean(), abs=0.05)


def test_each_kind_of_error_is_refused_by_its_own_measure_and_wakes_keep_to_their_rate():
    true = sentences(0, 5000)
    errors = [sentences(1, 5000, **{name: 65}) for name in ("WORST_WORD", "WORST_GAP", "UNHEARD")]
    talk = sentences(2, 5000, ENTROPY=70)
    wakes = sentences(3, 1000, STEP_COST=50)
    findings = Findings(
        true, *errors, talk, [], Outcomes(true, errors[0]), keywords_in_talk=wakes, wake_hours=500
    )
    model = fit(Model.load("small"), findings)
    commands, _, wake = model.info["calibration"]["weights"]
    assert accepted(true, commands) > 0.9
    assert all(accepted(each, commands[:WORD_ERROR_ROWS]) < 0.2 for each in errors)
    assert accepted(talk, commands) < 0.01 < 0.5 < accepted(talk, commands[:WORD_ERROR_ROWS])
    assert 0.07 < accepted(wakes, wake) * len(wakes) / 500 <= 0.1


def test_a_wake_phrase_is_not_heard_in_muffled_talk_where_every_sound_is_cheap():
    keywords = Outcomes(sentences(0, 2000), [])
    plain, muffled = sentences(1, 2000, STEP_COST=80), sentences(2, 2000, STEP_COST=20, ENTROPY=90)
    findings = Findings(
        [],
        [],
        [],
        [],
        [],
        [],
        keywords,
        keywords_in_talk=plain,
        keywords_in_muffled_talk=muffled,
        wake_hours=500,
    )
    wake = fit(Model.load("small"), findings).info["calibration"]["weights"][2]
    assert accepted(muffled, wake) < 0.05 < 0.8 < accepted(keywords.true, wake)


def test_length_does_not_excuse_a_long_sentence_that_fits_as_badly_as_talk():
    true = sentences(0, 500) + sentences(1, 500, PHONES=24)
    long_talk = sentences(2, 20, PHONES=24, STEP_COST=65)
    talk = sentences(3, 3000, STEP_COST=65) + sentences(4, 3000, PHONES=8) + long_talk
    findings = Findings(true, [], [], [], talk, [], Outcomes())
    commands = fit(Model.load("small"), findings).info["calibration"]["weights"][0][
        WORD_ERROR_ROWS:
    ]
    assert accepted(sentences(5, 500, PHONES=24), commands) > 0.9
    unseen = sentences(6, 500, PHONES=24, STEP_COST=65)
    assert accepted(unseen, commands) < accepted(unseen, commands[:1]) / 4


def test_minutes_of_talk_count_against_a_short_word_until_few_enough_pass():
    true, alarms = sentences(0, 2000, PHONES=3), np.array(sentences(1, 400, PHONES=3))
    alarms[:, evidence.CHATTER] = np.random.default_rng(0).integers(8, 33, len(alarms))
    talk = sentences(2, 2000, PHONES=3, STEP_COST=45)
    for hours in (1000, 4000):
        findings = Findings(
            true, [], [], [], talk, [], Outcomes(), words_in_talk=alarms.tolist(), word_hours=hours
        )
        rows = fit(Model.load("small"), findings).info["calibration"]["weights"][0]
        assert 0.025 * hours < accepted(alarms, rows) * len(alarms) <= 0.04 * hours
        assert accepted(true, rows) > 0.9


def test_a_shift_moves_the_odds_of_one_kind_of_sentence_but_never_makes_a_tie_sure():
    model = Model.load("small")
    before, after = (
        own.info["calibration"]["weights"] for own in (model, shifted(model, command=2, wake=-1))
    )
    doubtful = sentences(0, 50, STEP_COST=70, WORST_WORD=150)
    for kind, nats in enumerate((2, 0, -1)):
        moved = log_odds(doubtful, after[kind]) - log_odds(doubtful, before[kind])
        assert moved == pytest.approx(16 * nats, abs=1)
    tie = row({evidence.ONE: 64, evidence.CLOSENESS: 80})
    assert log_odds([tie], after[0][:1]) == 0


def test_caution_refuses_more_of_the_talk_that_passes_for_a_sentence():
    talk = sentences(1, 3000, STEP_COST=45)
    findings = Findings(sentences(0, 3000), [], [], [], talk, [], Outcomes())
    usual, cautious = (
        fit(Model.load("small"), findings, caution).info["calibration"]["weights"][0][
            WORD_ERROR_ROWS:
        ]
        for caution in (1, 4)
    )
    assert 0 < accepted(talk, cautious) < accepted(talk, usual) / 2


@pytest.mark.parametrize("shift", [100, 1000])
def test_a_fit_does_not_depend_on_where_a_measure_lies(shift):
    true, false = np.array(sentences(0, 2000)), np.array(sentences(1, 40, STEP_COST=50, ENTROPY=40))
    moved = row({evidence.ENTROPY: shift, evidence.WORST_GAP: shift})
    here, there = (fit_weights(list(true + by), list(false + by), 2.0) for by in (0, moved))
    assert there[1:] == pytest.approx(here[1:], abs=1)
    rounding = shift + 64  # of the two moved weights and the bias
    assert (true[0] + moved) @ there == pytest.approx(true[0] @ here, abs=rounding)


def test_an_accent_that_raises_every_cost_is_not_taken_for_a_wrong_word():
    def speakers(seed, wrong_by, accents=range(0, 60, 10)):
        return [
            each
            for n in accents
            for each in sentences(seed + n, 200, STEP_COST=20 + n, WORST_WORD=30 + n + wrong_by)
        ]

    findings = Findings(speakers(0, 0), speakers(1, 45) * 10, [], [], [], [], Outcomes())
    wrong_word = fit(Model.load("small"), findings).info["calibration"]["weights"][0][1:2]
    assert accepted(speakers(2, 0, [50]), wrong_word) > 0.9
    assert accepted(speakers(3, 45, [0]), wrong_word) < 0.2


@given(st.integers(0, 2**24 - 1), st.integers(1, 2**17))
def test_the_kernels_divide_as_python_does(dividend, divisor):
    assert evidence.quotient(address(bytearray(4)), dividend, divisor) == dividend // divisor


@given(st.lists(st.integers(0, 400), min_size=evidence.COUNT, max_size=evidence.COUNT))
def test_the_host_fits_the_odds_that_the_firmware_works_out(measures):
    table = Table(phrases_table([("yes",)], Model.load("small")))
    rows = table.model["calibration"]["weights"][0]
    verifier = Verifier(table, Search(table, 0))
    struct.pack_into(f"<{len(measures)}i", verifier.evidence, evidence.Evidence.measures, *measures)
    found = evidence.log_odds(verifier.at, verifier.at + evidence.Evidence.SIZE, len(rows))
    assert [found] == log_odds(measures, rows).tolist()
