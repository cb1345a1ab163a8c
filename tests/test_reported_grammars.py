"""Grammars as users brought them, and others of each kind."""

import json
import random
import subprocess
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import commands
from grammar_paths import errors, parses, sentences, slots, warnings
from harklet import meaning
from harklet_host import api
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar import homophones
from harklet_host.compiler.lexicon import dictionary, letter_to_sound
from harklet_host.testing import run_on_board


@pytest.fixture
def brought(shared):
    return shared / "failing/grammars"


@pytest.mark.parametrize(
    ("name", "said", "intent", "expected"),
    [
        ("ha.yaml", "switch on the kitchen lights", "HassTurnOn", {"area": "kitchen"}),
        (
            "rhino.yml",
            "turn off bedroom lights",
            "changeLightState",
            {"state": "off", "location": "bedroom"},
        ),
        ("sentences.ini", "turn on the lamp", "Lamp", {"state": "on"}),
        ("sentences.ini", "what time is it", "Clock", {}),
        ("kw.list", "now go and close the gate for me", "close the gate", {}),
        ("vosk.json", "open the gate", "open the gate", {}),
        ("step_half.gram", "set to fifteen point five degrees", "t", {"deg": 15.5}),
        ("step_half.gram", "set to sixteen degrees", "t", {"deg": 16}),
        ("light_s.gram", "turn on the lights", "t", {}),
        ("spelling.gram", "read the saint anne's lamp", "get", {"name": "St. Anne's lamp"}),
        ("spelling.gram", "read the plug garage two", "get", {"name": "plug_garage - 2"}),
        ("spelling.gram", "read the tom's fan", "get", {"name": "Tom\u2019s fan"}),
        ("spelling.gram", "read the den a c", "get", {"name": "Den A/C"}),
        ("spelling.gram", "read the hall PM2.5 sensor", "get", {"name": "Hall PM2.5 sensor"}),
        ("hash.gram", "go home", "a", {}),
        ("recursion.gram", "kindly now kindly go home", "a", {}),
    ],
)
def test_it_builds_and_means_what_its_author_meant(cli, brought, name, said, intent, expected):
    line = json.loads(cli("parse", brought / name, said, "--json").stdout)
    assert (line["intent"], line["slots"]) == (intent, expected)
    assert api.build(brought / name)


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("repeat4.gram", 1, "write <DIGITS:4>"),
        ("german_header.gram", 1, "language is 'de', but the model hears English"),
        ("wakepub.gram", 0, "warning: did you mean <WAKE>"),
        ("hom.gram", 0, 'warning: "call sean" and "call shawn" sound the same'),
    ],
)
def test_what_check_says(cli, brought, name, status, message):
    result = cli("check", brought / name)
    assert (result.exit_code, message in result.stderr) == (status, True)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("light[s]", "light, lights"),
        ("light(s)", "light, lights"),
        ("switch[es]", "switch, switches"),
        ("[un]lock", "lock, unlock"),
        ("auto[matic]", "auto, automatic"),
        ("batter(y|ies)", "battery, batteries"),
        ("roomba['s]", "roomba, roomba's"),
        ("light [s]", "light, light s"),
        ("turn(on|off)", "turn on, turn off"),
        ("[the]fan[now]", "fan, the fan, fan now, the fan now"),
    ],
)
def test_brackets_that_touch_a_word(written, expected):
    assert sentences(f"public <a> = {written};") == set(expected.split(", "))
    assert sentences(f"go {written}") == {f"go {each}" for each in expected.split(", ")}


def test_a_tag_takes_the_whole_of_a_joined_word():
    assert slots("public <a> = Light[s] {what};", "lights") == {"what": "Lights"}


@pytest.mark.parametrize(
    ("written", "cure"),
    [("(0..9) {10}", "DIGITS:10"), ("<d>{4}", "DIGITS:4"), ("(0..9){3,6}", "DIGITS:3..6")],
)
def test_a_count_in_braces(written, cure):
    assert cure in errors(f"public <a> = {written}; <d> = one | two;")[0].message


def test_a_number_may_still_name_the_slot_of_a_word():
    assert slots("public <a> = four {4} | (oh | zero){0};", "four") == {"4": "four"}


NAME_PARTS = ["Dr.", "Anne's", "(old)", "-", "#2", "A/C", "lamp,", "&", "Wi-Fi!", "é", "💡", " "]


