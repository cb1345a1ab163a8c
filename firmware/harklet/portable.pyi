# Type checkers and editors see the desktop's side of portable.py, whose pointers are classes.
from .desktop import address, allocate, const, micropython, ptr8, ptr16, ptr32

__all__ = ["address", "allocate", "const", "micropython", "ptr8", "ptr16", "ptr32"]
