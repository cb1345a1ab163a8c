import itertools
import json
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_paths import UNITS, phrases, senones_of, table_of, walk
from graph_sentences import sentences
from harklet import meaning
from harklet.table import Table, graph_format, table_format
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.compiler.graph import GraphTooLarge, compile_graph, shared_words
from harklet_host.compiler.graph.readback import read_automaton
from harklet_host.compiler.graph.reader import read_inlined, read_nodes
from harklet_host.compiler.lexicon.phones import CONSONANTS, VOWELS
from harklet_host.errors import HarkletError


def heard(automaton, speech, units=UNITS, **options):
    return walk(compile_graph(automaton, units), senones_of(speech), units=units, **options)


LIGHTS = phrases("lights on", "lights off", "lights on now")


@pytest.mark.parametrize(
    ("speech", "cost"),
    [
        ("lights on", 0),
        ("lights _ on", 0),
        ("lights _ AH.M _ on", 2),
        ("AH _ lights on", 2),
        ("lights on _ please", 2),
        ("ER _ AH _ lights _ on _ please", 6),
    ],
)
def test_pauses_and_fillers_may_stand_anywhere(speech, cost):
    assert heard(LIGHTS, speech) == {"lights on <0> 0": cost}


@pytest.mark.parametrize("speech", ["_ lights on", "lights on _", "lights", "lights now", "AH"])
def test_a_sentence_is_whole_and_neither_starts_nor_ends_in_silence(speech):
    assert heard(LIGHTS, speech) == {}


def test_contexts_reach_across_words():
    apart = senones_of("lights") + senones_of("on")
    assert apart != senones_of("lights on")
    assert walk(compile_graph(LIGHTS, UNITS), apart) == {}


def test_a_spelled_out_please_beats_the_filler():
    assert heard(phrases("go", "go please"), "go _ please")["go please <1> 0"] == 0


def test_among_free_words_fillers_are_costly_and_never_hide_a_word():
    graph = compile_graph(phrases("go on", "please"), UNITS, free=range(4))
    assert walk(graph, senones_of("go _ please _ on")) == {}
    assert walk(graph, senones_of("go _ AH.M _ on"))["go on <0> 0"] > 5


def test_an_always_intent_allows_speech_as_its_context():
    graph = compile_graph(phrases("stop", always=True), UNITS)
    amid = [senones_of(f"{phone} stop {phone}")[2:-2] for phone in (*VOWELS, *CONSONANTS)]
    found = [walk(graph, senones, "anywhere") for senones in amid]
    assert found.count({"stop <0> 1": 0}) > len(amid) / 2
    assert heard(phrases("stop", always=True), "stop _ please", entry="anywhere") == {}


@pytest.mark.parametrize("marked", [False, True])
def test_every_ending_is_gated(marked):
    automaton = phrases("go", "go left")
    automaton.states[2].only_intent = 1 if marked else None
    assert heard(automaton, "go left", disabled=[0])
    assert not heard(automaton, "go left", disabled=[1])
    assert not heard(automaton, "go", disabled=[0])
    gates = [
        n for n in read_nodes(compile_graph(automaton, UNITS)).values() if n[0] == graph_format.GATE
    ]
    assert len(gates) == 2


@pytest.mark.parametrize("between", [[], [None], [0, None], [None, 0], [None, 0, None]])
def test_garbage_is_optional_with_optional_silence(between):
    automaton = phrases("play now")
    automaton.states[1].garbage = True
    senones = senones_of("play") + (between or [0]) + senones_of("now")
    assert walk(compile_graph(automaton, UNITS), senones) == {"play now <0> 0": 0}


def test_an_ending_tells_whether_the_grammar_can_go_on():
    flags = {s.text: s.flags for s in sentences(compile_graph(LIGHTS, UNITS))}
    assert flags == {"lights on": table_format.CAN_GO_ON, "lights off": 0, "lights on now": 0}


