"""Brings the description of a model that an earlier release stored up to date."""

from typing import Any

from harklet_host.model.calibration import upgraded


def upgraded_info(info: dict[str, Any]) -> dict[str, Any]:
    """One that is up to date comes back equal."""
    if "calibration" not in info:
        return info
    return info | {"calibration": upgraded(info["calibration"])}
