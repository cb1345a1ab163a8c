"""The rp2's captures, on a model of its PIO and DMA. test_whole_pico runs them on the chip."""

import ctypes
import importlib
import random
import sys

import numpy as np
import pytest

from harklet.kernels.narrow import narrow
from harklet.portable import address, allocate
from harklet_host.compiler.microphones import ANALOGUE, PDM
from harklet_host.emulator import microphones
from rp2_model import VERSIONS, Chip

BLOCK = 480
MS = 16  # samples

every_version = pytest.mark.parametrize(
    ("name", "minor"), [(name, minor) for name in VERSIONS for minor in VERSIONS[name]]
)


@pytest.fixture
def load(monkeypatch):
    """`load(chip)` imports one of the firmware's captures as that chip would."""

    def forget():
        for name in [name for name in sys.modules if name.startswith("harklet.capture.")]:
            del sys.modules[name]

    def load(chip, name="pio"):
        forget()
        stand_ins = chip.modules()
        for each in ("rp2", "machine"):
            monkeypatch.setitem(sys.modules, each, stand_ins[each])
        ring = importlib.import_module("harklet.capture.pio")
        ring.time, ring.array = stand_ins["time"], stand_ins["array"]
        module = importlib.import_module(f"harklet.capture.{name}")
        module.os = stand_ins["os"]
        return module

    yield load
    forget()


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
    assert len(program.code) == 17  # as the docs say


def read_all(capture, kind=ctypes.c_uint16):
    samples = []
    while (waiting := capture.waiting()) >= BLOCK:
        assert waiting <= capture.room
        samples += (kind * BLOCK).from_address(capture.read())
    return samples


@every_version
def test_nothing_is_lost_when_the_program_blocks_for_200_ms(load, name, minor):
    chip = Chip(name, minor)
    chip.channels[:4] = ["LEDs"] * 4
    capture = load(chip).PioCapture(10, 11, 12)
    rng = random.Random(0)
    heard = []
    for samples in (1, 7, BLOCK, 200 * MS, 220 * MS, *rng.sample(range(200 * MS), 5)):
        chip.advance(samples)
        heard += read_all(capture)
    assert heard == [n % 65536 for n in range(chip.samples // BLOCK * BLOCK)]


@pytest.mark.parametrize("lost_ms", [260, 270, 271, 540, 5000, 5 * 86_400_000, 9 * 86_400_000])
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
    chip = Chip("RP2350")
    chip.full_pios, chip.radio, chip.running = {2}, {7}, {0, 6}
    chip.channels[0], chip.channels[14] = "radio", "LEDs"
    chip.hardware[13].busy = True  # left so by a soft reset
    before = list(chip.channels)
    capture = load(chip).PioCapture(10, 11, 12)
    assert chip.running == {0, 5, 6}
    assert [n for n in range(16) if chip.channels[n] != before[n]] == [13, 15]
    chip.advance(BLOCK)
    assert read_all(capture) == list(range(BLOCK))
    capture.close()
    assert (chip.running, chip.channels, chip.programs) == ({0, 6}, before, set())
    assert chip.pins == dict.fromkeys((10, 11, 12), ("in",))


def test_what_is_lacking_is_named_and_nothing_is_kept(load):
    chip = Chip()
    module = load(chip)
    chip.channels[1:] = ["LEDs"] * 11
    with pytest.raises(OSError, match="2 free DMA channels"):
        module.PioCapture(10, 11, 12)
    assert (chip.channels[0], chip.programs, chip.running) == (None, set(), set())
    chip.running = set(range(8))
    with pytest.raises(OSError, match="free state machine"):
        module.PioCapture(10, 11, 12)
    with pytest.raises(ValueError, match="ws must be the pin after sck"):
        module.PioCapture(10, 13, 12)


def test_a_ring_that_has_stopped_gives_nothing_however_seldom_it_is_asked(load):
    chip = Chip()
    capture = load(chip).PioCapture(10, 11, 12)
    chip.running.clear()
    for pause_ms in (10, 200, 270, 5000):
        chip.advance(pause_ms * MS)
        assert capture.waiting() == 0


def test_a_block_of_exactly_one_lap_is_found_at_the_next_look(load):
    chip = Chip()
    capture = load(chip).PioCapture(10, 11, 12)
    chip.advance(9 * BLOCK)
    assert capture.waiting() < BLOCK
    chip.advance(1)
    assert capture.waiting() > capture.room


def test_the_pdm_program_takes_each_bit_as_the_clock_rises(load):
    words = [random.Random(n).getrandbits(32) for n in range(8)]
    bits = iter("".join(f"{word:032b}" for word in words))
    clock = []

    def microphone(clk, _):
        clock.append(clk)
        return 0 if clk else int(next(bits))

    assert load(Chip(), "pdm_pio").receive_bits.run(64 * len(words), microphone) == words
    assert clock == [0, 1] * 32 * len(words)


SOUND = np.random.default_rng(0).integers(-3000, 3000, 22 * BLOCK, np.int16)


def open_and_play(load, chip, kind):
    """A capture, and a function that gives it the next so many samples of SOUND."""
    signal = microphones.signal_of(kind, SOUND)
    items = iter(np.frombuffer(signal, "<u4" if kind == PDM else "<u2").tolist())

    def play(samples):
        for _ in range(2 * samples):
            chip.push(next(items)) if kind == PDM else chip.convert(next(items), 1)
        chip.samples += samples

    if kind == PDM:
        return load(chip, "pdm_pio").PdmPioCapture(23, 22), play
    return load(chip, "analogue").AnalogueCapture(27), play


@every_version
@pytest.mark.parametrize("kind", [PDM, ANALOGUE])
def test_the_other_kinds_lose_nothing_and_give_all_back(load, name, minor, kind):
    chip = Chip(name, minor)
    chip.channels[:4] = ["LEDs"] * 4
    before = list(chip.channels)
    capture, play = open_and_play(load, chip, kind)
    heard = []
    for samples in (479, 200 * MS, 1, 220 * MS, 7 * BLOCK):
        play(samples)
        heard += read_all(capture, ctypes.c_int16)
    assert heard == microphones.captured(kind, microphones.signal_of(kind, SOUND)).tolist()
    capture.close()
    assert (chip.running, chip.channels, chip.programs) == (set(), before, set())
    assert not any(channel.busy for channel in chip.hardware) and chip.adc[0] & 8 == 0


@every_version
def test_after_a_soft_reset_the_converter_writes_to_no_memory(load, name, minor):
    chip = Chip(name, minor)
    _, play = open_and_play(load, chip, ANALOGUE)
    play(1000)
    chip.soft_reset()
    play(10 * BLOCK)  # the model fails at any write
    capture = load(chip).PioCapture(10, 11, 12)  # as after a flash for another microphone
    first = chip.samples
    chip.advance(BLOCK)
    assert read_all(capture) == list(range(first, first + BLOCK))


def test_the_converter_comes_back_from_an_input_that_the_program_has_read(load):
    chip = Chip()
    capture, play = open_and_play(load, chip, ANALOGUE)
    play(BLOCK)
    chip.adc[0] = chip.adc[0] & ~(7 << 12) | 4 << 12  # as `ADC(4).read_u16()` leaves it
    assert len(read_all(capture)) == BLOCK
    play(BLOCK)
    assert len(read_all(capture)) == BLOCK
