"""What the program's objects would take of a real board's heap.

Here a word and a block of the heap are twice the size that they are there. So an allocation of
words takes as many blocks on a board, and one of bytes takes twice as many. This reads the
collector's own table of blocks, and tells the two kinds apart.
"""

# mypy: ignore-errors
# ruff: noqa: F821

import gc
import sys
from array import array

import micropython
import uctypes
from virtual_host import config, fail

_BLOCK = 32  # bytes, here
_owners = array("Q", map(id, (bytearray, array, bytes, str)))  # their fourth word points to bytes
_found = array("i", [0])  # the largest allocation, as `_price` last saw it
wifi_bytes = 0  # that the radio's driver now takes
_code_sizes = list(config["code_bytes"].items())
_CODE_BYTES = sum(config["code_bytes"].values())
_own_bytes = 0
# At the last collection: a board's bytes, its largest allocation, and the bytes here.
_held = _largest = _raw = 0


def _find_heap() -> tuple:
    """The table's address and the blocks', from the interpreter's state, which holds `globals`."""
    state = id(__import__("__main__").__dict__)
    words = uctypes.struct(state, {"words": (uctypes.ARRAY, uctypes.UINT64 | 512)}).words
    gc.collect()
    total = gc.mem_alloc() + gc.mem_free()
    for at in range(4, 511):
        if words[at + 1] - words[at] == total:  # the first block, and the end
            for length in range(at - 1, at - 4, -1):
                if words[length] * 4 * _BLOCK == total:
                    return words[length - 1], words[at], total // _BLOCK
    raise RuntimeError("the virtual board cannot read the heap of this MicroPython")


_table, _pool, _blocks = _find_heap()


@micropython.viper
def _length(block: int) -> int:
    """Of the allocation that begins there; else 0. The table has two bits for each block."""
    table, blocks = ptr8(uint(_table)), int(_blocks)
    end = block
    while end < blocks and (table[end >> 2] >> (end & 3) * 2 & 3) == (1 if end == block else 2):
        end += 1
    return end - block


@micropython.viper
def _looks_like_bytes(block: int) -> bool:
    """A pointer, a name and a small integer all leave a word's top 16 bits alike."""
    quarters = ptr16(int(_pool) + 32 * block)
    odd = 0
    for word in range(4):
        top = quarters[4 * word + 3]
        odd += int(top != 0 and top != 0xFFFF)
    return odd > 1


@micropython.viper
def _price() -> int:
    """A board's bytes for all that is allocated."""
    table, pool, blocks = ptr8(uint(_table)), int(_pool), int(_blocks)
    owners = ptr32(_owners)
    total = largest = block = 0
    while block < blocks:
        if not table[block >> 2]:
            block = (block | 3) + 1
            continue
        length = int(_length(block))
        size = 16 * length
        halves = ptr32(pool + 32 * block)
        if length and _looks_like_bytes(block):
            last = 8 * length
            size = 32 * length - (0 if halves[last - 4] else 16)
        elif length == 1:
            for owner in range(0, 8, 2):
                if halves[0] == owners[owner] and halves[1] == owners[owner + 1]:
                    items = (halves[6] | halves[7] << 32) - pool
                    is_in_heap = items >= 0 and items < 32 * blocks and items & 31 == 0
                    if is_in_heap and not _looks_like_bytes(items >> 5):  # zeros, say
                        held = 16 * int(_length(items >> 5))
                        if held > 16:
                            total += held - 16
                        if 2 * held > largest:
                            largest = 2 * held
        total += size
        if size > largest:
            largest = size
        block += length if length else 1
    ptr32(_found)[0] = largest
    return total


def mem_alloc() -> int:
    total = _price() - _own_bytes + wifi_bytes
    for name, size in _code_sizes:  # desktop MicroPython keeps machine code outside its heap
        if name in sys.modules:
            total += size
    return total


def collect() -> None:
    """Raises MemoryError if a board would have run out since the last time."""
    global _held, _largest, _raw
    _price()
    largest = _found[0]  # it may be garbage by now
    gc.collect()
    held = needed = mem_alloc()
    if largest > max(_largest, _found[0]):
        needed = max(held, min(held, _held) + largest)
    _held, _largest, _raw = held, _found[0], gc.mem_alloc()
    if needed > config["heap_bytes"]:
        problem = f"the program needs {needed:,} bytes, and a {config['title']} has"
        problem += f" {config['heap_bytes']:,}"
        fail("MemoryError: " + problem)
        raise MemoryError(problem)


def mem_free() -> int:
    collect()
    return config["heap_bytes"] - _held


def check() -> None:
    """As `collect`, but quick while even the garbage would fit."""
    grown = gc.mem_alloc() - _raw
    if grown < 0 or _held + grown > config["heap_bytes"] - _CODE_BYTES:
        collect()


def begin() -> None:
    """What is allocated by now is the virtual hardware's own."""
    global _own_bytes, _largest, _raw
    gc.collect()
    _own_bytes, _largest, _raw = _price(), _found[0], gc.mem_alloc()


REPLACEMENTS = ((gc, {"collect": collect, "mem_alloc": mem_alloc, "mem_free": mem_free}),)
