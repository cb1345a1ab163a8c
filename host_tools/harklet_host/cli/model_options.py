"""Options of the commands that write a model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from harklet_host.cli.options import ListFiles, tell
from harklet_host.errors import HarkletError
from harklet_host.files import check_writable

if TYPE_CHECKING:
    from harklet_host.compiler.ngram.language import Dictation
    from harklet_host.learning.bank_cache import SpeechBank
    from harklet_host.learning.tuning.subject import Subject
    from harklet_host.model.acoustic import Model

_COMPILING = "Compiling the trainer for this computer. It takes some seconds, this time only."

output = click.option(
    "-o", "--output", required=True, metavar="X.model", help="The model to write."
)
force = click.option("--force", is_flag=True, help="Replace that model if it exists.")
base = click.option(
    "--model", metavar="NAME|FILE", help="The model to start from.  [default: the board's]"
)
corpora = click.option(
    "--corpora",
    metavar="FOLDER",
    help="Speech corpora to make the bank of.  [default: HARKLET_CORPORA, or a download]",
)
kept_corpora = click.option(
    "--corpora",
    metavar="FOLDER",
    help="Speech corpora to make the bank of.  [default: HARKLET_CORPORA, or the last bank]",
)
yes = click.option("-y", "--yes", is_flag=True, help="Download the default speech without asking.")


def speech_bank(folder: str | None, agreed: bool) -> "SpeechBank":
    from harklet_host.learning import bank_cache

    def agree(question: str) -> bool:
        try:
            return agreed or click.confirm(question, err=True)
        except click.Abort:  # nobody is there to answer
            tell("")
            return False

    return bank_cache.speech_bank(folder, agree, tell)


def subject(
    grammar: str | None, dictation: "Dictation | None", board: str, model: "Model", lists: ListFiles
) -> "Subject":
    """What sentences are spliced of, for `model`."""
    from harklet_host.compiler import building, profiles
    from harklet_host.compiler.lists.given import read_lists
    from harklet_host.learning.tuning.subject import Subject

    if grammar and building.is_table(grammar):
        raise HarkletError(f"{grammar} is a built table; give its grammar")
    if model.units.own_words:
        raise HarkletError("this needs an English model; one of your own words learns from takes")
    loaded = building.load_for(grammar, model) if grammar else None
    dictation = building.dictation_of(loaded, dictation)
    return Subject(loaded, dictation, profiles.load(board), read_lists(lists)[0])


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

    check_writable(path)
    if not os.path.exists(path):
        return
    if not replace:
        raise HarkletError(f"{path} already exists; choose another -o, or give --force")
    try:
        Model.load(path)
    except HarkletError as error:
        raise HarkletError(
            f"{path} is not a model, so it is left alone; choose another -o"
        ) from error
