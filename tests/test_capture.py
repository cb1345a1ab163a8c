"""The Pico's capture, on a model of its PIO and DMA. pico_check runs it on the whole chip."""

import importlib
import random
import sys

import numpy as np
import pytest

from harklet.kernels.narrow import narrow
from harklet.portable import address, allocate
from rp2_model import Chip

BLOCK = 480
MS = 16  # samples


@pytest.fixture
def load(monkeypatch):
    """`load(chip)` imports the firmware's capture as that chip would."""

    def load(chip):
        stand_ins = chip.modules()
        for name in ("rp2", "machine", "uctypes"):
            monkeypatch.setitem(sys.modules, name, stand_ins[name])
        module = importlib.import_module("harklet.capture.pio")
        module.time, module.address = stand_ins["time"], stand_ins["address"]
        return module

    yield load
    for name in ("harklet.capture.pio", "harklet.capture.pio_program"):
        sys.modules.pop(name, None)


def microphone_words():
    rng = np.random.default_rng(0)
    edges = [
        sign * (1 << bit) + nudge for sign in (1, -1) for bit in (5, 20, 22) for nudge in (-1, 0)
    ]
    spread = rng.integers(-(1 << 23), 1 << 23, 300) >> rng.integers(0, 12, 300)
    return np.array([0, (1 << 23) - 1, -(1 << 23), *edges, *spread], np.int32)


def test_a_quiet_microphone_keeps_three_more_bits_and_a_loud_one_saturates():
    words = microphone_words()
    source, samples = allocate(4 * len(words)), allocate(2 * len(words))
    source[:] = (words << 8 | 0xFF).tobytes()  # the line floats after 24 bits
    narrow(address(source), address(samples), len(words))
    assert np.array_equal(np.frombuffer(samples, np.int16), np.clip(words >> 5, -32768, 32767))


def test_the_pio_program_clocks_i2s_and_gives_the_same_samples(load):
    words = microphone_words()
    levels, bits, line = [], [], [1]

    def microphone(sck, ws):
        if sck and not ws and levels and levels[-2][1]:  # the first rising edge after WS falls
            bits[:] = [int(words[len(levels) // 128]) >> (23 - bit) & 1 for bit in range(24)]
        elif not sck:
            line[0] = bits.pop(0) if bits else random.getrandbits(1)
        levels.append((sck, ws))
        return line[0]

    random.seed(0)
    program = load(Chip()).receive
    pushed = program.run(128 * len(words), microphone)
    frame = [(cycle % 2, cycle // 64) for cycle in range(128)]
    assert levels[1:] == (frame * len(words))[:-1]
    samples = np.array(pushed[1:], np.uint32).astype(np.int16)
    assert np.array_equal(samples, np.clip(words >> 5, -32768, 32767)[:-1])
    assert len(program.code) == 17  # as its error message and the docs say


def read_all(capture):
    samples = []
    while (waiting := capture.waiting()) >= BLOCK:
        assert waiting <= capture.room
        samples += capture.read().cast("H")
    return samples


@pytest.mark.parametrize("pios", [2, 3], ids=["RP2040", "RP2350"])
def test_nothing_is_lost_when_the_program_blocks_for_200_ms(load, pios):
    chip = Chip(pios)
    capture = load(chip).PioCapture(10, 11, 12)
    rng = random.Random(0)
    heard = []
    for _ in range(60):
        chip.advance(rng.choice([1, 7, BLOCK, 200 * MS, 220 * MS, rng.randrange(200 * MS)]))
        heard += read_all(capture)
    assert heard == [n % 65536 for n in range(chip.samples // BLOCK * BLOCK)]


@pytest.mark.parametrize("lost_ms", [260, 270, 271, 540, 5000, 5 * 86_400_000])
def test_a_longer_block_is_counted_exactly_for_weeks_on_end(load, lost_ms):
    chip = Chip()
    capture = load(chip).PioCapture(10, 11, 12)
    position = 0
    for _ in range(5):  # the longest passes 2**32 samples, and the wrap of the board's clock
        chip.advance(lost_ms * MS + 3)
        assert capture.waiting() > capture.room
        position += capture.drop()
        chip.advance(BLOCK)
        assert read_all(capture) == [n % 65536 for n in range(position, position + BLOCK)]
        position += BLOCK


def test_only_free_machines_and_channels_are_taken_and_all_are_given_back(load):
    chip = Chip(pios=3)
    chip.full_pios, chip.radio, chip.running = {2}, {7}, {0, 6}
    chip.channels[0], chip.channels[10], chip.left_armed = "radio", "LEDs", {9}
    before = list(chip.channels)
    capture = load(chip).PioCapture(10, 11, 12)
    assert chip.running == {0, 5, 6}
    assert [n for n in range(12) if chip.channels[n] != before[n]] == [9, 11]
    chip.advance(BLOCK)
    assert read_all(capture) == list(range(BLOCK))
    capture.close()
    assert (chip.running, chip.channels, chip.programs) == ({0, 6}, before, set())
    assert chip.pins == dict.fromkeys((10, 11, 12), ("in",))


def test_what_is_lacking_is_named_and_nothing_is_kept(load):
    chip = Chip()
    module = load(chip)
    chip.channels[1:] = ["LEDs"] * 11
    with pytest.raises(OSError, match="two free DMA channels"):
        module.PioCapture(10, 11, 12)
    assert (chip.channels[0], chip.programs, chip.running) == (None, set(), set())
    chip.running = set(range(8))
    with pytest.raises(OSError, match="free state machine"):
        module.PioCapture(10, 11, 12)
    with pytest.raises(ValueError, match="ws must be the pin after sck"):
        module.PioCapture(10, 13, 12)
