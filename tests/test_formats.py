"""Other products' files mean what they mean there, or say what is left out."""

import json
import random
import re
import subprocess
import sys

import hassil
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar_paths import errors, sentences
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.matching import NotInGrammar, match
from harklet_host.compiler.grammar.sentences import Sentences
from home_assistant_house import TOPICS, Wildcard, house, sample

BLOCK = "intents:\n  A:\n    data:\n      - sentences:\n          - "


def means(loaded, said):
    try:
        meant = match(loaded.automaton, said)
    except NotInGrammar:
        return None
    return meant.intent, json.loads(json.dumps(meant.slots))


def same(first, second):
    """To Python, True is 1."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def by_hassil(intents, said, context=None):
    found = hassil.recognize_best(said, intents, intent_context=context, best_slot_name="name")
    return found and (found.intent.name, {name: e.value for name, e in found.entities.items()})


@pytest.fixture(scope="module")
def published():
    source = house(*TOPICS)
    loaded = grammar.loads(yaml.safe_dump(source, sort_keys=False))
    return loaded, hassil.Intents.from_dict(source), source["intent_context"]


def test_each_published_template_means_what_it_does_to_hassil(published):
    loaded, intents, context = published
    rng, agreed = random.Random(0), 0
    blocks = [block for intent in intents.intents.values() for block in intent.data]
    for template in [template for block in blocks for template in block.sentences] * 2:
        try:
            said = " ".join(sample(template.expression, intents, rng).split())
        except Wildcard:
            continue
        expected = by_hassil(intents, said, context)
        if expected and expected[1].keys() & {"name"} and expected[0].endswith("Timer"):
            continue  # hassil took some words as a timer's name, which is a wildcard
        assert means(loaded, said) == expected, said
        agreed += bool(expected)
    assert agreed > 600


def test_no_sentence_is_heard_that_hassil_lacks(published):
    loaded, intents, context = published
    listed, tried = Sentences(loaded.automaton), 0
    # Speech has more ways to say a number than hassil, whose recogniser writes it in digits.
    spoken = re.compile(
        r"\b(hundred|thousand|oh|point|half|zero|nought)\b|temperature (to )?[efnost]"
    )
    for intent in range(len(loaded.automaton.intents)):
        for said in listed.samples(intent, 12):
            if not spoken.search(said):
                found = hassil.recognize_all(said, intents, intent_context=context)
                ways = [(r.intent.name, {n: e.value for n, e in r.entities.items()}) for r in found]
                assert means(loaded, said) in ways, said
                tried += 1
    assert tried > 100


def assistant(*templates, **more):
    block = {"sentences": list(templates), **more.pop("block", {})}
    return {"language": "en", "intents": {"A": {"data": [block]}}, **more}


PIECES = st.recursive(
    st.sampled_from(["cat", "dog", "s", " ", " ", "<pet>", " {color} "]),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        inner.map("[{}]".format),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, inner).map(" ({0[0]};{0[1]}) ".format),
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(PIECES)
def test_any_template_has_the_sentences_that_hassil_lists(template):
    source = assistant(
        f"go {template}",
        lists={"color": {"values": ["red", "dark blue"]}},
        expansion_rules={"pet": "[big ]fish"},
    )
    listed = hassil.sample_intents(hassil.Intents.from_dict(source))
    loaded = grammar.loads(yaml.safe_dump(source), as_written=True)
    assert set(Sentences(loaded.automaton)) == {" ".join(text.split()) for _, text in listed}


ASSISTANT = """
language: en
intents:
  Set:
    data:
      - sentences:
          - "make {name}['s] [color] {color:hue}"
          - "turn {name} {state}"
          - "lower {name} by {step}"
          - "heat to {degrees}[°| degrees]"
          - "dim [to {1..9,2:level}]"
          - "go to the {floor}(st|nd|rd|th) floor"
          - "greet {color:@shown}"
        slots: {level: 5}
      - sentences: ["lock {name}"]
        requires_context: {domain: {value: lock, slot: kind}}
        slots: {sure: true, to: [a, b]}
      - sentences: ["wave [at {name}]"]
        excludes_context: {domain: lock}
        lists: {color: {values: [green]}}
