from pathlib import Path

import numpy as np

from harklet_host.testing import run_on_board

HERE = Path(__file__).parent
REQUEST, ANSWER = HERE / "hello_kitchen_set_a_timer.flac", HERE / "three_minutes.flac"


def silence(seconds):
    return np.zeros(16000 * seconds, np.int16)


def run_timer(*recordings):
    return run_on_board(HERE / "main.py", [HERE / "timer.gram"], recordings)


def test_it_asks_for_the_time_and_rings_when_that_is_up():
    run = run_timer(REQUEST, ANSWER, silence(185))
    assert run.printed == ["For how long?", "3 minutes, starting now."]
    on, off = (output for output in run.outputs if output.name == 15)
    assert (on.value, off.value) == (1, 0)
    assert 180 < on.seconds - run.commands[-1]["end"] < 182


def test_an_answer_counts_only_just_after_the_question():
    run = run_timer(ANSWER, REQUEST, silence(6), ANSWER, REQUEST)
    assert run.printed == ["For how long?", "For how long?"]
