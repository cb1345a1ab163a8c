"""Free text through the whole recogniser, in a synthetic voice."""

import subprocess

import numpy as np
import pytest

import harklet_host
from harklet_host import audio, resources
from harklet_host.evaluation.word_errors import count_word_errors

ITEMS = "brown rice olive oil orange juice paper towels frozen pizza peanut butter"


@pytest.fixture(scope="module")
def table():
    text = resources.examples() / "shopping/shopping.txt"
    return harklet_host.build(None, "pico2", dictation=harklet_host.Dictation([text]))


@pytest.fixture
def say(tool, tmp_path):
    def samples(text, voice="rms"):
        file = tmp_path / "said.wav"
        subprocess.run([tool("flite"), "-voice", voice, "-t", text, "-o", file], check=True)
        return audio.read(file)

    return samples


def word_error(said, phrases):
    heard = [word for phrase in phrases for word in phrase.text.split()]
    return count_word_errors([(said.split(), heard)]).rate


def test_words_one_at_a_time_come_as_phrases_with_other_readings(table, say):
    words = ["bananas", "spaghetti", "toothpaste"]
    speech = np.concatenate([np.pad(say(word), (0, audio.RATE)) for word in words])
    phrases = harklet_host.recognize(table, speech)
    assert [(phrase.intent, phrase.text) for phrase in phrases] == [("dictation", w) for w in words]
    for phrase in phrases:
        texts = [reading.text for reading in [phrase, *phrase.alternatives]]
        assert 1 < len(set(texts)) == len(texts) <= 10


@pytest.mark.parametrize(
    ("voice", "pause"), [("kal16", 0.2), ("kal16", 0.3), ("kal16", 0.4), ("rms", 0.54)]
)
def test_a_short_pause_loses_nothing_before_or_after_it(table, say, voice, pause):
    parts = "rice peanut brown towels", "olive oil"  # the second is far likelier as a fresh start
    first, second = (say(part, voice) for part in parts)
    first, second = (s[slice(*np.flatnonzero(np.abs(s) > 300)[[0, -1]])] for s in (first, second))
    pauses = (8000, round(pause * audio.RATE)), (0, 8000)
    speech = np.concatenate([*map(np.pad, (first, second), pauses)])
    assert word_error(" ".join(parts), harklet_host.recognize(table, speech)) == 0


def test_minutes_with_no_pause_come_out_in_pieces(table, say):
    once = say(ITEMS)
    loud = np.flatnonzero(np.abs(once) > 1000)
    phrases = harklet_host.recognize(table, np.tile(once[loud[0] : loud[-1]], 60))
    assert len(phrases) > 1
    assert word_error(f"{ITEMS} " * 60, phrases) < 0.15


def test_silence_and_hiss_are_not_words(table, say):
    hiss = np.random.default_rng(0).normal(0, 30, 5 * audio.RATE).astype(np.int16)
    speech = np.concatenate([hiss, say("orange juice"), 0 * hiss, hiss])
    assert [phrase.text for phrase in harklet_host.recognize(table, speech)] == ["orange juice"]


@pytest.mark.parametrize("voice", ["kal16", "rms", "slt"])
def test_an_item_that_nobody_named_is_not_invented(say, voice):
    shopping = harklet_host.build(resources.examples() / "shopping/shopping.gram", "pico2")

    def heard(text):
        return harklet_host.recognize(shopping, np.pad(say(text, voice), 8000))

    assert heard("add to the shopping list") == []
    [command] = heard("add ham to the shopping list")
    assert command.slots == {"item": "ham"}
    assert all("item" in reading.slots for reading in command.alternatives)


@pytest.mark.parametrize("voice", ["rms", "slt"])
def test_a_hesitation_is_no_item_and_no_part_of_one(say, voice):
    shopping = harklet_host.build(resources.examples() / "shopping/shopping.gram", "pico2")

    def items(*parts):
        sounds = (say(part, voice) for part in parts)
        sounds = (s[slice(*np.flatnonzero(np.abs(s) > 200)[[0, -1]])] for s in sounds)
        speech = np.pad(np.concatenate([np.pad(sound, 1000) for sound in sounds]), 8000)
        return [command.slots["item"] for command in harklet_host.recognize(shopping, speech)]

    for filler in "um", "er":
        assert items("add", filler, "rice to the list") == ["rice"]
        assert items("add", filler, "to the shopping list") == []
    assert items("add", "a bag of rice to the list") == ["a bag of rice"]
