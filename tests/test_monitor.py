"""`harklet emulate`, `monitor` and mpremote, over a serial port."""

import json
import signal
import subprocess
import sys
import time

import pytest

from harklet_host import api, audio
from harklet_host.board import ports, reports
from harklet_host.emulator import tape
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.errors import HarkletError
from harklet_host.testing import run_on_board
from virtual_boards import DIM, LAMP, ON, borrow, flashed, program, put, run

HARKLET = [sys.executable, "-c", "from harklet_host.cli import main; main()"]
SPEED = 20  # fast, but the board does not flood the port while a test starts


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def meaning(line):
    return line["intent"], line["slots"], line["text"]


def orders(shared, count):
    return sorted((shared / "speech" / "orders").glob("*.flac"))[:count]


def test_the_board_gives_exactly_the_desktops_commands_for_real_orders(shared):
    grammar, clips = shared / "grammars" / "orders.gram", orders(shared, 12)
    table = api.build(grammar)
    on_the_desktop = [said.as_dict() for said in api.recognize(table, tape.join(clips))]
    assert run_on_board(None, [grammar], clips).commands == on_the_desktop
    assert len(on_the_desktop) >= 6


def test_emulate_flash_and_monitor_give_what_recognize_gives(cli, shared, tmp_path):
    grammar, port = shared / "grammars" / "orders.gram", tmp_path / "board"
    heard = lines(cli("recognize", grammar, *orders(shared, 6), "--json"))
    clip = min((line["file"] for line in heard), key=lambda file: len(audio.read(file)))
    [expected] = [line for line in heard if line["file"] == clip]
    with subprocess.Popen(
        [*HARKLET, "emulate", clip, "--port", port], stderr=subprocess.PIPE
    ) as board:
        try:
            assert b"virtual pico" in board.stderr.readline()
            assert cli("flash", grammar, "--port", port).exit_code == 0
            [line] = lines(cli("monitor", "--port", port, "--json", "--count", 1))
        finally:
            board.terminate()
    assert meaning(line) == meaning(expected)
    assert ["file", *line] == list(expected)
    assert board.returncode == 0 and not port.is_symlink()


CHATTY = """
    listener = harklet.listen("lamp.hark")
    while True:
        print("température", end="")
        listener.next()
        print(" 21")
        time.sleep(0.4)
        listener.next(5000)
"""


def test_prints_overruns_and_load_pass_to_people_and_only_commands_to_programs(cli):
    with flashed(ON, speed=SPEED) as virtual:
        put(virtual, {"main.py": program(CHATTY)})
        virtual.reset()
        people = cli("monitor", "--port", virtual.port, "--count", 5)
        programs = cli("monitor", "--port", virtual.port, "--count", 5, "--json")
    assert 'switch state="on"  "turn on the lamp"' in people.stdout
    assert {"température", " 21"} <= set(people.stdout.splitlines())
    assert "overrun: 4" in people.stderr and "load 0 %, overruns" in people.stderr
    assert [line["intent"] for line in lines(programs)] == ["switch"] * 5
    assert "température" in programs.stderr


def until(news, name):
    deadline = time.monotonic() + 60
    for report in news:
        assert time.monotonic() < deadline, f"no {name}"
        if report and report.name == name:
            return report.detail


def test_the_monitor_reconnects_after_a_reset_and_a_replug():
    with flashed(DIM, speed=SPEED) as virtual:
        news = reports.watch(str(virtual.port))
        assert until(news, "command")["intent"] == "dim"
        virtual.reset()
        assert until(news, "listening") == "lamp.hark"
        virtual.unplug()
        until(news, "disconnected")
        assert [next(news), next(news)] == [None, None]
        virtual.plug_in()
        until(news, "connected")
        assert until(news, "command")["intent"] == "dim"
        news.close()


def test_a_monitor_that_comes_late_is_still_told_of_a_dead_microphone():
    with flashed(speed=SPEED) as virtual:
        news = reports.watch(str(virtual.port))
        for _ in range(2):
            assert "L/R" in until(news, "status")[2]
        news.close()


FILL_THE_PORT = """
    import select, sys

    port = select.poll()
    port.register(sys.stdout, select.POLLOUT)
    while port.poll(300):
        sys.stdout.write("." * 4096)
"""
COUNT_COMMANDS = """
    from machine import Pin

    listener = harklet.listen("lamp.hark")
    for command in listener:
        Pin(15, Pin.OUT).value(not listener.overruns)
"""


@pytest.mark.parametrize("stalled", [False, True], ids=["no monitor", "not reading"])
def test_the_board_never_blocks_on_its_output(stalled):
    with flashed(ON) as virtual:
        put(virtual, {"main.py": program(FILL_THE_PORT * stalled + COUNT_COMMANDS)})
        with ports.open_port(str(virtual.port)) as never_read:
            if not stalled:
                never_read.close()
            virtual.reset(stop_after_s=60)
            deadline = time.monotonic() + 60
            while len(done := [out.value for out in virtual.outputs() if out.name == 15]) < 3:
                assert time.monotonic() < deadline
                time.sleep(0.02)
    assert all(done)


