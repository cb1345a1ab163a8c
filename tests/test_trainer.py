"""The one network trainer: its gradients, its objective, and the integers that it ends with."""

import importlib
import itertools
import os

import numpy as np
import pytest

from harklet_host import audio
from harklet_host.learning import alignment
from harklet_host.learning.network import sequence
from harklet_host.learning.network.floating import INPUT_SCALE, MOST_HALVINGS, FloatNetwork, Shape
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.network.objective import Objective, Target
from harklet_host.learning.network.passes import FILTER_RATE
from harklet_host.learning.network.quantising import Quantising
from harklet_host.learning.network.training import Batch, Schedule, train
from harklet_host.learning.scenes.features import INPUTS, features, mel_powers
from harklet_host.model.network import SCORE_WEIGHT
from harklet_host.model.packing_network import network_sections
from harklet_host.model.units import Units

PHONES = ("SIL", "a", "b")
UNITS = Units(
    PHONES,
    np.array([[0, 0, 0], [1, 2, 3], [4, 5, 6]], np.uint16),
    np.array([[0, 0, 0], [7, 8, 9], [10, 11, 12]], np.uint16),
)
SENONES = alignment.senone_map(UNITS)
STATES = np.array([0, 0, 3, 3, 14, 7, 7, 7, 15, 0, 0, 0], np.uint16)
TARGET = Target(STATES, np.arange(13, dtype=np.float32), np.ones(12, bool))


def random_floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def test_the_gradients_are_those_of_autograd():
    torch = (importlib.import_module if os.environ.get("CI") else pytest.importorskip)("torch")
    import autograd_network

    network = FloatNetwork.fresh(Shape(32, [2, 0, 1], 16), np.zeros(48, np.float32))
    network.ceilings[:] = 0.8
    for (kind, layer), values in network.parameters.items():
        values += 0.05 * random_floats(*values.shape, seed=layer + len(kind))
    heard, gradient = 20 * random_floats(3, 17, INPUTS), random_floats(3, 17, 48)
    leaves = {key: torch.tensor(own, requires_grad=True) for key, own in network.parameters.items()}
    weights = leaves | {("weight", 0): leaves["weight", 0] * float(INPUT_SCALE)}
    for layer in network.filtered:
        rows = leaves["filter", layer]
        rates = 2 ** -((3 * rows[FILTER_RATE]).sigmoid() * MOST_HALVINGS)
        weights["filter", layer] = torch.vstack([rows[:FILTER_RATE], rates])
    plain = autograd_network.logits(weights, network.delays, [0.8] * 4, torch.tensor(heard))
    plain.backward(torch.tensor(gradient))

    assert network.forward(heard) == pytest.approx(plain.detach().numpy(), abs=1e-4)
    for key, found in network.backward(gradient).items():
        assert found == pytest.approx(leaves[key].grad.numpy(), abs=2e-4, rel=1e-3), key


def test_no_sound_can_make_the_blocks_run_away():
    network = FloatNetwork.fresh(Shape(16, [1, 0, 0], 16), np.zeros(16, np.float32))
    heard = 20 * random_floats(2, 40, INPUTS)
    usual = np.abs(network.forward(heard)).max()
    assert np.abs(network.forward(1e4 * heard)).max() < 100 * usual


def test_the_firmware_computes_what_quantising_trains(shared):
    from harklet import portable
    from harklet.scorers.network import Scorer
    from stages import costs

    heard = features(mel_powers(audio.read(shared / "speech/orders/0075d273.flac")))
    network = FloatNetwork.fresh(Shape(32, [1, 2, 0], 16), random_floats(48))
    network.parameters["weight", network.last] *= 3  # so that scores differ by more than rounding
    quantised = Quantising(network, heard[None], batches=1)
    sections = network_sections(quantised.integers())
    scores = (quantised.forward(heard[None])[0] - network.prior_offsets()) * 8 * SCORE_WEIGHT
    found = costs(portable, Scorer, sections, 48, heard.astype(int))
    difference = found - (scores.max(axis=1, keepdims=True) - scores)
    assert found.std() > 3 and np.abs(difference).mean() < 0.6


def test_training_learns_and_a_finished_run_is_read_back(tmp_path):
    objective = Objective(UNITS, STATES)
    heard = np.tile(20 * random_floats(18, INPUTS)[STATES], (LANES, 1, 1))
    trained, read_back = (FloatNetwork.fresh(Shape(16, [1], 16), objective.log_prior) for _ in "12")
    schedule, checkpoint = Schedule(80, 3e-2, mmi=0.5), tmp_path / "run.npz"
    batch = Batch(heard, [TARGET] * LANES)
    train(trained, objective, lambda seed: itertools.repeat(batch), schedule, checkpoint)
    train(read_back, objective, lambda seed: iter(()), schedule, checkpoint)
    best = read_back.scores(heard[0]).argmax(axis=1)
    assert {*SENONES[[0, 3, 7]]} <= set(best) <= set(SENONES[STATES])
    assert np.array_equal(trained.scores(heard[0]), read_back.scores(heard[0]))


