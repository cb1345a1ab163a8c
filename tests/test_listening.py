"""What a board hears in a day: commands, near misses, noise and faults. Voices are synthetic."""

import subprocess
from array import array
from functools import cache

import numpy as np
import pytest

from harklet import Recognizer
from harklet.gate import Gate
from harklet_host import api, audio
from harklet_host.compiler import grammar
from harklet_host.learning.calibration.logistic import log_odds
from harklet_host.model.acoustic import Model

LIGHTS = """
public <switch> = turn (on | off) {state} the (kitchen | bedroom) {room} lights;
public <order> = i would like a (coffee | cappuccino) {drink} [with (soy | almond) {milk} milk];
"""
WAKING = "<WAKE> = computer;" + LIGHTS
STOPPING = "<ALWAYS> = <stop>; public <stop> = emergency stop;" + WAKING
ROUTES = """
public <collect> = <GARBAGE> collect <GARBAGE>;
public <operator> = <GARBAGE> operator <GARBAGE>;
"""
KITCHEN_ON = "turn on the kitchen lights"
CHATTER = "the weather will be mild tomorrow with a little rain along the western coast"


@cache
def table(source):
    return api.compile_grammar(grammar.loads(source, "test"), Model.load("small"))


@pytest.fixture(scope="module")
def say(tool, tmp_path_factory):
    path = tmp_path_factory.mktemp("voice") / "said.wav"

    @cache
    def speak(text, voice="rms"):
        subprocess.run([tool("flite"), "-voice", voice, "-t", text, "-o", path], check=True)
        samples = audio.read(path).astype(float)
        loud = np.flatnonzero(np.abs(samples) > 300)
        return samples[loud[0] : loud[-1]] / 2

    return speak


def scene(*parts):
    """Speech, and pauses in seconds, in a quiet room."""
    pieces = [np.zeros(int(p * 16000)) if np.isscalar(p) else p for p in (0.5, *parts, 2)]
    joined = np.concatenate(pieces)
    return joined + np.random.default_rng(0).normal(0, 8, len(joined))


def feed(recognizer, signal):
    """Each command, with the second at which it came."""
    samples = np.clip(np.rint(signal), -32768, 32767).astype(np.int16)
    return [
        (command, (at + 480) / 16000)
        for at in range(0, len(samples), 480)
        for command in recognizer.feed(samples[at : at + 480])
    ]


def hear(source, signal, **settings):
    return [command for command, _ in feed(Recognizer(table(source), **settings), signal)]


def texts(source, *parts):
    return [command.text for command in hear(source, scene(*parts))]


def test_a_command_comes_with_its_slots_and_times_within_half_a_second(say):
    [(command, heard_at)] = feed(Recognizer(table(LIGHTS)), scene(say(KITCHEN_ON)))
    end = 0.5 + len(say(KITCHEN_ON)) / 16000
    assert (command.intent, command.slots) == ("switch", {"state": "on", "room": "kitchen"})
    assert (command.start, command.end) == pytest.approx((0.5, end), abs=0.12)
    assert heard_at - command.end <= 0.5
    assert [word[0] for word in command.words] == KITCHEN_ON.split()
    assert 0.8 < command.confidence <= command.slot_confidence["room"] <= 1


@pytest.mark.parametrize("voice", ["rms", "slt"])
@pytest.mark.parametrize(
    "said",
    [
        CHATTER,
        "turn on the garage lights",
        "turn on the",
        "turn on the lights",
        "turn the kitchen lights",
        "don't turn on the kitchen lights",
        "do not turn on the kitchen lights",
        "turn on the kitchen lights tomorrow",
        "i would like a cappuccino with chocolate sprinkles",
    ],
)
def test_what_is_not_a_sentence_of_the_grammar_is_no_command(say, said, voice):
    assert texts(LIGHTS, say(said, voice)) == []


def test_fillers_may_stand_anywhere(say):
    parts = say("uh"), 0.2, say("turn on the"), 0.2, say("um"), 0.3, say("kitchen lights please")
    assert texts(LIGHTS, *parts) == [KITCHEN_ON]


def test_halves_of_a_command_far_apart_are_no_command(say):
    assert texts(LIGHTS, say("turn on the"), 3, say("kitchen lights")) == []


