"""Moves what a calibrated model accepts, as for one grammar, without fitting it again."""

from dataclasses import replace

from harklet.command import Command
from harklet.decision.verifier import ODDS_UNIT
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import BIAS_SCALE

_NEVER = -20.0


def log_odds_of(command: Command) -> float:
    """In nats, of a command or a rejection. An ordinary intent needs 0."""
    return command.log_odds / ODDS_UNIT if command.reason in ("", "unsure") else _NEVER


def shifted(model: Model, command: float = 0, keyword: float = 0, wake: float = 0) -> Model:
    """Each kind of sentence gains that many nats of log odds, so its confidence moves too.

    But the first row, for another reading, gains none: a tie must never look sure.
    """
    calibration = model.info["calibration"]
    weights = [
        [
            [bias + round(BIAS_SCALE * (nats if number else min(nats, 0))), *rest]
            for number, (bias, *rest) in enumerate(rows)
        ]
        for rows, nats in zip(calibration["weights"], (command, keyword, wake), strict=True)
    ]
    return replace(model, info=model.info | {"calibration": calibration | {"weights": weights}})
