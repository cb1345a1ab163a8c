"""Tunes a model from end to end: mixture, training, calibration, and the estimate of its gain."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from harklet_host import resources
from harklet_host.errors import HarkletError
from harklet_host.learning.bank.bank import Speech
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.tuning.estimate import PLACES, Estimate, estimate
from harklet_host.learning.tuning.mixture import mixture
from harklet_host.learning.tuning.retraining import Retraining
from harklet_host.learning.tuning.strictness import calibrated
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Trials
from harklet_host.model.acoustic import Model

# Minutes become a count of batches by these, and not by a clock, so that a run can be repeated.
_USUAL_BATCHES = 2600
_MINUTES, _MINUTES_A_KILOBYTE = 1.5, 0.03  # of those and the trials, on two cores
_GENERAL_SHARE = 0.6  # of the base's senones, which stay however small the grammar is
_CHANCE_LOSS = 2  # points, by which two estimates of equal models may differ


@dataclass(frozen=True)
class Tuned:
    model: Model
    before: Estimate
    after: Estimate


def usual_minutes(base: Model) -> float:
    return _MINUTES + _MINUTES_A_KILOBYTE * base.size_bytes / 1000


def tune(
    subject: Subject,
    base: Model,
    bank: SpeechBank,
    takes: Speech | None = None,
    minutes: float | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> Tuned:
    """A run that was stopped goes on from its last checkpoint."""
    effort = minutes / usual_minutes(base) if minutes else 1
    count, effort = max(round(_USUAL_BATCHES * effort), 4), min(effort, 1)
    untuned = subject.table(base)
    batches, pairs = mixture(subject, base, bank, takes)
    senones = min(round(_GENERAL_SHARE * base.info["senones"]) + 2 * pairs, base.info["senones"])

    def fits(model: Model) -> bool:
        try:  # dictation fills the board, whatever the model's size
            return bool(subject.dictation) or len(subject.table(model)) <= len(untuned) - 32
        except HarkletError:
            return False

    own = takes and hashlib.sha256(takes.store.read(takes.store.spans).tobytes()).hexdigest()
    work = _work_folder(subject.fingerprint, subject.lists, base.hash, bank.name, own, count)
    if any(work.glob("*.npz")):
        report("Resuming from where an earlier run stopped.")
    with tqdm(None, "Training", count, unit="batch", mininterval=2, smoothing=0.1) as progress:
        retraining = Retraining(batches, count, work, progress)
        model = retraining.retied(base, senones // LANES * LANES, fits)

    trials, intents = Trials(subject, bank), len(subject.automaton.intents)
    if subject.grammar:
        report("Calibrating against talk, and against sentences that are nearly the grammar's.")
        model = calibrated(model, base, subject, trials, effort)
    report("Estimating the gain.")
    before, after = (estimate(t, trials, intents, effort) for t in (untuned, subject.table(model)))
    shutil.rmtree(work, ignore_errors=True)
    change = sum(after.overall.percent(p) - before.overall.percent(p) for p in PLACES) / len(PLACES)
    if change < -_CHANCE_LOSS and not takes:
        report("Tuning made it worse, so the model is left as it was. Give it more --minutes.")
        model, after = base, before
    return Tuned(replace(model, tuned_to=subject.fingerprint), before, after)


def _work_folder(*inputs: object) -> Path:
    return resources.cache() / "tuning" / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
