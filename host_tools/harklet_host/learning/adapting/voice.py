"""Speaker adaptation of any model, with word errors before and after by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from harklet_host.compiler import lexicon
from harklet_host.errors import HarkletError
from harklet_host.learning.adapting.adaptation import NetworkAdapter
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.classic.adaptation import ClassicAdapter
from harklet_host.learning.personal.augmentation import Augmenter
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
    """Word errors in the held-out `words`, and in copies of them in rooms and noise.

    If it `gains`, the model has then learned from every take. If not, it is as it was.
    """

    model: Model
    words: int
    errors_before: int
    errors_after: int
    noisy_before: int
    noisy_after: int

    @property
    def gains(self) -> bool:
        gain = self.errors_before - self.errors_after
        return gain >= 0 and gain + self.noisy_before - self.noisy_after > 0


def adapter_for(
    model: Model, takes: list[Take], bank: SpeechBank | None = None
) -> ClassicAdapter | NetworkAdapter:
    own = model.units.own_words
    for take in takes if own else ():
        untaught = [word for word in take.words if word not in own]
        if unknown := [word for word in untaught if model.is_classic or not lexicon.known(word)]:
            raise HarkletError(
                f"{take.name}: the model was not trained on '{unknown[0]}'; "
                "leave that take out, or train a new model with it"
            )
    if model.is_classic:
        return ClassicAdapter(model, takes)
    return NetworkAdapter(model, takes, bank)


def adapt(
    model: Model,
    takes: list[Take],
    bank: SpeechBank | None = None,
    report: Report = lambda line: None,
) -> Adapted:
    takes = [take for take in takes if take.words]
    _require_enough(takes)
    adapter = adapter_for(model, takes, bank)
    takes = _well_labelled(adapter.misfits(), report)
    _require_enough(takes)

    folds = stratified_folds(takes, _FOLDS)
    if sum(take.seconds for take in takes) > _LONG_SECONDS:
        totals = np.cumsum([len(take.words) for take in folds[0]])
        folds = [folds[0][: np.searchsorted(totals, _MOST_TESTED_WORDS) + 1]]
    words = [word for fold in folds for take in fold for word in take.words]
    augmenter, errors = Augmenter(seed=1), np.zeros((2, 2))
    for fold in folds:
        adapted = adapter.adapt([take for take in takes if take not in fold])
        for row, tested in zip(errors, (fold, [augmenter.copy(t, 0.5) for t in fold]), strict=True):
            counts = (word_errors(tested, set(words), own) for own in (model, adapted))
            row += [count.rate * count.words for count in counts]
    result = Adapted(model, len(words), *map(round, errors.ravel().tolist()))
    return replace(result, model=adapter.adapt(takes)) if result.gains else result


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