@given(st.lists(st.sampled_from(NAME_PARTS), max_size=4), st.integers(0, 4))
def test_a_quoted_value_is_given_exactly(parts, at):
    name = " ".join([*parts[:at], "Hall", *parts[at:]]).strip()
    automaton = grammar.loads(f'public <a> = go "{name}" {{name}};').automaton
    state, spoken = automaton.states[automaton.start], []
    while not state.endings:
        spoken.append(state.arcs[0].word.spoken)
        state = automaton.states[state.arcs[0].target]
    assert parses(automaton, " ".join(spoken))[0][2] == {"name": name}


@pytest.mark.parametrize(
    "line", ["#ROOMS", "  #rooms and such", "##ROOMS", "#-----", "#public <b> = stop;", "#"]
)
def test_a_line_that_begins_with_a_hash_is_a_comment(line):
    source = f"#JSGF V1.0;\n{line}\npublic <a> = go\n{line}\n| room\n#1; #END"
    assert sentences(source) == sentences("public <a> = go | room #1;")


WORDS = st.lists(st.sampled_from(["go", "up"]), max_size=2).map(tuple)
ENDS = st.sampled_from([(), ("<a>",)])


@settings(max_examples=60)
@given(st.lists(st.tuples(ENDS, WORDS, ENDS).map(lambda parts: sum(parts, ())), max_size=3))
def test_a_rule_that_begins_or_ends_with_itself_has_the_sentences_that_it_derives(ways):
    ways = [*filter(None, ways), ("stop",)]
    derived = set()
    for _ in range(5):
        for way in ways:
            parts = [derived if item == "<a>" else [(item,)] for item in way]
            derived = derived | {w for p in product(*parts) if len(w := sum(p, ())) <= 4}
    automaton = grammar.loads(f"public <a> = {' | '.join(map(' '.join, ways))};").automaton
    possible = (words for n in range(1, 5) for words in product(["go", "up", "stop"], repeat=n))
    assert {words for words in possible if parses(automaton, " ".join(words))} == derived


@pytest.mark.parametrize("body", ["up | down | <p>+", "(up | down | <p>)+"])
def test_a_rule_may_be_a_repeat_of_itself(body):
    assert sentences(f"public <a> = <p> go; <p> = {body};") == sentences("<a> = (up | down)+ go;")


def test_rules_may_begin_with_each_other_and_fill_a_list():
    source = "public <a> = <more> <c> | <c>; <more> = <a> and; <c> = (red | blue) {c};"
    assert slots(source, "red and blue and red") == {"c": ["red", "blue", "red"]}


@pytest.mark.parametrize(
    "rules", ["<a> = open <a> close | go;", "<a> = up <b> | go; <b> = <a> down;"]
)
def test_nested_rules_are_refused(rules):
    assert "nested recursion" in errors(f"public {rules}")[0].message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "lights on,on\nlights off,off\n"),
        ("a.txt", "phrase\tintent\nlights on\ton\n"),
        ("a.txt", '"lights on";"on"\n"lights off";"off"\n'),
        ("a.csv", "lights on, on\nstop\nstart\n"),
    ],
)
def test_a_list_with_columns(name, text):
    with pytest.raises(grammar.GrammarError, match=r"has columns.*[CT]SV"):
        grammar.loads(text, name)


@pytest.mark.parametrize(
    "text", ['"lights on",,\n"go, now",\n,,\n', "lights on;\ngo, now;", "1.\tlights on\n2.\tgo now"]
)
def test_one_column_is_a_list(text):
    assert sentences(text) == {"lights on", "go now"}


def test_commas_that_may_part_columns_get_a_warning():
    assert "CSV" in warnings("lights on, on\nlights off, off")[0]


def test_phrases_that_sound_the_same_build():
    assert "sound the same" in warnings("call Sean\ncall Shawn")[0]


@pytest.fixture
def hear(tool, tmp_path):
    def hear(source, text, board="pico"):
        (tmp_path / "a.gram").write_text(source, "utf-8")
        said = tmp_path / "said.wav"
        subprocess.run([tool("flite"), "-voice", "slt", "-t", text, "-o", said], check=True)
        return api.recognize(api.build(tmp_path / "a.gram", board), said)

    return hear


