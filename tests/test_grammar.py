"""The forms of a grammar, and what they mean."""

import math

import pytest

from grammar_paths import errors, parses, sentences, slots, warnings
from harklet import meaning
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.automaton import DICTATION, Intent
from harklet_host.compiler.grammar.sentences import Sentences


def names(source):
    return [intent.name for intent in grammar.loads(source).automaton.intents]


def test_no_header_public_or_semicolon():
    source = "<Start> = ((send mail to) | call) (Fred | John | Bill) | (Exit application)"
    calls = {f"{how} {who}" for how in ("send mail to", "call") for who in ("fred", "john", "bill")}
    assert sentences(source) == calls | {"exit application"}
    assert names(source) == ["Start"]


def test_rules_need_no_semicolons_between_them():
    source = '#JSGF V1.0\ngrammar g\npublic <a> = go\n  <b>\nroomba = "room bah"\n<b> = roomba|up'
    assert sentences(source) == {"go roomba", "go up"}


def test_without_public_the_unused_rules_are_intents():
    assert names("<a> = go <c>; <c> = up; <b> = stop [and <b>];") == ["a", "b"]
    assert names("<a> = go [<b>]; <b> = and <a>;") == ["a"]
    assert names("<halt> = stop; <ALWAYS> = <halt>; <a> = go;") == ["halt", "a"]


def test_a_list_of_phrases_has_an_intent_for_each():
    source = "# Lamp\n\nLights on!\n- what's the time (roughly)?\n2. volume 5  // loud\n"
    assert names(source) == ["Lights on", "what's the time roughly", "volume 5"]
    assert sentences(source) == {"lights on", "what's the time roughly", "volume five"}


def test_a_phrase_may_use_options_slots_and_respellings():
    source = 'start [the] roomba\nvolume (0..10) {level}\nroomba = "rumba"\n'
    assert names(source) == ["start [the] roomba", "volume (0..10) {level}"]
    assert slots(source, "volume ten") == {"level": 10}
    assert "roomba" in grammar.loads(source).automaton.respellings


def test_a_list_of_phrases_may_have_a_wake_phrase():
    assert names("<WAKE> = hey pico;\nlights on\nWAKE\n") == ["WAKE", "lights on", "wake"]
    assert names("<WAKE> = hey pico;\npico = peak oh;\n/* only\nthis */") == ["WAKE"]


def test_comments_quotes_null_and_void():
    source = """/** A doc comment; <x> = no. */
    public /* here */ <a> /* and here */ = "New York" <NULL> | <VOID> boston // | denver
        | "say \\"hi\\"" | \u201clos angeles\u201d;"""
    assert sentences(source) == {"new york", "say hi", "los angeles"}


def test_right_recursion():
    automaton = grammar.loads("public <a> = stop [and <a>];").automaton
    assert parses(automaton, "stop and stop and stop and stop")
    assert not parses(automaton, "stop and")
    assert len(automaton.states) == 2


def test_weights_and_repeats_together():
    automaton = grammar.loads("public <a> = /10/ go+ | /1/ halt;").automaton
    assert parses(automaton, "go go go")[0][0] == 0
    assert parses(automaton, "halt")[0][0] == pytest.approx(math.log(10), abs=1 / 16)
    assert not parses(automaton, "go halt")


def test_weights_hold_where_alternatives_share_a_beginning():
    automaton = grammar.loads("<a> = /1/ go up | /3.14e3f/ go down | /0/ go left;").automaton
    assert [parses(automaton, f"go {way}")[0][0] for way in ("up", "down")] == [8, 0]
    assert not parses(automaton, "go left")


def test_loops_of_unequal_weight_compile():
    automaton = grammar.loads("<a> = (/1/ up | /2/ go)* left | (/2/ up | /1/ go)* right;").automaton
    assert parses(automaton, "up up up left")[0][0] == 3 * 0.75
    assert parses(automaton, "up up up right")[0][0] == 0


