"""An emulated board's memory, which the host and the emulated processor both see."""

import ctypes
import mmap
import weakref
from typing import Any

BASE = 0x2000_0000
CODE_BYTES = 1 << 17
STACK_TOP = BASE + CODE_BYTES + (1 << 14)
SIZE = 1 << 26  # far more than a board has, since nothing is reused

_BLOCK = 16  # MicroPython's heap is handed out in these


def in_blocks(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


class Memory:
    """Code, then a stack, then buffers."""

    def __init__(self) -> None:
        self.content = mmap.mmap(-1, SIZE)
        self.host_address = ctypes.addressof(ctypes.c_char.from_buffer(self.content))
        self.live: dict[int, int] = {}  # the size of each buffer that is still held, by address
        self._code_end = BASE
        self._end = STACK_TOP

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
        weakref.finalize(buffer, self.live.pop, at)
        return memoryview(buffer).cast("B")

    def address(self, buffer: Any) -> int:
        offset = ctypes.addressof(ctypes.c_char.from_buffer(buffer)) - self.host_address
        if not 0 <= offset < SIZE:
            raise ValueError("a kernel's buffers must come from `allocate`")
        return BASE + offset
