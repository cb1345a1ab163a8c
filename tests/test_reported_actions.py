"""Commands that nobody said, and that were lost, as users met them. Voices are synthetic."""

import subprocess
from functools import cache

import numpy as np
import pytest

from harklet import Recognizer
from harklet_host import api, audio
from harklet_host.compiler import grammar
from harklet_host.explanation import verdict
from harklet_host.model.acoustic import Model

LAMP = """
public <switch> = (turn | switch) (<state> the <lamp> | the <lamp> <state>);
public <dim> = (set | dim) the <lamp> to (0..100) {level} [percent];
<state> = (on | off) {state};
<lamp> = lamp | light | lights;
"""
HEATING = """
public <lights> = turn (on | off) {state} the (kitchen | bedroom | living room) {room} lights;
public <heating> = set the heating to (10..30) {degrees} degrees;
"""
HEATER = "public <on> = turn on the heater;"
UNLOCK = "<CAREFUL> = <unlock>; public <unlock> = unlock the front door;"
LOCK = UNLOCK + "public <lock> = lock the front door;"
OPEN = "open the main gate"
GATE = f"<CAREFUL> = <open>; public <open> = {OPEN};"
PHOTO = "public <photo> = <GARBAGE> take a photo <GARBAGE>;"
DIGITS = "public <account> = " + "(0..9) {digits} " * 10 + ";"
ON, OFF, FORTY = "turn on the lamp", "turn off the lamp", "dim the lamp to forty"
VOICES = "rms", "slt"


@cache
def table(source, model="small"):
    return api.compile_grammar(grammar.loads(source, "test"), Model.load(model))


@pytest.fixture(scope="module")
def scene(tool, tmp_path_factory):
    """Texts, and pauses in seconds, in a quiet room."""
    path = tmp_path_factory.mktemp("voice") / "said.wav"

    @cache
    def say(text, voice):
        subprocess.run([tool("flite"), "-voice", voice, "-t", text, "-o", path], check=True)
        samples = audio.read(path)
        loud = np.flatnonzero(np.abs(samples) > 300)
        return samples[loud[0] : loud[-1]] / 2

    def joined(*parts, voice="rms"):
        pieces = [
            say(part, voice) if isinstance(part, str) else np.zeros(round(16000 * part))
            for part in (0.5, *parts, 0.5)
        ]
        sound = np.concatenate(pieces)
        return audio.to_samples(sound + np.random.default_rng(0).normal(0, 8, len(sound)))

    return joined


def hear(source, samples, model="small", **settings):
    """The commands, and the rejections."""
    rejected = []
    recognizer = Recognizer(
        table(source, model), on_event=api.rejections_to(rejected.append), **settings
    )
    return [*recognizer.feed(samples), *recognizer.flush()], rejected


def texts(source, samples, model="small", **settings):
    return [command.text for command in hear(source, samples, model, **settings)[0]]


