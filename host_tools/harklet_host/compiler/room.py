"""Whether a table fits a board, and what takes the room if it does not."""

from collections import Counter

from harklet.table import Table, graph_format, table_format
from harklet_host.compiler import profiles
from harklet_host.model.container import unpack

SET_LIST_BYTES = 25_000  # for a short list, beyond what a profile keeps for a program
_INTENT_BYTES = 70  # while a board loads them, intents are objects, larger than their text


def needed_bytes(table: bytes) -> int:
    return len(table) + _INTENT_BYTES * len(Table(table).grammar["intents"])


def why_too_large(table: bytes, profile: profiles.Profile) -> str:
    """Two sentences that follow a grammar's name, less their last full stop."""
    sizes: Counter[bytes] = Counter()
    for tag, content in unpack(table):
        sizes[tag] += len(content)
    grammar, needed = Table(table).grammar, needed_bytes(table)
    intents = len(grammar["intents"])
    parts = {
        "the sounds of its words": sizes[table_format.PAGE],
        "their text and slots": sizes[table_format.LABELS],
        f"{intents:,} intent{'s' * (intents != 1)}": sizes[table_format.GRAMMAR]
        + needed
        - len(table),
    }
    parts = {"the model": needed - sum(parts.values()), **parts}
    is_wide: bool = grammar["tokens"] > graph_format.USUAL_TOKENS
    return (
        f"needs {needed:,} bytes, and the board {profile.name} has {profile.max_table_bytes:,}, "
        f"as the firmware and a small program keep {profile.reserved_bytes:,} of its "
        f"{profile.heap_bytes:,}. It takes "
        + ", ".join(f"{size:,} for {part}" for part, size in parts.items())
        + ", and dictation's wide search comes on top" * is_wide
    )


def boards_with_room(table: bytes) -> list[str]:
    needed = needed_bytes(table)
    return [name for name in profiles.names() if profiles.load(name).max_table_bytes >= needed]
