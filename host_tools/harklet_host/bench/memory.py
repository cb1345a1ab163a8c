"""An emulated board's memory, which the host and the emulated processor both see."""

import ctypes
import mmap
import weakref
from typing import Any

import numpy as np

BASE = 0x2000_0000
CODE_BYTES = 1 << 17
STACK_BYTES = 2560  # all that a kernel may take of a board's stack
STACK_TOP = BASE + CODE_BYTES + STACK_BYTES
SIZE = 1 << 26  # far more than a board has, since nothing is reused

STRAY_ACCESS = "a load or store is unaligned, or outside every buffer"

_BLOCK = 16  # MicroPython's heap is handed out in these


def in_blocks(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


class Memory:
    """Code, then a stack, then buffers."""

    def __init__(self, descriptor: int = -1) -> None:
        """It lies in that open file, if another process is to share it."""
        self.content = mmap.mmap(descriptor, SIZE)
        self.host_address = ctypes.addressof(ctypes.c_char.from_buffer(self.content))
        self.live: dict[int, int] = {}  # the size of each buffer that is still held, by address
        self.allowed = np.zeros(SIZE, np.uint8)  # 1 for each byte that a kernel may touch
        self.allowed[CODE_BYTES : STACK_TOP - BASE] = 1
        self._code_end = BASE
        self._end = STACK_TOP + _BLOCK

    def add_code(self, code: bytes) -> int:
        at = self._code_end
        self._code_end += in_blocks(len(code))
        if self._code_end > BASE + CODE_BYTES:
            raise MemoryError("no room for more machine code")
        self.content[at - BASE : at - BASE + len(code)] = code
        return at

    def allocate(self, size: int) -> memoryview:
        at = self._end
        self._end += in_blocks(size) + _BLOCK
        buffer = (ctypes.c_ubyte * size).from_buffer(self.content, at - BASE)
        self.live[at] = size
        self.allowed[at - BASE : at - BASE + size] = 1
        weakref.finalize(buffer, self._release, at)
        return memoryview(buffer).cast("B")

    def _release(self, at: int) -> None:
        self.allowed[at - BASE : at - BASE + self.live.pop(at)] = 0

    def address(self, buffer: Any) -> int:
        offset = ctypes.addressof(ctypes.c_char.from_buffer(buffer)) - self.host_address
        if not 0 <= offset < SIZE:
            raise ValueError("a kernel's buffers must come from `allocate`")
        return BASE + offset
