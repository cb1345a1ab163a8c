"""Fits a model's confidence to how it hears held-out takes, and words that it lacks."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from harklet.decision.verifier import ODDS_UNIT
from harklet.kernels import evidence
from harklet_host.evaluation.phrases import Words, phrases_table
from harklet_host.learning.calibration.logistic import fit_weights
from harklet_host.learning.classic.scorer import Classic
from harklet_host.learning.personal.augmentation import Augmenter
from harklet_host.learning.personal.outlook import Hearing
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.personal.trials import listen
from harklet_host.model.calibration import (
    NOT_FOR_WAKE,
    USUAL,
    USUAL_WORDS,
    WEIGHT_SCALE,
    packed,
    row,
)

# What a typical model weighs each measure by. A few takes can move these, but not replace them.
_PRIOR_WEIGHTS = {
    evidence.ONE: 550,
    evidence.STEP_COST: -200,
    evidence.PHONE_COST: -35,
    evidence.ENTROPY: -550,
    evidence.VOICE: -100,
    evidence.STEPS: 550,
    evidence.WORST_WORD: -700,
    evidence.WORST_GAP: -100,
    evidence.LEAD: -250,  # these two keep pieces of running talk from passing for words
    evidence.TRAIL: -1000,
    evidence.UNHEARD: -130,
    **USUAL,
}
# The trials hold no running talk, pauses or words left out. Their lengths are the hidden words'.
_FIXED = (
    *(evidence.LEAD, evidence.TRAIL, evidence.WORST_GAP, evidence.WORST_CHOICE, evidence.UNHEARD),
    *(
        evidence.FEW_PHONES,
        evidence.PHONES,
        evidence.FEW_STEPS,
        evidence.TALK_BEFORE,
        evidence.LOUD_AFTER,
        *range(evidence.PASSED_OVER, evidence.COUNT),
    ),
)
_SETTINGS = {"word_cost": 24, "garbage_cost": 24, "hush": 15}
_OUT_OF_VOCABULARY = 0.2  # of what a board hears between two pauses, taken to be no command
_MISSED_PERCENT = 7  # of held-out takes, if that is fewer than at even odds
_LOWEST_THRESHOLD = -1.0  # nats of log odds
_KEYWORD_MISSED_PERCENT = 20  # a keyword is sought in all speech, with no pauses to vouch for it
_CAREFUL_MARGIN = 1.5
_MOST_TRIALS = 120  # of each kind, for each fold
_MOST_WORDS_HIDDEN = 8
_PRIOR_TRIALS = 5.0  # for which the prior weights count


class Trial(NamedTuple):
    said: Words
    heard: list[tuple[tuple[int, ...], Words]]  # each sentence's measures, and its words


def _prior() -> np.ndarray:
    return np.array(row(_PRIOR_WEIGHTS))


def _calibration(weights: np.ndarray, threshold: float, keyword: float) -> dict[str, Any]:
    anywhere = weights.copy()
    anywhere[[evidence.LEAD, evidence.TRAIL]] = 0
    wake = anywhere.copy()
    wake[list(NOT_FOR_WAKE)] = 0
    thresholds = [threshold, keyword, keyword, max(threshold, 0) + _CAREFUL_MARGIN, keyword]
    return {
        **_SETTINGS,
        "weights": packed(
            [[np.rint(each).astype(int).tolist()] for each in (weights, anywhere, wake)]
        ),
        "words": USUAL_WORDS,
        "needs": [round(nats * ODDS_UNIT) for nats in thresholds],
    }


@dataclass(frozen=True)
class Fit:
    """With what then becomes of the held-out takes, and the share of other words refused."""

    calibration: dict[str, Any]
    hearings: list[Hearing]
    refused: float


@dataclass
class Trials:
    """Gathers what the firmware's recogniser makes of each fold's held-out takes."""

    own: list[Trial] = field(default_factory=list)
    other: list[Trial] = field(default_factory=list)
    augmenter: Augmenter = field(default_factory=lambda: Augmenter(seed=1))

    def run(self, classic: Classic, phrases: list[Words], held_out: list[Take]) -> None:
        """A word that is taken out of the model stands for the words that it was never taught."""
        rng = np.random.default_rng(len(self.own))
        held_out = [held_out[index] for index in rng.permutation(len(held_out))]
        spoken = [take for take in held_out if take.words]
        self.own += self._hear(classic, phrases, self._with_copies(spoken))
        others = [take for take in held_out if not take.words][:_MOST_TRIALS]
        others += [self.augmenter.non_word(spoken) for _ in range(_MOST_TRIALS // 5)]
        self.other += self._hear(classic, phrases, others)
        for take in list({take.words: take for take in spoken}.values())[:_MOST_WORDS_HIDDEN]:
            word = min(take.words, key=lambda word: sum(word in phrase for phrase in phrases))
            if rest := [phrase for phrase in phrases if word not in phrase]:
                hidden = [take for take in spoken if word in take.words]
                hidden = self._with_copies(hidden)[: _MOST_TRIALS // _MOST_WORDS_HIDDEN]
                self.other += self._hear(classic.without({word}), rest, hidden)

    def _with_copies(self, takes: list[Take]) -> list[Take]:
        copies = [self.augmenter.copy(take, 0.5) for take in takes[:_MOST_TRIALS]]
        return (takes + copies)[:_MOST_TRIALS]

    def _hear(self, classic: Classic, phrases: list[Words], takes: list[Take]) -> list[Trial]:
        # At half the weights, even poor sentences are told of as rejected.
        table = phrases_table(phrases, classic.to_model(_calibration(_prior() / 2, 0, 0)))
        return [
            Trial(
                take.words,
                [(c.evidence, tuple(c.text.split())) for own in listen(table, take) for c in own],
            )
            for take in takes
        ]

    def fit(self) -> Fit:
        right = [measures for said, heard in self.own for measures, words in heard if words == said]
        trials = self.own + self.other
        wrong = [measures for said, heard in trials for measures, words in heard if words != said]
        weights, threshold, keyword = _prior(), 0.0, 1.0
        if right and wrong:
            prior_odds = _OUT_OF_VOCABULARY / (1 - _OUT_OF_VOCABULARY)
            false_accept_weight = prior_odds * len(right) / len(wrong)
            prior, pull = weights.tolist(), _PRIOR_TRIALS / len(right)
            weights = np.array(fit_weights(right, wrong, false_accept_weight, _FIXED, prior, pull))
        if right:
            odds = np.array(right) @ weights / WEIGHT_SCALE
            edges = np.percentile(odds, [_MISSED_PERCENT, _KEYWORD_MISSED_PERCENT])
            threshold = float(np.clip(edges[0], _LOWEST_THRESHOLD, 0))
            keyword = max(edges[1], keyword)

        def hearing(trial: Trial) -> Hearing:
            odds = {words: weights @ measures / WEIGHT_SCALE for measures, words in trial.heard}
            best = max(odds, key=odds.__getitem__, default=())
            return Hearing(trial.said, best, bool(odds and odds[best] >= threshold))

        return Fit(
            _calibration(weights, threshold, keyword),
            list(map(hearing, self.own)),
            float(np.mean([not hearing(trial).accepted for trial in self.other] or [False])),
        )
