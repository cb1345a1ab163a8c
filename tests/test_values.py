"""Decimals, durations, times, digits and other languages' numbers, as people say them."""

import json
import subprocess
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from grammar_paths import errors, parses, slots
from harklet_host import api
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.matching import NotInGrammar, match
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.compiler.lexicon.numbers import cardinal
from harklet_host.compiler.table_checks import check_table
from harklet_host.learning.personal import prompts
from harklet_host.learning.personal.takes import written_words
from harklet_host.testing import run_on_board


@cache
def automaton_of(value):
    loaded = grammar.loads(f"public <a> = {value} {{v}};")
    assert not loaded.warnings
    return loaded.automaton


def heard(value, said):
    """Every value that the words may have, as JSON, which tells 1 from 1.0 and true."""
    spoken = said.replace("a m ", "a. m. ").replace("p m", "p. m.").removesuffix(" ")
    return {json.dumps(found["v"]) for _, _, found in parses(automaton_of(value), spoken)}


def words(number):
    return " ".join(cardinal(number))


SAID = {
    "(15..28 step 0.5)": {
        "twenty one point five": 21.5,
        "twenty one and a half": 21.5,
        "fifteen": 15,
        "twenty point oh": 20,
        "twenty eight": 28,
        "twenty eight and a half": None,
        "fourteen point five": None,
        "twenty point two": None,
        "fifteen step point five": None,
    },
    "(-2..2 step 0.25)": {
        "minus one and three quarters": -1.75,
        "minus point five": -0.5,
        "minus a half": -0.5,
        "zero point two five": 0.25,
        "one point seventy five": 1.75,
        "one point five oh": 1.5,
        "a quarter": 0.25,
        "half": 0.5,
        "one point two": None,
    },
    "(88.1..107.9 step .2)": {"one oh one point one": 101.1, "ninety": None},
    "(35.0..42.0)": {"thirty seven point three": 37.3},
    "(0..1,000,000 step 0.5)": {"two hundred thousand and a half": 200_000.5},
    "<DURATION>": {
        "ninety seconds": 90,
        "an hour and a half": 5400,
        "a quarter of an hour": 900,
        "three quarters of an hour": 2700,
        "half an hour": 1800,
        "a half hour": 1800,
        "half a minute": 30,
        "a minute": 60,
        "ten minute": 600,
        "two and a half minutes": 150,
        "two minutes and a half": 150,
        "one and a quarter hours": 4500,
        "an hour and three quarters": 6300,
        "one point five hours": 5400,
        "point two five hours": 900,
        "one point one hours": 3960,
        "two and a half seconds": 2.5,
        "an hour twenty": 4800,
        "a minute thirty five": 95,
        "two hours and ten seconds": 7210,
        "one hour five minutes and nine seconds": 3909,
        "a hundred and twenty minutes": 7200,
        "two days": 172_800,
        "a day and a half": 129_600,
        "two days and six hours": 194_400,
        "a half an hour": 1800,
        "half a second": 0.5,
        "ten": None,
        "five minutes two": None,
        "ten seconds five minutes": None,
        "an hours": None,
    },
    "<TIME>": {
        "seven thirty p m": "19:30",
        "seven thirty": "07:30",
        "seven": "07:00",
        "seven oh five a m ": "07:05",
        "six o'clock in the evening": "18:00",
        "ten past six": "06:10",
        "ten past twelve": "12:10",
        "twenty five to eight p m": "19:35",
        "a quarter to one": "12:45",
        "quarter to one in the morning": "00:45",
        "three minutes after nine": "09:03",
        "half past eleven at night": "23:30",
        "ten of six": "05:50",
        "half six": "06:30",
        "two at night": "02:00",
        "noon": "12:00",
        "twelve noon": "12:00",
        "midnight": "00:00",
        "twelve midnight": "00:00",
        "ten to midnight": "23:50",
        "twelve a m ": "00:00",
        "twelve fifteen p m": "12:15",
        "nineteen forty five": "19:45",
        "oh six hundred hours": "06:00",
        "zero fifteen": "00:15",
        "twenty three oh one": "23:01",
        "thirteen p m": None,
        "seven sixty": None,
        "twenty four thirty": None,
        "half to six": None,
    },
    "<DIGITS:4>": {
        "oh four double two": "0422",
        "triple zero seven": "0007",
        "nineteen eighty four": "1984",
        "twenty twenty": "2020",
        "fifty oh one": "5001",
        "twelve hundred": "1200",
        "five thousand": "5000",
        "one two three": None,
        "twenty one five": None,
        "two hundred five": None,
        "one two three double four": None,
    },
    "<DIGITS:3..6>": {"nine one one": "911", "twenty one five": "215", "one two": None},
    "<DIGITS:11>": {"one eight hundred triple five oh one two three": "18005550123"},
}
CASES = [(value, *case) for value, cases in SAID.items() for case in cases.items()]


