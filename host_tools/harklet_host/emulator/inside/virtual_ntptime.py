"""The virtual board's `ntptime`. It asks no server, as the clock starts at the host's time."""

# mypy: ignore-errors

from virtual_clock import wall_s as time  # noqa: F401

host = "pool.ntp.org"
timeout = 1


def settime() -> None:
    """The clock is right already."""
