"""`harklet train` as it tunes a network, in a short form, on a bank of synthetic speech."""

import json
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from harklet_host import api, audio
from harklet_host.compiler.graph.ties import write_ties
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning.adapting.adaptation import NetworkAdapter
from harklet_host.learning.alignment import senone_map
from harklet_host.learning.bank_cache import kept_bank
from harklet_host.learning.own_words import sounds, teaching
from harklet_host.learning.own_words.material import material_of
from harklet_host.learning.own_words.own_units import OwnUnits
from harklet_host.learning.personal.outlook import Hearing, Trained
from harklet_host.learning.personal.takes import make_take
from harklet_host.learning.personal.voices import scores_of
from harklet_host.model.acoustic import Model
from harklet_host.model.units import english_units

# Each word as it is written, and what the synthesiser is given for it.
WORDS = {"свет": "svee yet", "Grüße": "grew suh", "eins": "ines", "zwei": "tsv eye", "灯": "dungo"}
ENGLISH = Model.load("small").units


@pytest.fixture(scope="module")
def say(tool, tmp_path_factory):
    path = tmp_path_factory.mktemp("said") / "a.wav"

    def say(text, voice="rms", stretch=1.0):
        text = " ".join(WORDS.get(word, word) for word in text.split())
        command = [tool("flite"), "-voice", voice, "--setf", f"duration_stretch={stretch}"]
        subprocess.run([*command, "-t", text, "-o", path], check=True)
        return np.pad(audio.read(path), 4000)

    return say


@pytest.fixture(scope="module")
def takes(say, tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    for word in WORDS:
        for number in range(5):
            audio.write(folder / word / f"{number}.wav", say(word, stretch=0.9 + number / 10))
    return folder


@pytest.fixture(scope="module")
def trained(cli, takes, tiny_corpora, own_cache, tmp_path_factory):
    """The model's path, and what the command said."""
    folder = tmp_path_factory.mktemp("own")
    (folder / "kernels").symlink_to(own_cache / "kernels")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARKLET_CACHE", str(folder))
        patch.setattr(teaching, "BATCHES", 150)
        result = cli("train", takes, "-o", folder / "own.model", "--corpora", tiny_corpora)
    assert result.exit_code == 0, result.output
    return folder / "own.model", result.stderr


@pytest.fixture
def grammar(tmp_path):
    def write(text):
        (tmp_path / "own.gram").write_text(text, encoding="utf-8")
        return tmp_path / "own.gram"

    return write


def heard(table, samples):
    return [(command.intent, command.slots) for command in api.recognize(table, samples)]


def test_one_voice_teaches_words_for_another_and_other_words_are_refused(trained, say, grammar):
    table = api.build(grammar(f"public <say> = ({' | '.join(WORDS)}) {{w}};"), model=trained[0])
    for voice, most_missed in ("rms", 0), ("awb", 1):  # strangers miss one word in five
        found = [heard(table, say(word, voice, 1.15)) for word in WORDS]
        assert all(own in ([], [("say", {"w": w})]) for own, w in zip(found, WORDS, strict=True))
        assert found.count([]) <= most_missed
    others = ["sofa", "grammar", "window", "the rain in spain stays mainly in the plain"]
    assert [heard(table, say(text)) for text in others] == [[]] * len(others)
    assert "tuned network" in trained[1] and "of 5 takes recognised" in trained[1]


def test_they_stand_beside_english_words_and_after_a_wake_phrase(trained, say, grammar):
    text = "<WAKE> = hello свет; public <on> = switch on the (灯 | heater) {what};"
    table = api.build(grammar(text), model=trained[0])
    for what in "灯", "heater":
        samples = np.concatenate([say("hello свет"), say(f"switch on the {what}")])
        assert heard(table, samples) == [("WAKE", {}), ("on", {"what": what})]


def test_a_range_is_heard_in_the_headers_language(cli, trained, say, grammar):
    path = grammar("#JSGF V1.0 UTF-8 de;\npublic <greet> = Grüße (1..2) {n};")
    assert heard(api.build(path, model=trained[0]), say("Grüße zwei")) == [("greet", {"n": 2})]
    parsed = cli("parse", path, "GRÜSSE eins", "--model", trained[0], "--json")
    assert json.loads(parsed.stdout)["slots"] == {"n": 1}
    assert cli("check", path, "--model", trained[0]).exit_code == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("#JSGF V1.0 UTF-8 de;\npublic <a> = (1..5) {n};", 1),
        ("public <a> = свет темнота;", 1),
        ("public <a> = свет ausschalten;", 0),
    ],
)
def test_a_foreign_word_with_no_takes_is_named(cli, trained, grammar, text, code):
    result = cli("check", grammar(text), "--model", trained[0])
    assert result.exit_code == code and "was not trained on" in result.output