def test_a_false_start_does_not_spoil_the_command(say):
    assert texts(LIGHTS, say("turn off the"), 0.6, say(KITCHEN_ON)) == [KITCHEN_ON]


@pytest.mark.parametrize("pause", [0.1, 0.5, 1.0])
def test_a_pause_before_an_optional_ending_leaves_one_command(say, pause):
    heard = texts(LIGHTS, say("i would like a cappuccino"), pause, say("with soy milk"))
    assert heard == ["i would like a cappuccino with soy milk"]


def test_a_command_that_could_go_on_comes_within_a_second_and_a_half(say):
    [(command, heard_at)] = feed(Recognizer(table(LIGHTS)), scene(say("i would like a cappuccino")))
    assert command.slots == {"drink": "cappuccino"}
    assert heard_at - command.end <= 1.5


@pytest.mark.parametrize("pause", [0, 0.1, 0.2, 0.3, 0.6, 1.2])
@pytest.mark.parametrize("first", ["turn off the bedroom lights", "i would like a cappuccino"])
def test_two_commands_in_a_row_both_come(say, first, pause):
    assert texts(LIGHTS, say(first), pause, say(KITCHEN_ON)) == [first, KITCHEN_ON]


def test_a_command_is_heard_after_a_door_slams(say):
    slam = np.random.default_rng(1).normal(0, 20000, 6000) * np.exp(-np.arange(6000) / 900)
    assert texts(LIGHTS, slam, 0.3, say(KITCHEN_ON) / 8) == [KITCHEN_ON]


def test_a_command_is_heard_and_timed_after_an_hour_of_quiet(say):
    recognizer = Recognizer(table(LIGHTS))
    minute = np.random.default_rng(1).normal(0, 8, 60 * 16000).astype(np.int16)
    assert not any(recognizer.feed(minute) for _ in range(60))
    [(command, _)] = feed(recognizer, scene(say(KITCHEN_ON)))
    assert (command.text, command.start) == (KITCHEN_ON, pytest.approx(3600.5, abs=0.12))


def test_a_command_is_heard_after_minutes_of_talk_with_no_pause(say):
    assert texts(LIGHTS, np.tile(say(CHATTER), 40), 0.5, say(KITCHEN_ON)) == [KITCHEN_ON]


def test_a_sentence_too_long_to_remember_is_dropped_and_the_next_heard(say):
    source = "public <count> = (one | two | three)+;" + LIGHTS
    heard = texts(source, np.tile(say("one two three"), 130), 2, say(KITCHEN_ON))
    assert heard == [KITCHEN_ON]


def test_a_command_is_heard_over_a_quieter_radio(say):
    radio = np.tile(say(CHATTER, "slt"), 3) / 8
    radio[90000 : 90000 + len(say(KITCHEN_ON))] += say(KITCHEN_ON)
    assert texts(LIGHTS, radio) == [KITCHEN_ON]


@pytest.mark.parametrize(
    "fault",
    [lambda x: x + 9000, lambda x: x / 100, lambda x: x * 12],
    ids=["offset", "40 dB too quiet", "clipping"],
)
def test_a_poor_microphone_still_serves(say, fault):
    signals = [fault(scene(say(KITCHEN_ON, voice))) for voice in ("rms", "slt", "awb")]
    heard = [command.text for signal in signals for command in hear(LIGHTS, signal)]
    assert heard in ([KITCHEN_ON] * 2, [KITCHEN_ON] * 3)


def test_noises_are_no_command():
    random = np.random.default_rng(2)
    time = np.arange(32000) / 16000
    cough = random.normal(0, 6000, 4000) * np.exp(-np.arange(4000) / 1200)
    chord = sum(3000 * np.sin(2 * np.pi * hz * time) for hz in (220, 277, 330))
    source = "public <word> = yes | no | stop | go | up | off;"
    assert texts(source, cough, 1, chord * np.exp(-time), 1, random.normal(0, 2000, 32000)) == []


def test_nothing_is_made_of_the_pieces_when_audio_is_lost(say):
    recognizer = Recognizer(table(LIGHTS))
    assert feed(recognizer, scene(say("turn on the"))[: -2 * 16000]) == []
    recognizer.skip(8000)
    assert feed(recognizer, scene(say("kitchen lights"))[8000:]) == []
    assert [c.text for c, _ in feed(recognizer, scene(say(KITCHEN_ON)))] == [KITCHEN_ON]


