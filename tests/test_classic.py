"""The classic scorer: its algorithms against brute force, and its kernels against numpy."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import own_words
import stages
from harklet import portable
from harklet.kernels.classic import HEIGHT, TALLEST
from harklet.scorers.classic import Scorer
from harklet.table import TableError, table_format
from harklet_host import api, audio
from harklet_host.bench.machine import Machine
from harklet_host.compiler import grammar, profiles
from harklet_host.compiler.building import table_for
from harklet_host.learning import lloyd
from harklet_host.learning.alignment import SKIP_NATS
from harklet_host.learning.classic import baum_welch, cepstra, codebooks, hmm, learner, mce
from harklet_host.learning.classic.baum_welch import Example
from harklet_host.learning.classic.clips import Clip
from harklet_host.learning.classic.scorer import BACKGROUND, SILENCES, Classic
from harklet_host.learning.personal.extraction import Extractor
from harklet_host.learning.personal.takes import Take
from harklet_host.model.packing_frontend import frontend_sections

seeds = st.integers(0, 1 << 30)
ONE, OTHER = range(SILENCES, SILENCES + 4), range(SILENCES + 4, SILENCES + 6)


def brute_force(model, likelihoods):
    moves = model.loops * np.outer(model.leave, model.enter)
    moves[tuple(model.arcs.T)] += model.weights
    total, posteriors = 0, np.zeros_like(likelihoods)
    for path in map(np.array, itertools.product(range(len(moves)), repeat=len(likelihoods))):
        heard = np.arange(len(path)), model.senones[path]
        weight = model.enter[path[0]] * moves[path[:-1], path[1:]].prod() * model.leave[path[-1]]
        weight *= likelihoods[heard].prod()
        total += weight
        posteriors[heard] += weight
    return total, posteriors


@settings(max_examples=12)
@given(seed=seeds, steps=st.integers(2, 4), loops=st.booleans())
def test_the_forward_algorithm_equals_the_sum_over_every_path(seed, steps, loops):
    words = [range(1, 3), range(3, 5)]
    model = hmm.word_loop(words, [5]) if loops else hmm.sentence(words)
    likelihoods = np.random.default_rng(seed).random((steps, 6))
    total, posteriors = brute_force(model, likelihoods)
    log_total, found = hmm.forward_backward(model, likelihoods)
    assert np.exp(log_total) == pytest.approx(total)
    assert found == pytest.approx(posteriors / total)


def test_a_word_of_two_phones_needs_two_steps_and_pays_for_its_skips():
    word = hmm.sentence([range(1, 5)])
    assert hmm.forward_backward(word, np.ones((1, 5)))[0] == -np.inf
    assert hmm.forward_backward(word, np.ones((2, 5)))[0] == pytest.approx(-2 * SKIP_NATS)


def random_problem(seed):
    random = np.random.default_rng(seed)
    sentences = [hmm.sentence(words) for words in ([ONE], [OTHER], [OTHER, ONE])] * 3
    examples = [Example(random.integers(0, 16, (12, 3)), said) for said in sentences]
    return examples, baum_welch.to_scores(baum_welch.maximise(random.random((3, 16, OTHER.stop))))


@settings(max_examples=20)
@given(seed=seeds)
def test_baum_welch_never_lowers_the_likelihood(seed):
    examples, scores = random_problem(seed)
    likelihoods = []
    for _ in range(8):
        likelihood, counts = baum_welch.expect(examples, scores)
        scores = baum_welch.to_scores(baum_welch.maximise(counts))
        likelihoods.append(likelihood)
    assert np.all(np.diff(likelihoods) > -1e-6)
    assert likelihoods[-1] > likelihoods[0] + 1


def test_the_error_falls_as_its_gradient_says_and_refinement_lowers_it():
    examples, scores = random_problem(1)
    competitors = hmm.word_loop([ONE, OTHER])
    nudge = np.random.default_rng(0).normal(0, 1e-6, scores.shape)
    loss, descent = mce.error(examples[0], scores, competitors)
    fall = loss - mce.error(examples[0], scores + nudge, competitors)[0]
    assert fall == pytest.approx(
        np.sum(baum_welch.accumulate(examples[0].codes, descent) * nudge), 1e-3
    )

    refined = mce.train_mce(examples * 8, scores, competitors, np.eye(16))
    before, after = (
        sum(mce.error(example, numbers, competitors)[0] for example in examples)
        for numbers in (scores, refined)
    )
    assert after < before


@settings(max_examples=20)
@given(seed=seeds)
def test_lloyds_algorithm_never_raises_the_distortion(seed):
    points = np.random.default_rng(seed).normal(0, 30, (200, 2))
    centres, distortions = points[:8], []
    for _ in range(6):
        distortions.append(np.sum((points - centres[lloyd.nearest(points, centres)]) ** 2))
        centres = lloyd.recentre(points, centres, inertia=1e-6)
    assert np.all(np.diff(distortions) < 1e-3) and distortions[-1] < distortions[0]


def defined_costs(classic, features):
    features = (features + 128).astype(np.uint8)
    levels = features[:, 32::33].sum(axis=1, dtype=int) * 341
    room = levels[0]
    for step, level in zip(features, levels, strict=True):
        room += min((level - room) // 2, 512)
        step[HEIGHT::33] = 128 + np.clip((level - room) // 1024, 0, TALLEST)
    vectors = cepstra.describe(features, classic.basis)
    codes = codebooks.quantise(vectors, classic.codebooks)
    totals = np.rint(8 * classic.scores[np.arange(codes.shape[1]), codes].sum(axis=1))
    costs = np.minimum(totals.max(axis=1, keepdims=True) - totals, 255)
    costs[:, 0] = costs[:, :SILENCES].min(axis=1)
    return costs


def sections_of(model):
    return [section for section in model.sections if section[0] == table_format.CLASSIC]


@pytest.mark.parametrize("arch", [None, "armv6m", "xtensawin"])
@pytest.mark.parametrize("extreme", [False, True])
def test_the_firmware_gives_the_costs_that_training_defines(arch, extreme):
    model, features = own_words.model(), stages.random_features(3, 10, extreme)
    platform = Machine(arch) if arch else portable
    scorer = platform.module("scorers.classic").Scorer if arch else Scorer
    costs = stages.costs(platform, scorer, sections_of(model), model.info["senones"], features)
    assert np.array_equal(costs[1:], defined_costs(Classic.from_model(model), features)[:-1])
    assert costs.any()


@pytest.mark.parametrize("gain", [1, 30])
def test_a_rooms_noise_has_no_height_before_or_after_a_louder_sound(gain):
    loudness = np.repeat([1, 10, 1], [8000, 4800, 8000])
    sound = audio.to_samples(np.random.default_rng(0).normal(0, 20 * gain * loudness))
    heard = Extractor(frontend_sections(), classic=True).extract(
        Take("", (), sound, 16000, slice(0, 0))
    )
    decibels = (heard.features[:, HEIGHT] - 128) * 3 / 8
    assert decibels[8:16].max() < 4 and decibels[30:42].max() < 2
    assert decibels[19:25] == pytest.approx(20, abs=3)


def test_a_model_is_read_back_as_it_was_written():
    model = own_words.model()
    again = Classic.from_model(model).to_model(model.info["calibration"])
    assert (again.hash, again.units.lexicon) == (model.hash, model.units.lexicon)


@pytest.mark.parametrize("index", [0, 1, 2, -1])
def test_a_section_of_the_wrong_size_is_refused(index):
    model = own_words.model()
    sections = sections_of(model)
    assert stages.load(sections, model.info["senones"])
    sections[index] = (table_format.CLASSIC, sections[index][1][:-1])
    with pytest.raises(TableError, match="its model"):
        stages.load(sections, model.info["senones"])


@pytest.mark.parametrize("steps", [12, 17, 40])
def test_ten_words_of_any_length_fit_every_board(steps):
    random = np.random.default_rng(0)
    words = [f"command{letter}" for letter in "abcdefghij"]
    takes = [Take("", (word,), np.zeros(0, "i2"), 16000, slice(0, 480 * steps)) for word in words]
    clips = [
        Clip(random.integers(0, 256, (steps + 8, 16, 2), "u1"), slice(4, steps + 4), take, False)
        for take in [*takes, None]
    ]
    classic = learner.Learner(clips, cepstra.make_basis(telephone=False)).learn(())
    assert min(span.start for span in classic.vocabulary.values()) == BACKGROUND.stop
    model = classic.to_model(own_words.model().info["calibration"])
    loaded = grammar.loads(f"public <w> = ({' | '.join(words)}) {{word}};", "w", as_written=True)
    for name in profiles.names():
        assert table_for(loaded, model, profiles.load(name)) == api.compile_grammar(loaded, model)
