"""Options of the commands that write a model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from harklet_host.cli.options import tell
from harklet_host.errors import HarkletError

_COMPILING = "Compiling the trainer for this computer. It takes some seconds, this time only."

output = click.option(
    "-o", "--output", required=True, metavar="X.model", help="The model to write."
)
force = click.option("--force", is_flag=True, help="Replace that model if it exists.")
base = click.option(
    "--model", metavar="NAME|FILE", help="The model to start from.  [default: the board's]"
)


@contextmanager
def compiling_notice() -> Iterator[None]:
    """Says why a first run is slow, once numba begins to compile any of the learning."""
    from numba.core import event

    class Notice(event.Listener):
        told = False

        def on_start(self, started: event.Event) -> None:
            module = started.data["dispatcher"].py_func.__module__
            if module.startswith("harklet_host.learning") and not self.told:
                self.told = True
                tell(_COMPILING)

        def on_end(self, ended: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


def check_output(path: str, replace: bool) -> None:
    """Before the work begins. Not even --force replaces a file that is no model."""
    from harklet_host.model.acoustic import Model

    if not os.path.exists(path):
        return
    if Path(path).is_dir():
        raise HarkletError(f"{path} is a folder; give -o the name of a file")
    if not replace:
        raise HarkletError(f"{path} already exists; choose another -o, or give --force")
    try:
        Model.load(path)
    except HarkletError as error:
        raise HarkletError(
            f"{path} is not a model, so it is left alone; choose another -o"
        ) from error
