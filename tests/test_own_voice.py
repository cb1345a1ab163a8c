"""Adapting a shipped model, and learning pronunciations with it."""

import json
import subprocess

import numpy as np
import pytest

import stages
from harklet import portable
from harklet.scorers.network import Scorer
from harklet_host import api, audio
from harklet_host.compiler import lexicon
from harklet_host.learning.adapting.adaptation import NetworkAdapter
from harklet_host.learning.adapting.twin import Twin
from harklet_host.learning.alignment import align, transcript
from harklet_host.learning.personal.hearing import Ear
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


def test_the_twin_scores_as_the_firmware_does(speak):
    model = Model.load("small")
    network, senones = read_network(model.sections), model.info["senones"]
    take = make_take("", (), audio.read(speak("open the window", "a.wav")))
    features = Ear(model.sections).hear(take).features
    twin = Twin(network, senones)
    scores = twin.forward(features)
    sections = network_sections(network)
    costs = stages.costs(portable, Scorer, sections, senones, features.astype(int) - 128)
    difference = np.minimum(8 * (scores.max(axis=1, keepdims=True) - scores), 255) - costs
    assert np.abs(difference).mean() < 0.05 * costs.mean()
    assert network_sections(twin.rounded()) == sections


def test_the_twins_gradients_are_those_of_its_scores():
    twin = Twin(stages.random_network(1), 40)
    features = (stages.random_features(1, 30) + 128).astype(np.uint8)
    random = np.random.default_rng(0)
    slope = random.normal(size=(30, 40)).astype(np.float32)
    twin.forward(features)
    twin.backward(slope)
    knobs = [knob for layer in twin.layers for knob in (layer.scales, layer.biases)]
    for knob in knobs + [knob for taps in twin.filters for knob in (taps.taps, taps.biases)]:
        nudge, start, totals = 0.02 * np.sign(knob.slope), knob.value.copy(), []
        for value in (start + nudge, start - nudge, start):
            knob.value[...] = value
            totals.append(np.sum(twin.forward(features) * slope, dtype=float))
        assert (totals[0] - totals[1]) / 2 == pytest.approx(np.sum(knob.slope * nudge), rel=0.05)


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
    talk = Ear(model.sections).hear(take(" and ".join(SENTENCES), "awb", 1)).features

    def cost_in_talk(model):
        scores = Twin(read_network(model.sections), model.info["senones"]).scores(talk)
        costs = scores - scores.max(axis=1, keepdims=True)
        said = [transcript([lexicon.pronounce(word)], model.units.phones) for word in words]
        spans = [costs[at : at + 10] for at in range(0, len(costs) - 10, 5)]
        return -np.mean([align(span, each, model.units).score for span in spans for each in said])

    assert cost_in_talk(adapted) > 0.8 * cost_in_talk(model)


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


def test_pronounce_refuses_what_it_cannot_learn_from(cli, speak, tmp_path):
    take = speak("marmalade", "a.wav")
    assert "at least 2" in cli("pronounce", "x", take).stderr
    assert "b.wav is missing" in cli("pronounce", "x", take, tmp_path / "b.wav").stderr
    assert "not one word" in cli("pronounce", 'x"; <y> = "z', take, take).stderr
    assert "leave out -o" in cli("pronounce", "свет", take, take, "-o", tmp_path / "m").stderr