lists:
  name:
    values:
      - {in: "St. Anne's lamp", context: {domain: light}}
      - {in: "[front] door", out: lock.front, context: {domain: lock}}
      - Tom
  color: {values: [Red, "light blue"]}
  state: {values: [{in: "on", out: true}, {in: "off", out: 0.5}]}
  step: {range: {from: 0, to: 100, multiplier: -0.01}}
  degrees: {range: {from: 15, to: 20, fractions: halves}}
  floor: {range: {from: 1, to: 30}}
skip_words: [please, can you, thanks a lot]
"""


@pytest.mark.parametrize(
    "said",
    [
        *("make Tom's color red", "make front door light blue", "turn door on", "turn Tom off"),
        *("lower Tom by 50", "heat to 20.5 degrees", "heat to 21", "dim", "dim to 7", "dim to 2"),
        *("go to the 22nd floor", "greet red", "lock the door", "lock door", "lock Tom"),
        *("wave", "wave at Tom", "wave at door", "can you dim thanks a lot"),
    ],
)
def test_home_assistants_lists_slots_and_context(said):
    intents = hassil.Intents.from_dict(yaml.safe_load(ASSISTANT))
    assert means(grammar.loads(ASSISTANT), said) == by_hassil(intents, said)


def test_a_name_is_given_just_as_it_is_written():
    loaded = grammar.loads(ASSISTANT)
    expected = {"name": "St. Anne's lamp", "state": True, "level": 5}
    assert same(means(loaded, "turn saint anne's lamp on")[1], expected)


def test_what_is_left_out_is_named_with_its_lines():
    loaded = grammar.loads("""intents:
  A:
    data:
      - sentences:
          - "play [{song}]"
          - "sing {song}"
          - "clean {area}"
      - sentences: [lights on]
        requires_context: {area: {slot: true}}
lists:
  song: {wildcard: true}
