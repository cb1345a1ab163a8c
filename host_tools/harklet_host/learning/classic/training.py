"""Trains a model of a user's own words, and tries it on takes that are held out in turn."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from harklet_host.audio import TELEPHONE_RATE
from harklet_host.errors import HarkletError
from harklet_host.learning.classic import hmm
from harklet_host.learning.classic.baum_welch import Evidence
from harklet_host.learning.classic.calibration import Trials
from harklet_host.learning.classic.cepstra import make_basis
from harklet_host.learning.classic.hmm import Indices
from harklet_host.learning.classic.learner import Learner
from harklet_host.learning.classic.material import prepare
from harklet_host.learning.classic.scorer import BACKGROUND, Classic
from harklet_host.learning.personal.hearing import STEP_SECONDS
from harklet_host.learning.personal.takes import Report, Take, deal, pieces
from harklet_host.model.acoustic import Model

MAX_WORDS = 100
FEWEST_TAKES = 3
ENOUGH_TAKES = 5

_FOLDS = 3
# Nats for each step of a take's speech, by which other sounds may fit it better than its text.
_MISFIT = 1.0
_MISFIT_OVER_USUAL = 3  # and times the median misfit


@dataclass(frozen=True)
class Trained:
    """With the shares of held-out takes that were recognised, and of other words refused."""

    model: Model
    recognised: float
    refused: float


def train(takes: list[Take], report: Report = lambda line: None) -> Trained:
    counts = _count_words(takes)
    if few := [word for word, count in counts.items() if count < ENOUGH_TAKES]:
        report(f"Fewer than {ENOUGH_TAKES} takes, so less surely heard: {_listed(few)}.")
    takes = pieces(takes)
    basis = make_basis(any(take.rate == TELEPHONE_RATE for take in takes if take.words))
    learner = Learner(list(prepare(takes, basis)), basis)

    dealt = list(zip(takes, deal(takes, _FOLDS), strict=True))
    folds = [[take for take, fold in dealt if fold == number] for number in range(_FOLDS)]
    scorers = [learner.learn(set(fold)) for fold in folds]
    folds = [_testable(fold, counts) for fold in folds]
    suspects = _suspects(learner, folds, scorers, counts, report)

    trials = Trials()
    for fold, scorer in zip(folds, scorers, strict=True):
        held_out = [take for take in fold if take not in suspects]
        if any(take.words for take in held_out):
            trials.run(scorer, list(learner.hmms), held_out)
    fit = trials.fit()
    return Trained(learner.learn(suspects).to_model(fit.calibration), fit.recognised, fit.refused)


def _count_words(takes: list[Take]) -> Counter[str]:
    counts = Counter(word for take in takes for word in take.words)
    if len(counts) > MAX_WORDS:
        raise HarkletError(
            f"the takes hold {len(counts)} different words, and the limit is {MAX_WORDS}. "
            "For English sentences, use harklet adapt"
        )
    if lacking := [word for word, count in counts.items() if count < FEWEST_TAKES]:
        raise HarkletError(
            f"each word needs {FEWEST_TAKES} usable takes, and {ENOUGH_TAKES} are better. "
            f"Record more of these, or mend their spelling: {_listed(lacking)}"
        )
    return counts


def _listed(words: list[str]) -> str:
    return ", ".join(sorted(words)[:20]) + ", ..." * (len(words) > 20)


def _testable(fold: list[Take], counts: Counter[str]) -> list[Take]:
    """The takes whose words are all said outside the fold too."""
    elsewhere = counts - Counter(word for take in fold for word in take.words)
    return [take for take in fold if all(word in elsewhere for word in take.words)]


def _suspects(
    learner: Learner,
    folds: list[list[Take]],
    scorers: list[Classic],
    counts: Counter[str],
    report: Report,
) -> set[Take | None]:
    """Names the takes that do not sound like their text to a scorer that was not taught them."""
    codes = learner.recorded()
    anything = hmm.any_of(list(learner.vocabulary.values()), BACKGROUND)
    scorer_of = {take: scorer for fold, scorer in zip(folds, scorers, strict=True) for take in fold}

    def fit(take: Take, said: hmm.Hmm) -> float:
        return _log_likelihood(codes[take], scorer_of[take], said) / _steps(take)

    own = {take: fit(take, learner.hmms[take.words]) for take in scorer_of if take.words}
    misfits = {take: fit(take, anything) - own[take] for take in own}
    usual = float(np.median([*misfits.values()] or [0]))
    suspects: set[Take | None] = set()
    left = counts.copy()
    for take in sorted(misfits, key=lambda take: -misfits[take]):
        if misfits[take] < max(_MISFIT, _MISFIT_OVER_USUAL * usual):
            break
        rival = max(learner.hmms, key=lambda words: fit(take, learner.hmms[words]))
        closer = fit(take, learner.hmms[rival]) - own[take] > 0.7 * misfits[take]
        likeness = f"more like '{' '.join(rival)}' than" if closer else "unlike the other takes of"
        spare = all(left[word] > FEWEST_TAKES for word in take.words)
        if spare:
            suspects.add(take)
            left.subtract(take.words)
        report(f"{'Left out: ' * spare}{take.name} sounds {likeness} '{take.text}'; listen to it.")
    return suspects


def _log_likelihood(codes: Indices, scorer: Classic, said: hmm.Hmm) -> float:
    return Evidence(codes, scorer.scores).explain(said)[0]


def _steps(take: Take) -> float:
    return max(take.seconds / STEP_SECONDS, 10)
