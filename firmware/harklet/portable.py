"""What the firmware needs of its platform: viper, buffers and their addresses.

A kernel is given addresses, which are worked out once, at set-up. Whoever keeps an address
must keep its buffer too. The 64-bit unix port does not sign-extend a `ptr32` load, so a
value that is stored for a kernel is never negative: signed ones carry a bias.
"""

import sys

if sys.implementation.name == "micropython":
    import micropython
    from micropython import const
    from uctypes import addressof as address

    allocate = bytearray
    ptr8 = ptr16 = ptr32 = None  # viper knows these by name
else:
    from .desktop import address, allocate, const, micropython, ptr8, ptr16, ptr32

__all__ = ["address", "allocate", "const", "micropython", "ptr8", "ptr16", "ptr32"]
