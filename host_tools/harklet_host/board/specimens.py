"""Known sound and tables, with which a board's kernels are held against the desktop's."""

import dataclasses
import functools
from pathlib import Path

import numpy as np

from harklet.kernels.classic import CEPSTRA, ENTRIES
from harklet.table import table_format
from harklet_host import audio, resources
from harklet_host.compiler import building, grammar
from harklet_host.model.acoustic import Model

_STREAMS = 2


def lamp() -> Path:
    return resources.examples() / "lamp" / "lamp.gram"


@functools.cache
def clip() -> audio.Samples:
    """One of that grammar's commands."""
    return audio.read(lamp().with_name("turn_on_the_lamp.flac"))


@functools.cache
def classic_table(seed: int = 0) -> bytes:
    """For the scorer that `harklet train` makes. Its numbers are random, so it hears nothing."""
    small = Model.load("small")
    senones = small.info["senones"] + small.info["senones"] % 2
    draw = np.random.default_rng(seed)
    basis = draw.integers(-64, 64, CEPSTRA * table_format.FEATURES // 3) + 0x8000
    sections = [basis.astype("<u2").tobytes(), bytes([1]) + bytes(2 * senones)]
    sections += [draw.bytes(ENTRIES * (2 + senones // 2)) for _ in range(_STREAMS)]
    model = dataclasses.replace(
        small,
        info=small.info | {"scorer": "classic", "senones": senones},
        sections=[section for section in small.sections if section[0] != table_format.NETWORK]
        + [(table_format.CLASSIC, section) for section in sections],
    )
    return building.compile_grammar(grammar.load(lamp()), model)
