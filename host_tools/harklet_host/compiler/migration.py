"""Brings a table that an earlier release built up to date. A board reads only the newest format."""

import json
import struct

from harklet.table import graph_format, table_format
from harklet.table.loader import Unusable
from harklet_host.compiler.graph import WIDE_SEARCH
from harklet_host.compiler.graph.ties import NO_TIES
from harklet_host.model.acoustic import model_hash
from harklet_host.model.container import OLDEST_VERSION, Section, pack, to_json, unpack
from harklet_host.model.migration import upgraded_info

GRAPH_SECTIONS = (table_format.GRAMMAR, table_format.TIES, table_format.PAGE, table_format.LABELS)
_LARGE_GRAPH = 4096  # cells, above which version 5 had a wide search


def is_outdated(content: bytes) -> bool:
    """Whether it begins as a table of an earlier format that can still be read."""
    return content.startswith(table_format.MAGIC + struct.pack("<H", OLDEST_VERSION))


def upgraded_table(content: bytes) -> bytes:
    """Anything else comes back as it is. Raises the firmware's `loader.Unusable`.

    Version 5 has no phones, only their states as SOUND and BRIEF nodes, and those stay as they are.
    """
    if not is_outdated(content):
        return content
    sections = unpack(content)
    model = [each for each in sections if each[0] not in (table_format.MODEL, *GRAPH_SECTIONS)]
    try:
        return pack([new for old in sections for new in _upgraded(old, model)])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unusable("damaged (its description)") from error


def _upgraded(section: Section, model: list[Section]) -> list[Section]:
    tag, content = section
    if tag == table_format.MODEL:
        info = json.loads(content)
        is_sound = info["hash"] == model_hash(info, model)
        info = upgraded_info(info)
        # A wrong hash stays, for the checks to find.
        return [(tag, to_json({**info, "hash": model_hash(info, model)} if is_sound else info))]
    if tag == table_format.GRAMMAR:
        grammar = json.loads(content)
        tokens = WIDE_SEARCH if grammar["cells"] > _LARGE_GRAPH else graph_format.USUAL_TOKENS
        return [(tag, to_json({**grammar, "tokens": tokens})), (table_format.TIES, NO_TIES)]
    return [section]