@pytest.mark.parametrize("pause", [0, 0.1, 0.2, 0.4, 4.5])
def test_the_wake_phrase_comes_first_and_then_one_command(say, pause):
    heard = hear(WAKING, scene(say("computer"), pause, say(KITCHEN_ON), 1, say(KITCHEN_ON)))
    assert [command.intent for command in heard] == ["WAKE", "switch"]


def test_wake_phrase_and_command_in_one_breath(say):
    assert texts(WAKING, say("computer " + KITCHEN_ON)) == ["computer", KITCHEN_ON]


def test_a_refusal_after_the_wake_phrase_is_no_command(say):
    assert texts(WAKING, say("computer"), 0.1, say("don't " + KITCHEN_ON)) == ["computer"]


def test_the_window_closes_and_says_so(say):
    events = []
    signal = scene(say(KITCHEN_ON), 1, say("computer"), 5.6, say(KITCHEN_ON))
    heard = hear(WAKING, signal, on_event=lambda name, _: events.append(name))
    assert [command.intent for command in heard] == ["WAKE"]
    assert events.count("wake_expired") == 1


def test_a_button_opens_the_window(say):
    recognizer = Recognizer(table(WAKING))
    recognizer.wake()
    assert [c.text for c, _ in feed(recognizer, scene(say(KITCHEN_ON)))] == [KITCHEN_ON]


def test_an_always_intent_fires_at_once_in_other_speech_and_motor_noise(say):
    signal = scene(say(CHATTER), say("emergency stop"), say(CHATTER))
    signal += 250 * np.sign(np.sin(np.arange(len(signal)) * 2 * np.pi * 130 / 16000))
    [(command, heard_at)] = feed(Recognizer(table(STOPPING)), signal)
    assert command.intent == "stop"
    assert heard_at - (0.5 + (len(say(CHATTER)) + len(say("emergency stop"))) / 16000) <= 0.5


def test_the_first_keyword_of_each_call_wins(say):
    calls = say("i want to call collect through the operator"), 2, say("give me the operator now")
    assert [c.intent for c in hear(ROUTES, scene(*calls, 2, say(CHATTER)))] == [
        "collect",
        "operator",
    ]


def test_a_key_phrase_with_a_word_left_out_is_no_command(say):
    source = "public <a> = <GARBAGE> turn (on | off) {state} the kitchen lights <GARBAGE>;"
    assert texts(source, say(f"would you {KITCHEN_ON} for me")) == [KITCHEN_ON]
    assert texts(source, say("would you turn the kitchen lights for me")) == []


def test_only_narrows_what_is_heard(say):
    recognizer = Recognizer(table(LIGHTS))
    signal = scene(say(KITCHEN_ON), 1, say("i would like a cappuccino"))
    recognizer.only("order")
    assert [c.intent for c, _ in feed(recognizer, signal)] == ["order"]
    recognizer.only()
    assert [c.intent for c, _ in feed(recognizer, signal)] == ["switch", "order"]
    with pytest.raises(ValueError, match="no intent 'ordr'"):
        recognizer.only("ordr")


def test_of_two_meanings_of_one_sentence_the_first_enabled_wins(say):
    recognizer = Recognizer(table(f"public <a> = {KITCHEN_ON}; public <b> = {KITCHEN_ON};"))
    [(command, _)] = feed(recognizer, scene(say(KITCHEN_ON)))
    assert command.intent == "a" and command.confidence > 0.8
    recognizer.only("b")
    assert [c.intent for c, _ in feed(recognizer, scene(say(KITCHEN_ON)))] == ["b"]


def test_a_close_competitor_is_an_alternative_and_takes_a_share_of_the_confidence(say):
    source = "public <call> = call (fred | friend | frank's) {name} (dan's | dance) {kind} line;"
    [command] = hear(source, scene(say("call fred dan's line")), sensitivity=1)
    assert command.alternatives and all(c.slots != command.slots for c in command.alternatives)
    assert command.confidence + sum(c.confidence for c in command.alternatives) <= 1.02
    assert command.slot_confidence["kind"] < command.slot_confidence["name"]