def test_costs_are_paid_at_the_start_of_the_tree():
    arcs = [Arc(Word("stop", "stop"), 1, 3.0), Arc(Word("stay", "stay"), 1, 5.0)]
    automaton = Automaton([State(arcs), State(endings=[Ending(0)])], 0, None, [Intent("a")])
    graph = compile_graph(automaton, UNITS)
    nodes = read_inlined(graph)
    links = nodes[graph.description["start"]].links
    assert [cost for to, cost in links if nodes[to].kind == graph_format.PHONE] == [
        3 * graph_format.NAT
    ]
    assert walk(graph, senones_of("stay")) == {"stay <0> 0": 5}


def test_where_pronunciations_come_from():
    car = phrases("car")
    assert heard(car, "K.AA") == {"car <0> 0": 1.5}
    learned = replace(UNITS, learned={"car": [("K", "OW")]})
    assert heard(car, "K.OW", learned)
    assert not heard(car, "car", learned)
    assert heard(replace(car, respellings={"car": [("G", "OW")]}), "G.OW", learned)


def test_a_model_of_own_words_has_no_fillers_and_no_other_words():
    own = replace(UNITS, lexicon={"lumière": [("L", "UW")]})
    assert heard(phrases("lumière lumière"), "L.UW _ L.UW", own)
    assert not heard(phrases("lumière"), "L.UW _ please", own)
    with pytest.raises(HarkletError, match=r"not trained on 'porte'.*lumière"):
        compile_graph(phrases("porte"), own)


def _kinds(graph, kind):
    return [node for node in read_nodes(graph).values() if node.kind == kind]


def test_the_fillers_before_a_sentence_are_those_between_its_words():
    graph = compile_graph(LIGHTS, UNITS)
    fillers = [
        word for word in _kinds(graph, graph_format.WORD) if graph.labels[word.value] == b'["",[]]'
    ]
    assert len(fillers) == 2
    assert heard(LIGHTS, "AH AH _ lights on") == {}  # a filler's contexts are silence
    assert heard(LIGHTS, "AH _ AH.M _ lights _ ER _ on") == {"lights on <0> 0": 6}


def test_states_that_offer_the_same_words_share_the_arcs_to_them():
    names = ["anna", "ben", "carl", "dora", "fay", "gus"]
    arcs = [Arc(Word(name, name), 1) for name in names]
    own = ["left", "right", "up", "more", "now"]
    states = [State([Arc(Word(word, word), 2 + n) for n, word in enumerate(own)])]
    states += [State(endings=[Ending(0)]), *(State([*arcs, Arc(Word(w, w), 1)]) for w in own)]
    graph = compile_graph(Automaton(states, 0, None, [Intent("a")]), UNITS)
    assert sum(len(node.links) > len(names) - 1 for node in read_nodes(graph).values()) == 1
    assert walk(graph, senones_of("up _ dora")) == {"up dora <0> 0": 0}
    assert walk(graph, senones_of("up _ left")) == {}


def test_a_table_is_read_back_without_a_copy_of_the_words_for_each_back_off():
    words = [f"{a}{b}" for a in "bdgkpt" for b in ("an", "ed", "it", "ot", "un")]
    any_word = State([Arc(Word(word, word), 1 + n) for n, word in enumerate(words)])
    histories = [State([Arc(Word("go", "go"), 0), Arc(None, 0, 1)], [Ending(0)]) for _ in words]
    for number, history in enumerate(histories):
        history.arcs.insert(0, Arc(Word(words[number], "again"), 0))
    automaton = Automaton([any_word, *histories], 0, None, [Intent("a")])
    read = read_automaton(Table(table_of(compile_graph(automaton, UNITS))))
    spoken = [arc for state in read.states for arc in state.arcs if arc.word]
    assert len(spoken) < len(words) ** 2 / 2
    short = [{s for s in Sentences(each) if s.count(" ") < 2} for each in (automaton, read)]
    assert short[0] == short[1] and len(short[0]) == len(words) * (1 + len(words))


NAMES = ["anna", "benjamin", "carlos", "dorothy", "fiona", "gustav", "harriet", "ivan"]


