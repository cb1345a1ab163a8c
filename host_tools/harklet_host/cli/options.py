"""Arguments and options that several commands share."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from harklet_host.evaluation.noise import Noise

DEFAULT_BOARD = "pico"
ListFiles = tuple[tuple[str, str], ...]  # a list's name, and a file of its names


class Number(click.FloatRange):
    """As FloatRange, which lets "nan" through."""

    def convert(
        self, value: float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number: float = super().convert(value, param, ctx)
        return self.fail("it is not a number", param, ctx) if math.isnan(number) else number


def tell(line: str) -> None:
    """What is not a result goes to standard error."""
    click.echo(line, err=True)


grammar = click.argument("grammar")
recordings = click.argument("files", metavar="AUDIO...", nargs=-1, required=True)
board = click.option(
    "--board",
    default=DEFAULT_BOARD,
    metavar="NAME|FILE",
    help="The board's profile, or a .toml file.",
)
model = click.option(
    "--model",
    metavar="NAME|FILE",
    help="small, large, or a model's file.  [default: the board's]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
sensitivity = click.option(
    "--sensitivity",
    type=Number(0, 1),
    default=0.5,
    help="Higher misses fewer commands, and accepts more that nobody said.",
)
pause = click.option(
    "--pause",
    "pause_ms",
    type=click.IntRange(210, 5000),
    metavar="MS",
    help="How long a sentence that could go on waits for more.  [default: 1100]",
)
noise = click.option("--noise", metavar="FILE", help="Add a random stretch of this to each.")
snr = click.option("--snr", type=Number(-40, 100), metavar="DB", help="Speech over that noise.")


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> ListFiles:
    if not all(re.fullmatch("[^=]+=.+", value) for value in values):
        raise click.BadParameter("write it as NAME=FILE, such as contacts=names.txt")
    return tuple((name, file) for name, _, file in (value.partition("=") for value in values))


lists = click.option(
    "--list",
    "lists",
    multiple=True,
    metavar="NAME=FILE",
    callback=_pairs,
    help="The names for a <LIST:NAME>, one on each line.",
)


def read_noise(file: str | None, snr_db: float | None, seed: int = 0) -> "Noise | None":
    if file is None and snr_db is None:
        return None
    if file is None or snr_db is None:
        raise click.UsageError("give --noise and --snr together")
    from harklet_host import audio
    from harklet_host.evaluation.noise import Noise

    return Noise(audio.read(file), snr_db, seed)


@dataclass(frozen=True)
class Target:
    """What GRAMMAR, --board, --model and --list ask for."""

    grammar: str
    board: str
    model: str | None
    lists: ListFiles = ()

    def table(self) -> bytes:
        from harklet_host.compiler.building import build
        from harklet_host.compiler.lists.given import with_files

        table = build(self.grammar, self.board, self.model, report=tell)
        return with_files(table, self.lists, self.board, tell)


def target(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command those as its first argument, a Target."""

    @grammar
    @board
    @model
    @lists
    @functools.wraps(command)
    def gathered(
        grammar: str, board: str, model: str | None, lists: ListFiles, **others: Any
    ) -> None:
        command(Target(grammar, board, model, lists), **others)

    return gathered


def dictation(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command --text and its like as `dictation`: a Dictation, or None."""

    @click.option(
        "--text",
        "texts",
        multiple=True,
        metavar="FILE",
        help="Dictation: sample prose, an ARPA model, or 'general'. Repeat it to mix several.",
    )
    @click.option(
        "--weight",
        "weights",
        multiple=True,
        type=Number(0.001, 1000),
        help="The share of each --text, in turn.  [default: equal]",
    )
    @click.option("--words", metavar="FILE", help="Words to add to dictation, one on each line.")
    @click.option(
        "--most-words", type=click.IntRange(1), help="The largest vocabulary.  [default: 1000]"
    )
    @functools.wraps(command)
    def gathered(
        texts: tuple[str, ...],
        weights: tuple[float, ...],
        words: str | None,
        most_words: int | None,
        **others: Any,
    ) -> None:
        if not texts and (weights or words or most_words):
            raise click.UsageError("--weight, --words and --most-words need --text")
        from harklet_host.compiler.ngram.language import MOST_WORDS, Dictation

        given = Dictation(texts, weights, words, most_words or MOST_WORDS) if texts else None
        command(dictation=given, **others)

    return gathered
