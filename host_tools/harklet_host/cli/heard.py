"""A command as one line, the same whichever microphone or file it came from."""

import json
from typing import Any


def json_line(fields: dict[str, Any]) -> str:
    """A board's dictionaries have no order, and its floats few digits."""
    exact = {name: fields[name] for name in ("file", "intent", "slots", "text") if name in fields}
    return json.dumps(
        exact | {name: round(fields[name], 2) for name in ("confidence", "start", "end")}
    )


def meaning(fields: dict[str, Any]) -> str:
    slots = (f"{name}={json.dumps(v, ensure_ascii=False)}" for name, v in fields["slots"].items())
    return f'{" ".join([fields["intent"], *slots])}  "{fields["text"]}"'


def describe(fields: dict[str, Any]) -> str:
    line = meaning(fields) + "  ({confidence:.2f}, {start:.2f}-{end:.2f} s)".format(**fields)
    return f"{line}  {fields.get('reason', '')}".strip()
