"""Speaker adaptation of any model, with word errors before and after by cross-validation."""

from dataclasses import dataclass

import numpy as np

from harklet_host.errors import HarkletError
from harklet_host.learning.adapting.adaptation import NetworkAdapter
from harklet_host.learning.classic.adaptation import ClassicAdapter
from harklet_host.learning.personal.takes import Report, Take, stratified_folds
from harklet_host.learning.personal.trials import word_errors
from harklet_host.model.acoustic import Model

FEWEST_TAKES = 6

_FOLDS = 3
_LONG_SECONDS = 120  # of speech, from which one fold is test enough
_MOST_TESTED_WORDS = 400
_MISFIT = 1.0  # nats for each step of speech, above twice the median


@dataclass(frozen=True)
class Adapted:
    """Word errors in the held-out `words`. The model itself then learned from every take."""

    model: Model
    words: int
    errors_before: int
    errors_after: int


def adapter_for(model: Model, takes: list[Take]) -> ClassicAdapter | NetworkAdapter:
    return (ClassicAdapter if model.has_own_words else NetworkAdapter)(model, takes)


def adapt(model: Model, takes: list[Take], report: Report = lambda line: None) -> Adapted:
    takes = [take for take in takes if take.words]
    _require_enough(takes)
    adapter = adapter_for(model, takes)
    takes = _well_labelled(adapter.misfits(), report)
    _require_enough(takes)

    folds = stratified_folds(takes, _FOLDS)
    if sum(take.seconds for take in takes) > _LONG_SECONDS:
        totals = np.cumsum([len(take.words) for take in folds[0]])
        folds = [folds[0][: np.searchsorted(totals, _MOST_TESTED_WORDS) + 1]]
    tested = [take for fold in folds for take in fold]
    vocabulary = {word for take in tested for word in take.words}
    before = word_errors(tested, vocabulary, model)
    after = [
        word_errors(fold, vocabulary, adapter.adapt([take for take in takes if take not in fold]))
        for fold in folds
    ]
    errors = [round(count.rate * count.words) for count in (before, *after)]
    return Adapted(adapter.adapt(takes), before.words, errors[0], sum(errors[1:]))


def _well_labelled(misfits: dict[Take, float], report: Report) -> list[Take]:
    """Names and leaves out the takes that fit their text far worse than the rest do."""
    usual = np.median([misfit for misfit in misfits.values() if np.isfinite(misfit)] or [0])
    kept = []
    for take, misfit in misfits.items():
        if misfit <= 2 * usual + _MISFIT:
            kept.append(take)
        else:
            report(f"Left out: {take.name} does not sound like '{take.text}'; listen to it.")
    return kept


def _require_enough(takes: list[Take]) -> None:
    if len(takes) < FEWEST_TAKES:
        raise HarkletError(
            f"adapting needs {FEWEST_TAKES} usable takes, and there are {len(takes)}; "
            "a few dozen sentences are best. harklet record prompts for them"
        )
