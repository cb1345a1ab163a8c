"""Teaches a network a user's words from end to end: sounds, mixture, training and trials."""

from dataclasses import replace

from tqdm import tqdm

from harklet_host.compiler.profiles import Profile
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.own_words.material import material_of
from harklet_host.learning.own_words.mixture import mixture
from harklet_host.learning.own_words.own_units import OwnUnits
from harklet_host.learning.own_words.trials import Trials
from harklet_host.learning.personal.outlook import Trained
from harklet_host.learning.personal.takes import Report, Take
from harklet_host.learning.personal.vocabulary import checked_counts
from harklet_host.learning.tuning.retraining import Retraining
from harklet_host.model.acoustic import Model

BATCHES = 450  # more make it hear other words as the user's
_RATE, _REACH = 6e-3, 0.85
_ADDED_BYTES = 20_000  # to a table: the own senones, their ties, and a small graph


def has_room(profile: Profile, base: Model) -> bool:
    return base.size_bytes + _ADDED_BYTES <= profile.max_table_bytes


def teach(
    takes: list[Take], base: Model, bank: SpeechBank, report: Report = lambda line: None
) -> Trained:
    """`base` is an English network, and the result still hears English."""
    checked_counts(takes, report)
    material = material_of(takes, report)
    own = OwnUnits.of(base.units, {word: sound.phones for word, sound in material.sounds.items()})
    with tqdm(None, "Training", BATCHES, unit="batch", leave=False, disable=None) as progress:
        retraining = Retraining(
            mixture(material, own, bank), BATCHES, None, progress, _REACH, _RATE * material.breadth
        )
        model = retraining.trained(base, own.units, own.shares(base.info["senones"]))
    return Trials(material, own, bank).judged(replace(model, tuned_to=""))