@pytest.mark.parametrize(("value", "said", "expected"), CASES)
def test_values_as_people_say_them(value, said, expected):
    assert heard(value, said) == (set() if expected is None else {json.dumps(expected)})


def test_a_board_works_out_the_same_values(tool, linked_firmware):
    cases = [(value, said, wanted) for value, said, wanted in CASES if wanted is not None]
    actions = [actions_of(automaton_of(value), said) for value, said, _ in cases]
    program = f"""
import json, sys
sys.path.insert(0, {str(linked_firmware)!r})
from harklet import stream
assert "harklet.values" not in sys.modules
for actions in json.loads({json.dumps(actions)!r}):
    print(json.dumps(stream.read([("word", actions)], ())[1]["v"]))
"""
    done = subprocess.run([tool("micropython"), "-c", program], capture_output=True, text=True)
    assert [*map(json.loads, done.stdout.split())] == [wanted for *_, wanted in cases], done.stdout


def test_a_program_on_a_board_gets_values_of_each_type(tmp_path):
    (tmp_path / "a.gram").write_text(
        "public <a> = heat to (15..28 step 0.1) {n} at <TIME> {t} {on=true};"
        "public <b> = code <DIGITS:3> {n} for <DURATION> {t};"
    )
    (tmp_path / "main.py").write_text("""import harklet
for command in harklet.listen("a.hark"):
    print(command.slots in ({"n": 21.1, "t": "19:30", "on": True}, {"n": "044", "t": 5400}))
""")
    said = ["heat to twenty one point one at half past seven tonight"]
    said += ["code oh double four for an hour and a half"]
    assert run_on_board(tmp_path / "main.py", [tmp_path / "a.gram"], said).printed == ["True"] * 2


def actions_of(automaton, said):
    paths = [(automaton.start, [])]
    for text in said.split():
        paths = [
            (arc.target, [*actions, *arc.word.actions])
            for state, actions in paths
            for arc in automaton.states[state].arcs
            if arc.word.text == text
        ]
    return next(actions for state, actions in paths if automaton.states[state].endings)


def test_a_table_of_every_kind_of_value_passes_its_checks_and_can_be_parsed(cli, tmp_path):
    (tmp_path / "a.gram").write_text(
        "public <a> = wait <DURATION> {d} until <TIME> {t} code <DIGITS:2> {c} "
        "(1..2 step 0.5) {n} on {on=true} {gain=0.5};"
    )
    table = api.build(tmp_path / "a.gram", "pico2")
    check_table(table)
    (tmp_path / "a.hark").write_bytes(table)
    for name in ("a.gram", "a.hark"):
        said = "Wait 90 seconds until 7:30 PM, code 04, 1.5 on"
        line = json.loads(cli("parse", tmp_path / name, said, "--json").stdout)
        assert line["slots"] == {
            "d": 90,
            "t": "19:30",
            "c": "04",
            "n": 1.5,
            "on": True,
            "gain": 0.5,
        }


@settings(max_examples=25)
@given(st.integers(-300, 300), st.integers(0, 40), st.integers(1, 130), st.sampled_from([10, 100]))
def test_a_decimal_range_has_its_numbers_and_no_other(low, count, step, unit):
    values = [Fraction(low + n * step, unit) for n in range(count + 1)]
    automaton = automaton_of(f"({low / unit}..{float(values[-1])} step {step / unit})")
    found = {meant["v"] for said in Sentences(automaton) for _, _, meant in parses(automaton, said)}
    assert found == set(map(float, values))
    for value in values:
        assert match(automaton, f"{float(value):g}").slots == {"v": float(value)}


@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 59), st.sampled_from([" ", " and "]))
def test_any_duration(hours, minutes, seconds, joint):
    parts = {"hours": hours, "minutes": minutes, "seconds": seconds}
    said = joint.join(f"{words(count)} {unit}" for unit, count in parts.items() if count)
    total = 3600 * hours + 60 * minutes + seconds
    assert heard("<DURATION>", said) == ({str(total)} if total else set())


@given(st.integers(0, 23), st.integers(0, 59))
def test_any_time(hour, minute):
    expected = {f'"{hour:02}:{minute:02}"'}
    half = "p m" if hour >= 12 else "a m "
    minutes = f"{'oh ' * (minute < 10)}{words(minute)}" if minute else "o'clock"
    assert heard("<TIME>", f"{words(hour % 12 or 12)} {minutes} {half}") == expected
    assert heard("<TIME>", f"{words(hour)} {minutes}") == expected
    if 0 < minute < 30:
        assert heard("<TIME>", f"{words(minute)} past {words(hour % 12 or 12)} {half}") == expected
    elif minute > 30:
        assert heard("<TIME>", f"{words(60 - minute)} to {words(hour % 12 + 1)} {half}") == expected


