"""The Home Assistant project against a real Home Assistant. It runs only when it is named:

    HOME_ASSISTANT_PYTHON=ha/bin/python pytest tests/check_home_assistant.py

That Python needs `homeassistant`, and what the manifests of its `mqtt`, `hassio` and
`conversation` require.
"""

import json
import os
import queue
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from matplotlib.colors import to_rgb
from paho.mqtt import publish

from harklet.numerals import in_digits
from harklet_host import resources
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.matching import match
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.testing import Mosquitto, run_on_board, with_settings

PROJECT = resources.examples() / "home_assistant"
HOST = "127.0.0.1"
AREAS = ["kitchen", "living room", "dining room", "bedroom", "bathroom", "hallway", "office"]
CONFIGURATION = """
http: {{server_host: {host}, server_port: {port}}}
automation:
  - use_blueprint: {{path: harklet.yaml, input: {{ignored: [mine]}}}}
"""
DEVICES = {  # by the last word of their names
    "lamp": ("light", {"brightness_command_topic": "house/b", "rgb_command_topic": "house/c"}),
    "heater": ("climate", {"temperature_command_topic": "house/t"}),
    "blower": ("fan", {}),
    "blinds": ("cover", {"device_class": "blind"}),
    "curtains": ("cover", {"device_class": "curtain"}),
}


class House:
    def __init__(self, broker, process):
        self.broker, self._lines = broker, queue.Queue()
        reading = lambda: [self._lines.put(json.loads(line)) for line in process.stdout]  # noqa: E731
        threading.Thread(target=reading, daemon=True).start()

    def send(self, topic, fields, **more):
        publish.single(topic, json.dumps(fields), hostname=HOST, port=self.broker.port, **more)

    def say(self, text):
        while not self._lines.empty():
            self._lines.get()
        self.send("harklet/00/command", {"intent": "any", "sentence": text})

    def until(self, is_last):
        lines = [self._lines.get(timeout=20)]
        while not is_last(*lines[-1]):
            lines.append(self._lines.get(timeout=20))
        return lines

    def actions(self):
        """What the next run of the automation does to devices and notifications."""
        lines = self.until(lambda kind, count, _: (kind, count) == ("running", 0))
        calls = (line[1:] for line in lines if line[0] == "call")
        return [call for call in calls if not call[0].startswith(("conversation", "homeassistant"))]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home_assistant")
    (folder / "blueprints/automation").mkdir(parents=True)
    shutil.copy(PROJECT / "harklet.yaml", folder / "blueprints/automation")
    with socket.create_server((HOST, 0)) as unused:
        configuration = CONFIGURATION.format(host=HOST, port=unused.getsockname()[1])
    (folder / "configuration.yaml").write_text(configuration)
    script = Path(__file__).with_name("home_assistant_instance.py")
    with (
        Mosquitto() as broker,
        subprocess.Popen(
            [os.environ["HOME_ASSISTANT_PYTHON"], "-I", script, folder, str(broker.port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process,
    ):
        house = House(broker, process)
        for area in AREAS:
            for name, (platform, more) in DEVICES.items():
                unique = f"{area}_{name}".replace(" ", "_")
                device = {"identifiers": [unique], "name": unique, "suggested_area": area}
                fields = {"unique_id": unique, "name": None, "command_topic": f"house/{unique}"}
                config = {**fields, **more, "device": device}
                house.send(f"homeassistant/{platform}/{unique}/config", config, retain=True)
        while not broker.received("homeassistant/status", 1):
            assert process.poll() is None
        yield house
        process.stdin.close()
        process.wait()


def test_a_spoken_command_turns_the_light_on_and_the_board_is_unavailable_once_gone(
    house, tmp_path
):
    name = "Zoë's {{ hall }}"
    settings = {**house.broker.settings, "WIFI_NAME": "home", "NAME": name}
    program = with_settings(PROJECT / "main.py", tmp_path, **settings)
    # The board's clock outruns Home Assistant, which needs a moment to add a new device.
    run_on_board(program, [PROJECT / "home.gram"], seconds=1.5, board="pico_w")
    house.until(lambda kind, state, _: state == "unavailable")
    said = [resources.examples() / "mqtt" / "kitchen_lights.flac", "open the office blinds"]
    run_on_board(program, [PROJECT / "home.gram"], said, board="pico_w")
    assert house.broker.received("house/kitchen_lamp", 1) == ["ON"]
    assert house.broker.received("house/office_blinds", 1) == ["OPEN"]
    lines = house.until(lambda kind, state, _: state == "unavailable")
    events = [details for kind, _, details in lines if kind == "state" and details.get("text")]
    assert [event["event_type"] for event in events] == ["turn_on", "open"]
    assert events[0]["slots"] == {"area": "kitchen", "domain": "light"}
    assert events[0]["friendly_name"] == name + " Command"


def test_each_sentence_of_the_grammar_does_what_its_slots_say(house):
    automaton, wrong = grammar.load(PROJECT / "home.gram").automaton, []
    for text in Sentences(automaton):
        meant = match(automaton, text).slots
        house.say(in_digits(text, meant))
        (action, data), *others = house.actions()
        verb = next((word for word in text.split() if word in ("on", "off", "open", "close")), "")
        device = meant.get("cover") or ("blower" if "fan" in text else "lamp")
        entity = f"{meant['area']} {'heater' if 'temperature' in meant else device}"
        color = meant.get("color") and [round(255 * part) for part in to_rgb(meant["color"])]
        values = [meant.get("brightness"), color, meant.get("temperature")]
        given = [data.get(name) for name in ("brightness_pct", "rgb_color", "temperature")]
        is_right = verb in action and entity.replace(" ", "_") in str(data.get("entity_id"))
        if others or not is_right or values != given:
            wrong.append((text, action, data, others))
    assert not wrong, "\n".join(map(str, wrong[:: len(wrong) // 30 + 1]))


def test_what_fails_gives_a_notification_and_text_stays_text(house):
    opened = house.broker.received("house/office_blinds").count("OPEN")
    for intent in ("WAKE", "mine"):
        house.send("harklet/00/command", {"intent": intent, "sentence": "open the office blinds"})
    house.send("harklet/00/command", "no command")
    house.say("{{ 6 * 7 }}\n[a](b)")
    [(action, data)] = house.actions()
    assert action == "persistent_notification.create"
    assert house.broker.received("house/office_blinds").count("OPEN") == opened
    assert "\n    Heard: {{ 6 * 7 }} [a](b)\n" in data["message"]
