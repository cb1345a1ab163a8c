"""Adapting a shipped model, and learning pronunciations with it."""

import json
import subprocess

import numba
import numpy as np
import pytest

import stages
from harklet import portable
from harklet.scorers.network import Scorer
from harklet_host import api, audio
from harklet_host.cli.model_options import compiling_notice
from harklet_host.compiler import lexicon
from harklet_host.learning.adapting.adaptation import NetworkAdapter
from harklet_host.learning.adapting.edits import IMPOSSIBLE, EditScorer
from harklet_host.learning.alignment import align, transcript
from harklet_host.learning.network.quantised import QuantisedNetwork
from harklet_host.learning.personal.extraction import Extractor
from harklet_host.learning.personal.takes import make_take
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import network_sections, read_network

SENTENCES = [
    f"{verb} the {room} {thing}"
    for verb, thing in [("open", "window"), ("dim", "lights"), ("stop", "heater")]
    for room in ("kitchen", "bedroom", "garden", "office")
]


@pytest.fixture
def speak(tool, tmp_path):
    def speak(text, name, voice="rms", stretch=1.0):
        setting, path = f"duration_stretch={stretch}", tmp_path / name
        command = [tool("flite"), "-voice", voice, "--setf", setting, "-t", text, "-o", path]
        subprocess.run(command, check=True)
        return path

    return speak


def features_of(model, take):
    return Extractor(model.sections).extract(take).features - np.float32(128)


@pytest.mark.parametrize("name", ["small", "large"])
def test_a_models_integers_come_back_from_the_trainer_to_the_bit(name):
    network = read_network(Model.load(name).sections)
    network.first.scales[:2] = 0, 255
    assert network_sections(QuantisedNetwork.of(network).integers()) == network_sections(network)


def test_the_trainer_scores_a_model_as_the_firmware_does(speak):
    model = Model.load("small")
    network = read_network(model.sections)
    features = features_of(model, make_take("", (), audio.read(speak("open the window", "a.wav"))))
    scores = QuantisedNetwork.of(network).scores(features)[: -network.delay]
    sections = network_sections(network)
    costs = stages.costs(portable, Scorer, sections, model.info["senones"], features.astype(int))
    wanted = np.minimum(8 * (scores.max(axis=1, keepdims=True) - scores), 255)
    assert np.abs(wanted - costs[network.delay :]).mean() < 0.05 * costs.mean()


def test_telephone_takes_adapt_all_but_the_last_layer_and_the_same_each_time(speak):
    def take(text):
        samples = audio.resample(audio.read(speak(text, "a.wav")), 16000, 8000)
        return make_take("", tuple(text.split()), samples, 8000)

    model, takes = Model.load("small"), [take(text) for text in SENTENCES[:2]]
    adapter = NetworkAdapter(model, takes)
    assert max(adapter.misfits().values()) < 1
    old, new, again = (own.sections for own in (model, adapter.adapt(takes), adapter.adapt(takes)))
    old, new, again = (network_sections(read_network(own)) for own in (old, new, again))
    assert new == again and new[-1] == old[-1]
    assert all(ours != theirs for ours, theirs in zip(new[1:-1], old[1:-1], strict=True))


def test_adapting_lowers_errors_for_an_odd_voice_and_keeps_the_size(cli, speak, tmp_path):
    lines = []
    for number, text in enumerate(SENTENCES):
        path = speak(text, f"{number}.wav", "slt", 1.4)
        audio.write(path, audio.resample(audio.read(path), 24000, 16000))  # a far smaller throat
        lines.append({"audio": path.name, "text": text})
    lines.append(
        {"audio": "0.wav", "text": "she sells sea shells and six thick thistle sticks " * 3}
    )
    (tmp_path / "manifest.jsonl").write_text("\n".join(map(json.dumps, lines)))

    result = cli("adapt", tmp_path, "-o", tmp_path / "mine.model")
    words = result.stdout.split()
    before, after = (int(words[words.index(when) - 1]) for when in ("before", "after"))
    assert after < before * 2 / 3
    assert "0.wav does not sound like 'she sells" in result.stderr
    assert Model.load(tmp_path / "mine.model").size_bytes == Model.load("small").size_bytes


