"""`harklet tune` and the estimate, in a short form, on a bank of synthetic speech."""

import json
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from harklet.decision.verifier import ODDS_UNIT, WORD_ERROR_ROWS
from harklet.kernels import evidence
from harklet.table import Table
from harklet_host import api
from harklet_host.compiler import grammar, tuned
from harklet_host.compiler.grammar.matching import match
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.compiler.refusals import with_refusals
from harklet_host.compiler.refusals.sounds import Sounds
from harklet_host.learning import cores
from harklet_host.learning.calibration.logistic import log_odds
from harklet_host.learning.network import training
from harklet_host.learning.tuning import pipeline
from harklet_host.learning.tuning.sentences import Sentences
from harklet_host.learning.tuning.slips import Slips
from harklet_host.learning.tuning.strictness import (
    allowed_shift,
    allowed_shift_in_talk,
    with_margins,
)
from harklet_host.model.acoustic import Model

GATE = "public <gate> = (open | close) {way} the (gate | door); public <halt> = stop the clock;"
SHORT = "--minutes", 0.06


@pytest.fixture(scope="module")
def folder(cli, tiny_corpora, own_cache, tmp_path_factory):
    """It has gate.gram, and the model that was tuned to it."""
    folder = tmp_path_factory.mktemp("tuned")
    (folder / "gate.gram").write_text(GATE)
    (folder / "cache").mkdir()
    (folder / "cache/kernels").symlink_to(own_cache / "kernels")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARKLET_CACHE", str(folder / "cache"))
        patch.setattr(training, "_CHECKPOINT_BATCHES", 20)
        patch.setattr(pipeline, "_CHANCE_LOSS", 100)  # ten sentences cannot tell
        result = cli("tune", folder / "gate.gram", "--corpora", tiny_corpora, *SHORT)
        assert result.exit_code == 0, result.output
        assert "estimate" in result.stdout and "->" in result.stdout and "{way}" in result.stdout
        yield folder


@pytest.fixture
def project(folder, tmp_path):
    for name in "gate.gram", "gate.small.model":
        shutil.copy(folder / name, tmp_path)
    return tmp_path


def hash_in(table):
    return Table(table).model["hash"]


def test_the_tuned_model_is_found_is_no_larger_and_hears(project, tool):
    told = []
    table = api.build(project / "gate.gram", report=told.append)
    untuned = api.build(project / "gate.gram", model="small")
    assert hash_in(table) == Model.load(project / "gate.small.model").hash != hash_in(untuned)
    assert len(table) < len(untuned) and "Using" in told[-1]
    wav = project / "said.wav"
    subprocess.run([tool("flite"), "-voice", "rms", "-t", "close the door", "-o", wav], check=True)
    assert [command.slots for command in api.recognize(table, wav)] == [{"way": "close"}]


@pytest.mark.parametrize(
    ("text", "board", "model", "word"),
    [
        ("// a note\n" + GATE.replace("halt", "wait"), "pico_w", None, "Using"),
        (GATE.replace("clock", "fan"), "pico", "small", "has changed"),
        (GATE, "pico2", "large", "another board"),
    ],
)
def test_a_tuned_model_serves_only_its_own_sentences_and_board(project, text, board, model, word):
    (project / "gate.gram").write_text(text)
    told = []
    table = api.build(project / "gate.gram", board, report=told.append)
    assert hash_in(table) == Model.load(model or project / "gate.small.model").hash
    assert any(word in line for line in told)


def test_a_damaged_tuned_model_is_named_and_passed_over(project):
    (project / "gate.small.model").write_bytes(b"damaged")
    told = []
    assert hash_in(api.build(project / "gate.gram", report=told.append)) == Model.load("small").hash
    assert "gate.small.model" in told[-1]


@pytest.mark.parametrize("is_tuned", [True, False])
def test_only_an_outdated_tuned_model_is_replaced_unasked(project, cli, is_tuned):
    path = project / "gate.small.model"
    if not is_tuned:
        Model.load("small").save(path)
    before = path.read_bytes()
    result = cli("tune", project / "gate.gram", *SHORT)
    assert result.exit_code == 1 and "--force" in result.stderr and path.read_bytes() == before


def test_a_stopped_run_resumes_to_the_same_model_on_any_number_of_cores(project, cli, monkeypatch):
    expected = (path := project / "gate.small.model").read_bytes()
    replace(Model.load(path), tuned_to="an earlier grammar").save(path)
    monkeypatch.setattr(cores, "workers", lambda: 1)
    save = training.save_arrays

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training, "save_arrays", save_and_stop)
        assert cli("tune", project / "gate.gram", *SHORT).exit_code == 130
    assert "Resuming" in cli("tune", project / "gate.gram", *SHORT).stderr
    assert path.read_bytes() == expected


def test_dictation_is_tuned_with_takes_and_found_beside_its_text(project, cli, tiny_corpora):
    (text := project / "notes.txt").write_text("Open the gate.\nThe dog jumps over the gate.\n")
    take = {"audio": str(next(tiny_corpora.rglob("1-1-8.flac")))}
    take["text"] = "open the gate and close the door behind you"
    (project / "takes.jsonl").write_text(json.dumps(take))
    result = cli("tune", "--text", text, "--takes", project / "takes.jsonl", "--minutes", 0.02)
    assert result.exit_code == 0 and "Words" in result.stdout, result.output
    table = api.build(None, dictation=api.Dictation(text))
    assert hash_in(table) == Model.load(project / "notes.small.model").hash
    text.write_text("Close the door.\n")
    assert hash_in(api.build(None, dictation=api.Dictation(text))) == Model.load("small").hash


