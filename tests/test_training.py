"""The shipped models' training, in a form that takes a minute."""

import importlib
import itertools
import os
import subprocess

import numpy as np
import pytest

from harklet_host import api, audio, resources
from harklet_host.compiler import grammar
from harklet_host.learning import alignment, sequence
from harklet_host.learning.lanes import LANES
from harklet_host.learning.objective import Objective
from harklet_host.learning.shipped import corpora, recipe
from harklet_host.model.acoustic import Model
from harklet_host.model.units import Units

WORDS = ["yes", "no", "left", "seven", "marvin", "house"]
RECIPE = """
noise = "noise"
senones = 96
aligner_batches = [30]
network = { channels = 32, delays = [1, 1], narrow = 32 }
training = { batches = 250, rate = 2e-2, sequence = 0.3 }
tuning = { batches = 20, rate = 2e-3, falling = 1.0 }
[[speech]]
layout = "speech_commands"
folder = "words"
"""
CARRYING_ON = 'start = "old/tiny-float.pt"'
PHONES = ("SIL", "a", "b")
UNITS = Units(
    PHONES,
    np.array([[0, 0, 0], [1, 2, 3], [4, 5, 6]], np.uint16),
    np.array([[0, 0, 0], [7, 8, 9], [10, 11, 12]], np.uint16),
)


@pytest.fixture(scope="module")
def torch():
    torch = (
        importlib.import_module("torch") if os.environ.get("CI") else pytest.importorskip("torch")
    )
    torch.set_num_threads(1)
    return torch


