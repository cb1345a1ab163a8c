"""When a sentence counts, on made-up senone costs, so that no model's hearing is in question."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harklet.kernels import evidence
from harklet_host import api
from harklet_host.compiler import grammar, lexicon
from harklet_host.evaluation.replay import Replay, Step
from harklet_host.model.acoustic import Model

MODEL = Model.load("small")
HOUSE = """
public <fan> = turn the kitchen fan (on | off) {state};
public <order> = i would like a cappuccino [with soy milk];
"""
FAN, ORDER, WHOLE_ORDER = SENTENCES = (
    "turn the kitchen fan off",
    "i would like a cappuccino",
    "i would like a cappuccino with soy milk",
)
UNLIKE = 70
LOOK_AHEAD = 6  # steps by which the costs lag behind the levels


@cache
def table(source):
    return api.compile_grammar(grammar.loads(source, "test"), MODEL)


def step(others, silence, senone=0, own=0):
    costs = np.full(MODEL.info["senones"], others, np.uint8)
    costs[[senone, 0]] = own, silence
    return costs.tobytes()


def pause(steps):
    return [step(40, 0)] * steps


def said(text, faint_phones=0, faintness=0):
    """Three steps a phone. The last `faint_phones` are heard as silence, by that margin."""
    units = MODEL.units
    names = [phone for word in text.split() for phone in lexicon.pronounce(word)[0]]
    phones = [0, *map(units.phones.index, names), 0]
    steps = []
    for at in range(1, len(phones) - 1):
        first = units.first[phones[at], phones[at - 1]]
        second = units.second[phones[at], phones[at + 1]]
        for senone in (first, first, second):
            if at > len(names) - faint_phones:
                steps.append(step(40, 0, senone, faintness))
            else:
                steps.append(step(UNLIKE, UNLIKE, senone))
    return steps


def also_like(steps, word, cost):
    """In every step, that word's sounds cost no more than that."""
    phones = [MODEL.units.phones.index(phone) for phone in lexicon.pronounce(word)[0]]
    most = np.full(MODEL.info["senones"], 255, np.uint8)
    most[MODEL.units.first[phones]] = most[MODEL.units.second[phones]] = cost
    return [np.minimum(np.frombuffer(costs, np.uint8), most).tobytes() for costs in steps]


def softer(decibels, steps):
    return [(decibels, costs) for costs in steps]


def steps_of(*parts):
    """The room is 30 dB under the speech, and never steady, so the recogniser never sleeps."""
    sounds = (sound for part in (pause(20), *parts, pause(200)) for sound in part)
    pairs = [own if isinstance(own, tuple) else (0 if own[0] else 30, own) for own in sounds]
    for number, (_, costs) in enumerate(pairs):
        decibels = pairs[min(number + LOOK_AHEAD, len(pairs) - 1)][0]
        yield Step(100 + 60 * (number % 8 == 0), round(70 - decibels / 0.752), [costs])


def heard(source, *parts, **settings):
    return [command.text for command in Replay(table(source), **settings).hear(steps_of(*parts))]


@pytest.mark.parametrize("least", range(4, 44, 4))
def test_noise_does_not_finish_half_a_command(least):
    noise = [step(others, 0) for others in np.random.default_rng(least).integers(least, 45, 120)]
    assert heard(HOUSE, said("turn the kitchen fan"), noise) == []


@pytest.mark.parametrize("text", ["the kitchen fan", "set the fan", "set the fan percent"])
@pytest.mark.parametrize("others", [20, 30, 40])
def test_noise_does_not_fill_a_slot_that_was_left_out(text, others):
    source = """
        public <fan> = (start | stop) {state} the kitchen fan;
        public <speed> = set the (attic | bath) {room} fan | set the fan (ten | six) {n} percent;
    """
    noise = [step(others, 0)] * 12
    assert heard(source, *(noise + said(word) for word in text.split())) == []
    whole = "set the fan six percent"
    assert heard(source, *(noise + said(word) for word in whole.split())) == [whole]


@pytest.mark.parametrize("cost", [8, 12, 20])
def test_a_last_choice_is_not_made_of_the_end_of_the_word_before_it(cost):
    source = "public <fan> = turn the fan in the kitchen (on | off) {state};"
    half = said("turn the fan in the kitchen")
    for steps in range(4):
        assert heard(source, half[:-3], also_like(half[-3:] + pause(steps), "on", cost)) == []


@pytest.mark.parametrize("faintness", [1, 3, 5])
def test_a_last_word_may_trail_off_below_the_noise(faintness):
    assert heard(HOUSE, said(WHOLE_ORDER, 4, faintness)) == [WHOLE_ORDER]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(SENTENCES), st.integers(0, 70)), max_size=4))
