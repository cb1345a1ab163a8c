"""The virtual board has a real one's memory, and the hardware that programs import."""

import re

import numpy as np
import pytest

from harklet_host import api
from harklet_host.bench.measure import measure
from harklet_host.compiler import profiles
from harklet_host.errors import HarkletError
from harklet_host.testing import ProgramError, run_on_board
from virtual_boards import LAMP, ON, hiss, intents, run, table

LISTEN = "listener = harklet.listen('lamp.hark')\n"


def bytes_in(error):
    return [int(number.replace(",", "")) for number in re.findall(r"\d+,\d{3}", str(error.value))]


def test_a_buffer_that_the_board_has_no_room_for_fails_the_test(shared):
    with pytest.raises(ProgramError, match=r"MemoryError.*Pico W") as error:
        run_on_board(shared / "failing/programs/hog.py", [LAMP], [ON], board="pico_w")
    needed, present = bytes_in(error)
    assert 320_000 < needed < 345_000 and present == profiles.load("pico_w").heap_bytes


@pytest.mark.parametrize(
    "hog",
    [
        "frame = bytearray({})",
        "frame = bytes(range(250)) * ({} // 250)",
        "readings = [7] * ({} // 4)",
        "rows = [(n, n) for n in range({} // 24)]",
        "from array import array\nlog = array('h', bytes(2))\n"
        "for _ in range({} // 1000): log.extend(array('h', bytes(1000)))",
        "len(bytearray({}))",
        "frame = bytearray({})\ntry:\n time.sleep(0.15)\nexcept Exception:\n frame = None",
    ],
    ids=["zeros", "bytes", "list", "tuples", "array", "for a moment", "caught"],
)
def test_every_kind_of_object_is_counted_as_on_a_board(hog):
    def run_with(size):  # the lamp leaves a Pico about 110,000
        return run(f"{LISTEN}{hog.format(size)}\nlistener.next()", ON)

    assert intents(run_with(85_000)) == ["switch"]
    with pytest.raises(ProgramError, match="MemoryError"):
        run_with(135_000)


def test_a_larger_boards_table_fails_whether_it_is_flashed_or_copied(tmp_path):
    large = tmp_path / "large.hark"
    large.write_bytes(api.build(LAMP, "pico2"))
    with pytest.raises(HarkletError, match=r"needs \d{3},\d{3} bytes"):
        run_on_board(None, [large], [ON], board="pico_w")
    with pytest.raises(ProgramError, match=r"MemoryError.* \d{3},\d{3} bytes"):
        files = {"large.hark": large.read_bytes()}
        run("harklet.listen('large.hark').next()", ON, files=files, board="pico_w")


@pytest.mark.parametrize("board", ["pico", "esp32c3"])
def test_listening_leaves_as_much_as_bench_says(board):
    profile = profiles.load(board)
    [free] = run(LISTEN + "print(gc.mem_free())", board=board).printed
    counted = measure(table(LAMP).read_bytes(), [hiss(0.1)], profile, with_plain=False).ram_bytes
    assert profile.heap_bytes - int(free) == pytest.approx(counted, rel=0.04)


WIFI = """
import network
wifi = network.WLAN(network.STA_IF)
wifi.active(True)
wifi.connect("home", "secret")
print(wifi.isconnected())
while not network.WLAN().isconnected():
    pass
print(wifi.ifconfig()[0], wifi.status() == network.STAT_GOT_IP)
time.sleep(2)
print(wifi.isconnected())
"""


def test_wifi_joins_after_a_while_and_a_test_can_take_it_away():
    result = run(WIFI, seconds=5, board="pico_w", inputs=[(2, "wifi", 0)])
    assert result.printed == ["False", "127.0.0.1 True", "False"]
    assert result.levels("wifi") == ["home"]


def test_wifi_needs_a_radio_and_on_an_esp32_memory():
    with pytest.raises(ProgramError, match="ImportError"):
        run(WIFI, seconds=5)
    with pytest.raises(ProgramError, match="MemoryError"):
        run(LISTEN + WIFI, seconds=5, board="esp32")