@pytest.mark.parametrize(
    ("body", "said", "expected"),
    [
        ("go (Kitchen | hall) {room}", "go kitchen", {"room": "Kitchen"}),
        ("living room {room}", "living room", {"room": "room"}),
        ("(Living Room) {room}", "living room", {"room": "Living Room"}),
        ("lounge {room=living_room}", "lounge", {"room": "living_room"}),
        ('lounge { room = "living room" }', "lounge", {"room": "living room"}),
        ("half {level=50} | none {level=-1}", "none", {"level": -1}),
        ('half {level="50"}', "half", {"level": "50"}),
        ("off {level=0}", "off", {"level": 0}),
        ('red {out.color="r";}', "red", {"out.color": "r"}),
        ("on {a} {b=1} {}", "on", {"a": "on", "b": 1}),
        ("go [fast] {speed}", "go", {}),
        ("go [fast] {speed=2}", "go", {}),
        ("go (fast {speed=2} | <NULL> {speed=1})", "go", {"speed": 1}),
        ("(<NULL> {speed=1} | fast {speed=2}) go", "go", {"speed": 1}),
        ("(big {size} cup) {order}", "big cup", {"size": "big", "order": "big cup"}),
        ("(hall | the lounge {room=living}) {room}", "the lounge", {"room": "living"}),
        ("(red | blue)+ {colors}", "red blue", {"colors": "red blue"}),
        (
            "((red | dark blue) {colors})+",
            "red dark blue red",
            {"colors": ["red", "dark blue", "red"]},
        ),
        ("((red | blue) {colors})+", "red", {"colors": ["red"]}),
        ("red {c} [and blue {c}]", "red", {"c": ["red"]}),
        ("(red {c} blue {c}) {c}", "red blue", {"c": ["red", "blue"]}),
        ("red {c} | blue {c}", "red", {"c": "red"}),
        ("red {c} [and <a>]", "red and red", {"c": ["red", "red"]}),
        ("(dark red) {c=1}+", "dark red dark red", {"c": [1, 1]}),
        ("((0..9) {n})+", "four oh zero", {"n": [4, 0, 0]}),
        ("(0..9)+ {n}", "four two", {"n": [4, 2]}),
        ("((1..12) (0..59)) {time}", "seven oh five", {"time": [7, 5]}),
        ("((0..99) {n})+", "twenty one one twenty", {"n": [21, 1, 20]}),
        ("((0..9999) {n})+", "one hundred", {"n": [100]}),
        ("((0..9999) {n})+", "nineteen eighty four", {"n": [1984]}),
        ("((0..100) | max) {level}", "forty two", {"level": 42}),
        ("((0..100) | max) {level}", "max", {"level": "max"}),
        ("((1..20) ounce) {size}", "twelve ounce", {"size": "twelve ounce"}),
        ("(0..999) {level}", "a hundred and five", {"level": 105}),
    ],
)
def test_slots(body, said, expected):
    assert slots(f"public <a> = {body};", said) == expected


def test_a_slot_is_a_list_only_in_the_intent_that_repeats_it():
    source = "public <one> = get <c>; public <many> = mix <c>+; <c> = (red | blue) {color};"
    assert slots(source, "get red") == {"color": "red"}
    assert slots(source, "mix red") == {"color": ["red"]}


@pytest.mark.parametrize("repeat", ["very*", "(very much)*"])
def test_a_grammar_that_begins_with_a_repeat_has_no_last_sentence(repeat):
    listed = Sentences(grammar.loads(f"<a> = {repeat} loud;").automaton)
    assert listed.count() is None
    assert next(iter(listed)) == "loud"


def test_a_given_value_is_stored_with_its_first_word_alone():
    source = "<a> = go (living room) {to=den} now;"
    words = [arc.word for state in grammar.loads(source).automaton.states for arc in state.arcs]
    assert [word.text for word in words if word.actions] == ["living"]
    assert slots(source, "go living room now") == {"to": "den"}
    twice = "<a> = (living room) {to=den}+;"
    assert slots(twice, "living room living room") == {"to": ["den", "den"]}


def test_a_filler_does_not_part_an_item_of_a_list():
    words = [(meaning.WORDS, "room")]
    labels = [("go", []), ("living", words), ("", []), ("room", words), ("", [])]
    assert meaning.read(labels, ["room"]) == ("go living room", {"room": ["living room"]})