@pytest.mark.parametrize("model", ["small", "large"])
@pytest.mark.parametrize(
    ("source", "clip", "allowed"),
    [
        ("lock_unlock", "um_lock", [[], ["lock the front door"]]),
        ("lock_unlock", "and_lock", [[], ["lock the front door"]]),
        ("unlock", "lock_front_door", [[]]),
        ("lamp", "turn_down_the_light", [[]]),
        ("lamp", "turn_up_the_lamp", [[]]),
        ("lamp", "to_full", [[]]),
        ("lamp", "minus_five", [[]]),
        ("lamp", "two_hundred", [[]]),
        ("lamp", "dont_200ms", [[]]),
        ("heating", "heating_seventy", [[]]),
        ("heating", "bathroom", [[]]),
        ("lamp", "forty_turn_0ms", [[FORTY, OFF]]),
        ("lamp", "two_commands_800ms", [[FORTY, OFF]]),
        ("photo", "photo_three_times", [["take a photo"] * 3]),
    ],
)
def test_the_reported_clips(shared, source, clip, allowed, model):
    folder = shared / "failing/actions"
    text = (folder / f"{source}.gram").read_text()
    assert texts(text, audio.read(folder / f"{clip}.flac"), model) in allowed


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    ("source", "said", "refused"),
    [
        (HEATER, "turn off the heater", "off"),
        (UNLOCK, "lock the front door", "lock"),
        (LAMP, "turn down the light", "down"),
        (LAMP, "dim the lamp to full", "full"),
        (LAMP, "dim the lamp to minus five", "minus"),
        (LAMP, "dim the lamp to two hundred", "hundred"),
        (LAMP, "dim the lamp to forty point five", "point"),
        (LAMP, "turn on the lamp later", "later"),
        (HEATING, "set the heating to seventy degrees", "seventy"),
        (HEATING, "turn on the bathroom lights", "bathroom"),
    ],
)
def test_a_word_that_the_grammar_lacks_is_refused_and_named(scene, source, said, refused, voice):
    commands, rejected = hear(source, scene(said, voice=voice), sensitivity=1)
    assert commands == []
    assert [(it.reason, it.confidence) for it in rejected] == [("other_words", 0)]
    assert refused in rejected[0].refused


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("filler", ["um", "uh", "and"])
def test_a_filler_does_not_make_a_careful_command_of_another(scene, filler, voice):
    for parts in [f"{filler} lock the front door"], [filler, "lock the front door"]:
        assert texts(LOCK, scene(*parts, voice=voice)) in ([], ["lock the front door"])
        assert texts(UNLOCK, scene(*parts, voice=voice)) == []


@pytest.mark.parametrize("voice", VOICES)
def test_a_careful_command_is_heard_if_no_filler_could_make_it(scene, voice):
    assert texts(GATE, scene(OPEN, voice=voice)) == [OPEN]
    assert texts(GATE, scene("close the main gate", voice=voice)) == []


def test_building_warns_of_a_careful_word_that_a_filler_could_make(tmp_path):
    for source, count in (LOCK, 1), (UNLOCK, 1), (GATE, 0):
        (tmp_path / "a.gram").write_text(source)
        warnings = []
        api.build(tmp_path / "a.gram", report=warnings.append)
        assert sum("mostly be rejected" in line for line in warnings) == count


@pytest.mark.parametrize("pause", [0, 0.2, 0.5, 0.8, 1.0])
@pytest.mark.parametrize("word", ["don't", "do not", "never"])
def test_a_negation_refuses_a_command_across_a_pause(scene, word, pause):
    assert [texts(LAMP, scene(word, pause, ON, voice=voice)) for voice in VOICES] == [[], []]


def test_a_negation_long_before_does_not(scene):
    assert texts(LAMP, scene("don't", 2.5, ON)) == [ON]


@pytest.mark.parametrize("pause", [0, 0.1, 0.2])
@pytest.mark.parametrize("correction", [["no", 0.2, "off"], ["no wait"], ["later"]])
def test_a_correction_just_after_a_command_refuses_it(scene, correction, pause):
    assert texts(LAMP, scene(ON, pause, *correction)) == []


@pytest.mark.parametrize("voice", VOICES)
def test_and_so_it_does_in_one_breath(scene, voice):
    assert texts(LAMP, scene("turn on the lamp, no, off", voice=voice)) == []


def test_a_command_after_a_correction_stands(scene):
    assert texts(LAMP, scene(ON, 0.2, "no", 0.4, OFF)) == [OFF]


def test_a_careful_command_waits_longer_for_a_correction(scene):
    assert texts(GATE, scene(OPEN, 0.8, "no")) == []
    assert texts(LAMP, scene(ON, 0.8, "no")) == [ON]


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("said", ["can you _", "could you _", "okay _", "_ now", "_ thanks"])
def test_polite_words_may_stand_around_a_command(scene, said, voice):
    assert texts(LAMP, scene(said.replace("_", ON), voice=voice)) == [ON]


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("pause", [0, 0.3, 0.5, 0.8, 1.0])
def test_a_command_is_never_dropped_because_another_follows(scene, pause, voice):
    assert texts(LAMP, scene(FORTY, pause, OFF, voice=voice)) == [FORTY, OFF]


