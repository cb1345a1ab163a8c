"""The subset of Python in which kernels are written. Never copied to a board.

A module that imports this one is compiled to machine code, for a board and for the desktop.
Other firmware sees its kernels, its upper-case integers and its structs' offsets.

- Every number is a 32-bit integer. A load widens its type, and a store keeps the low bits.
- An `Array` or a `Struct` is a pointer. Nothing checks its bounds in machine code.
- A `@kernel` is a function in the machine code. Any other function is inlined, and may return
  a tuple. Bytecode passes a kernel plain integers, with addresses for its pointers.
- Statements: assignment, `if`, `while`, `for` over `range`, `unrolled` or `walk`, `break`,
  `continue` and `return`. Operators: all but division and powers. Builtins: `min`, `max`, `abs`
  and `int`.

The classes here also give that source its meaning in CPython: see `Kernel.interpret`.
"""

import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin, overload

from .portable import POINTER_BYTES

u8 = Annotated[int, ctypes.c_uint8]
i8 = Annotated[int, ctypes.c_int8]
u16 = Annotated[int, ctypes.c_uint16]
i16 = Annotated[int, ctypes.c_int16]
i32 = Annotated[int, ctypes.c_int32]

unrolled = range  # a loop over it is written out in full, so its bounds must be constants

_Item = TypeVar("_Item")
_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")

_stack: list[Any] = []  # the locals of the kernels that are being interpreted


class Pointer:
    """`Kind(pointer, offset)` is that kind of view of the memory `offset` bytes further on."""

    def __init__(self, start: "Pointer | int", offset: int = 0) -> None:
        self._at = int(start) + offset

    def __int__(self) -> int:
        return self._at

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self._at == other._at

    def __lt__(self, other: "Pointer") -> bool:
        return self._at < other._at

    @classmethod
    def local(cls, count: int = 1) -> Self:
        """Room for that many on the machine's stack, with no particular content."""
        _stack.append(ctypes.create_string_buffer(b"\xa5" * count * size_of(item_of(cls))))
        return cls(ctypes.addressof(_stack[-1]))


class Array(Pointer, Generic[_Item]):
    """`array + n` starts n items on. A struct holds one in place as `Annotated[Array[T], n]`."""

    item: ClassVar[Any]

    @classmethod
    @functools.cache
    def __class_getitem__(cls, item: Any) -> Any:
        return type("Array", (Array,), {"item": item})

    def __add__(self, count: int) -> Self:
        return type(self)(self, count * size_of(self.item))

    def __getitem__(self, index: int) -> _Item:
        found: _Item = _load(self.item, self + index)
        return found

    def __setitem__(self, index: int, value: _Item) -> None:
        _store(self.item, self + index, value)


class _Field:
    def __init__(self, kind: Any, offset: int) -> None:
        self.kind, self.offset = kind, offset

    def __get__(self, struct: "Struct | None", owner: object) -> Any:
        return self.offset if struct is None else _load(self.kind, Pointer(struct, self.offset))

    def __set__(self, struct: "Struct", value: Any) -> None:
        _store(self.kind, Pointer(struct, self.offset), value)


class Struct(Pointer):
    """Its annotations are its fields, with no padding. `Kind.field` is an offset in bytes."""

    SIZE: ClassVar[int]
    fields: ClassVar[dict[str, _Field]]

    def __init_subclass__(cls) -> None:
        cls.SIZE, cls.fields = 0, {}
        for name, kind in cls.__annotations__.items():
            if cls.SIZE % alignment_of(kind):
                raise TypeError(f"{cls.__name__}.{name} is not aligned")
            cls.fields[name] = _Field(kind, cls.SIZE)
            setattr(cls, name, cls.fields[name])
            cls.SIZE += size_of(kind)


def scalar_of(kind: Any) -> Any:
    """The ctypes class of a kind of integer, or None."""
    return get_args(kind)[1] if get_args(kind)[:1] == (int,) else None


def item_of(pointer: Any) -> Any:
    return pointer.item if issubclass(pointer, Array) else pointer


def is_stored_pointer(kind: Any) -> bool:
    """A field or item that is an Array holds an address. One that is a Struct lies in place."""
    return get_origin(kind) is None and issubclass(kind, Array)


@functools.cache
def size_of(kind: Any) -> int:
    if scalar_of(kind):
        return ctypes.sizeof(scalar_of(kind))
    if get_origin(kind):
        array, count = get_args(kind)
        return int(count) * size_of(array.item)
    return POINTER_BYTES if is_stored_pointer(kind) else int(kind.SIZE)


def alignment_of(kind: Any) -> int:
    if scalar_of(kind) or is_stored_pointer(kind):
        return min(size_of(kind), 4)
    if get_origin(kind):
        return alignment_of(get_args(kind)[0].item)
    return max(alignment_of(field.kind) for field in kind.fields.values())


def _load(kind: Any, place: Pointer) -> Any:
    if scalar := scalar_of(kind):
        return scalar.from_address(int(place)).value
    if is_stored_pointer(kind):
        return kind(ctypes.c_uint64.from_address(int(place)).value)
    return (get_args(kind)[0] if get_origin(kind) else kind)(place)


def _store(kind: Any, place: Pointer, value: Any) -> None:
    (scalar_of(kind) or ctypes.c_uint64).from_address(int(place)).value = int(value)


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.parameters = [
            kind for name, kind in function.__annotations__.items() if name != "return"
        ]

    def __call__(self, *arguments: Any) -> int:
        if isinstance(arguments[0], Pointer):  # from a kernel that is being interpreted
            depth = len(_stack)
            result = self.function(*arguments)
            del _stack[depth:]
            return int(result or 0)
        return self.compiled(*arguments)

    def interpret(self, *arguments: int) -> int:
        """Run the source in CPython, where it can be stepped through. It is very slow."""
        return self(*(kind(value) for kind, value in zip(self.parameters, arguments, strict=True)))

    @functools.cached_property
    def compiled(self) -> Callable[..., int]:
        from harklet_host.toolchain.kernels import desktop

        return desktop.load(self)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Its first parameter is a pointer. It returns an integer of at most 31 bits, or nothing."""
    return Kernel(function)


@overload
def walk(count: int, a: Array[_A], /) -> Iterator[Array[_A]]: ...
@overload
def walk(count: int, a: Array[_A], b: Array[_B], /) -> Iterator[tuple[Array[_A], Array[_B]]]: ...
@overload
def walk(
    count: int, a: Array[_A], b: Array[_B], c: Array[_C], /
) -> Iterator[tuple[Array[_A], Array[_B], Array[_C]]]: ...
def walk(count: int, /, *arrays: Array[Any]) -> Iterator[Any]:
    """For a `for` loop: the arrays, moved on by one item each time. It is quicker than an index."""
    for n in range(count):
        yield tuple(array + n for array in arrays) if arrays[1:] else arrays[0] + n


def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)
