from pathlib import Path

import pytest

from harklet_host.testing import run_on_board

HERE = Path(__file__).parent


def test_the_lamp_follows_its_commands_and_nothing_else():
    said = ["turn_on_the_lamp", "unrelated", "dim_the_lamp", "switch_the_lamp_off"]
    run = run_on_board(
        HERE / "main.py", [HERE / "lamp.gram"], [HERE / f"{name}.flac" for name in said]
    )
    assert run.levels(15) == pytest.approx([1, 0.75, 0], abs=0.001)


def test_sentences_need_no_recordings():
    said = ["dim the light to 20 percent", "what a nice lamp", "turn the lamp off"]
    run = run_on_board(HERE / "main.py", [HERE / "lamp.gram"], said)
    assert [round(level, 2) for level in run.levels(15)] == [0.2, 0]
