"""What the firmware needs of its platform: constants, buffers and their addresses.

A kernel is given addresses, which are worked out once, at set-up. Whoever keeps an address
must keep its buffer too.
"""

import sys

if sys.implementation.name == "micropython":
    from micropython import const
    from uctypes import addressof as address

    allocate = bytearray
else:
    from .desktop import address, allocate, const, set_up

POINTER_BYTES = const(8)  # of an address in a kernel's struct, on every processor: "<Q"

__all__ = ["POINTER_BYTES", "address", "allocate", "const", "set_up"]