def test_a_recipe_trains_a_model_that_recognises_and_then_resumes(torch, tool, cli, tmp_path):
    def speak(word, voice, stretch, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        setting = f"duration_stretch={stretch}"
        command = [tool("flite"), "-voice", voice, "--setf", setting, "-t", word, "-o", path]
        subprocess.run(command, check=True)
        audio.write(path, np.pad(audio.read(path), 3200))
        return path

    takes = itertools.product(["rms", "slt", "awb"], [0.9, 1.0, 1.2, 1.4])
    for (speaker, take), word in itertools.product(enumerate(takes), WORDS):
        speak(word, *take, tmp_path / f"words/{word}/{speaker}_nohash_0.wav")
    (tmp_path / "noise").mkdir()
    hiss = np.random.default_rng(0).normal(0, 500, 32000).astype(np.int16)
    audio.write(tmp_path / "noise/hiss.wav", hiss)
    (tmp_path / "tiny.toml").write_text(RECIPE)

    def train(name):
        folders = "--corpora", tmp_path, "--work", tmp_path / "work"
        result = cli("train", tmp_path / "tiny.toml", *folders, "-o", tmp_path / name)
        assert result.exit_code == 0, result.output
        return result

    assert "batch" in train("first.model").stderr
    clips = {word: speak(word, "rms", 1.1, tmp_path / f"{word}.wav") for word in WORDS}

    def words_right(name):
        words = grammar.loads(f"public <word> = {' | '.join(WORDS)};", "test")
        table = api.compile_grammar(words, Model.load(tmp_path / name))
        heard = (api.recognize(table, clips[word], sensitivity=1) for word in WORDS)
        return sum([c.text for c in said] == [w] for w, said in zip(WORDS, heard, strict=True))

    assert words_right("first.model") >= 4

    assert "batch" not in train("second.model").stderr
    assert (tmp_path / "first.model").read_bytes() == (tmp_path / "second.model").read_bytes()

    (tmp_path / "work").rename(tmp_path / "old")
    reshaped = RECIPE.replace("250", "60").replace("96", "112").replace("row = 32", "row = 16")
    (tmp_path / "tiny.toml").write_text(CARRYING_ON + reshaped)
    assert "flat start" not in train("third.model").stderr
    assert words_right("third.model") >= 4
    assert Model.load(tmp_path / "third.model").info["senones"] == 112


@pytest.mark.parametrize("name", ["small", "large"])
def test_a_shipped_recipe_can_carry_on_from_its_checkpoint(torch, name):
    from harklet_host.learning.shipped.checkpoint import Checkpoint

    shipped = recipe.Recipe.read(resources.models() / f"{name}.toml")
    earlier = Checkpoint.load(resources.models() / f"{name}.pt")
    assert (earlier.net.shape, len(earlier.net.log_prior)) == (shipped.network, shipped.senones)
    assert np.array_equal(earlier.units.second, Model.load(name).units.second)


def test_a_network_that_is_given_finer_senones_hears_as_it_did(torch):
    from harklet_host.learning.shipped.checkpoint import Checkpoint
    from harklet_host.learning.shipped.net import Net
    from harklet_host.learning.shipped.reshaping import reshaped

    torch.manual_seed(0)
    coarse = Units(PHONES, (UNITS.first + 2) // 3, (UNITS.second + 2) // 3)
    old = Net(recipe.Shape(16, [1, 0], 32), 5)
    features = 20 * torch.randn(2, 40, old.first.in_features)
    states = [np.arange(18, dtype=np.uint16)]
    shape = recipe.Shape(16, [1, 0], 4)
    new = reshaped(Checkpoint(old, coarse), shape, UNITS, states, torch.zeros(13), features)
    before, after = (net.hear(features[0].numpy()) for net in (old, new))
    before = before[:, (np.arange(13) + 2) // 3]
    assert before.std(axis=0).min() > 0.1
    assert after - after[:, :1] == pytest.approx(before - before[:, :1], abs=1e-3)


def test_no_sound_can_make_the_blocks_of_a_network_in_training_run_away(torch):
    from harklet_host.learning.shipped.net import Net

    torch.manual_seed(0)
    net = Net(recipe.Shape(16, [1, 0, 0], 8), 5)
    features = 20 * torch.randn(2, 40, net.first.in_features)
    usual = net(features).abs().max()
    assert net(1e4 * features[:1]).abs().max() < 100 * usual


def test_the_firmware_computes_what_training_tunes(torch, shared):
    from harklet import portable
    from harklet.scorers.network import Scorer
    from harklet_host.learning.shipped import features, spectra
    from harklet_host.learning.shipped.net import Net
    from harklet_host.learning.shipped.quantise import Quantised
    from harklet_host.model.network import SCORE_WEIGHT
    from harklet_host.model.packing_network import network_sections
    from stages import costs

    frames = spectra.spectrum(audio.read(shared / "speech/orders/0075d273.flac").astype(np.float32))
    inputs = features.features(features.bands(frames, np.arange(len(frames))))
    torch.manual_seed(0)
    heard, net = torch.from_numpy(inputs)[None], Net(recipe.Shape(32, [1, 2, 0], 16), 48)
    net.last.weight.data *= 1.2  # for scores that differ by far more than their rounding
    quantised = Quantised(net, heard, batches=1)
    quantised.integers()  # which rounds every weight
    logits = quantised(heard)[0].detach()
    scores = (logits - quantised.net.handicaps()).numpy() * 8 * SCORE_WEIGHT
    found = costs(portable, Scorer, network_sections(quantised.integers()), 48, inputs.astype(int))
    difference = found - (scores.max(axis=1, keepdims=True) - scores)
    assert found.std() > 3 and np.abs(difference).mean() < 0.6


def test_the_fused_block_has_the_slopes_of_plain_torch(torch):
    from harklet_host.learning.shipped.block import Block

    torch.manual_seed(0)
    shapes = (2, 12, 16), (5, 16), (16,), (16,), (16, 16), (16,)
    given = [torch.randn(s) for s in shapes]
    given[3].sigmoid_()
    stream, taps, tap_bias, rates, weight, bias = (each.requires_grad_() for each in given)
    past = torch.nn.functional.pad(stream, (0, 0, 4, 0))
    ages = (torch.arange(12)[:, None] - torch.arange(12))[..., None]
    fading = rates * (1 - rates) ** ages.clamp(min=0) * (ages >= 0)
    memory = torch.einsum("tsc,nsc->ntc", fading, past[:, :12])
    recent = (past[:, 1:].unfold(1, 4, 1) * taps[1:].T).sum(-1)
    active = (memory * taps[0] + recent + tap_bias).clamp(0, 1.5)
    plain = past[:, 2:-2] + active @ weight.T + bias
    fused, slope = Block.apply(*given, 2, 1.5, False), torch.randn(plain.shape)
    pairs = zip(*(torch.autograd.grad(out, given, slope) for out in (plain, fused)), strict=True)
    for expected, found in [(plain, fused), *pairs]:
        assert (found - expected).norm() < 1e-4 * expected.norm()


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
    scores = np.random.default_rng(seed).normal(0, 2, (6, 13)).astype(np.float32)
    senones = alignment.senone_map(UNITS)
    best = max(
        scores[np.arange(6), senones[states]].sum() - skips * alignment.SKIP_NATS
        for phones in ([1, 2], [2, 1, 1])
        for states, skips in paths(phones, 6)
    )
    said = alignment.transcript([[("a", "b"), ("b", "a", "a")]], PHONES)
    assert alignment.align(scores, said, UNITS).score == pytest.approx(best, abs=1e-4)
    assert alignment.align(scores[:1], said, UNITS) is None


def test_a_chunk_that_overflows_is_left_out_and_spoils_no_other():
    states = np.tile(np.array([0, 0, 3, 3, 14, 7, 7, 7, 15, 0, 0, 0], np.uint16), (LANES, 1))
    objective = Objective(UNITS, list(states), states.shape[1])
    sound = np.random.default_rng(0).dirichlet(np.ones(13), states.shape).astype(np.float32)
    spoiled = sound.copy()
    spoiled[2, 5] = np.inf
    right, slope = (
        objective.slope(sound.copy(), each.copy(), states, np.ones(LANES), 0.7)[0]
        for each in (sound, spoiled)
    )
    assert right[2].any() and right.sum(axis=2) == pytest.approx(0, abs=1e-3)
    right[2] = 0
    assert np.array_equal(slope, right)


def test_a_network_that_is_right_and_certain_is_pushed_no_further():
    # The rivals lack a join that their alignments never hold, so they cannot take the true path.
    only_the_first_phone = np.tile(np.array([0, 3, 12], np.uint16), 100_000)
    states = np.tile(np.array([0, 0, 3, 3, 14, 7, 7, 7, 15, 0, 0, 0], np.uint16), (LANES, 1))
    objective = Objective(UNITS, [only_the_first_phone], states.shape[1])
    right = np.eye(13, dtype=np.float32)[alignment.senone_map(UNITS)[states]]
    certain = np.maximum(right, sequence.LEAST_CHANCE)
    slope, true = objective.slope(certain.copy(), certain.copy(), states, np.ones(LANES), 0.7)
    assert true == pytest.approx(right, abs=1e-3)
    assert slope == pytest.approx(0, abs=1e-3)


def test_both_occupancies_share_out_each_step_and_follow_clear_evidence():
    states = np.array([0, 0, 3, 3, 14, 7, 7, 7, 15, 0, 0, 0], np.uint16)
    senones = alignment.senone_map(UNITS)
    clear = np.eye(13, dtype=np.float32)[senones[states]] + 1e-4
    joins, chances = sequence.phone_bigram([states], UNITS)
    room = np.empty((len(states) + 1, len(joins), 2, LANES), np.float32)
    for likelihoods in clear, np.random.default_rng(0).random(clear.shape, np.float32):
        true = sequence.true_occupancy(likelihoods[None], states[None], np.ones(1), senones, 3)[0]
        by_chunk = np.repeat(likelihoods[..., None], LANES, axis=2)
        rivals = sequence.rival_occupancy(by_chunk, joins, chances, room)[..., 5]
        for occupancy in true, rivals:
            assert occupancy.sum(axis=1) == pytest.approx(1, abs=0.01)
            if likelihoods is clear:
                assert np.abs(occupancy - clear).max() < 0.01
        assert set(np.flatnonzero(true.sum(axis=0))) == set(senones[states])


@pytest.mark.parametrize(
    ("layout", "files", "text", "speaker"),
    [
        (
            "librispeech",
            {"x/19/5/19-5.trans.txt": "19-5-0 HI ALL", "x/19/5/19-5-0.flac": ""},
            "HI ALL",
            "19",
        ),
        (
            "common_voice",
            {
                "en/validated.tsv": 'client_id\tpath\tsentence\nab\ta.mp3\t"Hi\nab\tb.mp3\tno',
                "en/clips/a.mp3": "",
            },
            '"Hi',
            "ab",
        ),
        (
            "speechocean",
            {"train/text": "000010011\tHI", "test/text": "", "WAVE/SPEAKER0001/000010011.WAV": ""},
            "HI",
            "0001",
        ),
        (
            "arctic",
            {
                "cmu_us_slt_arctic/etc/txt.done.data": '( a1 "Hi." )',
                "cmu_us_slt_arctic/wav/a1.wav": "",
            },
            "Hi.",
            "slt",
        ),
        (
            "an4",
            {
                "etc/an4_train.fileids": "c/fa/1",
                "etc/an4_train.transcription": "<s> A TWO </s> (1)",
                "wav/c/fa/1.wav": "",
            },
            "A. TWO",
            "fa",
        ),
        # The second speaker is in the corpus's test split. The third file is a Mac's note.
        (
            "speech_commands",
            {f"up/{name}_nohash_0.wav": "" for name in ("004ae714", "bb05582b", "._004ae714")},
            "up",
            "004ae714",
        ),
    ],
)
def test_corpora_are_read_in_their_published_layouts(tmp_path, layout, files, text, speaker):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert [(u.text.strip(), u.speaker) for u in corpora.read(layout, tmp_path)] == [
        (text, speaker)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("senones = ", "cannot use the recipe"),
        ("senones = 9", "lacks 'speech'"),
        (RECIPE, "found no"),
    ],
)
def test_a_bad_recipe_gets_a_message(torch, cli, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    result = cli("train", tmp_path / "bad.toml", "--corpora", tmp_path, "-o", tmp_path / "m.model")
    assert result.exit_code == 1 and cause in result.stderr
