import contextlib
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from harklet_host import api, audio, resources
from harklet_host.errors import HarkletError

LAMP = resources.examples() / "lamp"
ON, DIM = {"state": "on"}, {"level": 75}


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
        ("a.raw", bytes(10), "no header"),
        ("a.txt", b"turn on the lamp\n" * 500, "as audio"),
        ("a.mp3", b"turn on the lamp\n" * 500, "as audio|no sound"),
    ],
)
def test_what_is_not_audio_gets_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HarkletError, match=cause) as refusal:
        audio.read(tmp_path / name)
    assert name in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.fixture(scope="module")
def heard():
    table = api.build(LAMP / "lamp.gram")
    return lambda path: [command.slots for command in api.recognize(table, path)]


def said(name, rate=16000):
    return np.pad(audio.read(LAMP / f"{name}.flac", rate), (rate // 2, rate))


def encode(path, codec, samples, rate, layout="mono"):
    with av.open(path, "w") as media:
        track = media.add_stream(codec, rate, layout=layout, bit_rate=64000)
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.rate, frame.pts = rate, 0
        media.mux(track.encode(frame) + track.encode(None))
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("memo.m4a", "aac", 44100, "mono"),
        ("lossless.m4a", "alac", 48000, "stereo"),
        ("browser.webm", "libopus", 48000, "stereo"),
        ("film.mp4", "aac", 48000, "7.1"),
        ("12:30 at 100%d.aac", "aac", 16000, "mono"),
    ],
)
def test_phones_and_browsers_are_heard(heard, tmp_path, name, codec, rate, layout):
    encode(tmp_path / name, codec, said("dim_the_lamp", rate), rate, layout)
    assert heard(tmp_path / name) == [DIM]
    assert heard((tmp_path / name).rename(tmp_path / "misnamed.wav")) == [DIM]


@pytest.mark.parametrize(
    ("name", "codec", "second_rate", "second_layout"),
    [
        ("a.mp3", "libmp3lame", 48000, "mono"),
        ("a.mp3", "libmp3lame", 22050, "stereo"),
        ("a.ogg", "libopus", 48000, "mono"),
        ("a.aac", "aac", 48000, "mono"),
        ("a.wav", "pcm_s16le", 48000, "mono"),
    ],
)
def test_joined_files_are_read_whole(heard, tmp_path, name, codec, second_rate, second_layout):
    path = tmp_path / name
    first = encode(path, codec, said("turn_on_the_lamp", 48000), 48000)
    second = encode(path, codec, said("dim_the_lamp", second_rate), second_rate, second_layout)
    path.write_bytes(first + second)
    assert heard(path) == [ON, DIM]


@pytest.mark.parametrize(
    "name", ["vbrpipe.mp3", "cat.mp3", "chain.ogg", "two_speakers_stereo.flac"]
)
def test_reported_files_give_both_commands(shared, name):
    grammar = shared / "failing/actions/lamp.gram"
    assert len(api.recognize(grammar, shared / "failing/audio" / name)) == 2


@pytest.mark.parametrize("name", ["stale.wav", "zero.wav"])
def test_reported_headers_lose_nothing(shared, name):
    grammar = shared / "failing/actions/lamp.gram"
    (command,) = api.recognize(grammar, shared / "failing/audio" / name)
    assert 75 in command.slots.values()


@pytest.mark.parametrize("declared", [0, 2, 20000, 2**31 - 1, 2**32 - 1])
@pytest.mark.parametrize("fields", [(40,), (4, 40)])
def test_a_wrong_length_in_a_wav_header_is_overruled(tmp_path, declared, fields):
    samples = np.random.default_rng(0).integers(-32768, 32768, 30000, np.int16)
    audio.write(tmp_path / "a.wav", samples)
    content = bytearray((tmp_path / "a.wav").read_bytes())
    for offset in fields:
        struct.pack_into("<I", content, offset, declared)
    (tmp_path / "a.wav").write_bytes(content)
    assert np.array_equal(audio.read(tmp_path / "a.wav"), samples)