def _compiled(source):
    return compile_graph(grammar.loads(source, "test").automaton, UNITS)


def _in_places(count, rule):
    verbs = ["call", "find", "page", "block", "greet", "ring"][:count]
    uses = [f"public <{verb}> = {verb} <who> {{{verb}}} {verb};" for verb in verbs]
    return _compiled(f"{' '.join(uses)} <who> = {rule};")


@pytest.mark.parametrize("rule", [" | ".join(NAMES), "(0..100)"])
def test_a_rule_that_is_used_in_many_places_is_in_the_graph_once(rule):
    once, often = (_in_places(count, rule) for count in (1, 6))
    verbs = _in_places(6, "a")
    phones = [
        len(_kinds(graph, graph_format.PHONE)) + 2 * len(_kinds(graph, graph_format.PAIR))
        for graph in (once, often, verbs)
    ]
    assert phones[1] < 1.5 * phones[0] + phones[2]


FULL_NAMES = [f"{first} {last}" for first, last in zip(NAMES, reversed(NAMES), strict=True)]


def _with_one_slot(count, names):
    verbs = ["call", "find", "page", "block", "greet", "ring"][:count]
    uses = [f"public <{verb}> = {verb} <who> {verb};" for verb in verbs]
    return _compiled(f"{' '.join(uses)} <who> = ({' | '.join(names)}) {{who}};")


def test_each_use_of_a_rule_costs_a_few_cells_however_many_phrases_it_has():
    def more_for_six(names):
        twice, often = (_with_one_slot(count, names).description["cells"] for count in (2, 6))
        return often - twice

    assert more_for_six([*FULL_NAMES, "mary ann lee"]) <= more_for_six(["someone"]) + 4 * 3


def test_a_called_phrase_may_hold_a_pause_or_a_filler():
    graph = _with_one_slot(3, FULL_NAMES)
    assert walk(graph, senones_of("find anna ivan find")) == {"find anna ivan find <1> 0": 0}
    assert walk(graph, senones_of("page anna _ AH _ ivan page")) == {"page anna ivan page <2> 0": 2}
    assert walk(graph, senones_of("find anna _ ivan page")) == {}
    assert walk(graph, senones_of("find anna carlos find")) == {}
    assert len(list(sentences(graph))) == 3 * len(FULL_NAMES)


def test_a_called_word_has_its_callers_contexts_slot_and_way_on():
    graph = _in_places(3, " | ".join(NAMES))
    assert _kinds(graph, graph_format.RULE)
    assert walk(graph, senones_of("find carlos find")) == {"find carlos find <1> 0": 0}
    assert walk(graph, senones_of("page _ anna _ page")) == {"page anna page <2> 0": 0}
    assert walk(graph, senones_of("find carlos page")) == {}
    assert walk(graph, senones_of("find") + senones_of("carlos find")) == {}
    for said in sentences(graph):
        verb, name, _ = said.text.split()
        assert meaning.read(said.labels, [])[1] == {verb: name}


def test_more_called_words_than_a_rule_has_exits():
    automaton = _syllables(600, 2)
    words = [arc.word for arc in automaton.states[0].arcs]
    automaton.states[1].arcs = [Arc(replace(word, text=word.text.upper()), 2) for word in words]
    automaton.states.append(State(endings=[Ending(0)]))
    graph = compile_graph(automaton, UNITS)
    Table(table_of(graph))
    assert len(_kinds(graph, graph_format.RULE)) == 6
    first, last = (".".join(automaton.respellings[word][0]) for word in ("w3", "w599"))
    assert walk(graph, senones_of(f"{first} {last}"))["w3 W599 <0> 0"] == 0


def _syllables(count, length):
    sounds = itertools.product(CONSONANTS, VOWELS, CONSONANTS)
    words = {f"w{n}": [next(sounds) + ("IY", "N") * length] for n in range(count)}
    arcs = [Arc(Word(word, word), 1) for word in words]
    return Automaton([State(arcs), State(endings=[Ending(0)])], 0, None, [Intent("a")], {}, words)