GROUPS = st.one_of(
    st.integers(0, 9).map(lambda n: (words(n), str(n))),
    st.integers(0, 9).map(lambda n: (f"double {words(n)}", str(n) * 2)),
    st.integers(10, 99).filter(lambda n: n % 10).map(lambda n: (words(n), str(n))),
)


@given(st.lists(GROUPS, min_size=1, max_size=6))
def test_any_digits(groups):
    said, digits = " ".join(said for said, _ in groups), "".join(text for _, text in groups)
    assert heard("<DIGITS:3..6>", said) == ({f'"{digits}"'} if 3 <= len(digits) <= 6 else set())


@pytest.mark.parametrize(
    ("body", "said", "expected"),
    [
        ("on {x=true} {y=False}", "on", '{"x": true, "y": false}'),
        ("on {x=21.5} {y=-.5} {z=1.0}", "on", '{"x": 21.5, "y": -0.5, "z": 1.0}'),
        ('on {x="true"} {y="21.5"} {z=1.2.3}', "on", '{"x": "true", "y": "21.5", "z": "1.2.3"}'),
        ("on {x=1} air | on {x=true} hold", "on hold", '{"x": true}'),
        ("<DURATION> {t} then <DURATION> {t}", "an hour then a minute", '{"t": [3600, 60]}'),
        ("(<TIME> | never) {t}", "noon", '{"t": "12:00"}'),
        ("(<DURATION> later) {t}", "an hour later", '{"t": "an hour later"}'),
        ("<TIME> {t}; <TIME> = teatime", "teatime", '{"t": "teatime"}'),
    ],
)
def test_values_in_slots(body, said, expected):
    assert json.dumps(slots(f"public <a> = {body};", said), sort_keys=True) == expected


def test_an_imported_rule_wins_over_a_built_in_value(tmp_path):
    (tmp_path / "own.gram").write_text("public <TIME> = teatime;")
    loaded = grammar.loads("import <own.*>; public <a> = <TIME>;", str(tmp_path / "a.gram"))
    assert list(Sentences(loaded.automaton)) == ["teatime"]


def test_a_phrase_list_may_hold_values():
    automaton = grammar.loads("lights on\nwait <DURATION> {t}\n").automaton
    assert match(automaton, "wait a minute").slots == {"t": 60}


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("<DIGITS>", "say how many"),
        ("<DIGITS:0>", "say how many"),
        ("<DIGITS:6..3>", "say how many"),
        ("<DIGITS:99>", "say how many"),
        ("<duration>", "did you mean <DURATION>"),
        ("(0..1 step 0.0001)", "3 decimal places"),
        ("(0..1 step 0.0)", "above 0"),
        ("(15..28 step 0,5)", "step 0.5"),
        ("(15..28 by 0.5)", "step 0.5"),
    ],
)
def test_a_value_that_is_written_wrongly(value, message):
    assert message in errors(f"public <a> = {value} {{v}};")[0].message


def foreign(language, value, own_words=()):
    source = f"#JSGF V1.0 UTF-8 {language};\npublic <a> = {value} {{v}};"
    return grammar.loads(source, as_written=True, own_words=own_words).automaton


def words_of(automaton):
    return {arc.word.spoken for state in automaton.states for arc in state.arcs}


@pytest.mark.parametrize(
    ("language", "value", "said", "expected"),
    [
        ("de", "(18..22)", "einundzwanzig", 21),
        ("de-DE", "(0..100)", "ein und dreißig", 31),
        ("de", "(-5..5 step 0.5)", "minus zwei Komma fünf", -2.5),
        ("de", "<DIGITS:3>", "null vier zwei", "042"),
        ("fr", "(0..100)", "quatre-vingt-dix-sept", 97),
        ("fr_CH", "(0..100)", "septante", 70),
        ("es", "(0..9999)", "dos mil trescientos cuarenta y cinco", 2345),
        ("ru", "(0..30)", "двадцать пять", 25),
        ("ar", "(0..9)", "سبعة", 7),
        ("ja", "(0..99)", "四 十 二", 42),
    ],
)
def test_numbers_in_other_languages(language, value, said, expected):
    assert match(foreign(language, value), said, as_written=True).slots == {"v": expected}


@settings(max_examples=40)
@given(st.sampled_from(RbnfEngine.get_supported_languages()), st.integers(0, 1200))
def test_each_number_of_any_language_has_one_sentence(language, low):
    if not language.startswith("en"):
        automaton = foreign(language, f"({low}..{low + 40})")
        found = [match(automaton, said, True).slots["v"] for said in Sentences(automaton)]
        assert sorted(found) == list(range(low, low + 41))