@pytest.mark.parametrize("tag", [b"JUNK\x00\x10\0\0" + b"\x55" * 4096, b"TAG" + b"x" * 125])
def test_a_tag_after_a_wav_is_not_sound(tmp_path, tag):
    samples = np.arange(3000, dtype=np.int16)
    audio.write(tmp_path / "a.wav", samples)
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes() + tag)
    assert np.array_equal(audio.read(tmp_path / "a.wav"), samples)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    samples = np.arange(3000, dtype=np.int16)
    with soundfile.SoundFile(tmp_path / "a.wav", "w", 16000, 1) as file:
        file.title = "Cafe"
        file.write(samples)
    (tmp_path / "b.wav").write_bytes((tmp_path / "a.wav").read_bytes().replace(b"Cafe", b"Caf\xe9"))
    assert np.array_equal(audio.read(tmp_path / "b.wav"), samples)


@pytest.mark.parametrize("quieter_db", [10, 22, 33, 35])
@pytest.mark.parametrize("quiet_side", [0, 1])
def test_both_sides_of_a_call_are_heard(heard, tmp_path, quieter_db, quiet_side):
    first, second = said("turn_on_the_lamp"), said("dim_the_lamp")
    sides = np.column_stack([np.pad(first, (0, len(second))), np.pad(second, (len(first), 0))])
    sides[:, quiet_side] = sides[:, quiet_side] * 10 ** (-quieter_db / 20)
    soundfile.write(tmp_path / "a.flac", sides, 16000)
    assert heard(tmp_path / "a.flac") == [ON, DIM]


@pytest.mark.parametrize("name", ["a.flac", "a.m4a"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    content = encode(
        tmp_path / name, "flac" if "flac" in name else "aac", said("dim_the_lamp"), 16000
    )
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(HarkletError, match="damaged"):
        audio.read(tmp_path / name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "codec"), [("a.wma", "wmav2"), ("a.mkv", "pcm_f64le"), ("a.caf", "alac")]
)
def test_a_damaged_file_is_read_or_refused_and_nothing_is_printed(tmp_path, capfd, name, codec):
    whole = encode(tmp_path / name, codec, audio.to_samples(32768 * chord(16000, 0.3)), 16000)
    rng = np.random.default_rng(0)
    for reach in [100, len(whole)] * 40:
        content = np.frombuffer(whole, np.uint8).copy()
        content[rng.integers(reach, size=4)] = rng.integers(256, size=4)
        (tmp_path / name).write_bytes(content)
        with contextlib.suppress(HarkletError):
            assert audio.read(tmp_path / name).dtype == np.int16
    assert capfd.readouterr() == ("", "")


def test_a_playlist_opens_no_other_file(tmp_path):
    audio.write(tmp_path / "a.wav", said("dim_the_lamp"))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(HarkletError, match="as audio"):
        audio.read(tmp_path / "list.wav")


@pytest.mark.parametrize("length", [0, 1, 50, 44100])
def test_resampling_keeps_the_duration(length):
    for rate, new_rate in [(44100, 16000), (8000, 16000), (16000, 8000)]:
        resampled = audio.resample(np.ones(length, np.int16), rate, new_rate)
        assert len(resampled) == round(length * new_rate / rate)


@pytest.mark.parametrize(("hertz", "gain"), [(7200, 1), (8300, 0), (15000, 0)])
def test_resampling_is_flat_and_has_no_aliases(hertz, gain):
    tone = audio.to_samples(20000 * np.sin(2 * np.pi * hertz * np.arange(48000) / 48000))
    kept = audio.resample(tone, 48000, 16000)[1000:-1000].std() / tone.std()
    assert kept == pytest.approx(gain, abs=0.01 if gain else 0.001)