def test_every_command_comes_once_and_in_order_whatever_the_pauses(script):
    parts = [said(text) + pause(steps) for text, steps in script]
    assert heard(HOUSE, *parts) == [text for text, _ in script]


@settings(max_examples=40)
@given(
    st.sampled_from(SENTENCES), st.integers(1, 4), st.integers(0, 70), st.sampled_from(SENTENCES)
)
def test_a_sentence_that_is_given_up_is_no_command_and_spoils_none(first, words, steps, second):
    start = " ".join(first.split()[:words])
    assert heard(HOUSE, said(start), pause(12 + steps), said(second)) == [second]


@settings(max_examples=40)
@given(st.sampled_from(SENTENCES), st.integers(0, 150), st.integers(8, 70))
def test_one_command_follows_the_wake_phrase_whatever_the_pauses(text, wait, gap):
    parts = said("computer"), pause(wait), said(text), pause(gap), said(FAN)
    assert heard("<WAKE> = computer;" + HOUSE, *parts) == ["computer", text]


@pytest.mark.parametrize(
    ("source", "whole"),
    [
        ("public <fan> = turn (on | off) {state} the kitchen fan;", "turn off the kitchen fan"),
        (
            "public <a> = run the kitchen fan; public <b> = cut the kitchen fan;",
            "cut the kitchen fan",
        ),
        (
            "public <fan> = the kitchen fan for (1..9) {n} minutes;",
            "the kitchen fan for two minutes",
        ),
    ],
)
def test_a_short_word_that_was_left_out_is_not_made_of_its_neighbours_sounds(source, whole):
    missing = next(word for word in ("off", "cut", "two") if word in whole.split())
    assert heard(source, also_like(said(whole.replace(missing, "")), missing, 18)) == []
    assert heard(source, also_like(said(whole), missing, 18)) == [whole]


@pytest.mark.parametrize("rest", ["a white horse", "the other hand"])
def test_a_short_command_that_begins_another_sentence_is_refused(rest):
    source = "public <a> = on | off;"
    assert heard(source, said("on")) == ["on"]
    assert heard(source, said("on " + rest)) == []


def test_a_sentence_with_a_word_left_out_is_told_of_but_is_never_an_alternative():
    rejected = []
    fan = Replay(
        table("public <fan> = turn (on | off) {state} the kitchen fan;"),
        rejected.append,
        sensitivity=1,
    )
    assert fan.hear(steps_of(said("turn the kitchen fan"))) == []
    assert [(c.text, c.slots, c.confidence) for c in rejected] == [("turn the kitchen fan", {}, 0)]

    unclear = also_like(also_like(said("turn off the kitchen fan"), "turn", 4), "on", 8)
    [command] = fan.hear(steps_of(unclear))
    assert [other.text for other in command.alternatives] == ["turn on the kitchen fan"]


DIGITS = "public <number> = " + "(0..9) {n} " * 10 + ";"
NUMBER = "five five five two three six nine eight seven four"
RADIO = "the weather will be mild with rain along the coast " * 2
WORDS = "public <word> = stop | left | yes;"


@pytest.mark.parametrize(("seconds", "is_heard"), [(0.3, True), (2.0, True), (2.5, False)])
def test_a_sentence_that_cannot_yet_end_waits_two_seconds(seconds, is_heard):
    first, rest = NUMBER.split(" eight")
    parts = said(first), pause(round(seconds / 0.03)), said("eight" + rest)
    assert heard(DIGITS, *parts) == [NUMBER] * is_heard


@pytest.mark.parametrize(("steps", "is_heard"), [(64, True), (90, False)])
def test_it_waits_as_long_if_the_recogniser_falls_asleep(steps, is_heard):
    first, rest = NUMBER.split(" eight")
    recognizer = Replay(table(DIGITS))
    before = list(steps_of(said(first)))[: 20 + len(said(first))]
    # Costs are taken only while it is awake, and three at once on waking.
    steady = [Step(60, 30, pause(3))] * steps
    woken = [Step(160, 70, pause(2) + said("eight")[:1])]
    after = list(steps_of(said("eight" + rest)))[21:]
    commands = recognizer.hear([*before, *steady, *woken, *after])
    assert [command.text for command in commands] == [NUMBER] * is_heard


def test_a_pause_after_every_word_does_not_use_up_the_records():
    parts = (said(word) + pause(15) for word in NUMBER.split())
    assert heard(DIGITS, *parts) == [NUMBER]