def test_only_the_words_that_a_range_needs_are_recorded():
    asked = prompts.choose(foreign("de", "(18..22)"), [], 1, 0)
    assert {word for prompt in asked for word in prompt} == {
        *("achtzehn", "neunzehn", "zwanzig", "einundzwanzig", "zweiundzwanzig")
    }
    assert len(words_of(foreign("de", "(0..100)"))) < 35


def test_a_number_that_was_recorded_is_not_asked_for_again():
    assert prompts.choose(foreign("de", "(29..30)"), [written_words("dreißig")], 1, 0) == [
        ("neunundzwanzig",)
    ]


def test_a_model_that_knows_the_parts_of_numbers_serves_a_smaller_range():
    known = words_of(foreign("de", "(0..100)"))
    assert words_of(foreign("de", "(18..22)", known)) <= known


def test_what_another_language_lacks_is_named():
    for language, value, message in [
        ("de", "<TIME>", "English only"),
        ("tlh", "(0..9)", "cannot be spelled in 'tlh'"),
        ("de", "(0..99999)", "20,000 numbers at most"),
    ]:
        with pytest.raises(grammar.GrammarError, match=message):
            foreign(language, value)


@pytest.mark.parametrize("header", ["UTF-8 en", "UTF-8 en-GB", "ISO8859-1 en_US", "UTF-8", "ASCII"])
def test_a_header_may_name_english(header):
    assert slots(f"#JSGF V1.0 {header};\npublic <a> = (0..9) {{n}};", "two") == {"n": 2}


TYPED = """<WAKE> = hey computer; <ALWAYS> = <stop>; public <stop> = stop;
public <dim> = dim the (TV | Wi-Fi | "Le Mans" | café) {what} to (0..100) {level} [percent];
public <alarm> = wake me at <TIME> {t}; public <help> = <GARBAGE> help me <GARBAGE>;
public <add> = add <DICTATION> {item} to the list; "le mans" = "l ax m aa n";"""


@pytest.mark.parametrize(
    ("typed", "intent", "expected"),
    [
        ("Dim the TV to 40%.", "dim", {"what": "TV", "level": 40}),
        ("dim the t v to twenty-one", "dim", {"what": "TV", "level": 21}),
        ("um, dim the wifi to 100 please", "dim", {"what": "Wi-Fi", "level": 100}),
        ("dim the le mans to two", "dim", {"what": "Le Mans", "level": 2}),
        ("Hey computer, dim the cafe to 0", "dim", {"what": "café", "level": 0}),
        ("hey computer could you dim the TV to 5, thanks", "dim", {"what": "TV", "level": 5}),
        ("hey computer", "WAKE", {}),
        ("wake me at 7:30pm", "alarm", {"t": "19:30"}),
        ("wake me at seven thirty p.m.", "alarm", {"t": "19:30"}),
        ("wake me at 6 AM", "alarm", {"t": "06:00"}),
        ("wake me at six a m", "alarm", {"t": "06:00"}),
        ("wake me at 19:05", "alarm", {"t": "19:05"}),
        ("wake me at 07:05", "alarm", {"t": "07:05"}),
        ("wake me at ten o clock", "alarm", {"t": "10:00"}),
        ("could you help me with this", "help", {}),
        ("add brown rice to the list", "add", {"item": "brown rice"}),
    ],
)
def test_a_typed_sentence(typed, intent, expected):
    meant = match(grammar.loads(TYPED).automaton, typed)
    assert (meant.intent, meant.slots) == (intent, expected)


@pytest.mark.parametrize(
    "typed", ["", "dim the tv", "dim the tv to 101", "add to the list", "\x1b["]
)
def test_a_typed_sentence_that_the_grammar_lacks(typed):
    with pytest.raises(NotInGrammar):
        match(grammar.loads(TYPED).automaton, typed)


def test_parse_prints_the_line_of_recognize_or_says_how_far_it_got(cli, shared):
    lamp = shared / "failing/actions/lamp.gram"
    assert json.loads(cli("parse", lamp, "dim the lamp to forty", "--json").stdout) == {
        **{"intent": "dim", "slots": {"level": 40}, "text": "dim the lamp to forty"},
        **{"confidence": 1.0, "start": 0.0, "end": 0.0},
    }
    assert (
        cli("parse", lamp, "turn on the lamp").stdout == 'switch state="on"  "turn on the lamp"\n'
    )
    lacking = cli("parse", lamp, "turn on the fan", "--json")
    assert (lacking.exit_code, lacking.stdout) == (1, "")
    assert 'after "turn on the" it expects one of: lamp, light, lights, not "fan"' in lacking.stderr
