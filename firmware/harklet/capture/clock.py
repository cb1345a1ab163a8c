"""An ESP32 starts at less than its full speed."""

import machine


def raise_clock(hz: int) -> None:
    if hz and machine.freq() < hz:
        try:  # noqa: SIM105
            machine.freq(hz)
        except ValueError:  # a C3 or C6 that has borrowed a faster chip's profile
            pass
