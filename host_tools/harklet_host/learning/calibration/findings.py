"""Runs the firmware on trials, and sorts what it heard into true and false."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from scipy.special import logit
from tqdm import tqdm

from harklet.command import Command
from harklet.kernels import evidence
from harklet.stages import STEP_MS
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.evaluation.replay import Replay
from harklet_host.learning.calibration.scenes import Scenes
from harklet_host.learning.calibration.shifting import accepting_nothing
from harklet_host.learning.calibration.trials import Said, Trial, Trials, phones_in
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import WEIGHT_SCALE

Measures = Sequence[int]

WORD_PROBE = 12000, -200, 0  # weights by which a word's confidence tells its cost
_UNDISPUTED = 40  # a closeness, under which other readings take nothing from that confidence
_ROUNDS = 2  # of keyword trials
_MUFFLED_KEYWORD_GRAMMARS = 2
# Each grammar's sentences, in words. Talk seldom passes for a long one, so those are tried apart.
_UNSAID_GRAMMARS = [(1, 2, 3, 3, 4, 5)] * 3 + [(4, 5, 6, 7, 8)] * 2
_WORD_GRAMMARS, _WORDS, _COMMAND_GRAMMARS = 3, 20, 3
_KEYWORD_GRAMMARS, _KEYWORDS = 3, 40
WAKE_PHONES = 6  # at least
_LONGEST_SENTENCE = 100  # words


class Word(NamedTuple):
    sentence: Measures
    cost: int
    is_right: bool
    is_possible: bool  # the grammar held what was said
    luck: float  # from 0 to 1, the same for a sentence's words


@dataclass
class Outcomes:
    """The measures of sentences that the firmware accepted, or was only unsure of."""

    true: list[Measures] = field(default_factory=list)
    false: list[Measures] = field(default_factory=list)
    in_other_talk: list[Measures] = field(default_factory=list)  # beside what was said
    words: list[Word] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    commands: list[Measures]
    wrong_word: list[Measures]
    word_too_many: list[Measures]
    left_out: list[Measures]
    in_talk: list[Measures]
    in_muffled_talk: list[Measures]
    keywords: Outcomes
    words: list[Word] = field(default_factory=list)
    # In unbroken talk, with its hours times the words or phrases that heard it:
    words_in_talk: list[Measures] = field(default_factory=list)
    word_hours: float = 0
    keywords_in_talk: list[Measures] = field(default_factory=list)
    keywords_in_muffled_talk: list[Measures] = field(default_factory=list)
    keyword_hours: float = 0
    wake_hours: float = 0  # of those phrases, the ones that are long enough


def _heard(trials: Iterable[Trial], name: str) -> Iterator[tuple[Said, Command, float]]:
    """With the second of its recording at which each command's middle lies."""
    for trial in tqdm(trials, name, unit="grammar", mininterval=5):
        rejected: list[Command] = []
        replay = Replay(trial.table, rejected.append)
        began = 0.0
        for said in trial.recordings:
            for command in replay.hear(said.steps) + rejected:
                if command.reason in ("", "unsure"):
                    yield said, command, (command.start + command.end) / 2 - began
            began += len(said.steps) * STEP_MS / 1000
            rejected.clear()
            replay.reset()


def _words(command: Command, said: Said, luck: float) -> Iterator[Word]:
    bias, of_cost, _ = WORD_PROBE
    for text, _, _, chance in (
        command.words if command.evidence[evidence.CLOSENESS] < _UNDISPUTED else ()
    ):
        cost = round((logit(max(chance, 0.005)) * WEIGHT_SCALE - bias) / of_cost)
        yield Word(command.evidence, cost, text in said.words, False, luck)


def _outcomes(trials: Iterable[Trial], name: str, anywhere: bool) -> Outcomes:
    outcomes, rng = Outcomes(), random.Random(0)
    for said, command, middle in _heard(trials, name):
        truth = " ".join(said.words)
        if not said.span[0] < middle < said.span[1]:
            outcomes.in_other_talk.append(command.evidence)
        elif f" {command.text} " in f" {truth} " if anywhere else command.text == truth:
            outcomes.true.append(command.evidence)
        # "nation" in "international" was said, but is not wanted: it teaches nothing.
        elif not anywhere or command.text not in truth:
            outcomes.false.append(command.evidence)
        if not anywhere:
            outcomes.words += _words(command, said, rng.random())
    return outcomes


def _alarms(tables: Sequence[bytes], talk: list[Said]) -> list[Measures]:
    """In one sentence, a word that was truly said is no alarm. Hours of talk hold every word."""
    trials = [Trial(table, talk) for table in tables]
    return [
        command.evidence
        for said, command, _ in _heard(trials, "trying talk")
        if len(said.words) > _LONGEST_SENTENCE or command.text not in " ".join(said.words)
    ]


def try_out(model: Model, scenes: Scenes, commands: Automaton | None) -> Findings:
    """`commands` are what the model was taught to expect, and so is likeliest to hear in talk."""
    speech = scenes.sentences + scenes.words
    trials = Trials(model, speech, random.Random(0))
    ways = trials.itself, trials.another_word, trials.a_word_less, trials.a_word_more, trials.an_end
    right, wrong, more, left_out, ends = (
        _outcomes(trials.commands(speech, about), "trying commands", False) for about in ways
    )
    keywords = _outcomes(trials.keywords(scenes.sentences * _ROUNDS), "trying keywords", True)
    far_off = islice(trials.keywords(scenes.sentences), _MUFFLED_KEYWORD_GRAMMARS)
    keywords.false += _alarms([trial.table for trial in far_off], scenes.muffled)

    deaf = accepting_nothing(model)
    trials = Trials(deaf, speech, random.Random(1))
    short = [trials.unsaid_words(_WORDS) for _ in range(_WORD_GRAMMARS)]
    unsaid = [trials.unsaid(sizes) for sizes in _UNSAID_GRAMMARS]
    unsaid += [trials.unsaid_commands(commands) for _ in range(_COMMAND_GRAMMARS) if commands]
    phrases = trials.unsaid_keywords(scenes.chatter, _KEYWORD_GRAMMARS * _KEYWORDS)
    spotters = [
        phrases_table(phrases[at : at + _KEYWORDS], deaf, anywhere=True)
        for at in range(0, len(phrases), _KEYWORDS)
    ]
    words_in_talk = _alarms(short, scenes.chatter)
    hours = sum(len(said.steps) for said in scenes.chatter) * STEP_MS / 3.6e6
    return Findings(
        commands=right.true,
        wrong_word=right.false + wrong.false,
        word_too_many=more.false + ends.false,
        left_out=left_out.false,
        in_talk=_alarms(unsaid + short[:2], scenes.talk)
        + _alarms(unsaid[::3], scenes.chatter)
        + words_in_talk[::2]
        + right.in_other_talk,
        in_muffled_talk=_alarms(unsaid + short[:2], scenes.muffled),
        keywords=keywords,
        words=[word._replace(is_possible=True) for word in right.words] + wrong.words,
        words_in_talk=words_in_talk,
        word_hours=hours * _WORD_GRAMMARS * _WORDS,
        keywords_in_talk=_alarms(spotters, scenes.chatter),
        keywords_in_muffled_talk=_alarms(spotters, scenes.muffled),
        keyword_hours=hours * len(phrases),
        wake_hours=hours * sum(phones_in(phrase) >= WAKE_PHONES for phrase in phrases),
    )
