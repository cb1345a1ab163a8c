"""`harklet record`, with a scripted microphone and with a virtual board's."""

import contextlib
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

from harklet_host import audio
from harklet_host.cli import main
from harklet_host.compiler import grammar
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.evaluation import manifest
from harklet_host.learning.personal import prompts
from own_words import say

GOOD = say("hia", margin=0.5)


@pytest.fixture
def record(tmp_path, monkeypatch):
    """`record(keys, sounds)`: the microphone gives those sounds in turn, then good takes."""
    (tmp_path / "g.gram").write_text("public <a> = свет (an | aus);", encoding="utf-8")

    def record(keys, sounds=(), *more):
        waiting = list(sounds)

        class Microphone:
            def record(self, seconds, ready):
                ready()
                return waiting.pop(0) if waiting else GOOD

        opened = contextlib.nullcontext(Microphone())
        monkeypatch.setattr("harklet_host.board.microphone.from_computer", lambda device: opened)
        arguments = [
            "record",
            tmp_path / "g.gram",
            "-o",
            tmp_path / "t",
            "--takes",
            2,
            "--other",
            1,
        ]
        return CliRunner().invoke(main, [*map(str, arguments), *more], keys, catch_exceptions=False)

    return record


def test_a_session_resumes_and_replaces_no_take(record, tmp_path):
    assert "again for the other 3" in record("\n\nq\n").stderr
    first = {path: path.read_bytes() for path in (tmp_path / "t").glob("*.wav")}
    assert "Next: harklet train" in record("\n" * 9, [say("auh", margin=0.5)] * 3).stderr
    assert all(path.read_bytes() == content for path, content in first.items())
    texts = Counter(entry.text for entry in manifest.read(tmp_path / "t"))
    assert texts == {"свет an": 2, "свет aus": 2, "": 1}

    min(first).unlink()
    result = record("\n" * 9)
    assert "0001.wav is missing" in result.stderr and "has 5 takes" in result.stderr


def test_a_bad_take_is_explained_and_asked_for_again(record, tmp_path):
    hiss = audio.to_samples(np.random.default_rng(0).normal(0, 50, 32000))
    bad = [0 * hiss, hiss, audio.to_samples(50.0 * GOOD), GOOD[:12000]]
    result = record("\n" * 5, bad)
    for told in ("no signal", "Nothing was heard", "clipped", "cut off"):
        assert told in result.stderr
    assert len(manifest.read(tmp_path / "t")) == 1


def test_the_last_take_can_be_made_again(record, tmp_path):
    better = say("auh", margin=0.5)
    record("\nr\n\ns\nq\n", [GOOD, better])
    (entry,) = manifest.read(tmp_path / "t")
    assert np.array_equal(audio.read(entry.audio)[-9000:], better[-9000:])


def test_recording_through_a_board(record, tmp_path, tool):
    tool("micropython")
    with VirtualBoard([say("hia", margin=0.8)], speed=0) as board:
        record("\n", (), "--port", str(board.port), "--seconds", "2")
    (entry,) = manifest.read(tmp_path / "t")
    assert np.ptp(audio.read(entry.audio)) > 1000


def test_prompts_cover_every_word_of_a_large_grammar(shared):
    automaton = grammar.load(shared / "grammars/lamp.gram", as_written=True).automaton
    chosen = prompts.choose(automaton, [], takes=2, at_least=0)
    counts = Counter(word for sentence in chosen for word in sentence)
    words = {arc.word.text for state in automaton.states for arc in state.arcs if arc.word}
    assert min(counts[word] for word in words) >= 2
    assert len(chosen) < 2 * len(words)
    assert prompts.choose(automaton, chosen, takes=2, at_least=0) == []
    assert len(prompts.choose(automaton, chosen, takes=2, at_least=len(chosen) + 7)) == 7
