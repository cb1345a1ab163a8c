"""`harklet new`"""

import os
from pathlib import Path

import click

from harklet_host import files, resources
from harklet_host.errors import HarkletError

_EXAMPLES = {main.parent.name: main.parent for main in resources.examples().glob("*/main.py")}
_NAMES = ", ".join(sorted(_EXAMPLES))
_HOME_ASSISTANT = "home_assistant"
_HOME_ASSISTANT_STEPS = """
In {folder}:
  1. Fill in the Wi-Fi and broker settings in main.py, and your areas in home.gram.
  2. harklet flash home.gram --main main.py
  3. Copy harklet.yaml to blueprints/automation/ in Home Assistant's configuration folder.
     In Settings > Automations & scenes > Blueprints, choose it, and save.
`harklet monitor` shows whether the board is connected, and what it hears.
Its test needs pytest, Mosquitto, and MicroPython for the virtual board."""


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", metavar="NAME", help=f"What to start from: {_NAMES}.")
@click.option("--home-assistant", is_flag=True, help="A board that Home Assistant discovers.")
def command(folder: Path, example: str | None, home_assistant: bool) -> None:
    """Start a project in FOLDER: a grammar, a board program and a test. By default, a lamp."""
    if home_assistant and example not in (None, _HOME_ASSISTANT):
        raise click.UsageError("give --example or --home-assistant, not both")
    example = _HOME_ASSISTANT if home_assistant else example or "lamp"
    if example not in _EXAMPLES:
        raise HarkletError(f"there is no example '{example}'; choose from {_NAMES}")
    sources = sorted(path for path in _EXAMPLES[example].iterdir() if path.is_file())
    if taken := [source.name for source in sources if os.path.lexists(folder / source.name)]:
        raise HarkletError(f"{folder} already has {', '.join(taken)}; choose another folder")
    written: list[Path] = []
    try:
        for source in sources:
            files.write_atomically(folder / source.name, source.read_bytes())
            written.append(folder / source.name)
    except BaseException:
        for path in written:
            path.unlink()
        raise
    click.echo("\n".join(map(str, written)))
    if example == _HOME_ASSISTANT:
        click.echo(_HOME_ASSISTANT_STEPS.format(folder=folder), err=True)
        return
    grammar, clip = (next(p.name for p in sources if p.suffix == end) for end in (".gram", ".flac"))
    click.echo(
        f"\nIn {folder}, try:\n"
        f"  harklet recognize {grammar} {clip}\n"
        f"  harklet listen {grammar}\n"
        f"  harklet flash {grammar} --main main.py\n"
        "Its test needs pytest, and MicroPython for the virtual board.",
        err=True,
    )
