"""Checks the JSON of a table that comes from outside, which a board takes on trust."""

import struct
from functools import lru_cache

from harklet import meaning, values
from harklet.table import Table, TableError, graph_format, table_format
from harklet_host.compiler.graph.reader import read_nodes
from harklet_host.compiler.migration import GRAPH_SECTIONS
from harklet_host.model.acoustic import model_hash
from harklet_host.model.container import unpack


@lru_cache(maxsize=4)  # an evaluation starts a recogniser for each recording
def check_table(content: bytes) -> str:
    """Raises TableError, or gives the hash of the table's model."""
    try:
        table = Table(content)
        intents = table.grammar["intents"]
        labels = {
            (node.kind, node.value)
            for node in read_nodes(table).values()
            if node.kind in (graph_format.WORD, graph_format.END)
        }
        sound = all(map(_is_intent, intents)) and all(
            _is_label(kind, table.label(number), len(intents)) for kind, number in labels
        )
    except TableError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError, struct.error):
        sound = False
    if not sound or not all(
        type(table.grammar[key]) is int for key in ("cells", "choices", "tokens")
    ):
        raise TableError("damaged (its description)")
    others = (table_format.MODEL, *GRAPH_SECTIONS)
    found = model_hash(table.model, [each for each in unpack(content) if each[0] not in others])
    if found != table.model["hash"]:
        raise TableError("damaged (its model)")
    return found


def _is_intent(intent: object) -> bool:
    match intent:
        case [str(), int(), [*list_slots]]:
            return all(isinstance(slot, str) for slot in list_slots)
    return False


def _is_label(kind: int, label: object, intents: int) -> bool:
    match kind, label:
        case graph_format.WORD, [str(), [*actions]]:
            return all(map(_is_action, actions))
        case graph_format.END, [int(intent), [*actions], int()]:
            return 0 <= intent < intents and all(map(_is_action, actions))
    return False


def _is_action(action: object) -> bool:
    match action:
        case (
            [meaning.WORDS | meaning.NEXT | meaning.MINUS, str()]
            | [meaning.WORDS, str(), str()]
            | [meaning.VALUE, str(), str() | int()]
            | [meaning.VALUE, str(), int() | float() | list(), str()]
            | [meaning.DIGITS, str(), int(), int()]
            | [meaning.SCALE, str(), int()]
            | [values.CLOCK | values.HALF_DAY, str(), int()]
            | [values.APPEND, str(), str(), int()]
        ):
            return True
        case [values.DIVIDE | values.UNIT, str(), int(), int(divisor)]:
            return divisor > 0
    return False