def test_the_estimate_finds_the_words_that_sound_alike(project, cli):
    (path := project / "a.gram").write_text(
        "public <clear> = open the big gate; public <alike> = the (fin | thin | sin) {what} side;"
    )
    result = cli("evaluate", path, "--json", "--plot", project / "a.png")
    found = json.loads(result.stdout)
    near = {
        name: own["near"]["right"] / own["near"]["tried"] for name, own in found["intents"].items()
    }
    assert near["clear"] > max(near["alike"], 0.5)
    assert any(said.startswith("what: ") for said, _, _ in found["confusions"])
    assert (project / "a.png").read_bytes().startswith(b"\x89PNG")


def sentences_of(text):
    automaton = grammar.loads(text).automaton
    sentences, rng = Sentences(automaton, *[lambda rng: ["x"]] * 2), np.random.default_rng(0)
    return automaton, [sentences(rng) for _ in range(6000)]


def test_sentences_cover_every_intent_and_value_and_know_their_meaning():
    automaton, drawn = sentences_of(
        "public <rare> = stop; public <set> = [please]* set (1..99) {n} [(red | blue) {c}]+;"
    )
    assert min(Counter(each.intent for each in drawn).values()) > 1400
    assert {each.slots.get("n") for each in drawn} == {None, *range(1, 100)}
    for each in drawn[:200]:
        meant = match(automaton, " ".join(each.spoken))
        assert (meant.intent, meant.slots) == (automaton.intents[each.intent].name, each.slots)


def test_a_keyword_is_drawn_alone_and_in_talk():
    _, drawn = sentences_of("public <k> = <GARBAGE> help <GARBAGE>;")
    places = {(each.spoken[0], each.spoken[-1]) for each in drawn}
    assert places == {(first, last) for first in ("x", "help") for last in ("x", "help")}


def test_a_fingerprint_follows_the_sentences_alone():
    def of(text):
        return tuned.fingerprint(grammar.loads(text).automaton, None)

    same = "public <b> = stop the clock; public <a> = (close | open) the (door | gate) {x};"
    assert of(GATE) == of(same) != of(GATE.replace("stop", "<GARBAGE> stop"))


@pytest.mark.parametrize("gain", [0, 1, 3])
def test_a_tuned_model_passes_fewer_near_misses_than_its_base(gain):
    base = np.random.default_rng(0).normal(-2, 2, 500)
    shift = allowed_shift(base, lambda shift: base + gain + shift)
    assert 0.7 * np.sum(base >= 0) < np.sum(base + gain + shift >= 0) < np.sum(base >= 0)


@pytest.mark.parametrize("gain", [0, 1, 3])
def test_false_alarms_too_rare_to_be_seen_are_matched_by_those_that_nearly_were(gain):
    base = np.random.default_rng(0).exponential(1.2, 30) - 7.5
    assert base.max() < 0
    shift = allowed_shift_in_talk(base, lambda shift: base + gain + shift)
    assert shift == pytest.approx(-gain, abs=0.13)


def test_a_phrase_that_talk_never_comes_near_is_made_no_stricter():
    assert allowed_shift_in_talk(np.zeros(0), lambda shift: np.array([-4.0]) + shift) == 0


def test_a_small_grammar_and_a_careful_intent_get_a_margin_against_near_misses():
    base = Model.load("small")
    shipped, few, many = (
        model.info["calibration"]
        for model in (base, with_margins(base, 30), with_margins(base, 200))
    )
    wrong_word = np.zeros(evidence.COUNT, int)
    wrong_word[[evidence.WORST_WORD, evidence.WORST_PHONES, evidence.WORST_CHOICE]] = 200
    before, small, large = (
        log_odds([wrong_word], own["weights"][0][:WORD_ERROR_ROWS])[0]
        for own in (shipped, few, many)
    )
    assert small < large == before
    assert np.subtract(many["needs"], shipped["needs"]).tolist() == [0, 0, 0, ODDS_UNIT, 0]


def test_a_slip_changes_some_phones_mostly_to_near_ones_and_keeps_the_pauses():
    slips, rng = Slips(Sounds.of(Model.load("small"))), np.random.default_rng(0)
    true = [0, *map(PHONES.index, ["K", "AE", "T", "SIL", "N", "AE", "P", "S"]), 0]
    slipped = [slips(true, rng) for _ in range(2000)]
    assert all(own[0] == own[-1] == 0 and any(own) for own in slipped)
    assert sum(own == true for own in slipped) < 100
    whole = np.array([own for own in slipped if len(own) == len(true)])
    assert 0.6 < np.mean(whole == true) < 0.85
    for_n = Counter(PHONES[phone] for phone in whole[:, 5])
    assert for_n["M"] > 3 * for_n["SH"]


def test_a_tuned_model_gives_the_refusing_paths_of_its_base(project):
    automaton = grammar.loads("public <a> = (light | dark | whole) {x} (roast | milk);").automaton
    base, own = Model.load("small"), Model.load(project / "gate.small.model")
    assert np.array_equal(Sounds.of(own).between_phones, Sounds.of(base).between_phones)
    assert with_refusals(automaton, own) == with_refusals(automaton, base)
