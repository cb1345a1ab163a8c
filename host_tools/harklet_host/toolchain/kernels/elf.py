"""Reads the little that is needed of LLVM's object files."""

import struct
from dataclasses import dataclass

_SYMBOLS, _RELOCATIONS_WITH_ADDENDS, _RELOCATIONS = 2, 4, 9  # types of section
_FUNCTION = 2  # a type of symbol


@dataclass(frozen=True)
class ObjectFile:
    text: bytes
    functions: dict[str, int]  # the offset of each in the text
    references: list[tuple[int, str]]  # offsets in the text that still need a symbol's address
    marks: dict[int, bool]  # on Arm, where code (True) or a pool of literals (False) begins

    def is_code(self, offset: int) -> bool:
        return self.marks[max(at for at in self.marks if at <= offset)]


def read(content: bytes) -> ObjectFile:
    wide = content[4] == 2
    table, _, _, _, _, size, count, names = struct.unpack_from(
        "<QI6H" if wide else "<II6H", content, 40 if wide else 32
    )
    headers = [
        struct.unpack_from("<IIQQQQIIQQ" if wide else "<10I", content, table + n * size)
        for n in range(count)
    ]
    bodies = [content[header[4] : header[4] + header[5]] for header in headers]
    (text,) = (
        n for n, header in enumerate(headers) if _string(bodies[names], header[0]) == ".text"
    )
    (listed,) = (n for n, header in enumerate(headers) if header[1] == _SYMBOLS)

    symbols, functions, marks = [], {}, {}
    for entry in struct.iter_unpack("<IBBHQQ" if wide else "<IIIBBH", bodies[listed]):
        name, info, section, value = (entry[n] for n in ((0, 1, 3, 4) if wide else (0, 3, 5, 1)))
        symbols.append(_string(bodies[headers[listed][6]], name))
        if info & 15 == _FUNCTION and section == text:
            functions[symbols[-1]] = value
        elif symbols[-1][:2] in ("$t", "$d") and section == text:
            marks[value] = symbols[-1].startswith("$t")

    references = []
    for header, body in zip(headers, bodies, strict=True):
        if header[1] in (_RELOCATIONS, _RELOCATIONS_WITH_ADDENDS) and header[7] == text:
            for at in range(0, len(body), header[9]):
                offset, info = struct.unpack_from("<QQ" if wide else "<II", body, at)
                references.append((offset, symbols[info >> (32 if wide else 8)]))
    return ObjectFile(bodies[text], functions, references, marks)


def _string(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode()
