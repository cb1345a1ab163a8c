"""Needs Mosquitto, which it starts on this computer's loopback address."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from paho.mqtt import client as mqtt

from harklet_host.testing import run_on_board

HERE = Path(__file__).parent
HOST = "127.0.0.1"


@pytest.fixture
def port():
    with socket.create_server((HOST, 0)) as unused:
        return unused.getsockname()[1]


@pytest.fixture
def broker(port, tmp_path):
    program = shutil.which("mosquitto", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    assert program, "install Mosquitto"
    settings = tmp_path / "mosquitto.conf"
    settings.write_text(f"listener {port} {HOST}\nallow_anonymous true\n")
    with subprocess.Popen([program, "-c", settings], stderr=subprocess.PIPE, text=True) as process:
        assert any("running" in line for line in process.stderr)
        yield
        process.terminate()


def run_bridge(port):
    config = (HERE / "config.py").read_text() + f"BROKER, PORT = {HOST!r}, {port}\n"
    said = [HERE / "kitchen_lights.flac", HERE / "heating.flac"]
    return run_on_board(
        HERE / "main.py", [HERE / "house.gram"], said, files={"config.py": config.encode()}
    )


def test_commands_reach_a_subscriber(port, broker):
    messages, granted = [], []
    subscriber = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    subscriber.on_subscribe = lambda *details: granted.append(details)
    subscriber.on_message = lambda client, data, message: messages.append(message)
    subscriber.connect(HOST, port)
    subscriber.subscribe("harklet/#")
    while not granted:
        assert subscriber.loop() == mqtt.MQTT_ERR_SUCCESS

    assert run_bridge(port).printed == []

    for _ in range(10):
        if len(messages) < 2:
            subscriber.loop()
    subscriber.disconnect()
    assert [(message.topic, json.loads(message.payload)["slots"]) for message in messages] == [
        ("harklet/lights", {"state": "on", "room": "kitchen"}),
        ("harklet/heating", {"degrees": 21}),
    ]


def test_it_keeps_listening_while_the_broker_is_down(port):
    run = run_bridge(port)
    assert [command["intent"] for command in run.commands] == ["lights", "heating"]
    assert [line.partition(":")[0] for line in run.printed] == ["not published"] * 2