def test_adapting_to_a_few_words_does_not_make_other_speech_sound_like_them(speak):
    def take(text, voice, stretch):
        samples = audio.read(speak(text, "a.wav", voice, stretch))
        return make_take("", tuple(text.split()), audio.resample(samples, 21000, 16000))

    model, words = Model.load("small"), ["go", "left", "stop", "down"]
    takes = [take(word, "slt", 1 + n / 10) for word in words for n in range(8)]
    adapted = NetworkAdapter(model, takes).adapt(takes)
    talk = features_of(model, take(" and ".join(SENTENCES), "awb", 1))

    def cost_in_talk(model):
        scores = QuantisedNetwork.of(read_network(model.sections)).scores(talk)
        costs = scores - scores.max(axis=1, keepdims=True)
        said = [transcript([lexicon.pronounce(word)], model.units.phones) for word in words]
        spans = [costs[at : at + 10] for at in range(0, len(costs) - 10, 5)]
        return -np.mean([align(span, each, model.units).score for span in spans for each in said])

    assert cost_in_talk(adapted) > 0.8 * cost_in_talk(model)


@pytest.mark.parametrize("phones", [("AA",), ("K", "AE", "T", "S")])
def test_every_edit_of_a_pronunciation_scores_as_its_own_alignment_does(phones):
    units, random = Model.load("small").units, np.random.default_rng(0)
    takes = [-3 * random.random((steps, 528), np.float32) for steps in (4, 9, 17)]
    found = dict(EditScorer(takes, units).neighbours(phones))
    assert {phones[1:], ("B", *phones), (*phones, "B"), (*phones[:-1], "B")} <= set(found)
    for edited in filter(None, found):
        paths = [align(take, transcript([[edited]], units.phones), units) for take in takes]
        wanted = np.mean([path.score if path else IMPOSSIBLE for path in paths])
        assert found[edited] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(("word", "in_model"), [("Siobhan", True), ("свет", False)])
def test_a_learned_pronunciation_makes_a_name_heard(cli, speak, tmp_path, word, in_model):
    takes = [speak("marmalade", f"{n}.wav", stretch=n / 10) for n in (9, 11, 13, 10)]
    model = tmp_path / "mine.model" if in_model else None
    line = cli("pronounce", word, *takes[:3], *["-o", model] * in_model).stdout
    assert line.startswith(f'{word} = "')

    rule = f"public <call> = ({word} | margaret | lemonade) {{name}};\n"
    (tmp_path / "call.gram").write_text(rule if in_model else rule + line, encoding="utf-8")
    table = api.build(tmp_path / "call.gram", model=model)
    assert [command.slots for command in api.recognize(table, takes[3])] == [{"name": word}]


def test_a_first_run_says_once_that_it_compiles_the_trainer(capsys):
    def compile_in(module):
        def nothing():
            pass

        nothing.__module__ = module
        numba.njit(nothing)()

    with compiling_notice():
        compile_in("harklet.kernels")
        assert not capsys.readouterr().err
        compile_in("harklet_host.learning.alignment")
        compile_in("harklet_host.learning.network.passes")
    assert capsys.readouterr().err.count("Compiling the trainer") == 1


def test_pronounce_refuses_what_it_cannot_learn_from(cli, speak, tmp_path):
    take = speak("marmalade", "a.wav")
    assert "at least 2" in cli("pronounce", "x", take).stderr
    assert "b.wav is missing" in cli("pronounce", "x", take, tmp_path / "b.wav").stderr
    assert "not one word" in cli("pronounce", 'x"; <y> = "z', take, take).stderr
    assert "leave out -o" in cli("pronounce", "свет", take, take, "-o", tmp_path / "m").stderr