def test_a_tests_own_stand_in_comes_first():
    files = {"lib/network.py": b"MINE = 1"}
    assert run("import network\nprint(network.MINE)", files=files, board="pico_w").printed == ["1"]


def test_a_test_drives_buttons_and_knobs():
    source = """
        from machine import ADC, Pin
        button, knob = Pin(14, Pin.IN, Pin.PULL_UP), ADC(0)
        button.irq(lambda pin: print("pressed", knob.read_u16()), Pin.IRQ_FALLING)
        for _ in range(3):
            print(button.value())
            time.sleep(1)
    """
    inputs = [(1.5, 14, 1), (0.5, 14, 0), (0.7, 14, 0), (0, 26, 0.25)]
    assert run(source, seconds=5, inputs=inputs).printed == ["1", "pressed 16384", "0", "1"]
    with pytest.raises(HarkletError, match="seconds, pin, level"):
        run(source, inputs={14: 0})


def test_buses_and_pixels():
    source = """
        import neopixel
        from machine import I2C, SPI, Pin
        pixels = neopixel.NeoPixel(Pin(2), 2)
        pixels[1] = (1, 2, 3)
        pixels.write()
        SPI(0, baudrate=1000).write(b"ab")
        i2c = I2C(0, scl=Pin(5), sda=Pin(4))
        i2c.writeto_mem(0x48, 1, b"Z")
        i2c.writeto(0x48, bytes(1))
        print(i2c.scan(), i2c.readfrom(0x48, 2), i2c.readfrom_mem(0x48, 2, 2))
        try:
            i2c.writeto(0x3C, b"")
        except OSError:
            print("absent")
    """
    result = run(source, i2c={0x48: b"abc"})
    assert result.printed == ["[72] b'aZ' b'c\\x00'", "absent"]
    assert result.levels(2) == [[(0, 0, 0), (1, 2, 3)]] and result.levels("spi") == [b"ab"]
    assert result.levels("i2c") == [(0x48, b"\x01Z"), (0x48, b"\0")]


def test_the_calendar_runs_on_from_where_it_is_set():
    source = """
        from machine import RTC
        RTC().datetime((2028, 2, 28, 0, 23, 59, 58, 0))
        time.sleep(3)
        print(RTC().datetime(), time.localtime()[:3])
    """
    assert run(source, seconds=5).printed == ["(2028, 2, 29, 1, 0, 0, 1, 0) (2028, 2, 29)"]


def test_a_watchdog_that_is_not_fed_fails_the_test():
    source = LISTEN + "import machine\ndog = machine.WDT(timeout=1000)\n"
    fed = run(source + "while True:\n listener.next(500)\n dog.feed()", ON)
    assert intents(fed) == ["switch"]
    with pytest.raises(ProgramError, match="not fed for 1000 ms"):
        run(source + "for command in listener: dog.feed()", ON)


@pytest.mark.parametrize(
    "play",
    [
        "speaker.write(tone)",
        "async def play():\n out = asyncio.StreamWriter(speaker)\n out.write(bytes(tone))\n"
        " await out.drain()\nasyncio.run(play())",
        "done = []\nspeaker.irq(done.append)\nspeaker.write(tone)\n"
        "while not done: time.sleep_ms(1)",
    ],
    ids=["blocking", "asyncio", "irq"],
)
def test_a_speaker_takes_sound_at_its_rate(play):
    source = f"""
import array, asyncio
from machine import I2S, Pin
tone = array.array("h", range(8000))
pins = dict(sck=Pin(2), ws=Pin(3), sd=Pin(4))
speaker = I2S(1, mode=I2S.TX, bits=16, format=I2S.MONO, rate=8000, ibuf=4000, **pins)
began = time.ticks_ms()
{play}
print(time.ticks_ms() - began)"""
    result = run(source, seconds=3)
    played = b"".join(each["bytes"] for each in result.levels("speaker"))
    assert played == np.arange(8000, dtype="<i2").tobytes()
    assert 745 <= int(result.printed[0]) <= 760  # a second, less the quarter that is buffered
