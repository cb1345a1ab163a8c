"""From transcripts alone to good alignments and tied senones, by rounds of small networks."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning import tying
from harklet_host.learning.alignment import monophones
from harklet_host.learning.arrays import load_arrays, save_arrays
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank_making import align_all
from harklet_host.learning.network.floating import FloatNetwork, Shape
from harklet_host.learning.network.objective import Objective
from harklet_host.learning.network.training import Schedule, train
from harklet_host.learning.scenes.batches import BATCH_STEPS, Batches
from harklet_host.learning.scenes.maker import NEAR, Conditions
from harklet_host.learning.shipped import flat_start
from harklet_host.learning.shipped.material import Material
from harklet_host.learning.shipped.recipe import Recipe
from harklet_host.model.units import Units

# Few blocks, so that it cannot hear a phone far from where it is.
_ALIGNER = Shape(channels=128, delays=[2, 1, 1, 1], narrow=64)
_ALIGNER_SENONES = 400
_FEWEST_BATCHES, _MOST_BATCHES = 12, 600  # to tie senones by


def _kept_bank(path: Path, make: Callable[[], Bank]) -> Bank:
    if not path.exists():
        make().save(path)
    return Bank.load(path)


def _kept_units(path: Path, make: Callable[[], Units]) -> Units:
    if not path.exists():
        units = make()
        save_arrays(path, {"first": units.first, "second": units.second})
    return Units(PHONES, **load_arrays(path))


def _tie(
    network: FloatNetwork, scored: Units, source: Callable[[], Batches], count: int, senones: int
) -> Units:
    """By what `network` takes each state for, in that many batches."""
    return tying.Trees(tying.confusions(network, scored, islice(source()(0), count))).cut(senones)


def _flat_start(material: Material) -> Bank:
    store = material.store
    short = sorted(material.sample(6000), key=lambda recording: len(store[recording.number]))
    scorer = flat_start.flat_start(store, short[len(short) // 6 : len(short) * 3 // 4])
    return align_all(store, material.sample(10_000), scorer, monophones(), keep=0.8)


def bootstrap(material: Material, recipe: Recipe, work: Path) -> tuple[Bank, Units]:
    """Only the last round aligns all the speech. Recipes of one base share all but its senones."""
    bank = _kept_bank(work / "flat-bank.npz", partial(_flat_start, material))
    units = monophones()
    for number, batches in enumerate(recipe.aligner_batches, 1):
        name, last = f"aligner{number}", number == len(recipe.aligner_batches)
        objective = Objective(units, bank.spoken_states())
        network = FloatNetwork.fresh(_ALIGNER, objective.log_prior)
        source = material.batches(bank, NEAR)
        train(network, objective, source, Schedule(batches), work / f"{name}.npz")
        speech = material.speech if last else material.sample(12_000 * number)
        scorer, keep = partial(network.scores, weights=network.weights()), 0.97 if last else 0.9
        align = partial(align_all, material.store, speech, scorer, units, keep)
        bank = _kept_bank(work / f"{name}-bank.npz", align)
        # The last round's senones are tied by their confusions in the scenes that they will hear.
        senones = recipe.senones if last else min(recipe.senones, _ALIGNER_SENONES)
        conditions, spliced = (Conditions(), recipe.spliced) if last else (NEAR, {})
        scenes = partial(material.batches, bank, conditions, spliced)
        count = (bank.ends - bank.firsts).sum() // BATCH_STEPS // (2 if last else 4)
        tie = partial(_tie, network, units, scenes, np.clip(count, _FEWEST_BATCHES, _MOST_BATCHES))
        units = _kept_units(work / f"{name}-{senones}-senones.npz", partial(tie, senones))
    return bank, units