@pytest.mark.parametrize(
    ("pause_ms", "steps", "expected"),
    [
        (None, 30, WHOLE_ORDER),
        (None, 50, ORDER),
        (1800, 50, WHOLE_ORDER),
        (4000, 125, WHOLE_ORDER),
        (400, 30, ORDER),
    ],
)
def test_the_user_sets_the_pause_for_a_sentence_that_could_go_on(pause_ms, steps, expected):
    parts = said(ORDER), pause(steps), said("with soy milk")
    assert heard(HOUSE, *parts, pause_ms=pause_ms) == [expected]


@pytest.mark.parametrize("pause_ms", [0, 100, 6000, float("nan")])
def test_a_pause_that_cannot_be_kept_is_refused(pause_ms):
    with pytest.raises(ValueError, match="pause_ms"):
        Replay(table(HOUSE), pause_ms=pause_ms)


@pytest.mark.parametrize(("source", "text"), [(HOUSE, FAN), (WORDS, "stop")])
def test_a_command_needs_no_pause_before_it_in_softer_talk(source, text):
    assert heard(source, softer(12, said(RADIO)), said(text)) == [text]
    assert heard(source, said(RADIO), said(text)) == []
    assert heard(source, softer(10, said(RADIO)), said("don't " + text)) == []


def test_a_word_between_the_pauses_of_a_radio_is_no_command():
    def after(decibels):
        return heard(
            WORDS,
            softer(12, said(RADIO)),
            pause(20),
            softer(decibels, said("left")),
        )

    assert (after(0), after(13)) == (["left"], [])


def test_a_word_that_was_rejected_does_not_count_against_its_retry():
    source = "public <fan> = turn (on | off) {state} fan;"

    def talk_before_the_last(first):
        [command] = Replay(table(source)).hear(steps_of(first, pause(30), said("turn off fan")))
        return command.evidence[evidence.TALK_BEFORE]

    assert talk_before_the_last(said("turn fan")) == 0
    assert talk_before_the_last(said("hum")) > 0


@pytest.mark.parametrize("decibels", [0, 3])
def test_after_the_wake_phrase_only_its_speaker_is_heard_beside_a_radio(decibels):
    source, radio = "<WAKE> = computer;" + HOUSE, softer(10, said(RADIO))
    woken = [*radio, *said("computer"), *pause(15)]
    assert heard(source, woken, softer(10, said(FAN))) == ["computer"]
    assert heard(source, woken, softer(decibels, said(FAN))) == ["computer", FAN]
    assert heard(source, said("computer"), pause(15), softer(10, said(FAN))) == ["computer", FAN]


def test_a_sentence_does_not_end_early_by_a_word_that_was_never_said():
    """The start of "nine" fits "oh" a little better, and the last digit comes after a pause."""
    before, after = NUMBER.removesuffix(" four").split(" nine")
    oh_nine = [
        bytes(np.minimum(np.frombuffer(own, "u1"), 3 + np.frombuffer(other, "u1") // 2))
        for own, other in zip(said("oh"), said("nine"), strict=False)
    ]
    parts = said(before), pause(8), oh_nine, said("nine" + after), pause(20), said("four")
    assert heard(DIGITS, *parts) == [NUMBER]


@pytest.mark.parametrize(("source", "text"), [(HOUSE, FAN), (WORDS, "stop"), (DIGITS, NUMBER)])
def test_a_sentence_that_cannot_go_on_comes_after_the_shortest_pause(source, text):
    steps = list(steps_of(said(text)))
    assert Replay(table(source)).hear(steps[: 20 + len(said(text)) + 9])


@pytest.mark.parametrize("gap", [8, 25])
def test_a_radios_words_after_a_command_fill_no_slot_and_the_speakers_do(gap):
    order = *softer(10, said(RADIO)), *said(ORDER), *pause(gap)
    assert heard(HOUSE, order, softer(10, said("with soy milk"))) == [ORDER]
    assert heard(HOUSE, order, softer(4, said("with soy milk"))) == [WHOLE_ORDER]


def test_a_negation_or_a_correction_counts_though_it_is_said_more_softly():
    assert heard(HOUSE, softer(12, said("never")), said(FAN)) == []
    assert heard(HOUSE, softer(12, said("do not")), pause(20), said(FAN)) == []
    assert heard(HOUSE, said(FAN), softer(12, said("later"))) == []


@pytest.mark.parametrize("gap", [0, 3, 6])
@pytest.mark.parametrize("word", ["don't", "never"])
def test_a_short_gap_does_not_part_a_command_from_the_word_before_it(word, gap):
    assert heard(HOUSE, said(word), pause(gap), said(FAN)) == []
