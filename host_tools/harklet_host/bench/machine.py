"""The firmware on an emulated processor: its Python runs here, and its kernels there.

Each `Machine` imports a copy of the firmware of its own, folded as a board's is, in which
`portable` is replaced. So buffers are in the emulated memory, and a kernel is the machine code
that a board would get, called as MicroPython calls it.
"""

import __future__

import functools
import importlib
import importlib.abc
import itertools
import struct
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from harklet.kernel_language import Kernel
from harklet.portable import set_up
from harklet_host import resources
from harklet_host.bench.memory import Memory
from harklet_host.bench.processors import Processor, Unicorn
from harklet_host.bench.xtensa import Xtensa
from harklet_host.toolchain import folding
from harklet_host.toolchain.kernels.machine_code import compile_kernel

_MOST_ARGUMENTS = 8
_copies = itertools.count()


class Machine(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`plain` leaves out hand-written assembler. `checked` stops at a stray load or store.

    `watchers` are told the arguments of each call of their kernel, even from another kernel.
    Set them before it first runs.
    """

    def __init__(
        self, arch: str, *, plain: bool = False, checked: bool = False, memory: Memory | None = None
    ) -> None:
        self.arch = arch
        self.memory = memory or Memory()
        self.processor: Processor = (
            Xtensa(self.memory) if arch == "xtensawin" else Unicorn(arch, self.memory, checked)
        )
        self.total_cycles = 0
        self.watchers: dict[Kernel, Callable[[Sequence[int]], None]] = {}
        self.owners: dict[int, Path] = {}  # the source that allocated the buffer at each address
        self.address = self.memory.address
        self._plain = plain
        self._entries: dict[Kernel, int] = {}
        self._places: list[tuple[Kernel, int, int]] = []  # from one address to another
        self._objects = self.memory.allocate(4 * _MOST_ARGUMENTS)
        self._objects_at = self.address(self._objects)

        self.package = f"_harklet_{next(_copies)}"
        package = sys.modules[self.package] = ModuleType(self.package)
        package.__path__ = []
        portable = sys.modules[self.package + ".portable"] = ModuleType("portable")
        vars(portable).update(address=self.address, allocate=self.allocate)
        sys.meta_path.append(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Let its copy of the firmware be collected."""
        sys.meta_path.remove(self)
        for name in [name for name in sys.modules if name.partition(".")[0] == self.package]:
            del sys.modules[name]

    def module(self, name: str) -> Any:
        """A module of the firmware: "recognizer", "kernels.dense"."""
        return importlib.import_module(f"{self.package}.{name}")

    def allocate(self, size: int) -> memoryview:
        buffer = self.memory.allocate(size)
        if size:
            self.owners[self.address(buffer)] = Path(sys._getframe(1).f_code.co_filename)
        return buffer

    def cycles(self) -> Counter[Kernel]:
        """So far, in each kernel's own code."""
        counted: Counter[Kernel] = Counter()
        for kernel, start, end in self._places:
            counted[kernel] += round(self.processor.cycles_in(start, end))
        return counted

    def call(self, kernel: Kernel, *arguments: int) -> int:
        if [type(argument) for argument in arguments] != [int] * len(kernel.parameters):
            # Nothing on a board checks this, and even a bool would be misread.
            raise TypeError(f"{kernel.function.__name__} takes {len(kernel.parameters)} integers")
        entry = self._entries.get(kernel) or self._load(kernel)
        if kernel in self.watchers:
            self.watchers[kernel](arguments)
        struct.pack_into(f"<{len(arguments)}i", self._objects, 0, *(2 * n + 1 for n in arguments))
        result, cycles = self.processor.call(entry, (0, len(arguments), 0, self._objects_at))
        self.total_cycles += round(cycles)
        return (result ^ 1 << 31) - (1 << 31) >> 1

    def _load(self, kernel: Kernel) -> int:
        made = compile_kernel(kernel, self.arch, self._plain)
        entry = self._entries[kernel] = self.processor.load(made.code)
        ends = sorted([*made.functions.values(), len(made.code)])
        for each, offset in made.functions.items():
            self._places.append((each, entry + offset, entry + ends[ends.index(offset) + 1]))
            if offset and each in self.watchers:
                self.processor.watch(entry + offset, self.watchers[each])
        return entry

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self.package:
            return None
        place = resources.firmware().joinpath(*parts)
        source = folding.source_of(place)
        spec = ModuleSpec(name, self, origin=str(source), is_package=place.is_dir())
        return spec if source.is_file() else None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        source = Path(module.__spec__.origin)
        if kernels := folding.kernel_module(source):
            for name, value in vars(kernels).items():
                if isinstance(value, Kernel):
                    setattr(module, name, functools.partial(self.call, value))
        else:
            vars(module)["set_up"] = set_up
            unevaluated = __future__.annotations.compiler_flag
            exec(compile(folding.fold(source), source, "exec", unevaluated), vars(module))
