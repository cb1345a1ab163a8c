"""Speaker adaptation of a network, on forced alignments of a user's takes. Its size is kept."""

from dataclasses import replace

import numpy as np

from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.learning.adapting.tuning import fine_tune
from harklet_host.learning.arrays import States
from harklet_host.learning.bank.passages import Passage
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.network.training import Schedule
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.personal.voices import Aligned, aligned_takes, speech_of
from harklet_host.learning.scenes.batches import Batches, Voice
from harklet_host.learning.scenes.maker import Conditions, Surroundings
from harklet_host.learning.tuning.retraining import with_network
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import read_network
from harklet_host.model.units import Units, english_units, in_english

_CHUNK_STEPS = 64
_CONDITIONS = Conditions(room=0.3, talker=0, noises=(0.85, 0), noise_db=(10, 25, 50), chime=0)
_UNALTERED = 0.25  # of the chunks
# Short takes are heard for the most epochs. Longer ones fill the usual batches, and very long
# ones are heard for the fewest epochs, up to the most batches.
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 24
_USUAL_BATCHES, _MOST_BATCHES = 100, 300
_RATE, _RATE_WITH_BANK = 0.004, 0.0024  # with which it takes twice the batches
_COUNTED_CHUNKS = 400
_MMI = 0.7  # cross-entropy alone would undo what MMI taught the shipped network
_FEW_WORDS = 60  # different ones, up to which the regularisers hold in full
_BANK_SHARE = 0.3  # of the speech, so that words which the takes lack are not forgotten


class NetworkAdapter:
    """Aligns the takes once, and then adapts the model to any part of them."""

    def __init__(self, model: Model, takes: list[Take], bank: SpeechBank | None = None) -> None:
        units = model.units
        self._model, self._bank = model, None if units.own_words else bank
        found = aligned_takes(takes, model, Pronouncer({}, units))
        self._aligned = dict(zip(takes, found, strict=True))

    def misfits(self) -> dict[Take, float]:
        """Nats for each step of speech, by which other sounds fit a take better than its text."""
        return {take: own.misfit if own else np.inf for take, own in self._aligned.items()}

    def adapt(self, takes: list[Take]) -> Model:
        own, units = list(filter(None, map(self._aligned.get, takes))), self._model.units
        states = np.concatenate([each.states for each in own])
        voices, count = [_voice(own, states, units)], _batch_count(len(states))
        if bank := self._bank:
            share = _BANK_SHARE / (1 - _BANK_SHARE)
            voices.append(Voice(bank.taught.store, bank.taught.bank.speak, share, running=True))
        batches = Batches(
            voices,
            bank.surroundings if bank else Surroundings(),
            _CONDITIONS,
            shapes=[(LANES, _CHUNK_STEPS)],
            unaltered=_UNALTERED,
        )
        if bank:
            states, count = batches.states(_COUNTED_CHUNKS), 2 * count
        # Muon takes full steps in every direction, and a few takes leave most of them to chance.
        schedule = Schedule(
            count, _RATE_WITH_BANK if bank else _RATE, falling=0.5, mmi=_MMI, muon=False
        )
        regularisation = min(_FEW_WORDS / len({word for take in takes for word in take.words}), 1)
        network = read_network(self._model.sections)
        tuned = fine_tune(network, units, states, batches(0), schedule, regularisation)
        return with_network(self._model, tuned, units)


def _voice(takes: list[Aligned], states: States, units: Units) -> Voice:
    """`states` are all the takes'. A bank's must be English, so own ones are put back after."""
    english = _english_states(units)
    speech = speech_of([replace(take, states=english[take.states]) for take in takes], {1.0: 1.0})

    def speak(rng: np.random.Generator) -> Passage:
        passage = speech.bank.speak(rng)
        return replace(passage, states=states[passage.steps])

    return Voice(speech.store, speak, running=True)


def _english_states(units: Units) -> States:
    """For each state, the English one that it is, or began as."""
    english = english_units(units).phones
    phones = [english.index(phone) for phone in in_english(units.phones)]
    states = np.arange(2 * len(english) ** 2, dtype=np.uint16).reshape(2, len(english), -1)
    return states[:, phones][:, :, phones].ravel()


def _batch_count(steps: int) -> int:
    epoch = steps / (LANES * _CHUNK_STEPS)
    count = np.clip(_USUAL_BATCHES, _FEWEST_EPOCHS * epoch, _MOST_EPOCHS * epoch)
    return int(min(np.ceil(count), _MOST_BATCHES))
