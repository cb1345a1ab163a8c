"""Trains a model of a user's own words, with cross-validation for its confidence."""

from collections import Counter

import numpy as np

from harklet_host.audio import TELEPHONE_RATE
from harklet_host.learning.classic import hmm
from harklet_host.learning.classic.baum_welch import Emissions
from harklet_host.learning.classic.calibration import Trials
from harklet_host.learning.classic.cepstra import make_basis
from harklet_host.learning.classic.clips import make_clips
from harklet_host.learning.classic.learner import Learner
from harklet_host.learning.classic.scorer import BACKGROUND, Classic
from harklet_host.learning.personal.outlook import Trained
from harklet_host.learning.personal.takes import Report, Take, pieces, stratified_folds
from harklet_host.learning.personal.vocabulary import FEWEST_TAKES, checked_counts, word_counts

_FOLDS = 3
# Nats for each step of a take's speech, by which other sounds may fit it better than its text.
_MISFIT = 1.0
_MISFIT_OVER_USUAL = 3  # and times the median misfit


def train(takes: list[Take], report: Report = lambda line: None) -> Trained:
    counts = checked_counts(takes, report)
    takes = pieces(takes)
    basis = make_basis(any(take.rate == TELEPHONE_RATE for take in takes if take.words))
    learner = Learner(list(make_clips(takes, basis)), basis)

    folds = stratified_folds(takes, _FOLDS)
    scorers = [learner.learn(set(fold)) for fold in folds]
    folds = [_testable(fold, counts) for fold in folds]
    mislabelled = _mislabelled(learner, folds, scorers, counts, report)

    trials = Trials()
    for fold, scorer in zip(folds, scorers, strict=True):
        held_out = [take for take in fold if take not in mislabelled]
        if any(take.words for take in held_out):
            trials.run(scorer, list(learner.hmms), held_out)
    fit = trials.fit()
    model = learner.learn(mislabelled).to_model(fit.calibration)
    return Trained(model, {"takes and noisy copies": fit.hearings}, fit.refused)


def _testable(fold: list[Take], counts: Counter[str]) -> list[Take]:
    """The takes whose words are all said outside the fold too."""
    elsewhere = counts - word_counts(fold)
    return [take for take in fold if all(word in elsewhere for word in take.words)]


def _mislabelled(
    learner: Learner,
    folds: list[list[Take]],
    scorers: list[Classic],
    counts: Counter[str],
    report: Report,
) -> set[Take | None]:
    """Names the takes that do not sound like their text to a scorer that was not taught them."""
    codes = learner.recorded()
    anything = hmm.word_loop(list(learner.vocabulary.values()), BACKGROUND)
    scorer_of = {take: scorer for fold, scorer in zip(folds, scorers, strict=True) for take in fold}

    def log_likelihood(take: Take, said: hmm.Hmm) -> float:
        return Emissions(codes[take], scorer_of[take].scores).forward_backward(said)[0] / take.steps

    own = {take: log_likelihood(take, learner.hmms[take.words]) for take in scorer_of if take.words}
    misfits = {take: log_likelihood(take, anything) - own[take] for take in own}
    usual = float(np.median([*misfits.values()] or [0]))
    mislabelled: set[Take | None] = set()
    left = counts.copy()
    for take in sorted(misfits, key=lambda take: -misfits[take]):
        if misfits[take] < max(_MISFIT, _MISFIT_OVER_USUAL * usual):
            break
        likeliest = max(learner.hmms, key=lambda words: log_likelihood(take, learner.hmms[words]))
        closer = log_likelihood(take, learner.hmms[likeliest]) - own[take] > 0.7 * misfits[take]
        likeness = (
            f"more like '{' '.join(likeliest)}' than" if closer else "unlike the other takes of"
        )
        spare = all(left[word] > FEWEST_TAKES for word in take.words)
        if spare:
            mislabelled.add(take)
            left.subtract(take.words)
        report(f"{'Left out: ' * spare}{take.name} sounds {likeness} '{take.text}'; listen to it.")
    return mislabelled
