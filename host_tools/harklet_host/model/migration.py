"""Brings the description of a model that an earlier release stored up to date."""

from typing import Any


def upgraded_info(info: dict[str, Any]) -> dict[str, Any]:
    """One that is up to date comes back equal."""
    return info
