"""Assembles the Thumb instructions that the hand-written kernels use. llvmlite has no assembler.

The syntax is GNU's, with labels, `NAME .req REGISTER` and `.macro`. After `#` comes a Python
expression, which may use the constants and structs of the kernel's module.
"""

import re
from collections.abc import Iterator
from typing import Any

# Each form, then its bits. d, n, m and a are registers, l is a list of them and t a label.
# i and j are numbers; a factor after one, as in i*4, is what it is encoded in units of.
_FORMS = """
movs d, #i               00100dddiiiiiiii
mov d, m                 01000110dmmmmddd
adds d, n, m             0001100mmmnnnddd
subs d, n, m             0001101mmmnnnddd
adds d, #i               00110dddiiiiiiii
subs d, #i               00111dddiiiiiiii
add sp, #i*4             101100000iiiiiii
add d, m                 01000100dmmmmddd
adcs d, m                0100000101mmmddd
ands d, m                0100000000mmmddd
eors d, m                0100000001mmmddd
rsbs d, m, #0            0100001001mmmddd
muls d, m                0100001101mmmddd
lsls d, m, #i            00000iiiiimmmddd
lsrs d, m, #i            00001iiiiimmmddd
asrs d, m, #i            00010iiiiimmmddd
asrs d, m                0100000100mmmddd
sxth d, m                1011001000mmmddd
uxth d, m                1011001010mmmddd
uxtb d, m                1011001011mmmddd
rev16 d, m               1011101001mmmddd
cmp n, #i                00101nnniiiiiiii
cmp n, m                 0100001010mmmnnn
cmp n, m                 01000101nmmmmnnn
ldr d, [sp, #i*4]        10011dddiiiiiiii
str d, [sp, #i*4]        10010dddiiiiiiii
ldr d, [n, #i*4]         01101iiiiinnnddd
ldrh d, [n, #i*2]        10001iiiiinnnddd
strh d, [n, #i*2]        10000iiiiinnnddd
ldrb d, [n, #i]          01111iiiiinnnddd
ldr d, [n, m]            0101100mmmnnnddd
ldrh d, [n, m]           0101101mmmnnnddd
ldm n!, l                11001nnnllllllll
stm n!, l                11000nnnllllllll
push l                   1011010lllllllll
pop l                    1011110lllllllll
b t                      11100ttttttttttt
beq t                    11010000tttttttt
bne t                    11010001tttttttt
blo t                    11010011tttttttt
bmi t                    11010100tttttttt
bpl t                    11010101tttttttt
bls t                    11011001tttttttt
bgt t                    11011100tttttttt
ble t                    11011101tttttttt
bl t                     11110ttttttttttt11111ttttttttttt
cbz n, t                 101100t1tttttnnn
movw d, #i               11110i100100iiii0iiiddddiiiiiiii
add.w d, n, m            111010110000nnnn0000dddd0000mmmm
sub.w d, n, m, lsl #i    111010111010nnnn0iiiddddii00mmmm
rsb d, n, m, lsl #i      111010111100nnnn0iiiddddii00mmmm
and.w d, n, m            111010100000nnnn0000dddd0000mmmm
add.w d, n, m, lsl #i    111010110000nnnn0iiiddddii00mmmm
add.w d, n, m, lsr #i    111010110000nnnn0iiiddddii01mmmm
add.w d, n, m, asr #i    111010110000nnnn0iiiddddii10mmmm
sub.w d, n, m            111010111010nnnn0000dddd0000mmmm
subs.w d, n, m           111010111011nnnn0000dddd0000mmmm
rsb d, n, m, asr #i      111010111100nnnn0iiiddddii10mmmm
eor d, n, #0x80008000    111100001000nnnn0010dddd10000000
eor d, n, #0x80808080    111100001000nnnn0011dddd10000000
subs.w d, n, #0x8000     111101011011nnnn0100dddd00000000
adc.w d, n, m            111010110100nnnn0000dddd0000mmmm
asrs.w d, n, m           111110100101nnnn1111dddd0000mmmm
addw d, n, #i            11110i100000nnnn0iiiddddiiiiiiii
mla d, n, m, a           111110110000nnnnaaaadddd0000mmmm
mls d, n, m, a           111110110000nnnnaaaadddd0001mmmm
smlad d, n, m, a         111110110010nnnnaaaadddd0000mmmm
smuad d, n, m            111110110010nnnn1111dddd0000mmmm
sxtb16 d, m              11111010001011111111dddd1000mmmm
sxtb16 d, m, ror #i*8    11111010001011111111dddd10iimmmm
sxth.w d, m              11111010000011111111dddd1000mmmm
sxtah d, n, m            111110100000nnnn1111dddd1000mmmm
uxtah d, n, m            111110100001nnnn1111dddd1000mmmm
ubfx d, n, #i, #j        111100111100nnnn0iiiddddii0jjjjj
usat d, #i, n            111100111000nnnn0000dddd000iiiii
pkhbt d, n, m            111010101100nnnn0000dddd0000mmmm
pkhbt d, n, m, lsl #i    111010101100nnnn0iiiddddii00mmmm
pkhtb d, n, m, asr #i    111010101100nnnn0iiiddddii10mmmm
ldr.w d, [n, m, lsl #i]  111110000101nnnndddd000000iimmmm
ldrh.w d, [n, m, lsl #i] 111110000011nnnndddd000000iimmmm
ldrsh.w d, [n, #i]       111110011011nnnnddddiiiiiiiiiiii
ldr d, [n], #i           111110000101nnnndddd1011iiiiiiii
strh d, [n], #i          111110000010nnnndddd1011iiiiiiii
ldrd d, a, [n, #i*4]     111010011101nnnnddddaaaaiiiiiiii
strd d, a, [n, #i*4]     111010011100nnnnddddaaaaiiiiiiii
ldm.w n, l               111010001001nnnnllllllllllllllll
stm.w n!, l              111010001010nnnnllllllllllllllll
push.w l                 1110100100101101llllllllllllllll
pop.w l                  1110100010111101llllllllllllllll
"""
_REGISTERS = {f"r{number}": number for number in range(13)} | {"sp": 13, "lr": 14, "pc": 15}
_OPERAND = r"\b([dnmalijt])\b(?:\\\*(\d))?"  # in a form that `re.escape` has been over
_PATTERNS = {"l": r"\{.*\}", "i": r"[^,\]]+", "j": r"[^,\]]+"}


