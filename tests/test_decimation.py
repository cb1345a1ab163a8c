"""The kernels between a PDM or analogue microphone and the front end."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from harklet.kernels import decimation
from harklet.kernels.framing import is_misframed
from harklet.portable import address
from harklet_host import audio, resources
from harklet_host.bench.machine import Machine
from harklet_host.compiler.microphones import ANALOGUE, PDM
from harklet_host.emulator import microphones

SPEECH = audio.read(resources.examples() / "lamp/dim_the_lamp.flac")
KERNELS = [(decimation.from_bits, 8), (decimation.from_readings, 4)]


def gain_db(kind, hz):
    """Of a tone of 8,000 samples' height."""
    tone = 8000 * np.sin(2 * np.pi * hz * np.arange(16000) / 64000)
    if kind == PDM:
        content = microphones.modulate(tone / microphones.PDM_FULL_SCALE)
    else:
        content = np.rint(2048 + tone[::2] / 16).astype("<u2").tobytes()
    return 20 * np.log10(microphones.captured(kind, content)[2000:].std() / tone.std())


@pytest.mark.parametrize("kind", [PDM, ANALOGUE])
def test_speech_passes_level_and_what_would_alias_does_not(kind):
    assert all(abs(gain_db(kind, hz)) < 0.5 for hz in (100, 300, 1000, 3000, 5000, 6000))
    assert gain_db(kind, 7000) > -2.5
    assert all(gain_db(kind, hz) < -42 for hz in (10000, 11000, 13000, 14000, 15500))


def test_the_modulators_noise_stays_below_a_microphones_own():
    silence = microphones.pdm_bits(np.zeros(8000, np.int16), noise=0)
    samples = microphones.captured(PDM, silence)[2000:]
    assert samples.std() < 5 and abs(samples.mean()) < 1  # though its offset is 7,864


def test_the_look_ups_are_the_filters_that_they_stand_for():
    content = microphones.pdm_bits(SPEECH[8000:10000])
    bits = np.unpackbits(np.frombuffer(content, "<u4").astype(">u4").view(np.uint8)).astype(float)
    for length, order in (8, 3), (4, 4):
        for _ in range(order):
            bits = signal.lfilter(np.ones(length), 1, bits)
        bits = bits[length - 1 :: length]
    half = [11, 0, -22, 0, 45, 0, -96, 0, 321]
    taps = np.convolve([-3, 22, -3], [*half, 512, *half[::-1]]) / 4096
    levels = signal.lfilter(taps, 1, bits - 65536)[::2][decimation.SETTLING_SAMPLES - 1 :]
    expected = signal.lfilter([1, -1], [1, -127 / 128], levels - levels[0])
    found = microphones.captured(PDM, content)[decimation.SETTLING_SAMPLES - 1 :]
    assert np.abs(found - expected).max() < 1.5 < expected.std() / 100


@pytest.mark.parametrize(
    ("kind", "content"),
    [(PDM, bytes(8)), (PDM, b"\xff" * 8), (ANALOGUE, b"\x09\x00\x21\x00" + b"\x1d\x00" * 2)],
)
def test_a_line_at_a_rail_gives_digital_silence(kind, content):
    assert not microphones.captured(kind, content * 1000).any()


def test_the_greatest_swings_saturate_and_do_not_wrap():
    square = microphones.captured(PDM, (bytes(8 * 20) + b"\xff" * 8 * 20) * 100)[2000:]
    halves = np.roll(square, -6).reshape(-1, 2, 20)[:, :, 2:-2]
    assert (halves[:, 0] == -32768).all() and (halves[:, 1] == 32767).all()


def run(call, allocate, address, kernel, size, content, counts):
    """In place, and in pieces of those counts."""
    filters, work = allocate(decimation.PdmFilters.SIZE), allocate(len(content))
    work[:] = content
    call(decimation.make_weights, address(filters))
    samples, done = b"", 0
    for count in counts:
        call(kernel, address(filters), address(work) + done, address(work) + done, count)
        samples += bytes(work[done : done + 2 * count])
        done += size * count
    return samples


@pytest.fixture(scope="module")
def machines():
    arches = ("armv6m", "armv7emsp", "rv32imc", "xtensawin")
    return [Machine(arch, checked=True) for arch in arches]


@pytest.mark.parametrize(("kernel", "size"), KERNELS, ids=[PDM, ANALOGUE])
@settings(max_examples=4)
@given(counts=st.lists(st.integers(0, 130), min_size=2, max_size=3), seed=st.integers(0, 99))
def test_every_processor_gives_the_same_samples_in_pieces_of_any_size(
    machines, kernel, size, counts, seed
):
    content = np.random.default_rng(seed).bytes(size * sum(counts) + 4)
    if size == 4:
        content = (np.frombuffer(content, "<u2") >> 4).tobytes()
    case = kernel, size, content
    expected = run(lambda it, *given: it(*given), bytearray, address, *case, [sum(counts)])
    assert (
        run(lambda it, *given: it.interpret(*given), bytearray, address, *case, counts) == expected
    )
    for machine in machines:
        assert run(machine.call, machine.allocate, machine.address, *case, counts) == expected


@pytest.mark.parametrize("shift", [0, 4, 8], ids=["16 bits", "12 bits", "8 bits"])
def test_sound_is_never_taken_for_misframed_and_a_lost_byte_is_soon_found(shift):
    content = ((SPEECH.astype(int) * 30000 // abs(SPEECH).max()) >> shift << shift).astype("<i2")
    starts = range(0, content.nbytes - 961, 960)
    assert not any(is_misframed(address(content) + at, 960) for at in starts)
    if shift < 8:
        assert np.mean([is_misframed(address(content) + at + 1, 960) for at in starts]) > 0.5