@pytest.mark.parametrize(
    ("names", "said", "alike"),
    [
        ("Jon Baker | John Baker | Sean | Shawn | Mum", "Sean", {"Sean", "Shawn"}),
        ("Jon Baker | John Baker | John Smith", "John Baker", {"Jon Baker", "John Baker"}),
        ("Jon Baker | John Baker | John Smith", "John Smith", {"John Smith"}),
        ("Sean | Shawn | Shaun | Sean Baker", "Sean", {"Sean", "Shawn", "Shaun"}),
        ("Sean | Shawn | Shaun | Sean Baker", "Sean Baker", {"Sean Baker"}),
        ("(light house) {name=1} | lighthouse {name=2} | Mum", "lighthouse", {1, 2}),
    ],
)
def test_a_program_gets_all_the_names_that_sound_the_same(hear, names, said, alike):
    [command] = hear(f"public <call> = call ({names}) {{name}} [at home];", f"call {said}")
    readings = [command, *command.alternatives][: len(alike)]
    assert all(each.slots.keys() == {"name"} for each in readings)
    assert {each.slots["name"] for each in readings} == alike
    assert (command.confidence < 0.5) == (command.slot_confidence["name"] < 0.5) == (len(alike) > 1)


NAMES = st.lists(
    st.sampled_from(["Sean", "Shawn", "Baker", "Mark", "Marc"]), min_size=1, max_size=2
)


@settings(max_examples=40)
@given(st.lists(NAMES.map(" ".join), min_size=2, max_size=6), st.sampled_from(["", "[now]", "now"]))
def test_making_one_word_of_such_names_loses_no_sentence_and_adds_none(names, after):
    listed = " | ".join(names)
    loaded = grammar.loads(f"<a> = (call | text) ({listed}) {{n}} {after}; <b> = call Mark up;")

    def meanings(automaton, state, labels=()):
        for ending in automaton.states[state].endings:
            yield repr((ending.intent, meaning.read([*labels, ("", ending.actions)], ())))
        for arc in automaton.states[state].arcs:
            for word in homophones.apart(arc.word):
                yield from meanings(automaton, arc.target, (*labels, (word.text, word.actions)))

    before, by_sound = (set(meanings(a, a.start)) for a in (loaded.automaton, loaded.by_sound()))
    assert by_sound == before


def test_a_board_gets_them_too(brought, tool, tmp_path):
    said = tmp_path / "said.wav"
    subprocess.run([tool("flite"), "-voice", "slt", "-t", "call Sean", "-o", said], check=True)
    (tmp_path / "main.py").write_text("""import harklet
for command in harklet.listen("hom.hark"):
    print(sorted([each.slots["name"] for each in [command] + command.alternatives[:1]]))
""")
    result = run_on_board(tmp_path / "main.py", [brought / "hom.gram"], [said])
    assert result.printed == ["['Sean', 'Shawn']"]


@pytest.mark.parametrize(
    ("value", "said", "expected"),
    [
        ("(15..28 step 0.5)", "twenty one and a half", 21.5),
        ("<DURATION>", "an hour and a half", 5400),
        ("<TIME>", "seven thirty pee em", "19:30"),
        ("<DIGITS:4>", "oh four double two", "0422"),
        ("<DIGITS:4>", "nineteen eighty four", "1984"),
    ],
)
def test_the_recogniser_hears_each_kind_of_value(hear, value, said, expected):
    [command] = hear(f"public <a> = make it {value} {{v}};", f"make it {said}")
    assert command.slots == {"v": expected}


def test_too_many_unknown_names_are_refused_before_any_is_guessed(monkeypatch):
    monkeypatch.setattr(letter_to_sound, "shipped", lambda: pytest.fail("guessing is slow"))
    names = map("".join, islice(product("bdfgklmnprstvz", "aeiou", repeat=3), 20_000))
    [problem] = errors(f"public <a> = call ({' | '.join(names)}) {{name}};")
    assert "that the dictionary lacks" in problem.message


def test_ten_megabytes_of_dictation_text_take_under_400(tmp_path):
    """The same benchmark gives the time."""
    words = [word for word, _ in dictionary.entries() if word.isalpha()][::2]
    (tmp_path / "a.txt").write_text(commands.prose(words, 10_000_000, random.Random(0)))
    _, megabytes, built = commands.measure("build --text a.txt --board pico2 -o a.hark", tmp_path)
    assert built and megabytes < 400