def assemble(source: str, names: dict[str, Any], wide: bool) -> bytes:
    """`wide` allows the 32-bit instructions, which an M0+ lacks."""
    return b"".join(code for _, code in listing(source, names, wide))


def listing(source: str, names: dict[str, Any], wide: bool) -> list[tuple[str, bytes]]:
    """Each instruction, with its registers' own names, and its code."""
    lines = list(_expanded(source))
    labels: dict[str, int] = {}
    for is_final in False, True:  # no size depends on a label
        made, at = [], 0
        for line in lines:
            if line.endswith(":"):
                labels[line[:-1]] = at
                continue
            distances = {name: place - at - 4 >> 1 for name, place in labels.items()}
            made.append((line, _encode(line, names, distances if is_final else None, wide)))
            at += len(made[-1][1])
    return made


def _expanded(source: str) -> Iterator[str]:
    aliases: dict[str, str] = {}
    macros: dict[str, tuple[list[str], list[str]]] = {}
    lines = [" ".join(line.partition("@")[0].split()) for line in reversed(source.splitlines())]
    while lines:
        match (line := lines.pop()).replace(",", " ").split():
            case []:
                pass
            case [alias, ".req", register]:
                aliases[alias] = register
            case [".macro", name, *parameters]:
                macros[name] = parameters, list(iter(lines.pop, ".endm"))
            case [name, *arguments] if name in macros:
                parameters, body = macros[name]
                text = "\n".join(reversed(body))
                for parameter, argument in zip(parameters, arguments, strict=True):
                    text = text.replace(f"\\{parameter}", argument)
                lines += text.splitlines()
            case _:
                yield re.sub(r"(?<![.\w])\w+", lambda word: aliases.get(word[0], word[0]), line)


def _encode(line: str, names: dict[str, Any], labels: dict[str, int] | None, wide: bool) -> bytes:
    for row in _FORMS.strip().splitlines():
        form, bits = row.rsplit(maxsplit=1)
        if form.split()[0] != line.split()[0] or (len(bits) > 16 and not wide):
            continue
        mnemonic, operands = form.split(maxsplit=1)
        letters = re.findall(_OPERAND, re.escape(operands))
        pattern = re.sub(
            _OPERAND, lambda m: "(" + _PATTERNS.get(m[1], r"\w+") + ")", re.escape(operands)
        )
        if found := re.fullmatch(f"{mnemonic} {pattern}", line):
            for (letter, unit), text in zip(letters, found.groups(), strict=True):
                value = _value(mnemonic, letter, text, names, labels) / int(unit or 1)
                bits = _filled(bits, letter, value, signed=letter == "t" and mnemonic != "cbz")
            if bits.isdigit():
                halves = (int(bits[at : at + 16], 2) for at in range(0, len(bits), 16))
                return b"".join(half.to_bytes(2, "little") for half in halves)
    raise SyntaxError(f"cannot assemble `{line}`")


def _value(
    mnemonic: str, letter: str, text: str, names: dict[str, Any], labels: dict[str, int] | None
) -> int:
    if letter == "t":
        return labels[text] if labels else 0
    if letter in "ij":
        number = int(eval(text, dict(names)))
        if mnemonic == "movw":  # whose bit 11 comes first
            return (number & 0x800) << 4 | (number & 0xF000) >> 1 | number & 0x7FF
        return number - (letter == "j")  # a width
    if letter == "l":
        numbers = [_REGISTERS[name] for name in re.findall(r"\w+", text)]
        if numbers != sorted(numbers):
            raise SyntaxError(f"{text} is not in the order in which it is moved")
        link = {"push": 14, "pop": 15}.get(mnemonic)  # which a short list has as its bit 8
        return sum(
            1 << (8 if number == link else number + (number > 7 and bool(link)))
            for number in numbers
        )
    return _REGISTERS.get(text, -1)


def _filled(bits: str, letter: str, value: float, signed: bool) -> str:
    """The letter stays if the value does not fit."""
    width = bits.count(letter)
    least = -(1 << width - 1) * signed
    if value % 1 or not least <= value < least + (1 << width):
        return bits
    digits = iter(f"{int(value) % (1 << width):0{width}b}")
    return "".join(next(digits) if bit == letter else bit for bit in bits)
