# Type checkers and editors see the desktop's side of portable.py.
from .desktop import address, allocate, const, set_up

POINTER_BYTES: int

__all__ = ["POINTER_BYTES", "address", "allocate", "const", "set_up"]
