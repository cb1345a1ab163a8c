from pathlib import Path

import numpy as np

from harklet_host.testing import run_on_board

HERE = Path(__file__).parent
GO = HERE / "hello_robot_drive_forward.flac"


def left_wheel(*recordings):
    """The run, and when the left wheel started and stopped."""
    run = run_on_board(HERE / "main.py", [HERE / "robot.gram"], recordings)
    levels = [output for output in run.outputs if output.name == 2]
    started = next(n for n, output in enumerate(levels) if output.value)
    return run, levels[started].seconds, levels[started + 1].seconds


def test_it_stops_in_the_middle_of_other_speech_with_no_wake_phrase():
    run, started, stopped = left_wheel(GO, HERE / "stop_in_a_sentence.flac")
    assert [command["intent"] for command in run.commands] == ["WAKE", "drive", "stop"]
    stop = run.commands[-1]
    assert started < stop["start"] < stopped < stop["end"] + 0.5


def test_it_stops_when_the_microphone_dies():
    run, started, stopped = left_wheel(GO, np.zeros(6 * 16000, np.int16))
    assert "mic_fault" in [event.name for event in run.events]
    assert stopped - started < 6
