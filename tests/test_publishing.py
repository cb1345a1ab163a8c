"""`harklet.mqtt` and `harklet.home_assistant`, on a virtual Pico W and a real Mosquitto."""

import contextlib
import json
import shutil
import socketserver
import textwrap
import threading

import pytest

from harklet_host import resources
from harklet_host.board import reports
from harklet_host.errors import HarkletError
from harklet_host.testing import Mosquitto, ProgramError, run_on_board, with_settings
from virtual_boards import LAMP, hiss, table

PROJECT = resources.examples() / "home_assistant"
HOST = "127.0.0.1"
ON, OFF, DIM = "turn on the lamp", "turn off the lamp", "dim the lamp to ten"
COMMANDS, STATUS, CONFIG = "harklet/+/command", "harklet/+/status", "homeassistant/event/+/config"

PROGRAM = """
import asyncio, socket
from harklet.home_assistant import HomeAssistant
from harklet.mqtt import Broker, topic

def ask_the_host(port):
    "The board's clock stands still meanwhile."
    link = socket.socket()
    link.connect(socket.getaddrinfo("127.0.0.1", port)[0][-1])
    link.read(1)
    link.close()

async def main():
{}

asyncio.run(main())
"""


@pytest.fixture
def broker():
    with Mosquitto() as running:
        yield running


@pytest.fixture
def run(tmp_path):
    def run(body, *said, grammars=(LAMP,), **settings):
        program = tmp_path / "main.py"
        program.write_text(PROGRAM.format(textwrap.indent(textwrap.dedent(body), "    ")), "utf-8")
        result = run_on_board(program, [*map(table, grammars)], said, board="pico_w", **settings)
        assert "overrun" not in dict(result.events)
        return result

    return run


def bridge(port, *more, after_each="pass"):
    return f"""
        home = HomeAssistant({HOST!r}, {port}, {"".join(f"{it}, " for it in more)})
        async for command in home.listen("lamp.hark"):
            home.send(command)
            {after_each}
    """


@contextlib.contextmanager
def serving(answer):
    """The port of a server that calls `answer(connection)` for each."""
    with socketserver.ThreadingTCPServer((HOST, 0), lambda link, *_: answer(link)) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def deaf_to_commands(packets):
    """A broker that notes each packet, and acknowledges no message but a retained one."""
    answers = {0x10: b"\x20\2\0\0", 0x33: b"\x40\2\0\1", 0xC0: b"\xd0\0"}

    def answer(link):
        while packet := link.recv(999):
            packets.append(packet)
            link.sendall(answers.get(packet[0], b""))

    return answer


def texts(broker):
    return [json.loads(message)["text"] for message in broker.received(COMMANDS)]


def told(result, name):
    return [detail for event, detail in result.events if event == name]


def test_a_new_project_needs_only_its_settings_and_they_stay_text(cli, tmp_path):
    project, name = tmp_path / "project", 'Zoë\'s "{{ hall }}" #1/+'
    assert "harklet flash home.gram" in cli("new", project, "--home-assistant").stderr
    assert (project / "harklet.yaml").is_file()
    with Mosquitto("zoë", "p\"a's\\s wörd") as broker:
        program = with_settings(
            project / "main.py", tmp_path, WIFI_NAME="Café", NAME=name, **broker.settings
        )
        said = ["set the living room lights to fifty percent"]
        result = run_on_board(program, [project / "home.gram"], said, board="pico_w")
        [device], [command] = (map(json.loads, broker.received(it)) for it in (CONFIG, COMMANDS))
    assert device["device"]["name"] == name and command["event_type"] in device["event_types"]
    assert command["slots"] == {"area": "living room", "brightness": 50}
    assert command["sentence"] == "set the living room lights to 50 percent"
    assert result.events == [("online", HOST)] and "Café" in result.levels("wifi")


def test_settings_that_are_not_filled_in_are_named():
    with pytest.raises(ProgramError, match="give the broker's address"):
        run_on_board(PROJECT / "main.py", [table(LAMP)], seconds=1, board="pico_w")


def test_a_restarted_broker_is_told_everything_again_and_no_command_is_lost(broker, run):
    def restart(link):
        if len(broker.received(COMMANDS)) == 1:
            broker.stop()
            broker.start()
        link.sendall(b"!")

    with serving(restart) as port:
        after_each = f"await asyncio.sleep(1); ask_the_host({port})"
        result = run(bridge(broker.port, after_each=after_each), ON, OFF, DIM)
    assert texts(broker) == [ON, OFF, DIM]
    assert [name for name, _ in result.events] == ["online", "offline", "online"]
    assert len(broker.received(CONFIG)) == 2
    assert broker.received(STATUS, 3) == ["online", "online", "offline"]


