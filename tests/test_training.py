"""The shipped models' training, in a form that takes a minute."""

import itertools
import subprocess

import numpy as np
import pytest

from harklet_host import api, audio, resources
from harklet_host.compiler import grammar
from harklet_host.learning.bank import corpora
from harklet_host.learning.network.floating import Shape
from harklet_host.learning.shipped import recipe
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import read_network

WORDS = ["yes", "no", "left", "seven", "marvin", "house"]
RECIPE = """
noise = "noise"
senones = 96
aligner_batches = [30]
network = { channels = 32, delays = [1, 1], narrow = 32 }
training = { batches = 250, rate = 2e-2, mmi = 0.3 }
quantising = { batches = 20, rate = 2e-3, falling = 1.0 }
spliced = { "words.gram" = 0.2 }
[[speech]]
layout = "speech_commands"
folder = "words"
"""


def test_a_recipe_trains_a_model_that_recognises_and_then_resumes(tool, cli, tmp_path):
    def speak(word, voice, stretch, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        setting = f"duration_stretch={stretch}"
        command = [tool("flite"), "-voice", voice, "--setf", setting, "-t", word, "-o", path]
        subprocess.run(command, check=True)
        audio.write(path, np.pad(audio.read(path), 3200))
        return path

    takes = itertools.product(["rms", "slt", "awb"], [0.9, 1.0, 1.2, 1.4])
    for (speaker, take), word in itertools.product(enumerate(takes), WORDS):
        speak(word, *take, tmp_path / f"words/{word}/{speaker}_nohash_0.wav")
    (tmp_path / "noise").mkdir()
    hiss = np.random.default_rng(0).normal(0, 500, 32000).astype(np.int16)
    audio.write(tmp_path / "noise/hiss.wav", hiss)
    (tmp_path / "tiny.toml").write_text(RECIPE)
    (tmp_path / "words.gram").write_text(f"public <word> = {' | '.join(WORDS)};")

    def train(name):
        folders = "--corpora", tmp_path, "--work", tmp_path / "work"
        result = cli("train", tmp_path / "tiny.toml", *folders, "-o", tmp_path / name)
        assert result.exit_code == 0, result.output
        return result

    assert "batch" in train("first.model").stderr
    clips = {word: speak(word, "rms", 1.1, tmp_path / f"{word}.wav") for word in WORDS}

    def words_right(name):
        words = grammar.load(tmp_path / "words.gram")
        table = api.compile_grammar(words, Model.load(tmp_path / name))
        heard = (api.recognize(table, clips[word], sensitivity=1) for word in WORDS)
        return sum([c.text for c in said] == [w] for w, said in zip(WORDS, heard, strict=True))

    assert words_right("first.model") >= 4

    assert "batch" not in train("second.model").stderr
    assert (tmp_path / "first.model").read_bytes() == (tmp_path / "second.model").read_bytes()


@pytest.mark.parametrize("name", ["small", "large"])
def test_a_shipped_model_has_the_shape_of_its_recipe(name):
    shipped, model = recipe.Recipe.read(resources.models() / f"{name}.toml"), Model.load(name)
    network = read_network(model.sections)
    delays = [block.delay for block in network.blocks]
    shape = Shape(len(network.first.scales), delays, len(network.narrowing.dense.scales))
    assert (shape, model.info["senones"]) == (shipped.network, shipped.senones)


@pytest.mark.parametrize(
    ("layout", "files", "text", "speaker"),
    [
        (
            "librispeech",
            {"x/19/5/19-5.trans.txt": "19-5-0 HI ALL", "x/19/5/19-5-0.flac": ""},
            "HI ALL",
            "19",
        ),
        (
            "common_voice",
            {
                "en/validated.tsv": 'client_id\tpath\tsentence\nab\ta.mp3\t"Hi\nab\tb.mp3\tno',
                "en/clips/a.mp3": "",
            },
            '"Hi',
            "ab",
        ),
        (
            "speechocean",
            {"train/text": "000010011\tHI", "test/text": "", "WAVE/SPEAKER0001/000010011.WAV": ""},
            "HI",
            "0001",
        ),
        (
            "arctic",
            {
                "cmu_us_slt_arctic/etc/txt.done.data": '( a1 "Hi." )',
                "cmu_us_slt_arctic/wav/a1.wav": "",
            },
            "Hi.",
            "slt",
        ),
        (
            "an4",
            {
                "etc/an4_train.fileids": "c/fa/1",
                "etc/an4_train.transcription": "<s> A TWO </s> (1)",
                "wav/c/fa/1.wav": "",
            },
            "A. TWO",
            "fa",
        ),
        ("prompted", {"data/1.txt": "Hi.", "data/1.wav": "", "data/2.txt": "No."}, "Hi.", "root"),
        # The second speaker is in the corpus's test split. The third file is a Mac's note.
        (
            "speech_commands",
            {f"up/{name}_nohash_0.wav": "" for name in ("004ae714", "bb05582b", "._004ae714")},
            "up",
            "004ae714",
        ),
    ],
)
def test_corpora_are_read_in_their_published_layouts(tmp_path, layout, files, text, speaker):
    tmp_path /= "root"
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert [(u.text.strip(), u.speaker) for u in corpora.read(layout, tmp_path)] == [
        (text, speaker)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("senones = ", "cannot use the recipe"),
        ("senones = 9", "lacks 'speech'"),
        (RECIPE, "found no"),
    ],
)
def test_a_bad_recipe_gets_a_message(cli, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    result = cli("train", tmp_path / "bad.toml", "--corpora", tmp_path, "-o", tmp_path / "m.model")
    assert result.exit_code == 1 and cause in result.stderr
