"""Home Assistant's published English sentences, with the lists of a small house."""

import random

import home_assistant_intents
from hassil import Alternative, ListReference, Permutation, RuleReference, TextChunk

from harklet_host.compiler.lexicon.numbers import cardinal

TOPICS = {
    "lights": (["HassTurnOn", "HassTurnOff", "HassLightSet"], "light"),
    "covers": (["HassTurnOn", "HassTurnOff", "HassSetPosition"], "cover"),
    "climate": (["HassClimateSetTemperature", "HassClimateGetTemperature"], "climate"),
    "timers": (["Timer"], None),
}
NAMES = {
    "Reading Lamp": "light",
    "Ceiling Light": "light",
    "Kitchen Light": "light",
    "Garage Door": "cover",
    "Bedroom Blinds": "cover",
    "Thermostat": "climate",
}
AREAS = ["Kitchen", "Living Room", "Bedroom", "Office"]


def house(*topics):
    published = home_assistant_intents.get_intents("en")
    intents = {}
    for name, intent in published["intents"].items():
        domains = {TOPICS[t][1] for t in topics if any(part in name for part in TOPICS[t][0])}
        blocks = [block for block in intent["data"] if domains and is_for(block, domains)]
        if blocks:
            intents[name] = {"data": blocks}
    names = [{"in": n, "out": n, "context": {"domain": domain}} for n, domain in NAMES.items()]
    own = {"name": names, "area": AREAS, "floor": ["Upstairs", "Ground"]}
    return {
        "language": "en",
        "intents": intents,
        "lists": published["lists"] | {name: {"values": values} for name, values in own.items()},
        "expansion_rules": published["expansion_rules"],
        "skip_words": published["skip_words"],
        "intent_context": {"area": "Office"},
    }


def is_for(block, domains):
    named = (block.get("slots", {}) | block.get("requires_context", {})).get("domain")
    return not named or bool(domains & set([named] if isinstance(named, str) else named))


class Wildcard(Exception):
    pass


def sample(expression, intents, rng: random.Random):
    """One text of a template, as a speech recogniser would write it. Raises Wildcard."""
    if isinstance(expression, TextChunk):
        return " " if expression.text == "-" else expression.text
    if isinstance(expression, RuleReference):
        return sample(intents.expansion_rules[expression.rule_name].expression, intents, rng)
    if isinstance(expression, ListReference):
        listed = intents.slot_lists[expression.list_name]
        if hasattr(listed, "values"):
            return sample(rng.choice(listed.values).text_in, intents, rng)
        if not hasattr(listed, "get_numbers"):
            raise Wildcard
        number = rng.choice(list(listed.get_numbers()))
        return f"{' '.join(cardinal(number)) if number == int(number) else number} "
    items = list(expression.items)
    if isinstance(expression, Alternative):
        items = [rng.choice(items)]
    elif isinstance(expression, Permutation):
        rng.shuffle(items)
    return "".join(sample(item, intents, rng) for item in items)
