"""`harklet mic` for a board's microphone, and `harklet listen` for the computer's."""

import json
import os

import miniaudio
import numpy as np
import pytest

from harklet_host import audio
from harklet_host.audio import levels
from harklet_host.board import diagnosis, microphone
from harklet_host.emulator import tape
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.errors import HarkletError
from virtual_boards import DIM, LAMP, ON, hiss, table

PINS = {"sck": 10, "ws": 11, "sd": 12}


def test_mic_records_exactly_what_an_unflashed_board_hears(cli, tmp_path):
    recording = tmp_path / "heard.wav"
    with VirtualBoard([ON], speed=0) as virtual:
        assert "The microphone works" in cli("mic", "--port", virtual.port).stdout
        before = virtual.disk.read_bytes()
        assert cli("mic", "--port", virtual.port, "--record", recording).exit_code == 0
        assert "already exists" in cli("mic", "--port", virtual.port, "-o", recording).stderr
        assert virtual.disk.read_bytes() == before
        with microphone.from_board(str(virtual.port)) as board:
            longest = board.record(600)
    assert audio.read(ON).tobytes() in audio.read(recording).tobytes()
    assert 5 * audio.RATE < len(longest) < 600 * audio.RATE
    assert longest.tobytes() in np.tile(virtual.samples, 20).tobytes()


@pytest.mark.parametrize(
    ("recordings", "channel", "message"),
    [([ON], "right", "Connect its L/R (or SEL) pin to GND"), ([], "left", "a wire is off")],
)
def test_mic_tells_the_other_channel_from_a_loose_wire(cli, recordings, channel, message):
    with VirtualBoard(recordings, speed=0, channel=channel) as virtual:
        result = cli("mic", "--port", virtual.port)
    assert result.exit_code == 1 and message in result.stderr


RNG = np.random.default_rng(0)
FLOATING = RNG.integers(0, 256, 512)  # the bits after a microphone's 24
QUIET = hiss(512 / audio.RATE).astype(int) << 13


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        (QUIET + FLOATING, FLOATING, None),
        (QUIET - (1 << 27), 0, None),  # a large offset, as an SPH0645 has
        (FLOATING, QUIET, "right channel"),
        (-(QUIET >> 13 & 1), QUIET, "right channel"),  # an RP2350 keeps the last bit's level
        (-1, -1, "pin 12 is always high"),
        (1, -2, "SD and WS are swapped"),
        (RNG.integers(-(1 << 31), 1 << 31, 512), 0, "noise, not sound"),
    ],
    ids=range(7),
)
def test_wiring_faults(left, right, message):
    words = np.stack(np.broadcast_arrays(left, right, np.zeros(512))[:2], axis=1).astype(np.int32)
    fault = diagnosis.i2s_fault(words, PINS)
    assert message in fault if message else fault is None


def test_levels_in_words_and_as_a_bar():
    assert "clips" in diagnosis.level_verdict([(-32768, 9000), (-20, 20)])
    assert "Nothing stood out" in diagnosis.level_verdict([(980, 1020), (970, 1030)])
    bars = [levels.meter(-peak, peak).count("#") for peak in (0, 100, 3000, 32767)]
    assert bars == sorted(set(bars)) and bars[0] == 0
    assert levels.meter(-32768, 0).endswith("-6 dB clipping")


@pytest.fixture
def null_device(monkeypatch):
    """miniaudio's own stand-in for a sound card, which gives silence."""
    monkeypatch.setattr(microphone, "_BACKENDS", [miniaudio.Backend.NULL])


def test_the_computers_microphone_is_found_by_name_and_records(cli, null_device):
    with microphone.from_computer("null") as source:
        assert len(source.record(0.1)) == 1600
    assert "There are: NULL" in cli("listen", table(LAMP), "--device", "studio").stderr


def test_a_drivers_chatter_does_not_bury_the_message(monkeypatch, capfd):
    def no_card(**settings):
        os.write(2, b"ALSA lib confmisc.c: cannot find card")
        raise miniaudio.MiniaudioError

    monkeypatch.setattr(miniaudio, "CaptureDevice", no_card)
    with pytest.raises(HarkletError, match="cannot open a microphone"):
        microphone.Microphone()
    os.write(2, b"later")
    assert capfd.readouterr().err == "later"


def test_listen_prints_commands_and_warns_of_a_muted_microphone(cli, null_device, monkeypatch):
    def blocks(source):
        yield from tape.join([ON, DIM, np.zeros(audio.RATE)]).reshape(-1, 160)
        raise KeyboardInterrupt

    monkeypatch.setattr(microphone.Microphone, "blocks", blocks)
    result = cli("listen", table(LAMP), "--json")
    assert result.exit_code == 0 and result.stderr.count("only silence") == 1
    assert [json.loads(line)["intent"] for line in result.stdout.splitlines()] == ["switch", "dim"]