def test_many_pages_and_long_lists_of_arcs():
    automaton = _syllables(600, 12)
    automaton.states[0].arcs += [Arc(Word("w0", f"same{n}"), 1) for n in range(600)]
    graph = compile_graph(automaton, UNITS)
    assert len(Table(table_of(graph)).pages) > 2
    assert {s.text for s in sentences(graph)} == {a.word.text for a in automaton.states[0].arcs}


def test_a_graph_past_the_format_is_refused():
    with pytest.raises(GraphTooLarge, match="258,048 bytes"):
        compile_graph(_syllables(4000, 8), UNITS)


@st.composite
def automata(draw):
    count = draw(st.integers(2, 5))
    costs = st.integers(0, 40).map(lambda eighths: eighths / 8)
    words = st.sampled_from(["a", "an", "and", "to", "two", "tune"])
    states = []
    for number in range(count):
        arcs = st.builds(Arc, words.map(lambda w: Word(w, w)), st.integers(1, count - 1), costs)
        state = State(draw(st.lists(arcs, min_size=number == 0, max_size=3)))
        if 0 < number < count - 1 and draw(st.booleans()):
            state.arcs.append(Arc(None, draw(st.integers(number + 1, count - 1)), draw(costs)))
        if number:
            endings = st.builds(Ending, st.integers(0, 1), st.just(()), costs)
            state.endings = draw(st.lists(endings, max_size=2))
        states.append(state)
    if draw(st.booleans()):  # the same again, into other endings, so that whole phrases are shared
        twins = [
            State(
                [replace(arc, target=arc.target + count) for arc in state.arcs],
                [replace(ending, intent=1 - ending.intent) for ending in state.endings],
            )
            for state in states
        ]
        states[0].arcs.append(Arc(Word("go", "go"), count))
        states += twins
    return Automaton(states, 0, None, [Intent("0"), Intent("1")])


def _paths(automaton, state, words_left):
    for ending in automaton.states[state].endings:
        yield (), ending.intent, ending.cost
    for arc in automaton.states[state].arcs:
        said = (arc.word.text,) if arc.word else ()
        if words_left or not said:
            for rest, intent, cost in _paths(automaton, arc.target, words_left - len(said)):
                yield said + rest, intent, cost + arc.cost


@settings(max_examples=60)
@given(automata(), st.booleans())
def test_a_graph_has_its_automatons_sentences_costs_and_sounds(automaton, shares_everything):
    with patch.object(shared_words, "_LEAST_SAVING", -99 if shares_everything else 6):
        _check_sentences(automaton)


def _check_sentences(automaton):
    expected = {}
    for said, intent, cost in _paths(automaton, 0, 3):
        key = (" ".join(said), str(intent))
        expected[key] = min(cost, expected.get(key, cost))
    graph = compile_graph(automaton, UNITS)
    Table(table_of(graph))
    assert graph == compile_graph(automaton, UNITS)
    found = {}
    for sentence in sentences(graph, 3):
        key = (sentence.text, sentence.intent)
        found[key] = min(sentence.cost, found.get(key, sentence.cost))
    assert found == expected
    for (text, intent), cost in list(expected.items())[:5]:
        assert walk(graph, senones_of(text))[f"{text} <{intent}> 0"] == cost


@pytest.mark.parametrize(
    ("source", "choices"),
    [
        ("public <a> = (give | get) me (a cream | soy milk | milk) {x} (now | today);", "milk soy"),
        ("public <a> = turn on; public <b> = turn off now;", "off on"),
        ("public <a> = (lights on) {s=1} | (lights off) {s=0};", "off on"),
        ("public <a> = go (living room {r=1} | dining room {r=2});", "dining living"),
        ("public <a> = open the door;", ""),
    ],
)
def test_the_words_that_decide_a_meaning_come_first_among_the_labels(source, choices):
    graph = compile_graph(grammar.loads(source, "test").automaton, UNITS)
    first = graph.labels[: graph.description["choices"]]
    assert sorted(json.loads(label)[0] for label in first) == choices.split()
