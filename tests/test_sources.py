"""Each kind of microphone, and a program's own source, on the virtual board."""

import json
import socket
import threading
import types

import numpy as np
import pytest

from harklet import listener, second_core
from harklet_host import api, audio
from harklet_host.board import diagnosis, sound, wiring
from harklet_host.compiler import profiles
from harklet_host.emulator import tape
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.errors import HarkletError
from harklet_host.testing import ProgramError, run_on_board, watch_run
from rp2_model import ticks
from virtual_boards import DIM, LAMP, ON, borrow, hiss, intents, run, table

SPEECH = tape.join([ON, DIM])
SPEECH += hiss(len(SPEECH) / audio.RATE)
SECONDS = len(SPEECH) / audio.RATE


@pytest.mark.parametrize("board", ["nano_rp2040", "xiao_esp32s3_sense"])
def test_a_built_in_pdm_microphone_is_checked_flashed_and_heard(cli, board):
    with VirtualBoard([ON, DIM], board=board, speed=0) as virtual:
        with borrow(virtual) as link:
            works, sentence = sound.check(link, board)
        assert works and "PDM, CLK" in sentence
        flashed = cli("flash", table(LAMP), "--port", virtual.port, "--board", board)
        assert "Microphone: PDM, CLK" in flashed.stderr
        result = watch_run(virtual)
    assert (intents(result), result.events) == (["switch", "dim"], [])


def test_mic_finds_a_pdm_microphones_wire_off(cli):
    with VirtualBoard([ON], board="nano_rp2040", speed=0, channel="right") as virtual:
        result = cli("mic", "--port", virtual.port)
    assert result.exit_code == 1 and "CLK on pin 23 and DAT on pin 22" in result.stderr


def test_a_program_for_an_analogue_microphone_can_be_tested(tmp_path):
    main = tmp_path / "main.py"
    main.write_text('import harklet\nfor _ in harklet.listen("lamp.hark", adc=26): pass')
    assert intents(run_on_board(main, [table(LAMP)], [ON])) == ["switch"]


def test_the_diagnoses_of_pdm_and_analogue():
    pins = {"clk": 2, "dat": 3}
    assert diagnosis.pdm_fault([(-32768, 32767), (-30, 28)], pins) is None
    assert "noise, not sound" in diagnosis.pdm_fault([(-32768, 32767)] * 8, pins)
    assert "a wire is off" in diagnosis.pdm_fault([(-32768, 900), (0, 0)], pins)
    assert diagnosis.analogue_fault(1.25 / 3.3, {"adc": 26}) is None
    assert "pin 26 rests at 0.0 V: a wire is off" in diagnosis.analogue_fault(0.004, {"adc": 26})
    assert "not 5 V" in diagnosis.analogue_fault(1, {"adc": 26})
    assert "clips" in diagnosis.level_verdict([(-31000, 32000), (-20, 20)])


def choose(board, given, before=None):
    link = types.SimpleNamespace(run=lambda code: None, call=lambda *arguments: None)
    settings = json.loads(json.dumps(before or {}))
    identity = types.SimpleNamespace(profile=profiles.load(board), settings=settings)
    return wiring.choose_pins(link, identity, given)


def test_a_microphone_is_remembered_until_another_is_named():
    def flashed(board, **pins):
        return {"board": board, **wiring.settings_for(choose(board, pins), profiles.load(board))}

    pdm = flashed("esp32s3", clk=2, dat=3, bus=1)
    assert choose("esp32s3", {}, pdm) == {"clk": 2, "dat": 3, "bus": 1}
    assert choose("esp32s3", {"dat": 9}, pdm) == {"clk": 2, "dat": 9, "bus": 1}
    assert choose("esp32s3", {"sd": 9}, pdm) == {"sck": 5, "ws": 6, "sd": 9, "bus": 1}
    assert choose("pico", {}, flashed("pico", adc=26)) == {"adc": 26}
    xiao = "xiao_esp32s3_sense"
    assert choose(xiao, {}, flashed("esp32s3")) == profiles.load(xiao).pins
    older = {"board": "pico", "capture": {"sck": 2, "ws": 3, "sd": 4}}
    assert choose("pico_w", {}, older) == older["capture"]


@pytest.mark.parametrize(
    ("board", "given", "message"),
    [
        ("pico", {"clk": 2}, "also needs a pin for dat"),
        ("pico", {"clk": 2, "dat": 2}, "two different pins"),
        ("pico", {"clk": 2, "sd": 3}, "not those of one microphone"),
        ("pico", {"adc": 0}, "GPIO 26 to 29"),
        ("esp32", {"adc": 34}, "must be I2S or PDM"),
        ("pyboard", {"clk": "Y6", "dat": "Y8"}, "must be I2S, not PDM"),
        ("pyboard", {"bus": 1}, "use --bus 2"),
    ],
)
def test_pins_that_cannot_work_are_refused(board, given, message):
    with pytest.raises(HarkletError, match=message):
        choose(board, given)


def test_an_esp32s_driver_never_loses_sound_unnoticed():
    source = """
        from array import array
        from uctypes import bytearray_at
        from harklet.capture_i2s import I2sCapture

        for block_ms in range(196, 262):
            capture = I2sCapture(1, 2, 3)
            heard, is_told = 0, False
            for pause_ms in (31 + block_ms % 17, block_ms):
                time.sleep_ms(pause_ms)
                while not is_told and (waiting := capture.waiting()) >= 480:
                    is_told = waiting > capture.room
                    last = array("h", bytearray_at(capture.read(), 960))[-1]
                    heard += 480
                    if not is_told and last != heard - 1:
                        print("unnoticed", block_ms)
                    time.sleep_ms(block_ms % 4 * 8)  # recognition
            if is_told and block_ms <= 200:
                print("too soon", block_ms)
            if not is_told and block_ms > 241:
                print("too late", block_ms)
            capture.close()
        print("done")
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tape, "join", lambda recordings: np.arange(32000, dtype=np.int16))
        assert run(source, seconds=60).printed == ["done"]


UART = """
    from machine import UART
    listener = harklet.listen("lamp.hark", source=UART(0, {baud}), rate={rate}, on_event=print)
