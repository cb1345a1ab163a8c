"""`harklet check`, and grammars as whole tables."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import integers
from benchmarks.engines import Harklet
from benchmarks.speech import Speech
from harklet.recognizer import Recognizer
from harklet_host import api, audio, resources
from harklet_host.compiler import grammar, lexicon, profiles
from harklet_host.compiler.grammar.report import explain
from harklet_host.compiler.lexicon import dictionary


@pytest.fixture
def saved(tmp_path):
    def save(text, name="test.gram"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def names(count):
    """Words of the dictionary that do not sound like each other."""
    sounds = {ways[0]: word for word, ways in dictionary.entries() if len(ways) == 1}
    words = [word for word in sounds.values() if word.isalpha() and 5 <= len(word) <= 8]
    return random.Random(0).sample(words, count)


def test_it_explains_intents_slots_sentences_and_fit(cli, shared):
    result = cli("check", shared / "grammars/lamp.gram")
    assert result.exit_code == 0 and not result.stderr
    for line in (
        "<WAKE>  1 sentence, wake phrase",
        "<switch>  64 sentences",
        "  slots: room, level",
        '  "turn on the kitchen lights"',
    ):
        assert line in result.stdout.splitlines()
    assert "It fits the board pico: " in result.stdout
    assert "The largest rules: <dim> (" in result.stdout


def test_it_shows_how_unusual_words_are_heard():
    loaded = grammar.loads('<a> = Kitchen | CO2 | 50% | TV | zigbee | roomba; roomba = "room bah";')
    rows = {line.split()[0]: line for line in explain(loaded) if "/" in line}
    assert rows.keys() == {"CO2", "50%", "TV", "zigbee", "roomba"}
    assert "c.o. two  /S IY OW - T UW/" in rows["CO2"] and "fifty percent" in rows["50%"]
    assert rows["zigbee"].endswith(f"/{' '.join(lexicon.pronounce('zigbee')[0])}/  (guessed)")
    assert rows["roomba"].endswith("/R UW M B AA/  (respelled)")


def test_it_notes_what_is_easy_to_confuse():
    source = "<a> = wait fifteen; <b> = wait (fifty | banana) | stay sixty; <c> = wait sixteen;"
    lines = list(explain(grammar.loads(source)))
    assert lines[-2:] == ["Easy to confuse:", '  "wait fifteen" (<a>) and "wait fifty" (<b>)']


def test_sentences_alone_go_to_standard_output(cli, saved):
    result = cli("check", saved("<a> = go [up] | stop; <b> = stop | 3rd;"), "--sentences")
    assert result.stdout == "go\ngo up\nstop\nthird\n"
    assert "two meanings" in result.stderr


def test_endless_sentences_come_shortest_first_and_stop(cli, saved):
    result = cli("check", saved("<a> = (stop | go) [and <a>];"), "--sentences")
    lines = result.stdout.splitlines()
    assert lines[:3] == ["stop", "go", "stop and stop"]
    assert len(set(lines)) == 1000 and "only the shortest" in result.stderr


def test_a_built_table_is_explained_like_its_grammar(cli, shared, tmp_path):
    source, table = shared / "grammars/lamp.gram", tmp_path / "lamp.hark"
    table.write_bytes(api.build(source))
    listed = [cli("check", path, "--sentences").stdout.splitlines() for path in (source, table)]
    assert sorted(listed[0]) == sorted(listed[1])
    assert "<dim>  1,664 sentences\n  slots: level, room\n" in cli("check", table).stdout


def test_a_table_fits_only_where_its_intents_do_too(cli, saved, tmp_path):
    source = saved("lights on\nlights off\nvolume up\nvolume down")
    (table := tmp_path / "x.hark").write_bytes(content := api.build(source))
    pico = profiles.load("pico")
    text = (resources.boards() / "pico.toml").read_text()
    for spare, status in ((0, 1), (1000, 0)):
        heap = pico.reserved_bytes + len(content) + spare
        board = saved(re.sub(r"heap_bytes = \S+", f"heap_bytes = {heap}", text), "tight.toml")
        result = cli("check", table, "--board", board)
        assert result.exit_code == status and ("needs" in result.stderr) == bool(status)


def test_a_faulty_grammar_fails_with_its_message(cli, saved):
    result = cli("check", saved("<a> = two;\n<b> = too;"))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "test.gram:2:7: error: " in result.stderr


def test_a_grammar_saved_by_notepad_gives_the_same_table(saved, shared):
    text = (shared / "grammars/lamp.gram").read_text()
    notepad = saved("\ufeff" + text.replace("\n", "\r\n"), "notepad.gram")
    assert api.build(notepad) == api.build(saved(text))


def test_a_thousand_names_fit_a_pico_2_and_too_many_for_a_pico_are_refused(cli, saved):
    def calls(count):
        return saved(f"<call> = call <name> {{who}}; <name> = {' | '.join(names(count))};")

    assert cli("check", calls(1000), "--board", "pico2").exit_code == 0
    result = cli("check", calls(5000))
    assert result.exit_code == 1
    assert "bytes" in result.stderr and "<name> (5,000 words)" in result.stderr


@pytest.mark.parametrize("form", integers.TASKS)
def test_ranges_give_the_right_integers_on_real_speech(shared, form):
    outcomes = integers.hear(Harklet("small"), Speech(shared), form)
    right = [outcome.commands[0].slots["n"] for outcome in outcomes if outcome.is_right()]
    assert len(outcomes) > 30 and len(right) >= 2 / 3 * len(outcomes)
    assert [1, 5, 2, 1, 3] in right or 15213 in right or "15213" in right


def test_the_first_enabled_rule_wins_when_heard(saved, shared):
    table = api.build(saved("<a> = [enter] (0..9)+; <b> = (0..9)+ {n}; <c> = (0..9)+;"))
    samples = audio.read(shared / "speech/an4/cen6-fcaw-b.flac")
    for enabled in ("abc", "bc", "c"):
        recognizer = Recognizer(table)
        recognizer.only(*enabled)
        heard = [*recognizer.feed(samples), *recognizer.flush()]
        assert [command.intent for command in heard] == [enabled[0]]


def test_the_grammars_in_the_manual_build_without_a_warning(saved):
    page = (Path(__file__).parents[1] / "docs/grammars.md").read_text("utf-8")
    blocks = re.findall(r"^```jsgf\n(.*?)^```", page, re.M | re.S)
    assert blocks
    for block in blocks:
        assert grammar.loads(block).warnings == []


def test_a_grammar_is_refused_without_importing_numba(tmp_path):
    (tmp_path / "a.gram").write_text("<a> = volume <number>;", encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "harklet_host", "build", "a.gram"]
    told = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "there is no rule <number>" in told
    assert "harklet.table" in told and "llvmlite" not in told
