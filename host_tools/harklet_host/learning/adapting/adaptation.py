"""Speaker adaptation of a network, on forced alignments of a user's takes. Its size is kept."""

from dataclasses import replace

import numpy as np

from harklet.table.table_format import NETWORK
from harklet_host import audio
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.learning.adapting.tuning import fine_tune
from harklet_host.learning.alignment import align, transcript
from harklet_host.learning.arrays import States
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.store import Store
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.network.quantised import QuantisedNetwork
from harklet_host.learning.network.training import Schedule
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.batches import Batches, Voice
from harklet_host.learning.scenes.features import features, mel_powers
from harklet_host.learning.scenes.maker import Conditions, Surroundings
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import network_sections, read_network

_CHUNK_STEPS = 64
_CONDITIONS = Conditions(room=0.3, talker=0, noises=(0.85, 0), noise_db=(10, 25, 50), chime=0)
_UNALTERED = 0.25  # of the chunks
# Short takes are heard for the most epochs. Longer ones fill the usual batches, and very long
# ones are heard for the fewest epochs, up to the most batches.
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 24
_USUAL_BATCHES, _MOST_BATCHES = 100, 300
_RATE = 0.004
_MMI = 0.7  # cross-entropy alone would undo what MMI taught the shipped network
_FEW_WORDS = 60  # different ones, up to which the regularisers hold in full


class NetworkAdapter:
    """Aligns the takes once, and then adapts the model to any part of them."""

    def __init__(self, model: Model, takes: list[Take]) -> None:
        self._model, self._network = model, read_network(model.sections)
        self._store = Store.of([audio.resample(own.samples, own.rate, audio.RATE) for own in takes])
        self._numbers = {take: number for number, take in enumerate(takes)}
        self._states: States = np.zeros(self._store.spans[-1][1], np.uint16)
        self._misfits = dict.fromkeys(takes, np.inf)
        scorer, pronounce = QuantisedNetwork.of(self._network), Pronouncer({}, model.units)
        for take, number in self._numbers.items():
            scores = scorer.scores(features(mel_powers(self._store[number])))
            ways = [[phones for phones, _ in pronounce(word)] for word in take.words]
            if path := align(scores, transcript(ways, model.units.phones), model.units):
                self._states[slice(*self._store.spans[number])] = path.states
                lost = float(scores.max(axis=1).sum() - path.score)
                self._misfits[take] = lost / take.steps

    def misfits(self) -> dict[Take, float]:
        """Nats for each step of speech, by which other sounds fit a take better than its text."""
        return self._misfits

    def adapt(self, takes: list[Take]) -> Model:
        bank = self._bank([take for take in takes if np.isfinite(self._misfits[take])])
        states = bank.spoken_states()
        batches = Batches(
            [Voice(self._store, bank.speak, running=True)],
            Surroundings(),
            _CONDITIONS,
            shapes=[(LANES, _CHUNK_STEPS)],
            unaltered=_UNALTERED,
        )
        # Muon takes full steps in every direction, and a few takes leave most of them to chance.
        schedule = Schedule(_batch_count(len(states)), _RATE, falling=0.5, mmi=_MMI, muon=False)
        regularisation = min(_FEW_WORDS / len({word for take in takes for word in take.words}), 1)
        units = self._model.units
        tuned = fine_tune(self._network, units, states, batches(0), schedule, regularisation)
        sections = [section for section in self._model.sections if section[0] != NETWORK]
        return replace(self._model, sections=sections + network_sections(tuned))

    def _bank(self, takes: list[Take]) -> Bank:
        numbers = [self._numbers[take] for take in takes]
        firsts, ends = np.array(self._store.spans)[numbers].T
        powers = [loudest_power(self._store[number].astype(np.float32)) + 1 for number in numbers]
        return Bank(
            self._states,
            envelopes=np.zeros((len(self._states), 0), np.uint8),  # only splicing needs them
            firsts=firsts,
            ends=ends,
            gains=np.array(powers, np.float32) ** -0.5,
            weights=np.ones(len(takes), np.float32),
            speakers=np.zeros(len(takes), np.int64),
        )


def _batch_count(steps: int) -> int:
    epoch = steps / (LANES * _CHUNK_STEPS)
    count = np.clip(_USUAL_BATCHES, _FEWEST_EPOCHS * epoch, _MOST_EPOCHS * epoch)
    return int(min(np.ceil(count), _MOST_BATCHES))
