from pathlib import Path

import av
import numpy as np
import pytest

from harklet_host import audio
from harklet_host.testing import run_on_board

HERE = Path(__file__).parent
TURN_S = 8


def mu_law(*turns):
    """A call in which each recording fills one turn, as the telephone line sends it."""
    speech = [audio.read(HERE / f"{name}.flac", 8000) for name in turns]
    call = np.concatenate(
        [np.pad(said, (8000, (TURN_S - 1) * 8000 - len(said))) for said in speech]
    )
    frame = av.AudioFrame.from_ndarray(np.pad(call, (0, 8000))[None], "s16", "mono")
    encoder = av.CodecContext.create("pcm_mulaw", "w")
    encoder.format, encoder.layout = "s16", "mono"
    encoder.sample_rate = frame.rate = 8000
    return b"".join(map(bytes, encoder.encode(frame)))


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["calling_card"], ["PLAY greeting", "ROUTE calling_card"]),
        (
            ["no_keyword", "person_to_person"],
            ["PLAY greeting", "PLAY again", "ROUTE person_to_person"],
        ),
        (["no_keyword", "no_keyword"], ["PLAY greeting", "PLAY again", "ROUTE operator"]),
    ],
)
def test_a_call_is_routed(turns, expected):
    run = run_on_board(
        HERE / "main.py", [HERE / "calls.gram"], uart=mu_law(*turns), seconds=TURN_S * len(turns)
    )
    assert "".join(run.levels("uart")).splitlines() == expected
