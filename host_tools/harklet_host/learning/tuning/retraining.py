"""Trains a model's network on a new mixture of speech, with senones that are tied for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from harklet.table.table_format import NETWORK
from harklet_host.compiler.refusals.sounds import Sounds
from harklet_host.learning import tying
from harklet_host.learning.alignment import senone_map
from harklet_host.learning.arrays import Floats, States
from harklet_host.learning.network.floating import FloatNetwork
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.network.objective import Objective
from harklet_host.learning.network.quantised import QuantisedNetwork
from harklet_host.learning.network.quantising import quantise
from harklet_host.learning.network.teacher import Teacher
from harklet_host.learning.network.training import Schedule, train
from harklet_host.learning.scenes.batches import Batches
from harklet_host.model.acoustic import Model
from harklet_host.model.network import Dense, Network
from harklet_host.model.packing_network import network_sections, read_network
from harklet_host.model.units import Units

# The rate falls with the root of a longer run's length: the further the weights move, the more
# they learn of what only spliced speech has.
_RATE, _AT_BATCHES = 1.5e-3, 2000
_QUANTISING_RATE = 6e-4
_QUANTISING_SHARE = 0.3  # of the batches
_MMI = 0.7
_FEWEST_SENONES = 96
_TYING_BATCHES = 30
_COUNTED_PASSAGES = 3000


@dataclass(frozen=True)
class Retraining:
    """`work` is a folder for checkpoints.

    The result lies `reach` of the way from the first weights to the trained ones. On real speech
    that mean does better than either (weight-space ensembling).
    """

    batches: Batches
    count: int
    work: Path | None = None
    progress: "tqdm[Any] | None" = None
    reach: float = 0.55
    rate: float = _RATE

    def retied(self, model: Model, senones: int, fits: Callable[[Model], bool]) -> Model:
        """With that many senones, or as many fewer as it takes for the model to fit."""
        network = _floating(model)
        examples = min(_TYING_BATCHES, self.count // 10 + 2)
        heard = tying.confusions(network, model.units, islice(self.batches(0), examples))
        trees = tying.Trees(heard)
        distances = Sounds.of(model).between_phones.astype(float).round(3).tolist()
        for count in range(senones, _FEWEST_SENONES - 1, -LANES):
            units = replace(trees.cut(count), learned=model.units.learned, distances=distances)
            if fits(_resized(model, units, count)):
                break
        shares = _shares(units, model.units, self._states, len(network.log_prior))
        return self.trained(model, units, shares)

    def trained(self, model: Model, units: Units, shares: Floats) -> Model:
        """`shares` is (new senones, old senones): what each of the `units` starts as a mean of."""
        objective, network = Objective(units, self._states), _floating(model)
        last, parameters = network.last, network.parameters
        parameters["bias", last] -= network.prior_offsets()
        network.log_prior = objective.log_prior
        parameters["weight", last] = shares @ parameters["weight", last]
        parameters["bias", last] = shares @ parameters["bias", last] + network.prior_offsets()

        first = {key: values.copy() for key, values in parameters.items()}
        rounding = max(round(self.count * _QUANTISING_SHARE), 1)
        rate = self.rate * min(_AT_BATCHES / self.count, 1) ** 0.5
        schedule = Schedule(max(self.count - rounding, 1), rate, 0.9, _MMI, decay=0.03, seed=1)
        train(network, objective, self.batches, schedule, self._kept("float"), self.progress)
        for key, values in parameters.items():
            values += (1 - self.reach) * (first[key] - values)
        schedule = Schedule(rounding, _QUANTISING_RATE, 1, decay=0, seed=2)
        kept = self._kept("rounded"), self.progress
        integers = quantise(network, Teacher(network), self.batches, schedule, *kept)
        return with_network(model, integers, units)

    def _kept(self, name: str) -> Path | None:
        return self.work / f"{name}.npz" if self.work else None

    @cached_property
    def _states(self) -> States:
        return self.batches.states(min(_COUNTED_PASSAGES, 20 * self.count))


def with_network(model: Model, network: Network, units: Units) -> Model:
    sections = [section for section in model.sections if section[0] != NETWORK]
    info = model.info | {"senones": len(network.last.biases)}
    return replace(model, info=info, sections=sections + network_sections(network), units=units)


def _floating(model: Model) -> FloatNetwork:
    return QuantisedNetwork.of(read_network(model.sections)).network


def _resized(model: Model, units: Units, senones: int) -> Model:
    """Of the size that it will have once trained, but deaf."""
    network = read_network(model.sections)
    last = network.last
    rows = last.indices[:senones], last.scales[:senones], last.biases[:senones]
    return with_network(model, replace(network, last=Dense(*rows, last.shift)), units)


def _shares(new: Units, old: Units, states: States, old_count: int) -> Floats:
    counts = np.bincount(states, minlength=len(senone_map(new))) + 0.01
    shares = np.zeros((int(senone_map(new).max()) + 1, old_count))
    np.add.at(shares, (senone_map(new), senone_map(old)), counts)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)
