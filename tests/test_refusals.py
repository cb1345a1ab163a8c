"""Which words the compiler gives the search to refuse, and the near misses drawn from them."""

import numpy as np
import pytest

from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.automaton import refusing
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.compiler.refusals import with_refusals
from harklet_host.compiler.refusals.near_misses import KINDS, NearMisses
from harklet_host.model.acoustic import Model

MODEL = Model.load("small")
HOUSE = """
public <on> = turn on the (bedroom | kitchen) {room} light;
public <heat> = heating to (10..30) {degrees};
public <pump> = (enable | start) the pump;
"""


def refusing_words(source, **settings):
    """On arcs, and as asides."""
    states = with_refusals(grammar.loads(source, "test").automaton, MODEL, **settings).states
    return [
        {
            each.word.spoken
            for own in sets
            for each in own
            if each.word and each.word == refusing(each.word.spoken)
        }
        for sets in ([state.arcs for state in states], [state.asides for state in states])
    ]


def test_opposites_classes_and_numbers_out_of_range_are_refused():
    words, asides = refusing_words(HOUSE)
    assert words >= {"off", "down", "disable", "stop", "bathroom", "seventy", "nine", "full"}
    assert asides >= {"don't", "no", "later", "minus", "point", "five"}
    assert not words & {"twenty", "seventeen", "lights"}


def test_where_room_is_short_the_opposites_stay():
    words, _ = refusing_words(HOUSE, few=True)
    assert "off" in words and not words & {"bathroom", "seventy"}


def test_a_word_that_is_a_command_refuses_no_other():
    words, asides = refusing_words("public <a> = yes | no | turn on; public <b> = turn off;")
    assert "no" not in asides and not words & {"no", "off"}


def test_a_wake_phrase_has_no_refusing_paths():
    assert refusing_words("<WAKE> = lights on computer;") == [set(), set()]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "antonym"])
def test_a_near_miss_is_no_sentence_and_differs_from_one_in_one_place(kind):
    automaton = grammar.loads(HOUSE, "test").automaton
    sentences, rng = set(Sentences(automaton)), np.random.default_rng(0)
    near_misses = NearMisses(automaton, MODEL)
    for miss in (near_misses.draw(rng, [kind]) for _ in range(20)):
        assert miss.kind == kind
        assert " ".join(miss.true) in sentences and " ".join(miss.words) not in sentences
        assert len(set(miss.true) - set(miss.words)) <= 1
