"""Vosk's phrase lists: a JSON array of strings."""

import json
import re

from harklet_host.compiler.grammar.formats.assembly import Assembly, in_turn
from harklet_host.compiler.grammar.problems import Place
from harklet_host.compiler.grammar.syntax import Node, Reference

_UNKNOWN = "[unk]"  # other speech. Alone it asks for that to be refused, as it always is
_LIKE_A_VOCABULARY = 8  # words, all different


def read(assembly: Assembly) -> None:
    source, problems = assembly.source, assembly.problems
    try:
        phrases = json.loads(source.text)
    except json.JSONDecodeError as error:
        problems.refuse(Place(source, error.pos), f"this is not valid JSON: {error.msg.lower()}")
    except ValueError:  # a number of thousands of digits
        phrases = None
    if not isinstance(phrases, list) or not all(isinstance(each, str) for each in phrases):
        problems.refuse(Place(source, 0), 'a Vosk phrase list is written ["lights on", "[unk]"]')
    strings = re.finditer(r'"(?:\\.|[^"\\])*"', source.text)
    for phrase, string in zip(phrases, strings, strict=True):
        place = Place(source, string.start())
        first, *others = parts = problems.check_escapes(place, phrase).split(_UNKNOWN)
        items: list[Node] = [assembly.words(first, place)]
        for part in others:
            items += [Reference("GARBAGE", place), assembly.words(part, place)]
        if len(set(phrase.split())) == len(phrase.split()) >= _LIKE_A_VOCABULARY:
            problems.warn(
                place,
                "this is heard only as one whole sentence. If it is a list of words to be said in "
                "any order, write a grammar such as public <words> = ((one | two) {word})+;",
            )
        assembly.add_phrase(" ".join(parts), in_turn(items), place)
