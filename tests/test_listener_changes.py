"""What a program gets around `only`, `pause` and `load`, when it lags, and after days."""

import json

import numpy as np
import pytest

from harklet import Recognizer
from harklet.backlog import trim
from harklet_host import api, audio
from harklet_host.board import reports
from harklet_host.emulator import tape
from virtual_boards import DIM, LAMP, OFF, ON, hiss, intents, run, table

either_core = pytest.mark.parametrize("second_core", [False, True])
DAY_S = 86_400


def heard_around(change, at_s, grammar=LAMP, first=()):
    """The commands and rejections that a recogniser gives after a change at that time."""
    samples, cut, found = tape.join([ON, DIM]), round(at_s * audio.RATE), []
    recognizer = Recognizer(str(table(grammar)), on_event=lambda name, said: found.append(said))
    recognizer.only(*first)
    recognizer.feed(samples[:cut])
    change(recognizer)
    found += [*recognizer.feed(samples[cut:]), *recognizer.flush()]
    return [command.intent for command in found]


@pytest.fixture(scope="module")
def on():
    return api.recognize(table(LAMP), tape.join([ON]))[0]


@pytest.mark.parametrize("after_end_s", np.arange(-1.2, 0.3, 0.09).round(2))
def test_an_intent_that_only_shuts_out_never_comes_whenever_it_is_called(on, after_end_s):
    assert heard_around(lambda it: it.only("dim"), on.end + after_end_s) == ["dim"]


def test_an_answer_from_before_the_question_does_not_count(on):
    assert heard_around(lambda it: it.only("switch"), on.end + 0.2) == []
    assert heard_around(lambda it: it.only("switch"), on.end - 0.4) == ["switch"]


def test_the_same_choice_again_loses_nothing(on):
    again = heard_around(lambda it: it.only("switch"), on.end + 0.2, first=["switch"])
    assert again == ["switch"]


@either_core
def test_only_spares_an_always_intent_that_waits(second_core, tmp_path):
    grammar = tmp_path / "always.gram"
    grammar.write_text(
        "public <on> = turn on the lamp; public <other> = open the gate;"
        "public <off> = switch the lamp off; <ALWAYS> = <off>;"
    )
    result = run(
        f"""
        import asyncio

        async def main():
            listener = harklet.listen("always.hark", second_core={second_core})
            commands = listener.__aiter__()
            await asyncio.sleep(8)
            listener.only("other")
            await commands.__anext__()

        asyncio.run(main())
        """,
        ON,
        OFF,
        seconds=9,
        files={"always.hark": table(grammar).read_bytes()},
    )
    assert intents(result) == ["off"]


@pytest.mark.parametrize("change", ['only("dim")', "pause()", 'load("house.hark")'])
@pytest.mark.parametrize("waits", ["for the program", "for the decision", "to be heard"])
def test_no_command_from_before_a_change_comes_after_it(on, change, waits):
    end_ms = round(1000 * on.end)
    before = {
        "for the program": "time.sleep(4)",
        "for the decision": f"listener.next({end_ms + 150})",
        "to be heard": f"listener.next({end_ms + 150}); time.sleep_ms(190)",
    }
    result = run(
        f"""
        listener = harklet.listen("lamp.hark", second_core={waits == "for the program"})
        {before[waits]}
        listener.{change}
        print(listener.next(100))
        listener.resume()
        print(listener.next(1000))
        """,
        ON,
        hiss(3),
    )
    assert (result.printed, result.commands, result.events) == (["None"] * 2, [], [])


LAGGING = {
    "second core": """
        listener = harklet.listen("lamp.hark", on_event=print, second_core=True)
        time.sleep({seconds})
        while listener.next(0):
            pass
    """,
    "asyncio": """
        import asyncio

        async def main():
            commands = harklet.listen("lamp.hark", on_event=print).__aiter__()
            await asyncio.sleep({seconds})
            for _ in range(16):
                await commands.__anext__()

        asyncio.run(main())
    """,
}


