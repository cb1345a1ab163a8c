"""The fixed-point front end against its definition in real numbers."""

import numpy as np
import pytest
import scipy.signal

import stages
from harklet import portable
from harklet.frontend import FrontEnd
from harklet.kernels import fft
from harklet.kernels.samples import KEPT_STEPS
from harklet.table import TableError
from harklet_host import audio
from harklet_host.model import filters
from harklet_host.model.packing_frontend import frontend_sections

ROUNDING = 12**-0.5  # the error that 8-bit features have at best

SCRATCH = bytearray(FrontEnd.scratch_bytes)


def front_end(rate=16000):
    return FrontEnd(stages.Sections(portable, frontend_sections()), rate)


def fixed(samples, rate=16000, chunk=1 << 20):
    return stages.features(portable, front_end(rate), samples, chunk)


def real(samples, bins=filters.BINS):
    emphasised = scipy.signal.lfilter([1, -filters.PRE_EMPHASIS], 1, samples.astype(float))
    padded = np.pad(emphasised, (filters.WINDOW - filters.HOP, 0))
    frames = np.lib.stride_tricks.sliding_window_view(padded, filters.WINDOW)[:: filters.HOP]
    frames = frames[: len(samples) // 480 * 3] * filters.window()
    power = np.abs(np.fft.rfft(frames, filters.FFT_SIZE)[:, :bins]) ** 2
    floor = filters.FLOOR_NOISE * filters.white_noise_bands()
    levels = np.log2(power @ filters.mel_weights()[:bins] + floor)
    means = levels.mean(axis=1)
    peak, peaks = means[0], []
    for mean in means:
        peak -= filters.PEAK_DECAY
        peak += max(mean - peak, 0) * filters.PEAK_ATTACK
        peaks.append(peak)
    return np.clip(8 * np.column_stack([levels - means[:, None], means - peaks + 4]), -127, 127)


def noise(deviation, count, seed=0):
    samples = np.rint(np.random.default_rng(seed).normal(0, deviation, count))
    samples[0] = 0
    return samples


@pytest.fixture(scope="module")
def speech(shared):
    clips = sorted((shared / "speech/orders").glob("*.flac"))[:3]
    return np.concatenate([[0], *map(audio.read, clips)])


@pytest.mark.parametrize("gain_db", [30, 0, -40, -60])
def test_speech_at_any_level_is_near_the_definition(speech, gain_db):
    samples = np.clip(np.rint(speech * 10 ** (gain_db / 20)), -32768, 32767)
    error = fixed(samples) - real(samples)
    assert np.sqrt(np.mean(error**2)) < 1.4 * ROUNDING
    assert np.percentile(np.abs(error), 99) < 1.5


@pytest.mark.parametrize("period", [2, 3, 4, 16, 50, 159])
def test_full_scale_square_waves_do_not_overflow(period):
    samples = np.where(np.arange(4800) % period < period / 2, 32767, -32768)
    made, defined = fixed(samples)[3:, :32], real(samples)[3:, :32]
    made, defined = (levels - levels.max(axis=1, keepdims=True) for levels in (made, defined))
    assert np.abs(made - defined)[defined > -100].max() < 2  # within 38 dB of the loudest band


def test_digital_silence_is_heard_as_the_floor():
    assert np.abs(fixed(np.zeros(4800)) - real(np.zeros(4800))).max() < 0.7


@pytest.mark.parametrize("rate", [16000, 8000])
@pytest.mark.parametrize("offset", [-20000, 1, 12345])
def test_an_offset_changes_nothing(rate, offset):
    samples = noise(30, 9600)
    assert np.array_equal(fixed(samples + offset, rate), fixed(samples, rate))


@pytest.mark.parametrize("rate", [16000, 8000])
@pytest.mark.parametrize("chunk", [1, 7, 479, 481])
def test_any_chunk_size_gives_the_same(rate, chunk):
    samples = noise(1000, 4800)
    assert np.array_equal(fixed(samples, rate, chunk), fixed(samples, rate))


def test_telephone_audio_is_heard_as_if_resampled(speech):
    band = scipy.signal.firwin(255, [300, 3400], fs=16000, pass_zero=False)
    narrow = np.rint(scipy.signal.lfilter(band, 1, speech)[::2] / 2)
    wide = scipy.signal.resample_poly(narrow, 2, 1, window=("kaiser", 12))
    error = fixed(narrow, 8000) - real(wide, filters.BINS // 2)
    assert np.sqrt(np.mean(error[:, 4:22] ** 2)) < 1.5  # the bands that a telephone passes
    assert np.abs(error[:, 26:]).mean() < 1.5  # the empty ones


@pytest.mark.parametrize("quiet_steps", [10, 100, 5000])
def test_after_sleep_the_kept_steps_are_as_if_awake(quiet_steps):
    loud = noise(3000, 480 * 10)
    samples = np.concatenate([loud, noise(30, 480 * quiet_steps), loud[:480]])
    front, woken = front_end(), b""
    for step, _ in enumerate(stages.steps(portable, front, samples)):
        if step < 11:
            front.compute(portable.address(SCRATCH))
    for steps_ago in range(KEPT_STEPS, -1, -1):
        front.compute(portable.address(SCRATCH), steps_ago)
        woken += bytes(front.features)
    woken = np.frombuffer(woken, np.uint8).reshape(-1, 33).astype(int) - 128
    awake = fixed(samples)[-len(woken) :]
    assert np.array_equal(woken[:, :32], awake[:, :32])
    # Once the peak has fallen to the noise, one frame stands for all: it varies by about 1 dB.
    assert np.abs(woken[:, 32] - awake[:, 32]).max() <= (0 if quiet_steps < 300 else 3)


def test_energy_is_eight_to_a_doubling_of_power_and_ignores_an_offset():
    def energy(samples):
        front = front_end()
        return [front.energy for _ in stages.steps(portable, front, samples)][-1]

    assert energy(np.full(960, 9000)) == 0
    for doublings in range(13):
        assert energy(noise(2**doublings, 960) + 5000) == pytest.approx(81 + 16 * doublings, abs=3)


def test_padding_finishes_a_step_without_a_click():
    front = front_end()
    list(stages.steps(portable, front, np.full(700, -9000)))
    assert not front.step_ready
    front.pad()
    front.compute(portable.address(SCRATCH))
    assert front.step_ready and front.energy == 0
    assert bytes(front.features) == bytes((fixed(np.zeros(480)) + 128).ravel().tolist())


def test_after_a_reset_the_past_is_forgotten():
    front = front_end()
    stages.features(portable, front, noise(5000, 1234))
    front.reset()
    assert np.array_equal(stages.features(portable, front, noise(9, 960)), fixed(noise(9, 960)))


def test_tables_of_the_wrong_shape_are_refused():
    sections = frontend_sections()
    damaged = [sections[:-1], [*sections[:-1], (b"FRNT", sections[-1][1][:-1])]]
    for count in (0, 3, 255):
        slopes = bytes([count]) + sections[4][1][1:]
        damaged.append([*sections[:4], (b"FRNT", slopes), sections[5]])
    assert stages.load(sections)
    for each in damaged:
        with pytest.raises(TableError, match="its model"):
            stages.load(each)


def test_what_a_board_makes_or_mirrors_is_what_the_model_holds():
    window, twiddles, order, cosines, *_ = (bytearray(each) for _, each in frontend_sections())
    made = bytearray(fft.Tables.SIZE)
    fft.make_tables(portable.address(made), portable.address(cosines))
    assert made == twiddles + order
    assert np.array_equal(np.frombuffer(window, "<u2"), np.frombuffer(window, "<u2")[::-1])


def test_other_rates_are_refused():
    with pytest.raises(ValueError, match="16000 or 8000"):
        front_end(44100)


def test_the_voice_level_follows_a_vowel_and_a_hiss_of_one_power_alike():
    def level(samples):
        front = front_end()
        return [front.level for _ in stages.steps(portable, front, samples)][-1]

    vowel = 1414 * np.sin(np.arange(960) * 2 * np.pi * 530 / 16000)
    assert level(vowel + 5000) == pytest.approx(level(noise(1000, 960)), abs=2)
    assert level(vowel) - level(vowel / 2) == pytest.approx(8, abs=1)
    assert level(np.full(960, 9000)) == 0 < level(np.repeat([32767, -32768] * 60, 8)) <= 127