def test_careful_intents_and_low_sensitivity_need_more_evidence(say):
    plain = "public <launch> = launch;"
    words = "launch launched lunch lunge haunch lounge staunch lawns blanch lynch flinch"
    signals = [scene(say(word, voice)) for word in words.split() for voice in ("rms", "slt", "awb")]

    def count(source, **settings):
        return sum(bool(hear(source, signal, **settings)) for signal in signals)

    assert 0 < count("<CAREFUL> = <launch>;" + plain) < count(plain)
    assert count(plain, sensitivity=0.1) < count(plain) < count(plain, sensitivity=0.9)


def test_load_changes_the_grammar_and_a_bad_table_changes_nothing(say):
    recognizer = Recognizer(table(ROUTES))
    recognizer.load(table(LIGHTS))
    with pytest.raises(ValueError, match="cut short"):
        recognizer.load(table(ROUTES)[:-9])
    assert [c.text for c, _ in feed(recognizer, scene(say(KITCHEN_ON)))] == [KITCHEN_ON]


@pytest.mark.parametrize("chunk", [1, 7, 333, 960, 5001, 10**6])
def test_chunks_of_any_size_give_the_same_result(say, chunk):
    samples = array("h", scene(say(KITCHEN_ON))[:-28000].astype(int))

    def heard(buffer, size):
        recognizer = Recognizer(table(LIGHTS))
        found = [
            c for at in range(0, len(buffer), size) for c in recognizer.feed(buffer[at : at + size])
        ]
        return [(c.as_dict(), c.evidence) for c in [*found, *recognizer.flush()]]

    expected = heard(samples, 480)
    assert len(expected) == 1
    assert heard(samples, chunk) == heard(samples.tobytes(), chunk) == expected


@pytest.mark.parametrize("samples", [np.zeros(9, np.float32), np.zeros((9, 2), np.int16)])
def test_samples_of_another_kind_are_refused(samples):
    with pytest.raises(TypeError, match="mono 16-bit"):
        Recognizer(table(LIGHTS)).feed(samples)


@pytest.mark.parametrize("model", ["small", "large"])
def test_a_sentence_that_fits_only_because_the_talk_is_muffled_is_refused(model):
    """A short sentence that costs what a true one usually does, with the scorer unsure or sure."""
    rows = Model.load(model).info["calibration"]["weights"][0]
    muffled, clear = (
        [64, 20, 26, entropy, voice, 6, 13, 14, 40, 20, 22, 0, 0, 0, 20, *[0] * 11, faint]
        for entropy, voice, faint in ((60, 14, 12), (14, 50, 0))
    )
    assert log_odds(muffled, rows) < 0 < log_odds(clear, rows)


def test_a_word_that_is_held_for_seconds_is_no_command(say):
    word = say("go")
    vowel = word[len(word) * 2 // 5 :][:1600]
    held = np.concatenate([word[: len(word) * 2 // 5], *[vowel, vowel[::-1]] * 15])
    assert texts("public <go> = go;", word) == ["go"]
    assert hear("public <go> = go;", scene(held), sensitivity=1) == []


@pytest.mark.parametrize("voice", ["rms", "slt"])
@pytest.mark.parametrize("extra", ["ceiling", "outside", "upstairs"])
def test_no_word_hides_in_a_pause_or_a_filler(say, extra, voice):
    assert texts(LIGHTS, say(f"turn on the kitchen {extra} lights", voice)) == []


def test_the_gate_learns_the_room_at_once_after_digital_silence():
    gate = Gate()
    assert [gate.sleeps(0, True) for _ in range(50)][-1]
    asleep = [gate.sleeps(120, True) for _ in range(20)]
    assert not asleep[0] and asleep[-1]


@pytest.mark.parametrize(("speaker", "radio"), [("rms", "slt"), ("slt", "rms")])
def test_a_radio_that_goes_on_with_the_sentence_fills_no_slot(say, speaker, radio):
    def at_level(text, voice, rms):
        return say(text, voice) * rms / say(text, voice).std()

    order = at_level("i would like a cappuccino", speaker, 1500)
    parts = at_level(CHATTER, radio, 400), order, 0.3, at_level("with soy milk", radio, 400)
    assert texts(LIGHTS, *parts) == ["i would like a cappuccino"]
