"""A user's takes, aligned so that a network can learn from them."""

from collections.abc import Sequence

from harklet_host import audio
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.learning.alignment import transcript
from harklet_host.learning.bank.bank import Speech
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_making import Recording, align_all, scorer_of
from harklet_host.learning.personal.takes import Take
from harklet_host.model.acoustic import Model


def own_speech(takes: Sequence[Take], model: Model, pronouncer: Pronouncer) -> Speech:
    """Of those that hold words."""
    takes = [take for take in takes if take.words]
    store = Store.of([audio.resample(take.samples, take.rate, audio.RATE) for take in takes])
    recordings = []
    for number, take in enumerate(takes):
        ways = [[phones for phones, _ in pronouncer(word)] for word in take.words]
        recordings.append(Recording(number, transcript(ways, model.units.phones), 1, 0))
    return Speech(store, align_all(store, recordings, scorer_of(model), model.units, keep=1))
