"""Errors, warnings and limits."""

import pytest

from grammar_paths import errors, slots, warnings
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar import limits


def test_an_error_has_file_line_column_the_line_and_a_suggestion():
    (problem,) = errors("<device> = fan;\npublic <a> = turn on <devcie>;\n")
    assert str(problem).splitlines() == [
        "test.gram:2:22: error: there is no rule <devcie>; did you mean <device>?",
        "  public <a> = turn on <devcie>;",
        "                       ^",
    ]


def test_several_errors_come_at_once_and_none_follows_from_another():
    source = "<a> = (go <b>;\n<b> = up | | down;\n<c> = <a> <b> <nope>;\n<d> = (9..1);"
    assert [problem.place.line for problem in errors(source)] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<a> = ^(go | stop;", "never closed; add )"),
        ("<a> = [go^);", "expected ]"),
        ("<a> = go^];", "closes nothing"),
        ("<a> = (go | ^);", "alternative is empty"),
        ("<a> = go ^|;", "alternative is empty"),
        ("<a> ^=;", "expected a word or a rule"),
        ("<a> = ^{x} go;", "must follow the word"),
        ("<a> = go ^{x | stop {x};", "tag is never closed"),
        ('<a> = ^"go;', "quote is never closed"),
        ("<a> = go; ^/* stop", "comment is never closed"),
        ("<a> = go ^<b; <b> = up;", "between < and >"),
        ("<a> = go ^/2/ up;", "start of an alternative"),
        ("<a> = ^/-1/ go | /1/ up;", "0 or more"),
        ("public <a> ^go;", "expected = after <a>"),
        ("public ^a = go;", "write <a>"),
        ("<a> = set x ^= y;", "out of place"),
        ("<a> = go; ^| stop;", "stray ;"),
        ("<a> = go; room = ^(hall | den);", "write <room> = ..."),
        ("<a> = go; ^<a> = up;", "already defined on line 1"),
        ("<a> = ^<garbage> go;", "did you mean <GARBAGE>?"),
        ("<a> = volume ^<number>;", "a range, as in (0..100)"),
        ("<a> = dial ^<digits>;", "a range, as in (0..9)+"),
        ("<a> = ^<number> <numbers>; <numbers> = one;", "(0..100); or did you mean <numbers>?"),
        ("<a> = go; ^<NULL> = up;", "built in"),
        ("<a> = (^10..1);", "did you mean (1..10)?"),
        ("<a> = (^0.5..x);", "two numbers"),
        ("<a> = (^a..z);", "two numbers"),
        ("<a> = (^0..10 step 0);", "step is above 0"),
        ("<a> = go; <ALWAYS> = ^stop;", "lists intents, not words"),
        ("<a> = go; <CAREFUL> = ^<GARBAGE>;", "cannot be listed"),
        ("^<a> = <NULL>;", "can never fire"),
        ("^<a> = go <a>;", "can never fire"),
        ("^// nothing\n", "the grammar is empty"),
        ("<a> = go ^свет;", "not in English letters"),
        ('<a> = roomba; roomba = ^"R UU M B AA";', "UU is not a phone"),
        ('<a> = roomba; roomba = ^"\u02c8ru\u02d0mb\u0259";', "respell in English letters"),
        ("<a> = go^\x00;", "is not text"),
        ("<?xm^l version='1.0'?><grammar/>", "this is XML"),
        ("<a> = go ^<a> now | go;", "recursion: <a> -> <a>"),
        ("<a> = go | open ^<b> close; <b> = <c>; <c> = <a>;", "<a> -> <b> -> <c> -> <a>"),
        ("<a> = (go ^<a>)*;", "recursion: <a> -> <a>"),
        ("<a> = two; <b> = ^too;", '"two" and "too" sound the same'),
        ("<a> = two; <b> = ^to;", "sound the same"),
        ("<a> = (0..9) {n}; <b> = ^won;", '"one" and "won" sound the same'),
        ("<a> = light house; <b> = ^lighthouse;", "sound the same"),
        ("<a> = stop | two; <b> = stop | ^too;", "sound the same"),
        ('<a> = red; <b> = ^rouge; rouge = "red";', "sound the same"),
    ],
)
def test_errors_point_at_the_fault(source, message):
    (problem,) = errors(source.replace("^", ""))
    assert message in problem.message
    assert problem.place.offset == source.index("^")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<WAKE> = computer | hey;", '"hey" is too short'),
        ("<wake> = hey computer; <a> = go;", "did you mean <WAKE>"),
        ("<WAKE> = computer; <a> = <WAKE> go;", "applies by itself"),
        ("public <a> = go; <b> = stop;", "<b> is never used"),
        ("<a> = go; <b> = <VOID>;", "<b> can never fire"),
        ("<a> = volume (1-10);", "a range is (1..10)"),
        ("<a> = turn on/off;", "a choice is (on | off)"),
        ("<a> = (red, green, blue) {color};", "parted by |"),
        ("<a> = stop the? fan;", "an optional part stands in [ ]"),
        ("<a> = (0..100) percent {level};", "put {level} straight after the range"),
        ("<a> = (0..10 step 3);", "ends at 9"),
        ("<a> = /2/ go | stop;", "only some alternatives"),
        ("<a> = go {way: up};", "a tag is {slot} or {slot=value}"),
        ("<a> = go <GARBAGE> {rest};", "<DICTATION> has"),
        ('<a> = roomba; romba = "room bah";', "did you mean 'roomba'?"),
        ("<a> = (gray | grey) {color} now;", "give both one value"),
        ("<a> = zigbee; <b> = zigby;", "guessed to sound the same"),
        ("<a> = ((a | t | eighty) {key})+;", "can sound the same"),
        ("<s> = stop; <t> = stop the timer; <ALWAYS> = <s>;", "will cut short"),
        ("go\nGo!", "listed twice"),
    ],
)
def test_warnings(source, message):
    (warning,) = warnings(source)
    assert message in warning


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<a> = turn (^on, off) {state};", "parted by |, as in (on | off)"),
        ("(^on, off) {state}", "a comma is only punctuation"),
        ("<a> = turn (^on, off) the fan;", "a comma is only punctuation"),
        ("<a> = (living ^room, kitchen) {room};", "a comma is only punctuation"),
        ("<a> = turn (^on,off) {state};", "a choice is (on | off)"),
        ("<a> = turn the fan on | off ^{state};", "as in turn (on | off) {state}"),
        ("turn the fan on | off ^{state}", "'off' needs none of the words before it"),
        ("<a> = fan low | medium | high ^{speed} now;", "| splits the whole rule"),
        ("<a> = on | off ^{state};", "it alone fills the slot"),
        ("<a> = set it to ^{level};", "holds only 'to'; write what may be said, as in to (0..100)"),
        ("open the ^{room} door", "holds only 'the'"),
        ("stop\n- ^fan: turn the fan on", "'fan' must be said too"),
        ("^fan on: turn the fan on", "public <fan_on> = words;"),
        ("^fan: turn it (on | off) {state}", "a colon names nothing"),
        ("<a> = volume [^0..10] {level};", "write (0..10), or [(0..10)] if it may be left out"),
        ("volume [^0..10 step 2]", "[ ] makes the number optional"),
    ],
)
def test_a_slip_that_means_something_else_is_pointed_at(source, message):
    (warning,) = grammar.loads(source.replace("^", "")).warnings
    assert message in warning.message
    assert warning.place.offset == source.index("^")


