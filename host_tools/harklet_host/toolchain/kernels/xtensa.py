"""Translates LLVM's RISC-V assembly language to Xtensa, instruction by instruction.

All of a block runs in the one register window that its entry opens, and its functions call each
other with `call0`. A window's registers may be saved under its stack pointer at any interrupt,
so that pointer never moves: each function has a fixed part of the entry's frame.
"""

import itertools
import re

from harklet_host.toolchain.kernels.xtensa_assembler import MEMORY, Assembler

_NAMES = ("ra", "sp", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "s0", "s1")
_REGISTERS = {name: number for number, name in enumerate(_NAMES)}
_LINK, _STACK, _SPARE = 0, 1, 15
_SAVE_AREA_BYTES = 32  # at the top of a frame, for the registers of windows
_BORROWED = 4  # the offset at which a borrowed register is kept

_OPERATIONS = {
    name: name for name in ("add", "sub", "and", "or", "xor", "min", "max", "minu", "maxu")
}
_OPERATIONS |= {"mul": "mull", "sh1add": "addx2", "sh2add": "addx4", "sh3add": "addx8"}
_INVERTING = {"andn": "and", "orn": "or", "xnor": "xor"}  # their second operand
_ACCESSES = {"lbu": "l8ui", "lb": "l8ui", "lhu": "l16ui", "lh": "l16si", "lw": "l32i"}
_ACCESSES |= {"sb": "s8i", "sh": "s16i", "sw": "s32i"}

_Line = list[str]  # an instruction and its operands, or a label and its colon


def translate(assembly: str) -> tuple[bytes, dict[str, int]]:
    """The code, which starts with the first function, and the offset of each function."""
    functions = _parse(assembly)
    frames = {name: _frame_bytes(lines) for name, lines in functions.items()}
    out = Assembler()
    out.enter_window(16 + sum(frames.values()) + _SAVE_AREA_BYTES)
    out.access("s32i", _LINK, _STACK, 0)
    out.transfer("call0", next(iter(functions)))
    out.access("l32i", _LINK, _STACK, 0)
    out.leave(windowed=True)
    frame = 16
    starts = {}
    for name in sorted(functions, key=frames.__getitem__):  # small offsets have short forms
        starts[name] = frame
        frame += frames[name]
    for name, lines in functions.items():
        out.label(name, alignment=4)
        _Function(out, name, starts[name]).translate(lines)
    code, labels = out.finish()
    return code, {name: labels[name] for name in functions}


def _parse(assembly: str) -> dict[str, list[_Line]]:
    functions: dict[str, list[_Line]] = {}
    lines: list[_Line] = []
    for text in assembly.splitlines():
        match re.findall(r"[-\w.$]+|:", text.partition("#")[0]):
            case [name, ":"] if not name.startswith("."):
                lines = functions[name] = []
            case [_, ":"] as label:
                lines.append(label)
            case [operation, *_] as instruction if not operation.startswith("."):
                lines.append(instruction)
    return functions


def _frame_bytes(lines: list[_Line]) -> int:
    return max((-int(line[3]) for line in lines if line[:3] == ["addi", "sp", "sp"]), default=0)


