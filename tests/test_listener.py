"""The board API, on real MicroPython."""

import numpy as np
import pytest

from harklet_host import api, audio
from harklet_host.emulator import tape
from harklet_host.testing import ProgramError
from virtual_boards import DIM, HEATING, LAMP, OFF, ON, hiss, intents, run, table

either_core = pytest.mark.parametrize("second_core", [False, True])


def desktop(*recordings):
    return [said.as_dict() for said in api.recognize(table(LAMP), tape.join(recordings))]


def seconds(*recordings):
    return len(tape.join(recordings)) / audio.RATE


@either_core
def test_a_program_that_blocks_for_200_ms_at_a_time_loses_nothing(second_core):
    result = run(
        f"""
        with harklet.listen("lamp.hark", second_core={second_core}) as listener:
            while True:
                command = listener.next(0)
                if command:
                    print(command.intent, command.slots)
                time.sleep_ms(200)
        """,
        ON,
        DIM,
    )
    assert result.printed == ["switch {'state': 'on'}", "dim {'level': 75}"]
    assert (result.commands, result.events) == (desktop(ON, DIM), [])


BLOCKS_FOR_5_S = """
    def on_event(name, detail):
        print(name, detail // 100, listener.overruns)

    listener = harklet.listen("lamp.hark", on_event=on_event, second_core={})
    listener.next(1700)
    time.sleep(5)
    for command in listener:
        pass
"""


def test_a_request_that_blocks_for_5_s_is_one_overrun_and_its_pieces_make_no_command():
    on = audio.read(ON)
    # The tape runs on, and the same sentence is at the same point when the program returns.
    both = np.concatenate([np.pad(on, (0, 5 * audio.RATE - len(on))), on])
    result = run(BLOCKS_FOR_5_S.format(False), both, DIM)
    assert [line for line in result.printed if "overrun" in line] == ["overrun 50 1"]
    assert intents(result) == ["dim"]
    assert result.commands[0]["start"] == pytest.approx(desktop(both, DIM)[-1]["start"], abs=0.1)


def test_the_second_core_hears_through_a_block_of_5_s():
    result = run(BLOCKS_FOR_5_S.format(True), ON, DIM)
    assert (result.commands, result.events) == (desktop(ON, DIM), [])


def test_next_gives_none_when_its_time_is_up():
    result = run(
        """
        listener = harklet.listen("lamp.hark")
        for timeout_ms in (0, 7, 500):
            began = time.ticks_ms()
            print(listener.next(timeout_ms), abs(time.ticks_ms() - began - timeout_ms) <= 1)
        """,
        ON,
    )
    assert result.printed == ["None True"] * 3


@either_core
def test_async_for_shares_the_board_and_hears_while_its_body_awaits(second_core):
    result = run(
        f"""
        import asyncio

        async def blink():
            global longest_ms
            while True:
                began = time.ticks_ms()
                await asyncio.sleep_ms(10)
                longest_ms = max(longest_ms, time.ticks_ms() - began)

        async def main():
            asyncio.create_task(blink())
            listener = harklet.listen("lamp.hark", second_core={second_core})
            async for command in listener:
                await asyncio.sleep(5)
                break
            async for command in listener:
                listener.close()
            print(longest_ms <= 12)

        longest_ms = 0
        asyncio.run(main())
        """,
        ON,
        DIM,
    )
    assert (result.commands, result.events, result.printed) == (desktop(ON, DIM), [], ["True"])


@either_core
def test_pause_only_and_load_change_what_is_heard(second_core):
    result = run(
        f"""
        listener = harklet.listen("lamp.hark", second_core={second_core})
        listener.pause()
        listener.next({round(1000 * seconds(ON))})
        listener.resume()
        listener.only("dim")
        listener.next()
        listener.only()
        listener.next()
        try:
            listener.load("main.py")
        except Exception as error:
            print(type(error).__name__)
        listener.next()
        listener.load("house.hark")
        for command in listener:
            pass
        """,
        *(ON, OFF, DIM, OFF, ON, DIM, HEATING),
    )
    slots = [command["slots"] for command in result.commands]
    assert slots == [{"level": 75}, {"state": "off"}, {"state": "on"}, {"degrees": 21}]
    assert result.printed == ["TableError"]
    assert "overrun" not in dict(result.events)


@either_core
def test_closing_gives_back_the_memory_and_the_pins(second_core):
    result = run(
        f"""
        def held():
            time.sleep_ms(100)
            gc.collect()
            return gc.mem_alloc()

        def listen(**pins):
            return harklet.listen("lamp.hark", second_core={second_core}, **pins)

        listen().close()
        before = held()
        with listen(sd=20) as listener:
            listener.next()
            during = held()
        print(during - before, held() - before, listener.next(), list(listener))
        listen()
        listen()  # as when a program is run again at the prompt
        """,
        ON,
    )
    during, after, *nothing = result.printed[0].split()
    assert int(during) > table(LAMP).stat().st_size
    assert int(after) < 4000 and nothing == ["None", "[]"]
    usual, moved = ({"sck": 10, "ws": 11, "sd": sd} for sd in (12, 20))
    assert result.levels("i2s") == [usual, None, moved, None, usual, None, usual]


@pytest.mark.parametrize(
    ("recordings", "channel"), [([], "left"), ([ON], "right")], ids=["wire off", "L/R high"]
)
def test_all_zero_samples_are_told_once_with_their_causes(recordings, channel):
    source = """
        for command in harklet.listen("lamp.hark", on_event=print):
            pass
    """
    [line] = run(source, *recordings, channel=channel, seconds=20).printed
    assert line.startswith("mic_fault") and "L/R" in line and "a wire is off" in line


def test_a_quiet_room_is_no_fault():
    assert run('harklet.listen("lamp.hark").next()', hiss(12)).events == []


def test_a_damaged_table_is_refused_with_the_reason_and_the_microphone_is_released():
    good = table(LAMP).read_bytes()
    middle = len(good) // 2
    damaged = {
        "version.hark": good[:4] + b"\x63" + good[5:],
        "short.hark": good[:middle],
        "flipped.hark": good[:middle] + bytes([good[middle] ^ 4]) + good[middle + 1 :],
    }
    result = run(
        f"""
        for path in {list(damaged)}:
            try:
                harklet.listen(path)
            except Exception as error:
                print(type(error).__name__, error)
        """,
        files=damaged,
        seconds=1,
    )
    assert [line.split()[0] for line in result.printed] == ["TableError"] * 3
    for line, reason in zip(result.printed, ("version", "short", "damaged"), strict=True):
        assert reason in line
    assert result.levels("i2s")[1::2] == [None] * 3


def test_an_error_on_the_second_core_reaches_the_program():
    source = """
        listener = harklet.listen("lamp.hark", second_core=True)
        harklet.capture_i2s.I2sCapture.waiting = lambda capture: capture.broken
        listener.next()
    """
    with pytest.raises(ProgramError, match="AttributeError"):
        run(source, ON)