@pytest.mark.parametrize("way", LAGGING)
def test_an_event_counts_the_commands_that_a_lagging_program_lost(way):
    said = [OFF] * 3 + [ON] * 16
    seconds = len(tape.join(said)) / audio.RATE
    result = run(LAGGING[way].format(seconds=seconds), *said, seconds=seconds + 1)
    assert (result.printed, result.events) == (["overflow 3"], [("overflow", 3)])
    assert [command["slots"] for command in result.commands] == [{"state": "on"}] * 16


def test_rejections_crowd_out_no_command_and_commands_no_other_event():
    news = [("wake_expired", None)]
    for number in range(17):
        for entry in (("command", number), ("rejected", number)):
            news.append(entry)
            trim(news)
    assert news == [("overflow", 2), ("wake_expired", None)] + [
        ("command", n) for n in range(2, 17)
    ]


# A board's ticks have 30 bits.
PAUSED = """
    ticks_ms, calendar, passed_s, set_s = time.ticks_ms, time.time, 0, 0
    time.ticks_ms = lambda: ticks_ms() + 1000 * passed_s & 2**30 - 1
    time.ticks_add = lambda ticks, ms: ticks + ms & 2**30 - 1
    time.ticks_diff = lambda new, old: (new - old + 2**29 & 2**30 - 1) - 2**29
    time.time = lambda: calendar() + passed_s + set_s
    listener = harklet.listen("lamp.hark")
    listener.pause()
    passed_s, set_s = {}, {}
    listener.resume()
    listener.next()
"""


@pytest.mark.parametrize(
    ("days", "calendar_set_by_days"), [(0.05, 0), (1, 2000), (7, 0), (7, -50), (30, 0), (400, 0)]
)
def test_a_long_pause_stays_on_the_clock(on, days, calendar_set_by_days):
    result = run(PAUSED.format(round(days * DAY_S), calendar_set_by_days * DAY_S), ON)
    [command] = result.commands
    assert command["start"] - days * DAY_S == pytest.approx(on.start, abs=0.1)
    assert command["end"] - command["start"] == pytest.approx(on.end - on.start, abs=0.031)


def test_wake_during_a_pause_opens_the_window_then(tmp_path):
    grammar = tmp_path / "woken.gram"
    grammar.write_text("<WAKE> = hello kitchen; public <on> = turn on the lamp;")
    source = """
        listener = harklet.listen("woken.hark", window_ms=2500)
        listener.pause()
        time.sleep(4)
        listener.wake()
        listener.resume()
        listener.next()
    """
    result = run(source, hiss(1.5), ON, files={"woken.hark": table(grammar).read_bytes()})
    assert intents(result) == ["on"]


@pytest.mark.parametrize("days", [0.9999, 1.2, 2, 12, 500])
def test_times_fit_a_boards_floats_however_long_it_has_listened(on, days, monkeypatch):
    monkeypatch.setattr("harklet.stream.float", np.float32, raising=False)
    recognizer = Recognizer(str(table(LAMP)))
    recognizer.only("switch")
    recognizer.skip(round(days * DAY_S) * audio.RATE)
    lead = np.concatenate([hiss(12), tape.join([ON])])  # a day may end meanwhile
    blocks = np.split(lead, len(lead) // 480)
    [command] = [said for block in blocks for said in recognizer.feed(block)]
    assert command.days == np.ceil(days - 0.5) and command.end < 1.5 * DAY_S
    length = np.float32(command.end) - np.float32(command.start)
    assert length == pytest.approx(on.end - on.start, abs=0.04)
    line = f'{reports.MARKER}["command", {json.dumps(command.as_dict())}]'
    start = reports.parse(line)[1].detail["start"]
    assert start == pytest.approx(round(days * DAY_S) + 12 + on.start, abs=0.1)