@pytest.mark.parametrize(
    ("written", "said", "value"),
    [
        ("Kitchen", "kitchen", "Kitchen"),
        ("KITCHEN", "kitchen", "KITCHEN"),
        ("what\u2019s", "what's", "what\u2019s"),
        ("Wi-Fi", "wi-fi", "Wi-Fi"),
        ("TV", "tv", "TV"),
        ("LED", "l.e.d.", "LED"),
        ("PM2.5", "p.m. two point five", "PM2.5"),
        ("CO2", "c.o. two", "CO2"),
        ("50%", "fifty percent", "50%"),
        ("100", "a hundred", "100"),
        ("3rd", "third", "3rd"),
        ("café", "cafe", "café"),
        ("cafe\u0301", "cafe", "café"),
        ("lights, please!", "lights please", "lights, please!"),
        ("up - down", "up down", "up - down"),
    ],
)
def test_written_forms_are_spoken_and_slots_keep_the_spelling(written, said, value):
    assert slots(f"public <a> = ({written}) {{x}};", said) == {"x": value}


def test_respellings_in_words_and_in_phones():
    source = """<a> = Roomba's dock | PM2.5 | свет |
        "Le Mans";
        roomba = "room bah"; PM2.5 = "D AH1 S T" | "smog";
        свет = svet; "le mans" = "l ax m aa n";"""
    loaded = grammar.loads(source)
    assert loaded.automaton.respellings["roomba's"] == [("R", "UW", "M", "B", "AA", "Z")]
    assert loaded.automaton.respellings["pm2.5"] == [("D", "AH", "S", "T"), ("S", "M", "AA", "G")]
    assert loaded.automaton.respellings["le mans"] == [("L", "AX", "M", "AA", "N")]
    assert set(Sentences(loaded.automaton)) == {"roomba's dock", "pm2.5", "свет", "le mans"}
    assert not loaded.warnings


def test_own_words_are_taken_as_written():
    loaded = grammar.loads("<a> = (Свет | má | mà | two | too | 2) {w};", as_written=True)
    assert [arc.word.spoken for arc in loaded.automaton.states[0].arcs] == [
        *("свет", "má", "mà", "two", "too", "2")
    ]


def test_wake_always_and_careful():
    automaton = grammar.loads(
        """public <unlock> = open the door; public <stop> = stop;
        <WAKE> = hey computer; <ALWAYS> = <stop>; <CAREFUL> = <unlock> | <stop>;"""
    ).automaton
    assert automaton.intents == [
        Intent("WAKE", wake=True),
        Intent("unlock", careful=True),
        Intent("stop", always=True, careful=True),
    ]
    anywhere = [
        text for text in Sentences(automaton) if parses(automaton, text, [automaton.anywhere])
    ]
    assert anywhere == ["hey computer", "stop"]


def test_a_wake_phrase_alone_is_a_grammar():
    automaton = grammar.loads("<WAKE> = computer;").automaton
    assert (automaton.start, [intent.name for intent in automaton.intents]) == (None, ["WAKE"])


def test_leading_and_trailing_garbage():
    automaton = grammar.loads("<a> = <GARBAGE> latte <GARBAGE>; <b> = tea;").automaton
    ends = {}
    for entry in (automaton.anywhere, automaton.start):
        (arc,) = automaton.states[entry].arcs
        ends[arc.word.text] = automaton.states[arc.target].endings[0].open_ended
    assert list(ends.items()) == [("latte", True), ("tea", False)]


def test_inner_garbage_serves_only_its_own_sentence():
    automaton = grammar.loads("<a> = call <GARBAGE>+ home | call work;").automaton
    (garbage,) = [state for state in automaton.states if state.garbage]
    assert [arc.word.text for arc in garbage.arcs] == ["home"]
    assert parses(automaton, "call home") and parses(automaton, "call work")


