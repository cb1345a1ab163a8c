"""Runs the firmware on trials, and sorts what it heard into true and false."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tqdm import tqdm

from harklet.command import Command
from harklet.stages import STEP_MS
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.evaluation.replay import Replay
from harklet_host.learning.calibration.scenes import Scenes
from harklet_host.learning.calibration.trials import Said, Trial, Trials
from harklet_host.model.acoustic import Model

Measures = Sequence[int]

_ROUNDS = 2  # of keyword trials
_MUFFLED_KEYWORD_GRAMMARS = 2
# Each grammar's sentences, in words. Talk seldom passes for a long one, so those are tried apart.
_UNSAID_GRAMMARS = [(1, 2, 3, 3, 4, 5)] * 4 + [(4, 5, 6, 7, 8)] * 3
_WORD_GRAMMARS, _COMMAND_GRAMMARS = 2, 4
_WAKE_GRAMMARS, _WAKE_PHRASES = 15, 30


@dataclass
class Outcomes:
    """The measures of sentences that the firmware accepted, or thought worth rejecting."""

    true: list[Measures] = field(default_factory=list)
    false: list[Measures] = field(default_factory=list)
    in_other_talk: list[Measures] = field(default_factory=list)  # beside what was said


@dataclass(frozen=True)
class Findings:
    commands: list[Measures]
    wrong_word: list[Measures]
    word_too_many: list[Measures]
    left_out: list[Measures]
    in_talk: list[Measures]
    in_muffled_talk: list[Measures]
    keywords: Outcomes
    wakes_in_talk: list[Measures]
    wakes_in_muffled_talk: list[Measures]
    wake_hours: float  # the talk's, times the wake phrases that heard it


def _heard(trials: Iterable[Trial], name: str) -> Iterator[tuple[Said, Command, float]]:
    """With the second of its recording at which each command's middle lies."""
    for trial in tqdm(trials, name, unit="grammar", mininterval=5):
        rejected: list[Command] = []
        replay = Replay(trial.table, rejected.append)
        began = 0.0
        for said in trial.recordings:
            for command in replay.hear(said.steps) + rejected:
                yield said, command, (command.start + command.end) / 2 - began
            began += len(said.steps) * STEP_MS / 1000
            rejected.clear()
            replay.reset()


def _outcomes(trials: Iterable[Trial], name: str, anywhere: bool) -> Outcomes:
    outcomes = Outcomes()
    for said, command, middle in _heard(trials, name):
        truth = " ".join(said.words)
        if not said.span[0] < middle < said.span[1]:
            outcomes.in_other_talk.append(command.evidence)
        elif f" {command.text} " in f" {truth} " if anywhere else command.text == truth:
            outcomes.true.append(command.evidence)
        # "nation" in "international" was said, but is not wanted: it teaches nothing.
        elif not anywhere or command.text not in truth:
            outcomes.false.append(command.evidence)
    return outcomes


def _in_talk(trials: Trials, talk: list[Said], commands: Automaton | None) -> list[Measures]:
    grammars = [trials.unsaid(talk, sizes) for sizes in _UNSAID_GRAMMARS]
    grammars += [trials.unsaid_words(talk) for _ in range(_WORD_GRAMMARS)]
    if commands:
        grammars += [trials.unsaid_commands(talk, commands) for _ in range(_COMMAND_GRAMMARS)]
    outcomes = _outcomes(grammars, "trying talk", anywhere=True)
    return outcomes.false


def try_out(model: Model, scenes: Scenes, commands: Automaton | None) -> Findings:
    """`commands` are what the model was taught to expect, and so is likeliest to hear in talk."""
    trials = Trials(model, scenes.sentences + scenes.words + scenes.talk, random.Random(0))
    ways = trials.itself, trials.another_word, trials.a_word_less, trials.a_word_more, trials.an_end
    right, wrong, more, left_out, ends = (
        _outcomes(trials.commands(scenes.sentences + scenes.words, about), "trying commands", False)
        for about in ways
    )
    keywords = _outcomes(trials.keywords(scenes.sentences * _ROUNDS), "trying keywords", True)
    far_off = (
        Trial(trial.table, scenes.muffled)
        for trial in islice(trials.keywords(scenes.sentences), _MUFFLED_KEYWORD_GRAMMARS)
    )
    keywords.false += _outcomes(far_off, "trying keywords", anywhere=True).false
    phrases = trials.wake_phrases(scenes.sentences, _WAKE_GRAMMARS * _WAKE_PHRASES)
    wake_tables = [
        phrases_table(phrases[at : at + _WAKE_PHRASES], model, anywhere=True)
        for at in range(0, len(phrases), _WAKE_PHRASES)
    ]
    wakes, muffled_wakes = (
        _outcomes((Trial(table, talk) for table in wake_tables), "trying wake phrases", True)
        for talk in (scenes.talk, scenes.muffled)
    )
    steps = sum(len(said.steps) for said in scenes.talk if said.words)
    return Findings(
        commands=right.true,
        wrong_word=right.false + wrong.false,
        word_too_many=more.false + ends.false,
        left_out=left_out.false,
        in_talk=_in_talk(trials, scenes.talk, commands) + right.in_other_talk,
        in_muffled_talk=_in_talk(trials, scenes.muffled, commands),
        keywords=keywords,
        wakes_in_talk=wakes.false,
        wakes_in_muffled_talk=muffled_wakes.false,
        wake_hours=steps * STEP_MS / 3.6e6 * len(phrases),
    )
