"""Needs Mosquitto, which it starts on this computer. Your own broker is left alone."""

import json
from pathlib import Path

from harklet_host.testing import Mosquitto, run_on_board, with_settings

HERE = Path(__file__).parent


def test_commands_reach_a_subscriber(tmp_path):
    said = [HERE / "kitchen_lights.flac", HERE / "heating.flac"]
    with Mosquitto() as broker:
        files = {"config.py": with_settings(HERE / "config.py", tmp_path, **broker.settings)}
        run_on_board(HERE / "main.py", [HERE / "house.gram"], said, board="pico_w", files=files)
        [lights] = map(json.loads, broker.received("harklet/lights"))
        [heating] = map(json.loads, broker.received("harklet/heating"))
    assert lights["slots"] == {"state": "on", "room": "kitchen"}
    assert heating["slots"] == {"degrees": 21}
