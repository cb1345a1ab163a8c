"""`harklet new`"""

import os
from pathlib import Path

import click

from harklet_host import files, resources
from harklet_host.errors import HarkletError

_EXAMPLES = {main.parent.name: main.parent for main in resources.examples().glob("*/main.py")}
_NAMES = ", ".join(sorted(_EXAMPLES))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", default="lamp", metavar="NAME", help=f"What to start from: {_NAMES}.")
def command(folder: Path, example: str) -> None:
    """Start a project in FOLDER: a grammar, a board program, recordings and a test."""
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
    grammar, clip = (next(p.name for p in sources if p.suffix == end) for end in (".gram", ".flac"))
    click.echo(
        f"\nIn {folder}, try:\n"
        f"  harklet recognize {grammar} {clip}\n"
        f"  harklet listen {grammar}\n"
        f"  harklet flash {grammar} --main main.py\n"
        "Its test needs pytest, and MicroPython for the virtual board.",
        err=True,
    )
