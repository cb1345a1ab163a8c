"""Reads a .mpy file: its functions' code, and what else a board keeps of it in memory."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

BYTECODE, NATIVE, VIPER, ASSEMBLER = range(4)

_SINGLETONS = 5  # kinds of constant below this have no content
_STRINGS = (5, 6)
_TUPLE = 10


@dataclass(frozen=True)
class Function:
    """A module's or a class's body is a function too."""

    kind: int
    code: bytes
    children: list["Function"]
    place: slice  # of its header and code, in the file

    def walk(self) -> Iterator["Function"]:
        """This and all within it, in the order of the source."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Module:
    names: list[bytes | None]  # None for those that every MicroPython has
    constants: list[int]  # the length of each, in bytes
    body: Function


def read(content: bytes) -> Module:
    file = io.BytesIO(content)
    file.seek(4)
    names, constants = _number(file), _number(file)
    return Module(
        [_name(file) for _ in range(names)],
        [_constant(file) for _ in range(constants)],
        _function(file),
    )


def with_viper_code(content: bytes, codes: Sequence[bytes]) -> bytes:
    """The same module, with other machine code in each of its viper functions."""
    functions = [function for function in read(content).body.walk() if function.kind == VIPER]
    changed = bytearray(content)
    for function, code in reversed(list(zip(functions, codes, strict=True))):
        changed[function.place] = _encoded(len(code) << 3 | VIPER) + code
    return bytes(changed)


def _encoded(number: int) -> bytes:
    shifts = range((number.bit_length() - 1) // 7 * 7, -1, -7)
    return bytes(number >> shift & 127 | (128 if shift else 0) for shift in shifts)


def _number(file: io.BytesIO) -> int:
    value = 0
    while (byte := file.read(1)[0]) & 128:
        value = value << 7 | byte & 127
    return value << 7 | byte


def _name(file: io.BytesIO) -> bytes | None:
    size, built_in = divmod(_number(file), 2)
    return None if built_in else file.read(size + 1)[:-1]


def _constant(file: io.BytesIO) -> int:
    kind = file.read(1)[0]
    if kind < _SINGLETONS:
        return 0
    size = _number(file)
    if kind == _TUPLE:
        return sum(4 + _constant(file) for _ in range(size))
    return len(file.read(size + (kind in _STRINGS)))


def _function(file: io.BytesIO) -> Function:
    start = file.tell()
    header = _number(file)
    kind, code = header & 3, file.read(header >> 3)
    place = slice(start, file.tell())
    for _ in range({BYTECODE: 0, NATIVE: 1, VIPER: 1, ASSEMBLER: 3}[kind]):
        _number(file)  # flags and signature
    children = _number(file) if header & 4 else 0
    return Function(kind, code, [_function(file) for _ in range(children)], place)