def test_dictated_words_fill_their_slot():
    automaton = grammar.loads("<a> = add <DICTATION> {item} (and <DICTATION> {item})*;").automaton
    words = {arc.word for state in automaton.states for arc in state.arcs}
    (actions,) = [word.actions for word in words if word.spoken == DICTATION]
    said = ["add", "brown", "rice", "and", "tea"]
    labels = [(word, () if word in ("add", "and") else actions) for word in said]
    assert meaning.read(labels, automaton.list_slots["a"])[1] == {"item": ["brown rice", "tea"]}


def test_an_empty_sentence_never_fires():
    automaton = grammar.loads("<a> = [go] <GARBAGE>;").automaton
    assert not parses(automaton, "")
    assert parses(automaton, "go")


def test_intents_share_their_beginnings_and_are_marked_where_they_part():
    automaton = grammar.loads("turn on the fan\nturn on the light\nTurn off now").automaton
    marked = {
        arc.word.text: automaton.states[arc.target].only_intent
        for state in automaton.states
        for arc in state.arcs
    }
    assert sum(len(state.arcs) for state in automaton.states) == len(marked)
    assert {text: n for text, n in marked.items() if n is not None} == {
        "fan": 0,
        "light": 1,
        "off": 2,
    }


def test_the_first_rule_wins_a_sentence_with_two_meanings():
    source = "<a> = /1/ go up | /9/ stop; <b> = go (up | down) {way}; <c> = go up;"
    assert [name for _, name, _ in parses(grammar.loads(source).automaton, "go up")] == list("abc")
    assert '"go up" has two meanings: <a> and <b> way="up"' in warnings(source)[0]
    assert slots("<a> = up {x=1} | up {x=2};", "up") == {"x": 1}


def test_imports(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/rooms.gram").write_text("public <room> = <hall> | den; <hall> = hall;")
    (tmp_path / "ways.gram").write_text("import <main.*>; public <way> = up; public <room> = no;")
    (tmp_path / "main.gram").write_text(
        """grammar main; import <home.rooms.room>; import <ways.way>;
        public <a> = <room> <way> | <ways.room> <main.hall>; <hall> = lobby;"""
    )
    automaton = grammar.load(tmp_path / "main.gram").automaton
    assert set(Sentences(automaton)) == {"hall up", "den up", "no lobby"}
    assert [intent.name for intent in automaton.intents] == ["a"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import <one.own>; <a> = go;", "<own> is not public"),
        ("import <one.rom>; <a> = go;", "did you mean <room>?"),
        ("import <three.*>; <a> = go;", "there is no file"),
        ("import <one.*>; import <two.*>; <a> = <room>;", "write <file.room>"),
        ("import <../one.*>; <a> = go;", "name a file and a rule"),
    ],
)
def test_faulty_imports(tmp_path, source, message):
    for name in ("one", "two"):
        (tmp_path / f"{name}.gram").write_text("public <room> = <own>; <own> = den;")
    with pytest.raises(grammar.GrammarError, match=message):
        grammar.loads(source, str(tmp_path / "main.gram"))


@pytest.mark.parametrize("text", ["<a> = café {x};\n// done\n<b> = go;\n", "café\nlights on\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", " \t\n\n"])
def test_however_an_editor_saved_it(tmp_path, text, encoding, newline):
    (tmp_path / "a.gram").write_bytes(text.replace("\n", newline).encode(encoding))
    assert grammar.load(tmp_path / "a.gram").automaton == grammar.loads(text).automaton


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_the_header_may_name_an_encoding(tmp_path, encoding):
    (tmp_path / "a.gram").write_bytes("#JSGF V1.0 ISO8859-1 en;\n<a> = café;".encode(encoding))
    assert list(Sentences(grammar.load(tmp_path / "a.gram").automaton)) == ["café"]


def test_grammars_written_for_other_recognisers(shared):
    paths = sorted((shared / "grammars/jsgf").glob("*.gram"))
    loaded = {path.stem: grammar.load(path).automaton for path in paths if path.stem != "invalid"}
    assert len(loaded) == 8
    assert parses(loaded["test"], "oh mighty computer go go thank you")[0][1] == "command"
    assert parses(loaded["right_recursion_53"], "one hundred meter equal to how many mile")
    (problem,) = errors((shared / "grammars/jsgf/invalid.gram").read_text())
    assert (problem.place.line, problem.place.column) == (5, 8)
