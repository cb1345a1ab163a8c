"""Random grammars, ranges and damage."""

import contextlib
import json
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grammar_paths import parses
from graph_paths import UNITS
from graph_sentences import sentences
from harklet import meaning
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.report import explain
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.compiler.graph import compile_graph
from harklet_host.compiler.lexicon import numbers
from harklet_host.compiler.refusals import with_refusals
from harklet_host.model.acoustic import Model

MODEL = Model.load("small")
LONGEST = 4
WORDS = ("red", "Blue", "go")

# A tree is a word, or a sign and its parts.
trees = st.recursive(
    st.sampled_from(WORDS),
    lambda parts: st.one_of(
        st.tuples(st.sampled_from([" ", "|"]), parts, parts),
        st.tuples(st.sampled_from(["[]", "+", "*", "{x}", "{y=1}", "{y=2}", "{z}"]), parts),
    ),
    max_leaves=6,
)


def written(tree):
    if isinstance(tree, str):
        return tree
    sign, *parts = tree
    inner = sign.join(map(written, parts))
    return f"[{inner}]" if sign == "[]" else f"({inner}){sign * (len(parts) == 1)}"


def tags_in(tree):
    """The most values that each slot can get; None if a slot stands within itself."""
    if isinstance(tree, str):
        return {}
    sign, *parts = tree
    inner = [tags_in(part) for part in parts]
    if None in inner or (sign[0] == "{" and sign[1] in inner[0]):
        return None
    join = max if sign == "|" else sum
    times = 2 if sign in "+*" else 1
    counts = {slot: times * join(tags.get(slot, 0) for tags in inner) for slot in "xyz"}
    return {slot: n for slot, n in counts.items() if n} | ({sign[1]: 1} if sign[0] == "{" else {})


def matches(tree):
    """Every (words, (slot, value) pairs) of up to LONGEST words, straight from the definitions."""
    if isinstance(tree, str):
        return {((tree,), ())}
    sign, *parts = tree
    first, *others = map(matches, parts)

    def joined(before, after):
        pairs = product(before, after)
        return {(a + b, x + y) for (a, x), (b, y) in pairs if len(a + b) <= LONGEST}

    if sign == " ":
        return joined(first, others[0])
    if sign == "|":
        return first | others[0]
    if sign[0] == "{":
        value = int(sign[3]) if "=" in sign else None
        return {(w, (*s, (sign[1], value or " ".join(w))) if w else s) for w, s in first}
    found = set(first)
    for _ in range(LONGEST if sign != "[]" else 0):
        found |= joined(found, first)
    return found if sign == "+" else found | {((), ())}


def expected_of(intent, tree):
    for words, values in matches(tree):
        slots = {slot: [v for s, v in values if s == slot] for slot, _ in values}
        slots = {slot: v if tags_in(tree)[slot] > 1 else v[0] for slot, v in slots.items()}
        if words:
            yield " ".join(words).lower(), intent, json.dumps(slots, sort_keys=True)


@settings(max_examples=150)
@given(trees, trees)
def test_a_grammar_and_its_built_graph_have_the_same_sentences_and_slots(first, second):
    assume(tags_in(first) is not None and tags_in(second) is not None)
    automaton = grammar.loads(f"<a> = {written(first)}; <b> = {written(second)};").automaton
    found = set()
    for sentence in sentences(compile_graph(automaton, UNITS), LONGEST):
        text, slots = meaning.read(sentence.labels, automaton.list_slots.get(sentence.intent, ()))
        found.add((text, sentence.intent, json.dumps(slots, sort_keys=True)))
    expected = {*expected_of("a", first), *expected_of("b", second)}
    assert found == expected

    listed = Sentences(automaton)
    assert {text for text in listed if text.count(" ") < LONGEST} == {e[0] for e in expected}
    assert listed.count() in (None, len(list(listed)))
    for state in automaton.states:
        assert len({arc.word for arc in state.arcs}) == len(state.arcs)
    for text in {text for text, intent, _ in expected if intent == "a"}:
        assert parses(automaton, text)[0][1] == "a"