@pytest.mark.parametrize(
    "source",
    [
        "<a> = (gray | grey) {color=gray} | (two | too) late;",
        "<a> = lights, please! | is it on? # a remark\n | 24/7;",
        "<a> = [well, now] (yes, please) {answer} | (no, never) {answer=no} | (oh, stop);",
        "<a> = (yes, sir | no, sir) {answer};",
        "<a> = stop it | (left | right) {way};",
        "<a> = go left {way} now | right {way};",
        "<a> = fan on | off {state=0};",
        "<a> = dim (the | all {all}) lights;",
        "<a> = go fast {speed} | copy (to {way} | from {way}) it | move to {way=1};",
        "<a> = volume [(0..10)] {level} | mute [(1..5) {minutes}];",
        "play Star Wars: A New Hope\nwake me at 7:30\n7:30 is fine",
        "<a> = two days; <b> = too late;",
        "<a> = go up {way=1} | go {way=1} up;",
        "<WAKE> = hey pico; <s> = halt; <t> = stop the timer; <ALWAYS> = <s>;",
    ],
)
def test_what_is_harmless_gets_no_message(source):
    assert warnings(source) == []


def test_a_number_that_sounds_like_the_words_before_it_is_only_a_warning():
    source = "<a> = volume [to] (0..255) {level};"
    assert "can sound the same" in warnings(source)[0]
    assert slots(source, "volume to fifty") == {"level": 50}


def doubling(form):
    rules = (f"<r{n + 1}> = {form.replace('X', f'<r{n}>')};" for n in range(40))
    return "<r0> = go;" + "\n".join(rules)


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        (doubling("X X"), limits.MAX_EXPANDED),
        (doubling("up X | down X"), limits.MAX_EXPANDED),
        ("<a> = " + "(" * 5000 + "go" + ")" * 5000, limits.MAX_NESTING),
        ("<a> = go" + "+" * 5000, limits.MAX_NESTING),
        ("<a> = " + "go " * 100_001, limits.MAX_SYMBOLS),
        ("go " * 100_001, limits.MAX_SYMBOLS),
        ("go" * 600_000, limits.MAX_CHARACTERS),
        ("go" * 100, limits.MAX_WORD_LENGTH),
        ("<a> = (0..1000000000)", limits.MAX_NUMBER),
        ("<a> = (0.." + "9" * 5000 + ")", limits.MAX_NUMBER),
        ("<a> = (0..999999999 step 997)", limits.MAX_STEPS),
        ("<a> = (up | go)* up" + " (up | go)" * 30, limits.MAX_STEPS),
        ("<a> = " + "[go] " * 2000, limits.MAX_STEPS),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_passes_a_limit_is_refused_by_its_name(source, limit):
    assert f"limit of {limit:,}" in errors(source)[0].message


def test_a_long_chain_of_rules_is_no_nesting():
    source = "".join(f"<r{n}> = go <r{n + 1}>;" for n in range(2000)) + "<r2000> = stop;"
    assert len(grammar.loads(source).automaton.states) == 2002


def test_messages_are_short_and_cannot_steer_the_terminal():
    (problem,) = errors("<a> = " + "go " * 500 + "<b\x9b2J>" + " go" * 500)
    line, caret = str(problem).splitlines()[1:]
    assert len(line) < 110 and line[caret.index("^")] == "<"
    assert "\x9b" not in str(problem)
