import tracemalloc

import numpy as np
import pytest
import soundfile

from harklet_host import audio
from harklet_host.errors import HarkletError


def chord(rate, seconds=3.0):
    time = np.arange(round(rate * seconds)) / rate
    tones = np.sin(2 * np.pi * 440 * time) + np.sin(2 * np.pi * 2500 * time)
    return 0.2 * tones * np.hanning(len(time))


def assert_is_chord(samples, within_db=40, gain=1.0):
    wanted = 32768 * gain * chord(16000)
    assert samples.dtype == np.int16
    assert len(samples) == len(wanted)
    assert np.linalg.norm(samples - wanted) < np.linalg.norm(wanted) * 10 ** (-within_db / 20)


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "within_db"),
    [
        ("a.wav", "PCM_16", 8000, 40),
        ("a.wav", "ULAW", 8000, 30),
        ("a.wav", "ALAW", 8000, 30),
        ("a.wav", "PCM_U8", 11025, 20),
        ("a.wav", "PCM_24", 44100, 40),
        ("a.wav", "FLOAT", 48000, 40),
        ("é a.flac", "PCM_24", 96000, 40),
        ("a.aiff", "PCM_16", 22050, 40),
        ("a.ogg", "VORBIS", 32000, 20),
        ("a.ogg", "OPUS", 48000, 15),
        ("a.mp3", "MPEG_LAYER_III", 44100, 20),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, name, subtype, rate, within_db):
    soundfile.write(tmp_path / name, chord(rate), rate, subtype)
    assert_is_chord(audio.read(tmp_path / name), within_db)
    assert audio.listening_rate(tmp_path / name) == (8000 if rate == 8000 else 16000)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 1, 0, -1, 0, 1)])
def test_silent_and_inverted_channels_do_no_harm(tmp_path, gains):
    stuck = 0.3 * (np.array(gains) == 0)
    soundfile.write(tmp_path / "a.wav", np.outer(chord(48000), gains) + stuck, 48000)
    assert_is_chord(audio.read(tmp_path / "a.wav"))


def test_floats_past_full_scale_are_not_clipped(tmp_path):
    signal = 32768 * chord(16000)
    signal[0] = np.nan
    soundfile.write(tmp_path / "a.wav", signal, 16000, "FLOAT")
    assert_is_chord(audio.read(tmp_path / "a.wav"), gain=1 / np.abs(chord(16000)).max())


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_16_khz_mono_is_untouched(tmp_path, name):
    samples = np.random.default_rng(0).integers(-32768, 32768, 70000, np.int16)
    audio.write(tmp_path / name, samples)
    assert np.array_equal(audio.read(tmp_path / name), samples)


def test_a_long_file_takes_constant_memory(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.ones((16000 * 300, 2), np.int16), 16000)
    tracemalloc.start()
    length = sum(map(len, audio.stream(tmp_path / "a.wav")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == 16000 * 300
    assert peak < 3_000_000


def test_unusual_wav_files(shared):
    files = [f for f in (shared / "audio-formats").glob("*.wav") if f.name != "no_samples.wav"]
    assert len(files) == 8
    for file in files:
        samples = audio.read(file)
        assert len(samples) == 813  # 2,240 frames of a square wave whose period is 8
        assert np.abs(np.fft.rfft(samples, 16000)).argmax() == pytest.approx(44100 / 8, abs=10)
    with pytest.raises(HarkletError, match="no samples"):
        audio.read(shared / "audio-formats/no_samples.wav")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", None, "No such file"),
        ("a.wav", b"", "is empty"),
        ("a.wav", b"not audio at all", "as audio"),
        ("a.raw", bytes(100), "no header"),
    ],
)
def test_what_is_not_audio_gets_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HarkletError, match=cause) as refusal:
        audio.read(tmp_path / name)
    assert name in str(refusal.value)
    assert "\n" not in str(refusal.value)