def test_it_adapts_to_another_voice_but_is_no_base_for_more(cli, trained, takes, grammar, tmp_path):
    out = tmp_path / "new.model"
    assert cli("adapt", takes, "--model", trained[0], "-o", out).exit_code == 0
    assert Model.load(out).units.own_words == Model.load(trained[0]).units.own_words
    assert "already has" in cli("train", takes, "--model", out, "-o", tmp_path / "x.model").stderr
    assert "English model" in cli("tune", grammar("public <a> = свет;"), "--model", out).stderr


def test_the_pyboard_gets_the_classic_scorer_and_no_bank_is_made(cli, takes, tmp_path):
    out = tmp_path / "own.model"
    result = cli("train", takes, "-o", out, "--board", "pyboard", "--corpora", tmp_path)
    assert "classic scorer" in result.stderr and "no room" in result.stderr
    assert Model.load(out).is_classic


def test_words_are_found_in_sentences_whatever_their_spelling(say):
    spoken = {"甲": "marmalade", "乙": "fish", "丙": "cucumber", "丁": "snow"}
    texts = ["甲 乙", "乙 丙 丁", "丁 甲", "丙 甲 丁", "乙 丁 丙", "丙 乙 甲"]
    takes = [
        make_take("", tuple(text.split()), say(" ".join(map(spoken.get, text.split()))))
        for text in texts
    ]
    model = Model.load("large")
    scores = map(sounds.without_false_pauses, takes, scores_of(takes, model))
    found = sounds.pronunciations(dict(zip(takes, scores, strict=True)), model.units)
    wanted = ["M AA R M AX L EY D", "F IH SH", "K Y UW K AH M B ER", "S N OW"]
    edits = [Levenshtein.distance(found[w], p.split()) for w, p in zip(spoken, wanted, strict=True)]
    assert sum(edits) <= 6, found


def test_a_wrong_take_is_left_out_and_words_that_sound_the_same_get_their_own_units(say):
    texts = {"má": "mother", "mà": "mother", "b": "fishing", "c": "cucumber"}
    takes = [
        make_take("", (word,), say(text, stretch=1 + number / 20))
        for word, text in texts.items()
        for number in range(5)
    ]
    told = []
    material = material_of([*takes, make_take("x.wav", ("b",), say("cucumber"))], told.append)
    assert told == ["Left out: x.wav sounds more like 'c' than 'b'; listen to it."]
    assert len(material.taught) + len(material.held_out) == len(takes)
    assert material.sounds["má"].phones != material.sounds["mà"].phones


@given(st.integers(1, 100), st.integers(0, 1000))
def test_own_units_leave_english_alone_and_fit_a_table(count, seed):
    rng = np.random.default_rng(seed)
    words = {
        str(n): tuple(map(str, rng.choice(PHONES[1:], rng.integers(1, 12)))) for n in range(count)
    }
    own = OwnUnits.of(ENGLISH, words)
    old, new = senone_map(ENGLISH), senone_map(own.units)
    assert np.array_equal(senone_map(english_units(own.units)), old)
    assert np.array_equal(new[own.recoding(own=False)], old)
    phones = [PHONES.index(phone) for way in words.values() for phone in way]
    assert own.units.first[own.own_phone[phones]].min() > old.max()
    assert new.max() < len(own.origins) <= old.max() + 1 + 256
    assert len(write_ties(own.units, with_unknown=True)) < 8000


def test_the_outlook_names_weak_words_and_those_that_sound_alike():
    hearings = [Hearing((word,), (word,), True) for word in "abcd" * 5]
    hearings += [Hearing(("a",), ("b",), True)] * 2 + [Hearing(("c",), ("c",), False)] * 3
    *_, weak, alike = Trained(Model.load("small"), {"takes": hearings}, 0.9).lines()
    assert weak == "Record more takes of: c." and alike.startswith("'a' and 'b' sound too alike")


def test_adapting_beside_a_bank_changes_the_weights_and_not_the_size(trained, say, monkeypatch):
    monkeypatch.setenv("HARKLET_CACHE", str(trained[0].parent))
    model, texts = Model.load("small"), ["open the kitchen window", "dim the garden lights"]
    takes = [make_take("", tuple(text.split()), say(text)) for text in texts]
    alone, beside = (
        NetworkAdapter(model, takes, bank).adapt(takes) for bank in (None, kept_bank(None, print))
    )
    assert len({model.hash, alone.hash, beside.hash}) == 3 and beside.size_bytes == model.size_bytes
