"""Tunes a model from end to end: mixture, training, calibration, and the estimate of its gain."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from harklet_host import resources
from harklet_host.compiler import building
from harklet_host.errors import HarkletError
from harklet_host.learning.bank.bank import Speech
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.personal.voices import aligned_takes, speech_of
from harklet_host.learning.tuning.estimate import PLACES, Estimate, estimate
from harklet_host.learning.tuning.mixture import mixture
from harklet_host.learning.tuning.plan import Plan
from harklet_host.learning.tuning.retraining import Retraining
from harklet_host.learning.tuning.strictness import calibrated, with_margins
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Trials
from harklet_host.model.acoustic import Model

# Minutes become a count of batches by these, and not by a clock, so that a run can be repeated.
_TRIAL_MINUTES, _BATCH_MINUTES = 0.004, 7e-6  # on two cores, for each kilobyte of the model
_STARTING_MINUTES = 0.5
_GENERAL_SHARE = 0.6  # of the base's senones, which stay however small the grammar is
_CALIBRATION_BYTES = 48  # by which its numbers may grow longer
_CHANCE_LOSS = 2  # points, by which two estimates of equal models may differ


@dataclass(frozen=True)
class Tuned:
    model: Model
    before: Estimate
    after: Estimate


def _usual_minutes(base: Model, plan: Plan) -> float:
    kilobytes = base.size_bytes / 1000
    return _STARTING_MINUTES + kilobytes * (_TRIAL_MINUTES + _BATCH_MINUTES * plan.batches)


def _size(subject: Subject, model: Model) -> int:
    """With every refusing path: a table that lacks some for want of room is no saving."""
    if subject.grammar and not subject.dictation:
        return len(building.compile_grammar(subject.grammar, model))
    return model.size_bytes  # dictation fills what the model leaves


def _own_speech(takes: Sequence[Take], model: Model, subject: Subject) -> Speech:
    spoken = [take for take in takes if take.words]
    if not (found := list(filter(None, aligned_takes(spoken, model, subject.pronouncer)))):
        raise HarkletError("no recording could be aligned with its text; check that they match")
    return speech_of(found, {1.0: 1.0})


def tune(
    subject: Subject,
    base: Model,
    bank: SpeechBank,
    takes: Sequence[Take] = (),
    minutes: float | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> Tuned:
    """A run that was stopped goes on from its last checkpoint."""
    untuned = subject.table(base)
    speech = _own_speech(takes, base, subject) if takes else None
    batches, plan = mixture(subject, base, bank, speech)
    effort = minutes / _usual_minutes(base, plan) if minutes else 1
    count, effort = max(round(plan.batches * effort), 4), min(effort, 1)
    senones = min(_GENERAL_SHARE * base.info["senones"] + 2 * plan.pairs, base.info["senones"])
    most_bytes = _size(subject, base) - _CALIBRATION_BYTES

    def fits(model: Model) -> bool:
        return _size(subject, model) <= most_bytes

    own = speech and hashlib.sha256(speech.store.read(speech.store.spans).tobytes()).hexdigest()
    work = _work_folder(subject.fingerprint, subject.lists, base.hash, bank.name, own, count)
    if any(work.glob("*.npz")):
        report("Resuming from where an earlier run stopped.")
    with tqdm(None, "Training", count, unit="batch", mininterval=2, smoothing=0.1) as progress:
        retraining = Retraining(batches, count, work, progress, plan.reach)
        model = retraining.retied(base, round(senones) // LANES * LANES, fits)

    trials, intents = Trials(subject, bank), len(subject.automaton.intents)
    if subject.grammar:
        report("Calibrating against talk, and against sentences that are nearly the grammar's.")
        model = with_margins(calibrated(model, base, subject, trials, effort), plan.pairs)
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