def test_without_wifi_it_is_unavailable_hears_on_and_sends_nothing_late(broker, run):
    said = [ON, OFF, hiss(14), DIM, hiss(8)]  # the second at 6 s, the third at 27 s
    inputs = [(4.5, "wifi", 0), (28, "wifi", 1)]
    result = run(bridge(broker.port, "wifi=('home', 'key')"), *said, inputs=inputs)
    assert [command["text"] for command in result.commands] == [ON, OFF, DIM]
    assert texts(broker) == [ON, DIM] and len(told(result, "unsent")) == 1
    assert all("Wi-Fi" in cause for cause in told(result, "offline"))
    assert broker.received(STATUS, 4) == ["online", "offline"] * 2


def test_it_waits_for_a_broker_that_is_down_at_the_start(broker, run):
    def start(link):
        broker.start()
        link.sendall(b"!")

    broker.stop()
    with serving(start) as port:
        result = run(bridge(broker.port, after_each=f"ask_the_host({port})"), hiss(60), ON)
    assert texts(broker) == [ON]
    assert 5 < len(told(result, "offline")) < 15  # it backs off


def test_an_idle_board_pings_well_within_the_keep_alive_that_it_asks_for(run):
    packets = []  # the board's clock outruns a real broker's, so this one counts
    with serving(deaf_to_commands(packets)) as port:
        result = run(bridge(port), hiss(60))
    keep_alive_s = int.from_bytes(packets[0].partition(b"MQTT")[2][2:4])
    assert 1.5 * keep_alive_s == 30 and packets.count(b"\xc0\0") >= 1.5 * 60 / keep_alive_s
    assert result.events == [("online", HOST)]


def test_a_wrong_password_is_named(run):
    with Mosquitto("me", "right") as broker:
        result = run(bridge(broker.port, "'me'", "'wrong'"), ON)
    assert set(told(result, "offline")) == {"the broker refuses the user or the password"}


def test_a_port_that_is_no_brokers_is_named(run):
    with serving(lambda link: link.recv(999) and link.sendall(b"HTTP/1.1 400")) as port:
        assert "not an MQTT broker's" in told(run(bridge(port), ON), "offline")[0]


def test_a_command_that_is_not_acknowledged_is_never_sent_twice_and_hearing_goes_on(run):
    packets = []
    with serving(deaf_to_commands(packets)) as port:
        result = run(bridge(port), ON, "what a day", hiss(1))
    assert [packet[0] for packet in packets].count(0x32) == len(result.commands) == 1
    assert [name for name, _ in result.events] == ["online", "unsent", "offline", "online"]


def test_an_intent_of_a_grammar_that_is_loaded_later_is_announced_first(broker, run):
    house = resources.examples() / "mqtt" / "house.gram"
    body = f"""
        home = HomeAssistant({HOST!r}, {broker.port})
        listener = home.listen("lamp.hark")
        await asyncio.sleep_ms(500)
        listener.load("house.hark")
        async for command in listener:
            home.send(command)
    """
    run(body, "set the heating to 20 degrees", grammars=(LAMP, house))
    *_, config, command = map(json.loads, broker.received("#")[1:4])
    assert command["event_type"] == "heating" == config["event_types"][-1]


def test_text_in_a_topic_stays_text_and_a_flood_is_bounded(broker, run):
    body = f"""
        broker = Broker({HOST!r}, {broker.port})
        for number in range(18):
            broker.publish(topic("harklet", "a/+#%\\n é"), "é" * 20 * number)
        try:
            broker.publish("harklet/#", "")
        except ValueError:
            print("refused")
        await asyncio.sleep(5)
    """
    result = run(body, seconds=4)
    assert broker.received("harklet/a%2F%2B%23%25%0A é") == ["é" * 20 * n for n in range(2, 18)]
    assert len(told(result, "unsent")) == 2 and result.printed == ["refused"]


def test_with_settings_changes_a_copy_and_only_names_that_exist(tmp_path):
    (program := tmp_path / "main.py").write_text("BROKER = 'mine'\n")
    with pytest.raises(HarkletError, match="no line that sets PORT"):
        with_settings(program, tmp_path, PORT=1)
    with pytest.raises(HarkletError, match="another folder"):
        with_settings(program, tmp_path, BROKER="other")
    assert program.read_text() == "BROKER = 'mine'\n"


def test_a_whole_house_fits_a_pico_w_beside_the_client(broker, shared, tmp_path):
    grammar = shutil.copy(shared / "grammars/house.gram", tmp_path / "home.gram")
    program = with_settings(PROJECT / "main.py", tmp_path, WIFI_NAME="home", **broker.settings)
    run_on_board(program, [grammar], ["hey jarvis open the porch blinds"], board="pico_w")
    assert texts(broker) == ["hey jarvis", "open the porch blinds"]


def test_the_monitor_gives_each_cause_of_being_offline_once(cli, monkeypatch):
    news = [("offline", "no Wi-Fi")] * 3 + [("unsent", "a/b"), ("online", HOST)]
    news += [("offline", "no Wi-Fi"), ("overflow", 2)]
    monkeypatch.setattr(reports, "watch", lambda port: (reports.Report(*it) for it in news))
    lines = cli("monitor").stderr.splitlines()
    expected = ["no Wi-Fi", "a/b", HOST, "no Wi-Fi", "2 commands were lost"]
    assert all(part in line for part, line in zip(expected, lines, strict=True))