def paths(phones, steps):
    """Every string of states for those phones between silences, with its count of skips."""
    order = [(0, True)]
    for before, phone, after in zip([0, *phones], phones, [*phones[1:], 0], strict=False):
        order += [(phone * 3 + before, False), (9 + phone * 3 + after, True)]
    order.append((0, True))
    for cuts in itertools.combinations_with_replacement(range(steps + 1), len(order) - 1):
        spans = np.diff([0, *cuts, steps])
        if all(span or optional for span, (_, optional) in zip(spans, order, strict=True)):
            yield np.repeat([state for state, _ in order], spans), int((spans[1:-1] == 0).sum())


@pytest.mark.parametrize("seed", range(8))
def test_the_aligner_finds_the_best_of_all_paths(seed):
    scores = 2 * random_floats(6, 13, seed=seed)
    best = max(
        scores[np.arange(6), SENONES[states]].sum() - skips * alignment.SKIP_NATS
        for phones in ([1, 2], [2, 1, 1])
        for states, skips in paths(phones, 6)
    )
    said = alignment.transcript([[("a", "b"), ("b", "a", "a")]], PHONES)
    assert alignment.align(scores, said, UNITS).score == pytest.approx(best, abs=1e-4)
    assert alignment.align(scores[:1], said, UNITS) is None


def gradient_at(logits, objective, targets=(TARGET,) * LANES):
    gradient = logits.copy()
    objective.descend(gradient, targets, 0.7)
    return gradient


def test_a_chunk_that_no_path_fits_is_left_out_and_spoils_no_other():
    objective, logits = Objective(UNITS, STATES), random_floats(LANES, 12, 16)
    crammed = Target(np.tile(STATES, 9), np.linspace(0, 12, 109, dtype=np.float32), TARGET.taught)
    right = gradient_at(logits, objective)
    assert right[0].any() and right.sum(axis=2) == pytest.approx(0, abs=1e-3)
    right[0] = 0
    assert np.array_equal(gradient_at(logits, objective, [crammed] + [TARGET] * 15), right)


def test_nothing_is_learned_from_a_step_that_is_not_taught():
    objective, logits = Objective(UNITS, STATES), random_floats(LANES, 14, 16)
    targets = [Target(STATES, TARGET.edges, np.arange(12) < 10)] * LANES
    before = gradient_at(logits, objective, targets)
    logits[:, 12:] = 9 * random_floats(LANES, 2, 16, seed=1)
    assert before[:, 2:12].any(axis=2).all() and not before[:, 12:].any()
    assert np.array_equal(gradient_at(logits, objective, targets), before)


def test_a_network_that_is_right_and_certain_is_pushed_no_further():
    # The denominator lacks a join that these never hold, so it cannot take the true path.
    objective = Objective(UNITS, np.tile(np.array([0, 3, 12], np.uint16), 100_000))
    certain = np.tile(100 * np.eye(16, dtype=np.float32)[SENONES[STATES]], (LANES, 1, 1))
    assert gradient_at(certain, objective) == pytest.approx(0, abs=1e-3)


def test_both_posteriors_share_out_each_step_and_follow_clear_evidence():
    clear = np.eye(13, dtype=np.float32)[SENONES[STATES]] + 1e-4
    joins, chances = sequence.phone_bigram(STATES, UNITS)
    room = np.empty((len(STATES) + 1, len(joins), 2, LANES), np.float32)
    for likelihoods in clear, np.random.default_rng(0).random(clear.shape, np.float32):
        graph = TARGET.taught, STATES, TARGET.edges, SENONES, 3
        senones, shares = sequence.numerator_posteriors(likelihoods, np.ones(13, "f4"), *graph)
        numerator = np.zeros_like(clear)
        np.add.at(numerator, (np.arange(12)[:, None], senones), shares)
        by_chunk = np.repeat(likelihoods[..., None], LANES, axis=2)
        denominator = np.empty_like(by_chunk)
        sequence.denominator_posteriors(by_chunk, joins, chances, room, denominator)
        for posteriors in numerator, denominator[..., 5]:
            assert posteriors.sum(axis=1) == pytest.approx(1, abs=0.01)
            if likelihoods is clear:
                assert np.abs(posteriors - clear).max() < 0.01
        assert set(np.flatnonzero(numerator.sum(axis=0))) == set(SENONES[STATES])