class _Function:
    def __init__(self, out: Assembler, name: str, frame: int) -> None:
        self._out = out
        self._frame = frame  # its offset from the stack pointer
        self._labels = (f"{name}.{number}" for number in itertools.count())
        self._spare_is_taken = False

    def translate(self, lines: list[_Line]) -> None:
        while lines:
            self._spare_is_taken = False
            match lines:
                case [["neg", to, source], ["max", result, *pair], *rest] if (
                    result == to != source and set(pair) == {to, source}
                ):
                    self._out.absolute(_REGISTERS[to], self._source(source))
                case [line, *rest]:
                    self._instruction(line)
            lines = rest

    def _spare(self) -> int:
        if self._spare_is_taken:
            raise NotImplementedError("an instruction would need two spare Xtensa registers")
        self._spare_is_taken = True
        return _SPARE

    def _source(self, operand: str) -> int:
        """A register that holds that register's or number's value."""
        if operand == "sp":
            self._out.add_constant(self._spare(), _STACK, self._frame)
        elif operand in _REGISTERS:
            return _REGISTERS[operand]
        else:
            self._out.constant(self._spare(), 0 if operand == "zero" else int(operand))
        return _SPARE

    def _instruction(self, line: _Line) -> None:
        out = self._out
        match line:
            case [label, ":"]:
                out.label(label)
            case ["ret"]:
                out.leave(windowed=False)
            case ["j" | "call" as operation, label]:
                out.transfer("call0" if operation == "call" else "j", label)
            case [operation, register, offset, base] if operation in _ACCESSES:
                self._access(operation, register, base, int(offset))
            case ["beqz" | "bnez" | "bltz" | "bgez" as operation, tested, label]:
                out.transfer(operation, label, self._source(tested))
            case ["blez" | "bgtz" as operation, tested, label]:
                self._branch("bge" if operation == "blez" else "blt", "zero", tested, label)
            case ["beq" | "bne" | "blt" | "bge" | "bltu" | "bgeu" as operation, left, right, label]:
                self._branch(operation, left, right, label)
            case ["addi", "sp", "sp", _]:
                pass
            case [operation, to, *operands] if to in _REGISTERS and to != "sp":
                self._compute(operation, _REGISTERS[to], operands)
            case _:
                raise NotImplementedError(f"no Xtensa translation of `{' '.join(line)}`")

    def _branch(self, operation: str, left: str, right: str, label: str) -> None:
        self._out.transfer(operation, label, self._source(left), self._source(right))

    def _access(self, operation: str, register: str, base: str, offset: int) -> None:
        out, name = self._out, _ACCESSES[operation]
        at, size = _REGISTERS[base], MEMORY[name][1]
        offset += self._frame * (base == "sp")
        if 0 <= offset < 256 * size and offset % size == 0:
            out.access(name, self._source(register), at, offset)
        elif register in ("zero", "sp"):  # which needs the spare register for itself
            value = self._source(register)
            if at == _STACK:  # which may not move, so the link register is borrowed
                out.access("s32i", _LINK, _STACK, _BORROWED)
                out.add_constant(_LINK, _STACK, offset)
                out.access(name, value, _LINK, 0)
                out.access("l32i", _LINK, _STACK, _BORROWED)
            else:
                out.add_constant(at, at, offset)
                out.access(name, value, at, 0)
                out.add_constant(at, at, -offset)
        else:
            rest = offset & 255 & -size if not -128 <= offset < 128 else 0
            out.add_constant(_SPARE, at, offset - rest)
            out.access(name, _REGISTERS[register], _SPARE, rest)
        if operation == "lb":
            out.sign_extend(_REGISTERS[register], _REGISTERS[register], 8)

    def _compute(self, operation: str, to: int, operands: list[str]) -> None:
        out, source = self._out, self._source
        match [operation, *operands]:
            case ["li", number]:
                out.constant(to, int(number))
            case ["lui", number]:
                out.constant(to, int(number) << 12)
            case ["mv", value]:
                out.move(to, source(value))
            case ["addi", "sp", number]:
                out.add_constant(to, _STACK, self._frame + int(number))
            case ["addi", value, number]:
                out.add_constant(to, source(value), int(number))
            case ["neg", value]:
                out.negate(to, source(value))
            case ["not", value]:
                out.operate("xor", to, source(value), source("-1"))
            case ["andi", value, mask] if int(mask) > 0 and int(mask) & int(mask) + 1 == 0:
                out.extract(to, source(value), 0, int(mask).bit_length())
            case ["andi" | "ori" | "xori", value, number]:
                out.operate(operation[:-1], to, source(value), source(number))
            case [_, left, right] if operation in _OPERATIONS:
                out.operate(_OPERATIONS[operation], to, source(left), source(right))
            case [_, left, right] if operation in _INVERTING:
                out.operate("xor", _SPARE, source(right), source("-1"))
                out.operate(_INVERTING[operation], to, source(left), _SPARE)
            case ["slli", value, bits]:
                out.shift_left(to, source(value), int(bits))
            case ["srli" | "srai", value, bits]:
                out.shift_right(to, source(value), int(bits), signed=operation == "srai")
            case ["sll" | "srl" | "sra", value, amount]:
                out.shift_by(operation, to, source(value), source(amount))
            case ["zext.b" | "zext.h" | "sext.b" | "sext.h", value]:
                width = 8 if operation.endswith("b") else 16
                self._field(to, source(value), 0, width, signed=operation.startswith("s"))
            case ["th.ext" | "th.extu", value, highest, lowest]:
                width = int(highest) - int(lowest) + 1
                self._field(to, source(value), int(lowest), width, signed=operation == "th.ext")
            case ["seqz", value]:
                out.leading_zeros(to, source(value))
                out.shift_right(to, to, 5, signed=False)
            case ["snez", value]:
                out.operate("minu", to, source(value), source("1"))
            case ["sgtz", value]:
                self._set_if("blt", to, "zero", value)
            case ["slt" | "slti" | "sltu" | "sltiu", left, right]:
                self._set_if("bltu" if operation.endswith("u") else "blt", to, left, right)
            case _:
                raise NotImplementedError(f"no Xtensa translation of `{operation}`")

    def _field(self, to: int, value: int, lowest: int, bits: int, signed: bool) -> None:
        if not signed and bits <= 16:
            self._out.extract(to, value, lowest, bits)
        elif signed and lowest == 0 and 8 <= bits <= 23:
            self._out.sign_extend(to, value, bits)
        else:
            if lowest + bits < 32:
                self._out.shift_left(to, value, 32 - lowest - bits)
                value = to
            self._out.shift_right(to, value, 32 - bits, signed)

    def _set_if(self, branch: str, to: int, left: str, right: str) -> None:
        holds, end = next(self._labels), next(self._labels)
        self._branch(branch, left, right, holds)
        self._out.constant(to, 0)
        self._out.transfer("j", end)
        self._out.label(holds)
        self._out.constant(to, 1)
        self._out.label(end)
