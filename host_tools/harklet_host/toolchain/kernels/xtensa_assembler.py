"""Encodes Xtensa instructions, in their short forms where they have one, and places labels.

It keeps to what the ESP32, the S2 and the S3 share. A register is its number.
"""

from dataclasses import dataclass

# The top byte of `operation r, s, t`.
_THREE_REGISTERS = {
    **{"and": 0x10, "or": 0x20, "xor": 0x30, "add": 0x80, "sub": 0xC0, "mull": 0x82},
    **{"addx2": 0x90, "addx4": 0xA0, "addx8": 0xB0},
    **{"min": 0x43, "max": 0x53, "minu": 0x63, "maxu": 0x73},
}
# The r field, and the bytes that are moved.
MEMORY = {"l8ui": (0, 1), "l16ui": (1, 2), "l32i": (2, 4), "l16si": (9, 2)}
MEMORY |= {"s8i": (4, 1), "s16i": (5, 2), "s32i": (6, 4)}
_COMPARING = {"beq": 1, "blt": 2, "bltu": 3, "bne": 9, "bge": 10, "bgeu": 11}
_AGAINST_ZERO = {"beqz": 0, "bnez": 1, "bltz": 2, "bgez": 3}


@dataclass
class _Transfer:
    """A jump, a call or a branch. A far branch is its opposite, around a jump."""

    operation: str
    label: str
    s: int = 0
    t: int = 0
    far: bool = False

    def __len__(self) -> int:
        return 6 if self.far else 3

    def encode(self, at: int, target: int) -> bytes | None:
        """None if it does not reach."""
        if self.operation == "call0":
            return _word((target - (at & ~3) - 4 >> 2) << 6 | 0x05)
        if self.operation == "j":
            return _word(target - at - 4 << 6 | 0x06)
        offset = 2 if self.far else target - at - 4
        if self.operation in _AGAINST_ZERO:
            condition = _AGAINST_ZERO[self.operation] ^ self.far
            bits, reach = offset << 12 | self.s << 8 | condition << 6 | 0x16, 2048
        else:
            condition = _COMPARING[self.operation] ^ self.far << 3
            bits, reach = offset << 16 | condition << 12 | self.s << 8 | self.t << 4 | 7, 128
        if not -reach <= offset < reach:
            return None
        return _word(bits) + (_word(target - at - 7 << 6 | 0x06) if self.far else b"")


@dataclass
class _Label:
    name: str
    alignment: int


def _word(bits: int) -> bytes:
    return (bits & 0xFFFFFF).to_bytes(3, "little")


class Assembler:
    def __init__(self) -> None:
        self._items: list[bytes | _Transfer | _Label] = []

    def _wide(self, top: int, r: int, s: int, t: int, op0: int = 0) -> None:
        self._items.append(_word(top << 16 | r << 12 | s << 8 | t << 4 | op0))

    def _narrow(self, r: int, s: int, t: int, op0: int) -> None:
        self._items.append((r << 12 | s << 8 | t << 4 | op0).to_bytes(2, "little"))

    def label(self, name: str, alignment: int = 1) -> None:
        """Padding is not code, so nothing may run into an aligned label."""
        self._items.append(_Label(name, alignment))

    def transfer(self, operation: str, label: str, s: int = 0, t: int = 0) -> None:
        self._items.append(_Transfer(operation, label, s, t))

    def operate(self, operation: str, r: int, s: int, t: int) -> None:
        if operation == "add":
            self._narrow(r, s, t, 10)
        else:
            self._wide(_THREE_REGISTERS[operation], r, s, t)

    def move(self, to: int, source: int) -> None:
        if to != source:
            self._narrow(0, source, to, 13)

    def negate(self, to: int, source: int) -> None:
        self._wide(0x60, to, 0, source)

    def absolute(self, to: int, source: int) -> None:
        self._wide(0x60, to, 1, source)

    def leading_zeros(self, to: int, source: int) -> None:
        self._wide(0x40, 15, source, to)

    def constant(self, to: int, value: int) -> None:
        """Built up by shifts, so that the code holds no pool of literals."""
        value = (value + (1 << 31) & 0xFFFFFFFF) - (1 << 31)
        if -32 <= value < 96:
            self._narrow(value & 15, to, value >> 4 & 7, 12)
        elif -2048 <= value < 2048:
            self._wide(value & 255, 10, value >> 8 & 15, to, 2)
        else:
            low = (value + 128 & 255) - 128
            zeros = min((value - low & low - value).bit_length() - 1, 31)
            self.constant(to, value - low >> zeros)
            self.shift_left(to, to, zeros)
            self.add_constant(to, to, low)

    def add_constant(self, to: int, source: int, value: int) -> None:
        """Of up to 15 bits and a sign."""
        low = (value + 128 & 255) - 128
        if value != low:
            self._wide(value - low >> 8 & 255, 13, source, to, 2)
            source = to
        if low == 0:
            self.move(to, source)
        elif -1 <= low < 16:
            self._narrow(to, source, max(low, 0), 11)
        else:
            self._wide(low & 255, 12, source, to, 2)

    def shift_left(self, to: int, source: int, bits: int) -> None:
        self._wide(32 - bits & 16 | 1, to, source, 32 - bits & 15)

    def shift_right(self, to: int, source: int, bits: int, signed: bool) -> None:
        if signed:
            self._wide(0x21 | bits & 16, to, bits & 15, source)
        elif bits < 16:
            self._wide(0x41, to, bits, source)
        else:
            self.extract(to, source, bits, 32 - bits)

    def shift_by(self, operation: str, to: int, source: int, amount: int) -> None:
        self._wide(0x40, operation == "sll", amount, 0)
        if operation == "sll":
            self._wide(0xA1, to, source, 0)
        else:
            self._wide(0xB1 if operation == "sra" else 0x91, to, 0, source)

    def extract(self, to: int, source: int, lowest: int, bits: int) -> None:
        """Up to 16 bits."""
        self._wide(bits - 1 << 4 | 4 | lowest >> 4, to, lowest & 15, source)

    def sign_extend(self, to: int, source: int, bits: int) -> None:
        """From 8 to 23 bits."""
        self._wide(0x23, to, source, bits - 8)

    def access(self, operation: str, register: int, base: int, offset: int) -> None:
        """The offset is from 0 to 255 times the size."""
        r, size = MEMORY[operation]
        if size == 4 and offset < 64:
            self._narrow(offset // 4, base, register, 8 if operation == "l32i" else 9)
        else:
            self._wide(offset // size, r, base, register, 2)

    def enter_window(self, frame_bytes: int) -> None:
        self._items.append(_word(frame_bytes // 8 << 12 | 0x136))

    def leave(self, windowed: bool) -> None:
        self._narrow(15, 0, windowed, 13)

    def finish(self) -> tuple[bytes, dict[str, int]]:
        """The code, in whole words, and the offset of each label."""
        while True:
            labels, starts, at = {}, [], 0
            for item in self._items:
                if isinstance(item, _Label):
                    labels[item.name] = at = at + -at % item.alignment
                starts.append(at)
                at += 0 if isinstance(item, _Label) else len(item)
            code, fits = bytearray(at + -at % 4), True
            for item, at in zip(self._items, starts, strict=True):
                if isinstance(item, _Transfer):
                    encoded = item.encode(at, labels[item.label])
                    if encoded is None:
                        item.far, fits = True, False
                    else:
                        code[at : at + len(encoded)] = encoded
                elif isinstance(item, bytes):
                    code[at : at + len(item)] = item
            if fits:
                return bytes(code), labels
