"""A command's text with its numbers in digits."""

import pytest

from harklet.numerals import in_digits
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.matching import match
from harklet_host.compiler.grammar.sentences import Sentences


@pytest.mark.parametrize("numbers", ["-12..125", "995..1010", "2100..2101", "-1..2 step 0.25"])
def test_every_way_to_say_a_number_gives_its_digits(numbers):
    automaton = grammar.loads(f"public <a> = set it to ({numbers}) {{n}} and go;").automaton
    for text in Sentences(automaton):
        slots = match(automaton, text).slots
        assert in_digits(text, slots) == f"set it to {slots['n']} and go"


@pytest.mark.parametrize(
    ("text", "slots", "written"),
    [
        ("set lamp two to a hundred", {"name": "Lamp 2", "n": 100}, "set lamp 2 to 100"),
        ("set room five to fifty", {"name": "Room Five", "n": 50}, "set room five to 50"),
        ("a ten minute timer", {"minutes": 10}, "a 10 minute timer"),
        ("one minute forty seconds", {"t": 100}, "one minute forty seconds"),
        ("add three and four", {"n": [3, 4]}, "add three and four"),
        ("twenty one degrees", {"on": True, "n": 1}, "twenty one degrees"),
        ("turn on a light", {"n": 0}, "turn on a light"),
        ("open it half way", {"position": 50}, "open it half way"),
    ],
)
def test_other_words_stay(text, slots, written):
    assert in_digits(text, slots) == written