"""


@pytest.mark.parametrize(("rate", "skipped"), [(16000, 0), (16000, 1), (8000, 0)])
def test_a_uart_is_heard_even_if_joined_in_the_middle_of_a_sample(rate, skipped):
    content = audio.to_samples(audio.resample(SPEECH, audio.RATE, rate)).tobytes()[skipped:]
    source = UART.format(baud=20 * rate, rate=rate) + "    for _ in listener: pass"
    result = run(source, uart=content, seconds=SECONDS)
    assert (intents(result), result.events, result.levels("i2s")) == (["switch", "dim"], [], [])
    expected = api.recognize(table(LAMP), SPEECH)[-1].start
    assert result.commands[-1]["start"] == pytest.approx(expected, abs=0.1)


def test_a_socket_is_heard_on_the_second_core():
    def serve():
        with server.accept()[0] as peer:
            peer.sendall(hiss(1).tobytes() + SPEECH.tobytes())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        source = f"""
            import socket
            line = socket.socket()
            line.connect(socket.getaddrinfo(*{server.getsockname()})[0][-1])
            line.recv(2)
            line.setblocking(False)
            for _ in harklet.listen("lamp.hark", source=line, second_core=True):
                pass
        """
        assert intents(run(source, seconds=SECONDS)) == ["switch", "dim"]


def test_a_source_that_stops_is_a_fault_once_and_the_wake_window_still_closes():
    source = UART.format(baud=320000, rate=16000) + "    listener.wake()\n    listener.next()"
    result = run(source, uart=hiss(1).tobytes(), seconds=20)
    assert result.events[0] == ("mic_fault", "no samples come")
    assert [event.name for event in result.events].count("mic_fault") == 1


def test_a_late_program_is_an_overrun_of_its_source():
    source = UART.format(baud=320000, rate=16000) + (
        "    listener.next(1500)\n    time.sleep(2)\n    for _ in listener: pass"
    )
    result = run(source, uart=SPEECH.tobytes(), seconds=SECONDS)
    [(name, lost_ms)] = result.events
    assert (name, intents(result)) == ("overrun", ["dim"]) and 1950 < lost_ms < 2050


@pytest.mark.parametrize("pace", [1, 1.01, 0.99])
def test_a_driver_whose_read_waits_still_shares_the_board_under_asyncio(pace):
    source = f"""
        import asyncio

        class Codec:
            given = 0
            def readinto(self, buffer):
                self.given += len(buffer)
                late_ms = time.ticks_ms() - began - int(self.given / 32 / {pace})
                worst[0] = max(worst[0], late_ms)
                time.sleep_ms(max(-late_ms, 0))
                return file.readinto(buffer)

        async def tick():
            while True:
                await asyncio.sleep_ms(5)
                ticks[0] += 1

        async def main():
            asyncio.create_task(tick())
            async for command in harklet.listen("lamp.hark", source=Codec()):
                print(worst[0] < 40, ticks[0] * 5 > 0.6 * (time.ticks_ms() - began))

        file, began, worst, ticks = open("speech", "rb"), time.ticks_ms(), [0], [0]
        asyncio.run(main())
    """
    result = run(source, files={"speech": SPEECH.tobytes()}, seconds=SECONDS - 0.2)
    assert (intents(result), result.events) == (["switch", "dim"], [])
    assert result.printed == ["True True"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("source=b'sound'", "needs a method readinto"),
        ("source=open('main.py'), rate=44100", "16000 or 8000"),
        ("clk=2", "needs the pins clk, dat"),
    ],
)
def test_a_microphone_that_listen_cannot_use_is_named(arguments, message):
    with pytest.raises(ProgramError, match=message):
        run(f"harklet.listen('lamp.hark', {arguments})", seconds=1)


def test_a_line_that_floats_between_0_and_minus_1_is_a_fault():
    """As on an RP2350 whose microphone is on the other channel."""
    floating = np.random.default_rng(0).integers(-1, 1, 8 * audio.RATE, np.int16)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tape, "join", lambda recordings: floating)
        [event] = run('harklet.listen("lamp.hark").next()').events
    assert event.name == "mic_fault" and "L/R" in event.detail


@pytest.mark.parametrize(
    ("platform", "minor", "way"),
    [("rp2", 23, None), ("rp2", 24, None), ("rp2", 25, "sleep"), ("esp32", 29, "poll")],
)
def test_the_second_core_waits_in_a_way_that_harms_nothing(monkeypatch, platform, minor, way):
    space, waits, clock = types.SimpleNamespace, [], iter(range(1000))
    time = ticks(lambda: next(clock))
    time.sleep_ms = lambda ms: waits.append("sleep")
    system = space(platform=platform, implementation=space(version=(1, minor, 0, "")))
    select = space(poll=lambda: space(poll=lambda ms: waits.append("poll")))
    for name, value in {"time": time, "sys": system, "select": select}.items():
        monkeypatch.setattr(second_core, name, value)
    monkeypatch.setattr(listener, "time", time)
    monkeypatch.setattr(listener.Listener, "_hear", lambda it: setattr(it, "_capture", None) or 20)
    threaded = second_core.ThreadedListener(None, False)
    threaded._capture = True
    threaded._work()
    assert threaded._error is None
    assert waits == [way] if way else not waits and next(clock) > 20