@settings(max_examples=100)
@given(trees, trees)
def test_refusing_paths_take_no_sentence_away_and_never_beat_a_true_one(first, second):
    assume(tags_in(first) is not None and tags_in(second) is not None)
    automaton = grammar.loads(f"<a> = {written(first)}; <b> = {written(second)};").automaton
    plain = list(sentences(compile_graph(automaton, UNITS), LONGEST))
    true, refused = [], []
    for sentence in sentences(compile_graph(with_refusals(automaton, MODEL), UNITS), LONGEST):
        is_refused = meaning.REFUSED in meaning.read(sentence.labels, ())[1]
        (refused if is_refused else true).append(sentence)
    assert {(s.intent, repr(s.labels)) for s in true} == {(s.intent, repr(s.labels)) for s in plain}
    cheapest = {s.text: s.cost for s in sorted(true, key=lambda s: -s.cost)}
    assert all(each.cost > cheapest.get(each.text, 0) for each in refused)


def heard(automaton, words):
    return {slots["n"] for _, _, slots in parses(automaton, " ".join(words))}


@settings(max_examples=40)
@given(st.integers(-300, 12_000), st.integers(0, 150), st.sampled_from([1, 1, 2, 5, 7, 25, 100]))
def test_a_range_holds_its_numbers_and_no_other(low, count, step):
    values = range(low, low + count * step + 1, step)
    automaton = grammar.loads(f"<a> = ({low}..{values[-1]} step {step}) {{n}};").automaton
    assert set().union(*(heard(automaton, s.split()) for s in Sentences(automaton))) == set(values)
    for value in values:
        for words in numbers.quantities(abs(value)):
            assert heard(automaton, ("minus",) * (value < 0) + words) == {value}


@pytest.fixture(scope="module")
def widest():
    return grammar.loads("<a> = (0..999999999) {n};").automaton


@given(st.integers(0, 999_999_999) | st.integers(0, 9999))
def test_every_way_to_read_a_number_gives_that_number(widest, number):
    for words in numbers.whole(str(number)):
        assert heard(widest, words) == {number}


@pytest.mark.parametrize(
    ("values", "said", "number"),
    [
        ("0..9", "oh", 0),
        ("0..100", "seventy five", 75),
        ("0..100", "a hundred", 100),
        ("0..100", "hundred", 100),
        ("0..100", "seven five", None),
        ("0..100", "one hundred one", None),
        ("0..255", "two fifty five", 255),
        ("0..255", "two five five", 255),
        ("0..255", "two fifty six", None),
        ("0..9999", "nineteen eighty four", 1984),
        ("0..9999", "nineteen oh five", 1905),
        ("0..9999", "twelve hundred and five", 1205),
        ("0..9999", "two thousand and one", 2001),
        ("0000..9999", "oh oh four two", 42),
        ("-20..40 step 5", "minus fifteen", -15),
        ("-20..40 step 5", "negative five", -5),
        ("-20..40 step 5", "minus six", None),
        ("1,000\u20265,000 step 1000", "three thousand", 3000),
    ],
)
def test_numbers_as_people_say_them(values, said, number):
    automaton = grammar.loads(f"<a> = ({values}) {{n}};").automaton
    assert heard(automaton, [said]) == {number} - {None}


def test_a_range_stays_compact():
    automaton = grammar.loads("<a> = (0..9999) {n};").automaton
    assert sum(len(state.arcs) for state in automaton.states) < 300


SOUND = """#JSGF V1.0; grammar lamp;
<WAKE> = hey pico; <ALWAYS> = <stop>; /* comment */
public <dim> = /2/ set [the] <room> to (-5..20 step 5) {level} | /1/ "dim it" {level=10};
public <stop> = <GARBAGE> stop+ [and <stop>]; // comment
public <note> = note <DICTATION> {item};
<room> = (TV | café | 3rd) {room}*;
pico = "P IY K OW" | "peak oh";
"""
PIECES = [
    *'()[]{}<>|*+/;="\\#.-\n 0\u201c\u0663\u0301\u00b2\u00df\ud55c\U0001f4a1',
    "..",
    "<dim>",
    "import ",
]
damage = st.tuples(
    st.integers(0, len(SOUND)), st.integers(0, 12), st.sampled_from(PIECES) | st.text(max_size=3)
)


@settings(max_examples=250)
@given(
    st.sampled_from([SOUND, "lights on\nset (0..5) {n}\n$5.50 at 7:30pm\n" * 5]),
    st.lists(damage, max_size=4),
)
def test_no_damaged_grammar_gives_a_traceback(source, edits):
    for at, removed, inserted in edits:
        source = source[:at] + inserted + source[at + removed :]
    with contextlib.suppress(grammar.GrammarError):
        loaded = grammar.loads(source)
        assert list(explain(loaded)) and loaded.automaton.entries
        return
    with pytest.raises(grammar.GrammarError, match=r"^grammar:\d+:\d+: error: "):
        grammar.loads(source)
