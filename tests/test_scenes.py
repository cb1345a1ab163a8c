"""The scene maker, and speech spliced from a bank. The bank's phones are tones."""

import numpy as np
import pytest
from scipy import fft, signal

from harklet_host import audio
from harklet_host.compiler import grammar, lexicon
from harklet_host.compiler.grammar.walks import walk
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.passages import render
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank.store import STEP, Store
from harklet_host.learning.scenes import filtering, rooms
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.batches import Batches, Voice, knowable
from harklet_host.learning.scenes.maker import Conditions, SceneMaker, Surroundings

COUNT = len(PHONES)
QUIET = {"room": 0, "talker": 0, "noises": (0, 0), "chime": 0, "clipping": 0}


def phones_of(text):
    return [PHONES.index(phone) for word in text.split() for phone in lexicon.pronounce(word)[0]]


def states_of(phones):
    """Two steps for each half."""
    halves = [
        (own * COUNT + before, (COUNT + own) * COUNT + after)
        for before, own, after in zip([0, *phones], phones, [*phones[1:], 0], strict=False)
    ]
    return np.pad(np.repeat(halves, 2), 6).astype(np.uint16)


def pitch(states):
    return 100 * (states // COUNT % COUNT)


@pytest.fixture(scope="module")
def spoken():
    said = [states_of(phones_of(text)) for text in ("cat", "mad", "can dam", "tack")]
    tones = [np.sin(np.cumsum(pitch(own).repeat(STEP)) * 2 * np.pi / audio.RATE) for own in said]
    store = Store.of([audio.to_samples(1414 * tone) for tone in tones])
    states, (firsts, ends) = np.concatenate(said), np.transpose(store.spans)
    gains, envelopes = np.full(len(said), 1e-3, np.float32), np.zeros((len(states), 8), np.uint8)
    return store, Bank(states, envelopes, firsts, ends, gains, gains, np.arange(len(said)))


def test_a_word_that_nobody_said_is_spliced_of_the_right_sounds(spoken):
    store, bank = spoken
    passage = Splicer(bank).say(["mat"], np.random.default_rng(0))
    assert np.array_equal(np.trim_zeros(passage.states), np.trim_zeros(states_of(phones_of("mat"))))
    steps = render(passage, store).reshape(-1, STEP)[passage.states > 0]
    heard_hz = np.abs(fft.rfft(steps)).argmax(axis=1) * audio.RATE / STEP
    assert heard_hz == pytest.approx(pitch(passage.states[passage.states > 0]))
    assert Splicer(bank).say(["dog"], np.random.default_rng(0)) is None


def test_a_walk_gives_every_sentence_of_a_grammar_and_no_other():
    automaton = grammar.loads("public <a> = go [to (1..2)] | call <DICTATION>;").automaton
    rng = np.random.default_rng(0)
    drawn = {" ".join(walk(automaton, rng, lambda rng: ["x"])) for _ in range(200)}
    assert drawn == {"go", "go to one", "go to two", "call x"}


def test_convolving_in_blocks_is_convolving():
    rng = np.random.default_rng(0)
    impulse = rng.normal(size=5000)
    for length in 100, filtering.RESPONSE_SAMPLES, 30_000:
        sound = rng.standard_normal(length, np.float32)
        found = filtering.convolve(sound, filtering.response_of(impulse))
        assert found == pytest.approx(signal.fftconvolve(sound, impulse)[:length], abs=0.01)


def test_simulated_rooms_run_from_dry_to_echoing_and_delay_no_speech():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(60):
        power = fft.irfft(rooms.simulated(rng)) ** 2
        ratios.append(10 * np.log10(power[:40].sum() / power[40:].sum()))
        assert power[:40].max() > 10 * power[3000:].max()
    assert min(ratios) < -10 and max(ratios) > 0


def test_a_measured_room_loses_its_time_of_flight():
    impulse = np.zeros(20_000, np.float32)
    impulse[[900, 1500]] = 1, 0.5
    assert np.abs(fft.irfft(rooms.measured(impulse))).argmax() < 40


@pytest.mark.parametrize("kind", ["talker", "noises"])
def test_a_background_lies_as_far_under_the_speech_as_was_asked(spoken, kind):
    asked = {"talker": 1} if kind == "talker" else {"noises": (1, 0)}
    conditions = Conditions(**QUIET | asked, talker_db=(11.9, 12, 12), noise_db=(11.9, 12, 12))
    maker = SceneMaker(Surroundings(spoken[0], spoken[0]), np.random.default_rng(0))
    scenes = [maker.scene(np.zeros(40_960, np.float32), conditions) for _ in range(21)]
    below = np.median([-10 * np.log10(loudest_power(scene.samples)) for scene in scenes])
    assert below == pytest.approx(12, abs=0.3)


def test_nothing_is_taught_where_only_the_talker_has_spoken():
    speaking = np.zeros(300, bool)
    speaking[100:130] = True
    near, faint = knowable(speaking, 8), knowable(speaking, 25)
    assert not near[:95].any() and near[98:170].all() and not near[190:].any()
    assert faint[98:220].all()


def test_labels_stay_with_their_sounds_at_any_tempo_and_a_seed_gives_the_same(spoken):
    store, bank = spoken
    batches = Batches([Voice(store, bank.speak)], Surroundings(), Conditions(**QUIET))
    batch, again = next(batches(1)), next(batches(1))
    assert np.array_equal(batch.features, again.features)
    states = np.concatenate([target.state_of_each_step() for target in batch.targets])
    loudest_band = batch.features.reshape(len(states), 3, -1)[:, 1, :-1].argmax(axis=1)
    vowel, stop = (pitch(states) == 100 * PHONES.index(phone) for phone in ("AE", "K"))
    assert np.mean(loudest_band[vowel] < 5) > 0.8 and np.mean(loudest_band[stop] > 15) > 0.8
