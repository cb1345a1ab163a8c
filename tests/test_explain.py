import matplotlib.image
import numpy as np
import pytest

from harklet.command import Command
from harklet_host import api, audio, resources
from harklet_host.explanation import sound, verdict
from virtual_boards import DIM, LAMP, ON, table

TIMER = resources.examples() / "timer"


def explained(grammar, samples):
    return " ".join(verdict.explain(table(grammar).read_bytes(), samples, 16000, 0.5).sentences)


def test_it_says_what_was_heard_and_draws_it(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("explain", table(LAMP), ON)
    assert result.stdout.startswith('Heard "turn on the lamp" as switch')
    assert matplotlib.image.imread("turn_on_the_lamp.explained.png").shape[:2] == (600, 1000)
    cli("explain", table(LAMP), ON, "-o", "words.svg")
    assert "<!-- lamp -->" in (tmp_path / "words.svg").read_text()


def test_what_it_cannot_do_is_refused(cli, tmp_path):
    audio.write(tmp_path / "long.wav", np.zeros(61 * 16000, np.int16))
    assert "cut out the part" in cli("explain", table(LAMP), tmp_path / "long.wav").stderr
    assert "end its name in .png" in cli("explain", table(LAMP), ON, "-o", ON).stderr


def noisy(samples):
    return samples + np.random.default_rng(0).normal(0, samples.std(), len(samples))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda samples: 0 * samples, "L/R pin"),
        (lambda samples: samples / 1000, "too quiet"),
        (lambda samples: samples * 30, "clipped"),
        (noisy, "above the background"),
        (lambda samples: samples[: np.abs(samples).argmax() + 200], "last word may be cut off"),
        (lambda samples: samples[np.abs(samples).argmax() :], "first word may be cut off"),
    ],
)
def test_a_fault_of_the_sound_is_named(spoil, message):
    samples = np.pad(audio.read(DIM), 4000)
    assert sound.faults(samples, 16000) == []
    [fault] = sound.faults(audio.to_samples(spoil(samples.astype(float))), 16000)
    assert message in fault


def test_a_word_that_was_left_out_is_said_to_be():
    samples = audio.read(DIM)
    [said] = api.recognize(table(LAMP), samples)
    text = explained(LAMP, np.pad(samples[round(16000 * said.words[1][1]) :], (8000, 0)))
    assert text.startswith("No command was heard.") and "lacks a word" in text


def test_half_a_command_is_said_to_be_cut_off():
    samples = audio.read(ON)
    [said] = api.recognize(table(LAMP), samples)
    _, start, end, _ = said.words[1]
    text = explained(LAMP, samples[: round(8000 * (start + end))])
    assert text.startswith("No command was heard.") and "cut off" in text


def test_a_missing_wake_phrase_is_named():
    text = explained(TIMER / "timer.gram", audio.read(TIMER / "three_minutes.flac"))
    assert '"three minutes" was understood, but no wake phrase' in text


def test_the_word_that_failed_is_named(tmp_path):
    grammar = tmp_path / "other.gram"
    grammar.write_text("public <dim> = dim the lamp to balcony five percent;")
    assert 'but "balcony", at' in explained(grammar, audio.read(DIM))


def test_a_close_alternative_is_named():
    near, alternative = (Command("dim", {}, text, 0, 1) for text in ("fifteen", "fifty"))
    near.confidence, alternative.confidence = 0.45, 0.4
    near.words, near.alternatives = [("fifteen", 0, 1, 0.9)], [alternative]
    assert 'could also be "fifty"' in verdict._why_refused(near, [])


def test_other_speech_is_not_blamed_on_the_sound():
    text = explained(LAMP, np.pad(audio.read(LAMP.with_name("unrelated.flac")), 4000))
    assert "no whole sentence of the grammar" in text or "nearest sentence" in text


@pytest.mark.parametrize(
    ("sentence", "side"),
    [
        ("seventy five percent", "before"),
        ("dim the lamp to seventy", "after"),
        ("to seventy five", "before and after"),
    ],
)
def test_words_around_a_command_are_named_as_the_cause(tmp_path, sentence, side):
    grammar = tmp_path / f"{side}.gram"
    grammar.write_text(sentence)
    text = explained(grammar, np.pad(audio.read(DIM), 4000))
    assert f'is "{sentence}", but other sound comes just {side} it' in text
