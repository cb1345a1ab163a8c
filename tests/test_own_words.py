"""`harklet train` and `harklet adapt` on a user's own words."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import own_words
from harklet import Recognizer
from harklet.kernels import evidence
from harklet_host import api, audio
from harklet_host.compiler import grammar
from harklet_host.errors import HarkletError
from harklet_host.learning.adapting import voice as adaptation
from harklet_host.learning.classic.training import train
from harklet_host.learning.personal.takes import make_take, read_takes
from harklet_host.model.acoustic import Model
from harklet_host.testing import run_on_board
from own_words import WORDS, say


def table_of(model):
    return api.compile_grammar(grammar.loads(own_words.GRAMMAR, "own", as_written=True), model)


def heard(table, samples, rate=16000):
    return [command.text for command in api.recognize(table, samples, rate=rate)]


def write_folders(root, seeds=range(5), size=1.0):
    for word, sounds in WORDS.items():
        for seed in seeds:
            audio.write(root / word / f"{seed}.wav", say(sounds, seed, size))
    return root


def test_five_takes_teach_words_in_any_script():
    table = table_of(own_words.model())
    for word, sounds in WORDS.items():
        assert [heard(table, say(sounds, seed)) for seed in (10, 11, 12)] == [[word]] * 3
    assert api.recognize(table, say("hia", 13))[0].slots == {"word": "Свет"}


def test_words_taught_alone_are_heard_in_a_sentence():
    (command,) = api.recognize(table_of(own_words.model()), say(WORDS["má"] + WORDS["灯"]))
    assert command.intent == "both"


def test_other_words_and_noise_are_no_command():
    table = table_of(own_words.model())
    noise = audio.to_samples(np.random.default_rng(0).normal(0, 2000, 32000))
    others = [say(sounds) for sounds in ("iui", "aha", "oeo", "ihe", "uoaieoui")]
    assert [heard(table, samples) for samples in (noise, *others)] == [[]] * 6


def test_what_was_heard_before_a_flush_is_not_held_against_a_word():
    recognizer = Recognizer(table_of(own_words.model()))
    recognizer.feed(say("iui", margin=0) * 3)
    recognizer.flush()
    commands = [*recognizer.feed(say(WORDS["灯"], 11, margin=0.2)), *recognizer.flush()]
    assert [(c.text, c.evidence[evidence.LEAD] < 8) for c in commands] == [("灯", True)]


def test_many_takes_teach_words_for_other_throats():
    sizes = np.linspace(0.9, 1.1, 5)
    takes = [
        t for n, size in enumerate(sizes) for t in own_words.takes(range(4 * n, 4 * n + 4), size)
    ]
    table = table_of(train(takes).model)
    for word, sounds in WORDS.items():
        assert [heard(table, say(sounds, 30, size)) for size in (0.93, 1.07)] == [[word]] * 2
    assert [heard(table, say(sounds)) for sounds in ("iui", "aha", "oeo")] == [[]] * 3


def test_a_word_needs_quiet_before_it_unless_that_was_a_command():
    table = table_of(own_words.model())

    def after(sounds, seconds):
        first, second = (
            say(sounds, 10, margin=seconds / 2),
            say(WORDS["灯"], 11, margin=seconds / 2),
        )
        return heard(table, np.concatenate([say("a", margin=0.3)[:4000], first, second]))

    assert after("uoaieoui", 0.3) == []
    assert after("uoaieoui", 0.8) == ["灯"]
    assert after(WORDS["schön"], 0.3) == ["schön", "灯"]


def test_trimmed_telephone_takes_make_a_model_for_either_rate():
    def narrow(sounds, seed):
        return audio.resample(say(sounds, seed, margin=0), 16000, 8000)

    takes = [make_take("", (w,), narrow(s, n), 8000) for w, s in WORDS.items() for n in range(5)]
    table = table_of(train(takes).model)
    for word, sounds in WORDS.items():
        assert heard(table, narrow(sounds, 10), 8000) == heard(table, say(sounds, 11)) == [word]


def test_a_board_runs_the_model(tmp_path, tool):
    tool("micropython")
    own_words.model().save(tmp_path / "own.model")
    (tmp_path / "own.gram").write_text(own_words.GRAMMAR, encoding="utf-8")
    (tmp_path / "main.py").write_text("import harklet\nfor _ in harklet.listen('own.hark'): pass\n")
    audio.write(tmp_path / "a.wav", say(WORDS["灯"], 10, margin=1))
    files = tmp_path / "main.py", [tmp_path / "own.gram"], [tmp_path / "a.wav"]
    result = run_on_board(*files, model=tmp_path / "own.model")
    assert [command["slots"] for command in result.commands] == [{"word": "灯"}]


def test_bad_takes_are_named_and_the_rest_make_a_model(cli, tmp_path):
    lines = []
    for word, sounds in WORDS.items():
        for seed in range(5):
            audio.write(tmp_path / f"{sounds}{seed}.wav", say(sounds, seed))
            lines.append({"audio": f"{sounds}{seed}.wav", "text": f"{word.upper()}!"})
    audio.write(tmp_path / "quiet.wav", say("a")[:4000].repeat(4))
    audio.write(tmp_path / "loud.wav", audio.to_samples(40.0 * say("hia", 6)))
    audio.write(tmp_path / "wrong.wav", say(WORDS["má"], 7))
    audio.write(tmp_path / "talk.wav", say("uoaieoui" * 4))
    (tmp_path / "text.wav").write_text("no sound")
    lines += [
        {"audio": f"{n}.wav", "text": "свет"} for n in ("quiet", "loud", "wrong", "gone", "text")
    ]
    lines.append({"audio": "talk.wav", "intent": None, "text": "any talk"})
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, lines)))

    result = cli("train", tmp_path / "m.jsonl", "-o", tmp_path / "own.model")
    assert result.exit_code == 0 and not result.stdout
    for told in (
        "quiet.wav is silent",
        "loud.wav is clipped",
        "gone.wav is missing",
        "text.wav as",
    ):
        assert told in result.stderr
    assert "wrong.wav sounds more like 'má' than 'свет'" in result.stderr
    assert result.stderr.count("Left out") == 4
    assert "classic scorer" in result.stderr and "--download" in result.stderr
    assert heard(table_of(Model.load(tmp_path / "own.model")), say(WORDS["má"], 10)) == ["má"]


def test_folders_are_named_for_what_is_said(tmp_path):
    for name in ("Lights_on/a.WAV", "scho\u0308n/day 2/b.flac", "_radio/c.wav", "x/._d.wav"):
        audio.write(tmp_path / name, say("hia"))
    (tmp_path / "Lights_on/notes.txt").write_text("hello")
    takes = read_takes(tmp_path, as_written=True, report=pytest.fail)
    assert {take.words for take in takes} == {("lights", "on"), ("schön",), ()}


def test_too_few_takes_and_too_many_words_are_refused(cli, tmp_path):
    result = cli("train", write_folders(tmp_path, range(2)), "-o", tmp_path / "own.model")
    assert result.exit_code == 1 and "3 usable takes" in result.stderr and "schön" in result.stderr
    assert not (tmp_path / "own.model").exists()
    with pytest.raises(HarkletError, match="limit is 100"):
        train([replace(own_words.takes([0])[0], words=tuple(map(str, range(101))))])


@pytest.mark.parametrize("command", ["train", "adapt"])
def test_no_file_is_replaced_unasked(cli, tmp_path, command):
    kept = tmp_path / "kept.model"
    kept.write_text("notes")
    assert "--force" in cli(command, tmp_path, "-o", kept).stderr
    assert "not a model" in cli(command, tmp_path, "-o", kept, "--force").stderr
    assert kept.read_text() == "notes"


def test_adapting_teaches_a_second_voice():
    model, size = own_words.model(), 1.35
    adapted = adaptation.adapt(model, own_words.takes(range(3), size))
    assert adapted.errors_after < adapted.errors_before
    before, after = (
        sum(heard(table, say(sounds, 10, size)) == [word] for word, sounds in WORDS.items())
        for table in map(table_of, (model, adapted.model))
    )
    assert before < after == len(WORDS)


def test_adapting_says_when_there_is_no_gain(cli, tmp_path):
    own_words.model().save(tmp_path / "own.model")
    takes = write_folders(tmp_path / "takes", (10, 11))
    arguments = "adapt", takes, "--model", tmp_path / "own.model", "-o", tmp_path / "own.model"
    result = cli(*arguments, "--force")
    assert "in 10 words: 0 before" in result.stdout and "no gain" in result.stdout
    assert Model.load(tmp_path / "own.model").hash == own_words.model().hash
    audio.write(takes / "new" / "0.wav", say("iui"))
    assert "not trained on 'new'" in cli(*arguments, "--force").stderr


def test_a_model_that_the_first_release_trained_still_hears_and_adapts():
    model = Model.load(Path(__file__).parent / "data/own-words-0.1.0.model")
    assert [heard(table_of(model), say(sounds, 10)) for sounds in WORDS.values()] == [
        [word] for word in WORDS
    ]
    assert heard(table_of(model), say("iui")) == []
    assert adaptation.adapt(model, own_words.takes(range(3), 1.35)).gains