AS_AN_ESP32 = """
import select, sys as real
class Always:  # it claims to have room, and then waits half a second for the host
    register = lambda *what: None
    poll = ipoll = lambda *what: [1]
class sys:
    platform, implementation, modules = real.platform, real.implementation, real.modules
    class stdout:
        class buffer:
            write = lambda *what: time.sleep_ms(500)
real.modules["sys"] = sys
from harklet import listener
listener_names = listener.__dict__
for name, value in list(listener_names.items()):
    if value is select:
        listener_names[name] = type("select", (), {"poll": Always, "POLLOUT": 4})
with harklet.listen("lamp.hark") as listening:
    while time.ticks_diff(time.ticks_ms(), began) < 30000:
        command = listening.next(1000)
        command and print(command.intent)
    print(listening.overruns)
"""


def test_a_port_that_hides_its_stall_costs_one_wait():
    result = run("began = time.ticks_ms()" + AS_AN_ESP32, ON, seconds=40)
    assert result.printed.count("switch") >= 5 and result.printed[-1] == "0"


def test_the_monitor_lowers_rts_before_dtr_as_windows_would_reset_an_esp32(monkeypatch):
    lowered = []
    for line in ("rts", "dtr"):
        monkeypatch.setattr(
            f"serial.Serial._update_{line}_state",
            lambda port, line=line: getattr(port, line) or lowered.append(line),
        )
    with VirtualBoard() as virtual:
        news = reports.watch(str(virtual.port))
        assert next(news).name == "connected"
        news.close()
    assert lowered == ["rts", "dtr"]


def test_a_line_that_the_board_gave_up_is_dropped():
    assert reports.parse('hello#harklet ["command", {"int\r\n') == ("hello", None)


def test_mpremote_takes_it_for_a_board(tmp_path):
    (tmp_path / "note.txt").write_text("from the host")
    with flashed(ON, speed=SPEED) as virtual:
        steps = (
            "cp note.txt :copy.txt + cat copy.txt + exec --no-follow while(1):pass + soft-reset"
            " + ls + mount . exec print(open('note.txt').read().upper())"
        )
        command = [sys.executable, "-m", "mpremote", "connect", virtual.port, *steps.split()]
        printed = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60)
    assert all(part in printed for part in ("from the host", "lamp.hark", "FROM THE HOST"))


def test_ctrl_c_never_lands_inside_the_collector():
    with VirtualBoard(speed=0) as virtual:
        put(virtual, {"main.py": b"import gc, time\nwhile True: gc.collect(); time.sleep_ms(1)"})
        for _ in range(3):
            virtual.reset()
            time.sleep(0.2)
            with borrow(virtual) as link:
                assert link.call("len", "alive") == 5


def test_emulate_says_what_it_needs_and_overwrites_nothing(cli, tmp_path, monkeypatch):
    mine = tmp_path / "mine"
    mine.write_text("mine")
    port = ["--port", tmp_path / "port"]
    assert "File exists; choose another" in cli("emulate", ON, "--port", mine).stderr
    assert "not a virtual board's storage" in cli("emulate", ON, *port, "--disk", mine).stderr
    assert "not a UF2 for the RP2040" in cli("emulate", ON, *port, "--uf2", mine).stderr
    assert mine.read_text() == "mine"
    with VirtualBoard() as first:
        assert "File exists" in cli("emulate", ON, "--port", first.port).stderr
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "conda-forge micropython" in cli("emulate", ON, *port).stderr


def test_closing_its_terminal_unplugs_the_virtual_board(tmp_path):
    with subprocess.Popen(
        [*HARKLET, "emulate", ON, "--port", tmp_path / "board"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as board:
        assert b"virtual pico" in board.stderr.readline()
        board.send_signal(signal.SIGHUP)
    assert board.returncode == 0 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("grammars", "recordings", "message"),
    [
        (str(LAMP), [ON], "grammars as a list"),
        ([], [ON], "give a grammar"),
        ([LAMP], str(ON), "recordings as a list"),
        ([LAMP], [audio.read(ON) / 32768], "multiply floats"),
    ],
    ids=range(4),
)
def test_run_on_board_names_a_mistake_in_its_arguments(grammars, recordings, message):
    with pytest.raises(HarkletError, match=message):
        run_on_board(None, grammars, recordings)


def test_a_program_with_a_servo_and_a_button_runs():
    result = run(
        """
        from machine import PWM, Pin

        Pin(14, Pin.IN, Pin.PULL_UP).irq(print, Pin.IRQ_FALLING)
        Pin("LED", Pin.OUT).high()
        PWM(Pin(15), freq=50).duty_ns(1_500_000)
        """
    )
    assert result.levels("LED") == [1]
    assert result.levels(15) == pytest.approx([0.075], abs=1e-4)