def test_nor_because_a_refused_one_follows(scene):
    assert texts(LAMP, scene(FORTY, 0.5, "turn down the light")) == [FORTY]


def test_a_keyword_that_is_said_again_comes_again(scene):
    assert len(texts(PHOTO, scene(*["take a photo", 1] * 3))) == 3


def test_digits_may_pause_and_too_few_give_an_event(scene):
    first, rest = "five five five two three six", "nine eight seven four"
    assert texts(DIGITS, scene(first, 1.5, rest)) == [f"{first} {rest}"]
    commands, rejected = hear(DIGITS, scene(first, 3, rest))
    assert commands == []
    assert [(it.text, it.reason) for it in rejected] == [
        (first, "unfinished"),
        (rest, "unfinished"),
    ]


def test_a_longer_pause_keeps_an_alarms_minutes(shared):
    source = (shared / "grammars/house.gram").read_text().replace("<WAKE> = hey jarvis;", "")
    samples = audio.read(shared / "failing/actions/alarm_pause1.4.flac")
    [command], _ = hear(source, samples, pause_ms=1800)
    assert command.slots == {"hour": 7, "minute": 30, "ampm": "pm"}


@pytest.mark.parametrize("pause", [0, 0.1, 0.4])
def test_a_command_at_the_very_end_of_the_window_is_kept_when_another_follows(scene, pause):
    commands, _ = hear("<WAKE> = computer;" + LAMP, scene("computer", 4.8, FORTY, pause, OFF))
    assert [command.text for command in commands] == ["computer", FORTY]


def test_a_keyword_needs_more_after_minutes_of_talk_but_not_when_it_was_asked_for(scene):
    talk = np.tile(scene("the weather will be mild with a little rain along the coast"), 20)

    def odds(before, asked=False):
        heard = []
        recognizer = Recognizer(
            table("public <a> = <GARBAGE> refund <GARBAGE>;"),
            on_event=api.rejections_to(heard.append),
        )
        recognizer.feed(before)
        if asked:
            recognizer.wake()
        heard += recognizer.feed(scene("i want a refund"))
        return max([command.log_odds for command in heard], default=-999)

    in_quiet = odds(scene(1))
    assert odds(talk) + 32 < in_quiet > 0
    assert odds(talk, asked=True) > 0 and odds(talk // 8) > 0


def test_check_warns_of_a_filler_and_names_words_that_are_alike(cli, tmp_path):
    path = tmp_path / "door.gram"
    path.write_text(LOCK + "public <go> = go to the (bedroom | bathroom | attic) {room};")
    result = cli("check", path)
    assert '"um lock" sounds like "unlock"' in result.stderr
    assert '"bathroom" and "bedroom"' in result.stdout and '"attic" and' not in result.stdout
    path.write_text(LAMP)
    assert "warning" not in cli("check", path).stderr


@pytest.mark.parametrize(
    ("parts", "told"),
    [
        (["don't", 0.4, ON], 'the grammar has no "don\'t" there'),
        (["turn down the light"], 'the grammar has no "down" there'),
        (["dim the lamp"], "it stopped before"),
    ],
)
def test_explain_tells_of_what_was_refused(scene, parts, told):
    assert told in " ".join(verdict.explain(table(LAMP), scene(*parts), 16000, 0.5).sentences)


def test_explain_takes_a_pause(cli, scene, tmp_path):
    (tmp_path / "lamp.gram").write_text(LAMP)
    audio.write(tmp_path / "slow.wav", scene(FORTY, 1.5, "five percent"))
    arguments = "explain", tmp_path / "lamp.gram", tmp_path / "slow.wav", "-o", tmp_path / "a.png"
    assert f'Heard "{FORTY} five percent"' in cli(*arguments, "--pause", 2000).stdout
