"""Fits a network to a voice, by tuning its integers on forced alignments. Its size is kept."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from harklet.table.table_format import NETWORK
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.learning.adapting.twin import Floats, Knob, Twin
from harklet_host.learning.alignment import align, senone_map, transcript
from harklet_host.learning.lanes import LANES
from harklet_host.learning.objective import Objective, States
from harklet_host.learning.personal.hearing import STEP_SECONDS, Ear, Features, Heard
from harklet_host.learning.personal.perturbation import Perturber
from harklet_host.learning.personal.takes import Take
from harklet_host.learning.sequence import LEAST_CHANCE
from harklet_host.model.acoustic import Model
from harklet_host.model.filters import FEATURES
from harklet_host.model.network import PRIOR_WEIGHT, SCORE_WEIGHT, SILENCE_BONUS
from harklet_host.model.packing_network import network_sections, read_network

_STEPS_WANTED = 30_000  # of 30 ms, perturbed copies included
_MOST_COPIES = 8
_RECORDED_SHARE = 0.4  # of the steps that are learned from, beside the copies'
_CHUNK_STEPS = 64
_BATCH_STEPS = LANES * _CHUNK_STEPS
_PASSES = 1.7
_MOST_BATCHES = 600
_RATE = 0.003  # of a knob's unit, for each batch
_WEIGHTS_RATE = 3.0  # times that: a weight must go halfway to another entry to have any effect
_SEQUENCE_SHARE = 0.7  # cross-entropy alone would undo what MMI taught the shipped network
_PRIOR_STEPS = 6000

# Two cautions, which hold in full for takes of this many different words, and less for more.
_FEW_WORDS = 60
_OLD_SHARE = 0.2  # of each target: the old model's own opinion, so that little is forgotten
# Each batch ends with takes played backwards, which must be heard as they were before.
# Without them, a few words said often teach the network to hear any speech as those words.
_NONSENSE_STEPS = 200
_NONSENSE_WEIGHT = 2.0


@dataclass(frozen=True)
class _Example:
    features: Features
    states: States


class NetworkAdapter:
    def __init__(self, model: Model, takes: list[Take]) -> None:
        self._model, self._network = model, read_network(model.sections)
        self._old = self._twin()
        self._ear, self._perturber = Ear(model.sections), Perturber()
        self._pronounce = Pronouncer({}, model.units)
        self._examples: dict[Take, list[_Example]] = {}
        self._misfits = dict.fromkeys(takes, np.inf)
        heard = {take: self._ear.hear(take) for take in takes}
        steps = sum(len(sound.features) for sound in heard.values())
        copies = int(np.clip(_STEPS_WANTED // steps, 1, _MOST_COPIES))
        repeats = round(copies * _RECORDED_SHARE / (1 - _RECORDED_SHARE))
        for take, sound in heard.items():
            if (states := self._align(take, sound)) is not None:
                self._examples[take] = [_Example(sound.features, states)] * repeats
                self._examples[take] += [self._copy(take, states) for _ in range(copies)]

    def misfits(self) -> dict[Take, float]:
        """Nats for each step of speech, by which other sounds fit a take better than its text."""
        return self._misfits

    def adapt(self, takes: list[Take]) -> Model:
        twin = self._twin()
        self._tune(twin, takes)
        sections = [section for section in self._model.sections if section[0] != NETWORK]
        return replace(self._model, sections=sections + network_sections(twin.rounded()))

    def _twin(self) -> Twin:
        return Twin(self._network, self._model.info["senones"])

    def _align(self, take: Take, sound: Heard) -> States | None:
        units, scores = self._model.units, self._old.scores(sound.features)
        ways = [[phones for phones, _ in self._pronounce(word)] for word in take.words]
        if (path := align(scores, transcript(ways, units.phones), units)) is None:
            return None
        speech = max(sound.speech.stop - sound.speech.start, 10)
        self._misfits[take] = float(scores.max(axis=1).sum() - path.score) / speech
        return path.states

    def _copy(self, take: Take, states: States) -> _Example:
        """Noise would spoil an alignment, so a copy has its original's, stretched to fit."""
        altered = self._perturber.altered(take, strength=0.6)
        features = self._ear.hear(altered, self._perturber.earlier_sound(altered)).features
        step = take.rate * STEP_SECONDS
        middles = (np.arange(len(features)) + 0.5) * step - altered.speech.start
        sources = (middles * take.seconds / altered.seconds + take.speech.start) // step
        return _Example(
            features, np.pad(states, 1)[np.clip(sources + 1, 0, len(states) + 1).astype(int)]
        )

    def _tune(self, twin: Twin, takes: list[Take]) -> None:
        """Adam, over the takes' examples joined into one stream."""
        rng, units = np.random.default_rng(0), self._model.units
        examples = [example for take in takes for example in self._examples[take]]
        steps = sum(len(example.states) for example in examples)
        batches = int(np.clip(_PASSES * steps // _BATCH_STEPS, 1, _MOST_BATCHES))
        passes = range(batches * _BATCH_STEPS // steps + 1)
        order = np.concatenate([rng.permutation(len(examples)) for _ in passes])
        features = np.concatenate([examples[index].features for index in order])
        states = np.roll(np.concatenate([examples[index].states for index in order]), twin.delay)
        backwards = features.reshape(-1, FEATURES)[::-1].reshape(features.shape)

        first = slice(_PRIOR_STEPS)
        loss = _Loss(
            Objective(units, [self._examples[take][0].states for take in takes], _CHUNK_STEPS),
            _log_prior(_logits(self._old, features[first]), senone_map(units)[states[first]]),
            min(_FEW_WORDS / len({word for take in takes for word in take.words}), 1),
        )
        knobs = _knobs(twin, features[: 4 * _BATCH_STEPS])
        moments = [np.zeros((2, *knob.value.shape), np.float32) for knob in knobs]
        for done in range(batches):
            span = slice(done * _BATCH_STEPS, (done + 1) * _BATCH_STEPS)
            start = rng.integers(len(backwards) - _NONSENSE_STEPS)
            batch = np.concatenate([features[span], backwards[start : start + _NONSENSE_STEPS]])
            slope = loss.slope(_logits(twin, batch), _logits(self._old, batch), states[span])
            slope[: 2 * twin.delay] = 0  # these lack their past
            twin.backward(slope)
            rate = _RATE * min((done + 1) / 5, 1, 2 * (1 - done / batches))
            for knob, moment in zip(knobs, moments, strict=True):
                _adam_step(knob, moment, rate, done + 1)


def _logits(twin: Twin, features: Features) -> Floats:
    logits = twin.forward(features) / np.float32(SCORE_WEIGHT)
    logits[:, 0] -= SILENCE_BONUS
    return logits


@dataclass(frozen=True)
class _Loss:
    objective: Objective
    log_prior: Floats
    caution: float

    def slope(self, new: Floats, old: Floats, states: States) -> Floats:
        """At the `new` logits. The steps after those of the `states` are of nonsense."""
        said, chunks = len(states), (LANES, _CHUNK_STEPS, -1)
        chances, likelihoods = softmax(new[:said] + self.log_prior, axis=1), softmax(new, axis=1)
        forgetting = chances - softmax(old[:said] + self.log_prior, axis=1)
        drift = likelihoods[said:] - softmax(old[said:], axis=1)
        learning, _ = self.objective.slope(
            chances.reshape(chunks),
            np.maximum(likelihoods[:said], LEAST_CHANCE).reshape(chunks),
            states.reshape(LANES, -1),
            np.ones(LANES),
            _SEQUENCE_SHARE,
        )
        old_share = _OLD_SHARE * self.caution
        slope = (1 - old_share) * learning.reshape(said, -1) + old_share * forgetting
        return np.concatenate([slope, _NONSENSE_WEIGHT * self.caution * drift])


def _log_prior(scores: Floats, labels: States) -> Floats:
    """Offsets with which the old scores give each senone as often as the takes hold it.

    Tuning then has nothing to gain from which sounds the takes happen to hold or to lack.
    """
    counts = np.bincount(labels, minlength=scores.shape[1])
    offsets: Floats = (PRIOR_WEIGHT * np.log(counts + counts.mean() * 0.05)).astype(np.float32)
    for _ in range(6):
        offsets += np.log((counts + 2) / (softmax(scores + offsets, axis=1).sum(axis=0) + 2))
    return offsets


def _knobs(twin: Twin, features: Features) -> list[Knob]:
    """All but the last layer's, which could only learn which senones the takes happen to hold."""
    twin.forward(features)
    knobs = []
    for layer in twin.layers[:-1]:
        layer.biases.unit = layer.outputs.std(axis=0)
        layer.weights.unit *= _WEIGHTS_RATE
        knobs += [layer.weights, layer.scales, layer.biases]
    for taps in twin.filters:
        taps.biases.unit = taps.outputs.std(axis=0)
        knobs += [taps.taps, taps.biases]
    return knobs


def _adam_step(knob: Knob, moments: Floats, rate: float, count: int) -> None:
    mean, square = moments
    mean += max(1 / count, 0.1) * (knob.slope - mean)
    square += max(1 / count, 0.02) * (knob.slope**2 - square)
    knob.value -= rate * knob.unit * mean / np.sqrt(square + 1e-20)
    np.clip(knob.value, knob.low, knob.high, out=knob.value)
