"""Needs Mosquitto, which it starts on this computer. Your own broker is left alone."""

import json
from pathlib import Path

from harklet_host.testing import Mosquitto, run_on_board, with_settings

HERE = Path(__file__).parent


def test_the_board_is_discovered_sends_its_commands_and_is_missed_when_gone(tmp_path):
    said = ["turn on the kitchen light", "what is for dinner", "close the bedroom curtains"]
    with Mosquitto() as broker:
        program = with_settings(HERE / "main.py", tmp_path, WIFI_NAME="home", **broker.settings)
        run_on_board(program, [HERE / "home.gram"], said, board="pico_w")
        [device] = map(json.loads, broker.received("homeassistant/event/+/config"))
        commands = map(json.loads, broker.received(device["state_topic"]))
        assert [command["text"] for command in commands] == [said[0], said[2]]
        assert broker.received(device["availability_topic"], 2) == ["online", "offline"]
