"""Building and recognising on the host, with the code that a board runs."""

import os
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from harklet.command import Command
from harklet.table import TableError
from harklet_host import audio as audio_files
from harklet_host.audio import RATE, Samples
from harklet_host.compiler.building import build, choose_model, compile_grammar
from harklet_host.compiler.lists.given import with_names
from harklet_host.compiler.ngram.language import Dictation
from harklet_host.compiler.table_checks import check_table
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath

__all__ = [
    "Command",
    "Dictation",
    "HarkletError",
    "build",
    "choose_model",
    "compile_grammar",
    "recognize",
    "recognize_stream",
    "rejections_to",
    "with_names",
]


def recognize(
    table: bytes | FilePath,
    audio: FilePath | Samples,
    *,
    rate: int = RATE,
    sensitivity: float = 0.5,
    pause_ms: int | None = None,
) -> list[Command]:
    """The commands in an audio file, or in mono 16-bit samples at `rate`, 8 or 16 kHz.

    `table` is what `build` gave, or the file of a table or a grammar.
    """
    if isinstance(table, str | os.PathLike):
        table = build(table)
    if isinstance(audio, str | os.PathLike):
        rate = audio_files.listening_rate(audio)
        blocks: Iterable[Samples] = audio_files.stream(audio, rate)
    else:
        blocks = [audio]
    return list(recognize_stream(table, blocks, rate, sensitivity, pause_ms=pause_ms))


def recognize_stream(
    table: bytes,
    blocks: Iterable[Samples],
    rate: int = RATE,
    sensitivity: float = 0.5,
    on_rejected: Callable[[Command], None] | None = None,
    *,
    pause_ms: int | None = None,
) -> Iterator[Command]:
    """Feed a fresh recogniser the blocks, then silence. Each command is given as it is heard."""
    from harklet.recognizer import Recognizer  # building needs none of its kernels

    on_event = rejections_to(on_rejected)
    if isinstance(table, bytearray | memoryview):
        table = bytes(table)
    try:
        if isinstance(table, bytes):
            check_table(table)
        recognizer = Recognizer(
            table, rate, on_event=on_event, sensitivity=sensitivity, pause_ms=pause_ms
        )
    except TableError as error:
        raise HarkletError(f"cannot use the table: {error}. Build it again") from error
    except ValueError as error:
        raise HarkletError(str(error)) from error
    for block in blocks:
        if not isinstance(block, np.ndarray) or block.dtype != np.int16 or block.ndim != 1:
            raise HarkletError("samples must be a one-dimensional NumPy array of int16")
        if len(block):
            yield from recognizer.feed(np.require(block, requirements=["C", "W"]))
    yield from recognizer.flush()


def rejections_to(callback: Callable[[Command], None] | None) -> Callable[[str, object], None]:
    """An `on_event` that passes on only the commands that were rejected."""

    def on_event(name: str, detail: object) -> None:
        if callback and isinstance(detail, Command):
            callback(detail)

    return on_event
