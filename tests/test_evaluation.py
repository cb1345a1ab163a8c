from pathlib import Path

import numpy as np
import pytest

from harklet.command import Command
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.noise import Noise, loudest_frame
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import summarize
from harklet_host.evaluation.tradeoff import tradeoff
from harklet_host.evaluation.word_errors import WordErrors

DIM = Entry(Path("a.wav"), intent="dim", slots={"room": "Hall", "level": "40"}, labelled=True)
OTHER = Entry(Path("b.wav"), text="not a command", labelled=True)


def command(intent="dim", text="", confidence=0.9, alternatives=(), **slots):
    made = Command(intent, slots, text, 0, 1)
    made.confidence = confidence
    made.alternatives = [command(text=text) for text in alternatives]
    return made


RIGHT = command(room="hall", level=40)


@pytest.mark.parametrize(
    ("heard", "exact", "forgiving", "confusions"),
    [
        ([RIGHT], 1, 1, []),
        ([command("WAKE"), RIGHT], 1, 1, []),
        ([command(room="hall", level=40, fade=1)], 0, 1, [("fade: (nothing)", "1", 1)]),
        ([command(room="hall")], 0, 0, [("level: 40", "(nothing)", 1)]),
        ([command(room="hall", level=14)], 0, 0, [("level: 40", "14", 1)]),
        ([command("set", room="hall", level=40)], 0, 0, [("dim", "set", 1)]),
        ([RIGHT, RIGHT], 0, 0, [("dim", "dim + dim", 1)]),
        ([], 0, 0, [("dim", "(nothing)", 1)]),
    ],
)
def test_right_is_exactly_one_command_as_labelled(heard, exact, forgiving, confusions):
    summary = summarize([Outcome(DIM, heard)])
    assert (summary.exact, summary.with_extra_slots) == (exact, forgiving)
    assert (summary.confusions, summary.missed) == (confusions, not heard)


def test_false_accepts_count_against_accuracy():
    summary = summarize([Outcome(OTHER, [RIGHT, RIGHT]), Outcome(OTHER, []), Outcome(DIM, [RIGHT])])
    assert (summary.others_accepted, summary.false_accepts, summary.accuracy) == (1, 2, 2 / 3)
    assert summary.transcribed == 0


def test_word_error_and_the_ten_best_span_phrases():
    entry = Entry(Path("a.wav"), text="Buy 2 eggs, and some milk today.")
    first = command(text="by two eggs", alternatives=["buy two eggs"])
    second = command(text="some milk for today", alternatives=["and some milk today"])
    summary = summarize([Outcome(entry, [first, command(text="and some milk today now")])])
    assert (summary.word_errors, summary.truth_in_ten_best) == (WordErrors(7, 1, 1, 0), 0)
    assert summarize([Outcome(entry, [first, second])]).truth_in_ten_best == 1
    assert summarize([Outcome(entry, [first])]).word_errors == WordErrors(7, 1, 0, 4)


def test_the_tradeoff_takes_in_rejected_commands():
    unsure = command(confidence=0.3, room="hall", level=40)
    curve, default = tradeoff(
        [
            Outcome(DIM, [RIGHT]),
            Outcome(DIM, [], [unsure]),
            Outcome(OTHER, [], [command(confidence=0.4)]),
        ]
    )
    assert curve == [(0, 100), (0, 50), (1, 50), (1, 0)]
    assert default == (0, 50)


@pytest.mark.parametrize("noise_length", [3000, 90000])
def test_noise_is_scaled_by_the_loudest_frames(noise_length):
    random = np.random.default_rng(0)
    speech = (random.normal(0, 2000, 20000) * np.hanning(20000) ** 8).astype(np.int16)
    clatter = (random.normal(0, 99, noise_length) * np.linspace(0, 9, noise_length)).astype("int16")
    noisy = Noise(clatter, 15).add_to(speech)
    ratio = loudest_frame(speech) / loudest_frame(noisy - speech)
    assert 10 * np.log10(ratio) == pytest.approx(15, abs=0.02)
    assert np.array_equal(noisy, Noise(clatter, 15).add_to(speech))
    assert not np.array_equal(noisy, Noise(clatter, 15, seed=1).add_to(speech))