""")
    assert list(Sentences(loaded.automaton)) == ["play"]
    wildcard, unlisted, context = loaded.warnings
    assert [each.place.line for each in loaded.warnings] == [5, 7, 8]
    assert "on line 6: {song} is a wildcard" in wildcard.message
    assert "fills {area} itself" in unlisted.message
    assert "intent_context: {area:" in context.message


RHINO = """context:
  expressions:
    light:
      - "(please) [switch, turn] $state:state (the, all the) $room:where lights"
      - "@polite set it to $pv.Percent:level"
    lift:
      - go to the $pv.TwoDigitOrdinal:floor floor
      - room $pv.Alphabetic:wing $pv.TwoDigitInteger:number
  slots:
    state: [on, off]
    room: [Living Room, kid's room]
  macros:
    polite: [kindly, "[could, would] you"]
"""


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("switch on living room lights", ("light", {"state": "on", "where": "Living Room"})),
        ("turn off all the kid's room lights", ("light", {"state": "off", "where": "kid's room"})),
        ("on the living room lights", None),
        ("would you set it to forty percent", ("light", {"level": 40})),
        ("set it to forty percent", None),
        ("go to the twenty first floor", ("lift", {"floor": 21})),
        ("room a ninety nine", ("lift", {"wing": "a", "number": 99})),
    ],
)
def test_rhino(said, expected):
    assert same(means(grammar.loads(RHINO), said), expected)


RHASSPY = r"""# A house
[Light]
state = (on | off){state}
rooms = (living room):lounge | kitchen
    | the: hall
turn <state> [the] (<rooms>){room} light
\[please] light (red){color:#f00} (:){domain:light}
dim to (0..100,5){level} [percent]
dim to (low:0 | medium:0.5 | high:1){level!float}

[Ask]
is it <Light.state>
lock (yes:true | no:false){lock!bool}
play ($movies){movie} on $rhasspy/days{day!lower}
pour (1..3 (cup | cups):(big cup)){size}
channel (7 | seventy:70!int | news){channel}
say [loudly]{how:loud}
get (big (red){color} one){thing}
"""


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("turn on the living room light", ("Light", {"state": "on", "room": "lounge"})),
        ("turn off the hall light", ("Light", {"state": "off", "room": "hall"})),
        ("light red", ("Light", {"color": "#f00", "domain": "light"})),
        ("dim to forty five percent", ("Light", {"level": 45})),
        ("dim to forty one", None),
        ("dim to high", ("Light", {"level": 1.0})),
        ("is it off", ("Ask", {"state": "off"})),
        ("lock no", ("Ask", {"lock": False})),
        ("play the moon on monday", ("Ask", {"movie": "Moon", "day": "monday"})),
        ("play doctor no on friday", ("Ask", {"movie": "Dr. No", "day": "friday"})),
        ("pour two cups", ("Ask", {"size": "2 big cup"})),
        ("channel seven", ("Ask", {"channel": 7})),
        ("channel seventy", ("Ask", {"channel": 70})),
        ("get big red one", ("Ask", {"color": "red", "thing": "big one"})),
        ("say", ("Ask", {"how": "loud"})),
    ],
)
def test_rhasspy(said, expected, tmp_path):
    (tmp_path / "slots").mkdir()
    (tmp_path / "slots/movies").write_text("[the:] Moon\r\n\r\nDr. No\r\n", "utf-8-sig")
    assert same(means(grammar.loads(RHASSPY, str(tmp_path / "sentences.ini")), said), expected)


def test_rhasspys_programs_are_named_and_never_run(tmp_path):
    (tmp_path / "slot_programs").mkdir()
    (tmp_path / "slot_programs/names").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran")
    (tmp_path / "slot_programs/names").chmod(0o755)
    loaded = grammar.loads("[A]\ncall $names\nset (two){n!mine}\nstop", str(tmp_path / "s.ini"))
    assert list(Sentences(loaded.automaton)) == ["stop"]
    assert [(w.place.line, "is a program" in w.message) for w in loaded.warnings] == [
        *((2, True), (3, True))
    ]
    assert not (tmp_path / "ran").exists()


def test_a_slot_that_is_filled_twice_is_named():
    [warning] = grammar.loads("[A]\nmix (red){c} and (blue){c}").warnings
    assert "fills 'c' twice" in warning.message


def test_keywords_are_spotted_in_other_speech():
    loaded = grammar.loads("oh mighty computer /1e-40/\nhello world/1.0/\nother phrase\n")
    assert means(loaded, "well hello world to you") == ("hello world", {})
    assert means(loaded, "an other phrase") == ("other phrase", {})


def test_vosk():
    assert sentences('[\n"lights on",\n"caf\\u00e9 (open)", "lights on", "[unk]"]') == {
        *("lights on", "café open")
    }
    assert means(grammar.loads('["call [unk]"]'), "call my mother") == ("call", {})
    [warning] = grammar.loads('["oh one two three four five six seven", "[unk]"]').warnings
    assert "in any order" in warning.message


@pytest.mark.parametrize(
    "source", [BLOCK + "go", "[A]\ngo", '["go"]', "go", "<a> = (1..2\xa0step\xa0.5);"]
)
def test_a_file_as_it_is_copied_from_a_page(source):
    assert sentences(f"\ufeff```text\r\n{source}\r\n```\r\n") == sentences(
        source.replace("\xa0", " ")
    )


def test_an_intent_named_wake_is_the_wake_phrase():
    wake, _ = grammar.loads("[Stop]\nstop\n[WAKE]\nhey computer").automaton.intents
    assert wake.wake


LAUGHS = "".join(f'  r{n}: "<r{n + 1}> <r{n + 1}>"\n' for n in range(40)) + "  r40: ha"


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        (BLOCK + '"go (home"', 5, "not opened and closed"),
        (BLOCK + '"go <hom>"\nexpansion_rules: {home: home}', 5, "did you mean <home>"),
        (BLOCK + '"go <a>"\nexpansion_rules: {a: "on <a>"}', 5, "holds itself"),
        (BLOCK + '"go {colour}"\nlists: {color: {values: [red]}}', 5, "did you mean {color}"),
        (BLOCK + '"go {n}"\nlists:\n  n: {range: {from: 1}}', 7, "needs to:"),
        (BLOCK + '"go {n}"\nlists:\n  n: {range: {from: 1, to: x}}', 7, "are numbers"),
        (BLOCK + '"go {n}"\nlists:\n  n: {wildcard: true}', 5, "is a wildcard"),
        (BLOCK + "[the] lights on", 5, "not valid YAML"),
        (BLOCK + "[lights]", 5, "put it in quotes"),
        (BLOCK + "!include other.yaml", 5, "!include is not followed"),
        (BLOCK + "!!python/object/apply:os.system [date]", 5, "put it in quotes"),
        (BLOCK + "[" * 200, 1, "nested too deeply"),
        (BLOCK + '"<r0>"\nexpansion_rules:\n' + LAUGHS, 3, "100,000 words"),
        (BLOCK + "licht an\nlanguage: de", 6, "the model hears English"),
        ("intents:\n  A:\n    sentences: [go]", 3, "needs data:"),
        ('{"config": {"phrase_list": ["go"]}}', 1, "neither"),
        (
            "context:\n  expressions:\n    a:\n      - go $rom:r\n  slots: {room: [a]}",
            4,
            "mean room",
        ),
        ("context:\n  expressions:\n    a:\n      - go (on | off)", 4, "a choice is [on, off]"),
        ("context:\n  expressions:\n    a:\n      - go $pv.Colour:c", 4, "built-in slots"),
        ("context:\n  expressions:\n    a: ['@m']\n  macros: {m: ['a @m']}", 1, "too deeply"),
        ("[A]\ngo\nplay $movies", 3, "there is no file"),
        ("[A]\nplay $../../secret", 2, "inside the folder slots"),
        ("[A]\nplay (one", 2, "never closed"),
        ("[A]\na = go <a>\n<a>", 2, "holds itself"),
        ("[A]\nset (low){n!int}", 2, "cannot convert 'low'"),
        ("[A]\nset (0..999 0..999 0..999){n}", 2, "too many ways"),
        ('["go",\n "stop",\n]', 3, "not valid JSON"),
        ('["go", "\\ud800"]', 1, "U+D800 is not text"),
        (BLOCK + '"go \\e[2J"', 5, "U+001B is not text"),
        ("['go', 'stop']", 1, "not valid JSON"),
        ("go /1e-5/\nstop /1e-5", 2, "is written"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_with_its_line(source, line, message):
    [problem] = errors(source)
    assert (problem.place.line, message in problem.message) == (line, True), problem.message


@settings(max_examples=150)
@given(st.sampled_from([ASSISTANT, RHINO, RHASSPY.replace("$movies", "x")]), st.data())
def test_a_damaged_file_builds_or_is_refused_in_words(source, data):
    at = data.draw(st.integers(0, len(source)))
    damage = data.draw(st.sampled_from([*"()[]{}<>:!$@|;,\"'-&*\n\t ", "", "null", "[]"]))
    damaged = source[:at] + damage + source[at + data.draw(st.integers(0, 8)) :]
    for problem in errors(damaged):
        assert 1 <= problem.place.line <= damaged.count("\n") + 1


def test_a_grammar_of_our_own_imports_no_other_products_library():
    program = """import sys
from harklet_host.compiler import grammar
grammar.loads("lights on")
sys.exit("yaml" in sys.modules or "hassil" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
