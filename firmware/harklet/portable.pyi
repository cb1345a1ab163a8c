# Type checkers and editors see the desktop's side of portable.py.
from .desktop import address, allocate, const

__all__ = ["address", "allocate", "const"]
