"""Moves what a calibrated model accepts, as for one grammar, without fitting it again."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

from harklet.command import Command
from harklet.decision.policy import CAREFUL_INDEX
from harklet.decision.verifier import ODDS_UNIT
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import BIAS_SCALE

KINDS = "command", "keyword", "wake"  # of sentence, in the order of their weights
_NEVER = -20.0
_UNREACHABLE = 1000


def is_judged(command: Command) -> bool:
    """Whether its odds decided, and not a refusing path or the program."""
    return command.reason in ("", "unsure")


def log_odds_of(command: Command) -> float:
    """In nats, of a command or a rejection. An ordinary intent needs 0."""
    return command.log_odds / ODDS_UNIT if is_judged(command) else _NEVER


def _with(model: Model, **fields: object) -> Model:
    return replace(model, info=model.info | {"calibration": model.info["calibration"] | fields})


def accepting_nothing(model: Model) -> Model:
    """For trials in talk, since what is accepted no longer counts as talk."""
    return _with(model, needs=[_UNREACHABLE] * len(model.info["calibration"]["needs"]))


def more_careful(model: Model, nats: float) -> Model:
    """A `<CAREFUL>` intent needs that much more."""
    needs = list(model.info["calibration"]["needs"])
    needs[CAREFUL_INDEX] += round(nats * ODDS_UNIT)
    return _with(model, needs=needs)


def reweighted(
    model: Model, kind: str, rows: range, measures: Iterable[int], change: Callable[[int], int]
) -> Model:
    """Changes the weights of those measures, in those rows of one of the KINDS."""
    weights = [list(own) for own in model.info["calibration"]["weights"]]
    own = weights[KINDS.index(kind)]
    for number, measure in product(rows, measures):
        own[number] = own[number] + [0] * (measure + 1 - len(own[number]))
        own[number][measure] = change(own[number][measure])
    return _with(model, weights=weights)


def shifted(
    model: Model, command: float = 0, keyword: float = 0, wake: float = 0, rows: range | None = None
) -> Model:
    """Each kind of sentence gains that many nats of log odds, in those `rows` or in all.

    But the first row, for another reading, gains none: a tie must never look sure.
    """
    calibration = model.info["calibration"]
    weights = [
        [
            [bias + round(BIAS_SCALE * (nats if number else min(nats, 0))), *rest]
            if rows is None or number in rows
            else [bias, *rest]
            for number, (bias, *rest) in enumerate(own)
        ]
        for own, nats in zip(calibration["weights"], (command, keyword, wake), strict=True)
    ]
    return _with(model, weights=weights)
