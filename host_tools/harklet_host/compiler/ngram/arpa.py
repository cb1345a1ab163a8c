"""Reads and writes language models in the ARPA format."""

import math
import re
from collections import Counter

from harklet_host.compiler.ngram.backoff import BEGIN, END, ORDER, LanguageModel, Ngram
from harklet_host.errors import HarkletError

_DATA = re.compile(r"^\s*\\data\\\s*$", re.MULTILINE)
_SECTION = re.compile(r"\\(\d+)-grams:")
_NEVER = -99


def is_arpa(text: str) -> bool:
    return bool(_DATA.search(text))


def parse(text: str, name: str) -> dict[Ngram, float]:
    """The listed probabilities, up to ORDER words. Back-off weights follow from them."""
    listed: dict[Ngram, float] = {}
    length = 0
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if fields == ["\\end\\"]:
            return listed
        if section := _SECTION.fullmatch(line.strip()):
            length = int(section[1])
        elif fields and 0 < length <= ORDER:
            try:
                logarithm = float(fields[0])
            except ValueError:
                logarithm = math.nan
            if not logarithm <= 0 or len(fields) - length not in (1, 2):
                raise HarkletError(
                    f"{name}:{number}: expected a log probability and {length} words, "
                    "as in an ARPA file"
                )
            if logarithm > _NEVER:
                listed[tuple(fields[1 : 1 + length])] = 10**logarithm
    raise HarkletError(f"{name} has no \\end\\ line, so it is cut short; copy it again")


def to_text(model: LanguageModel) -> str:
    listed = {(BEGIN,): 0.0, **model.listed}
    counts = Counter(map(len, listed))
    lines = ["\\data\\", *(f"ngram {length}={count}" for length, count in counts.items())]
    for length in counts:
        lines += ["", f"\\{length}-grams:"]
        for ngram in sorted(ngram for ngram in listed if len(ngram) == length):
            fields = [f"{math.log10(listed[ngram]) if listed[ngram] else _NEVER:.4f}", *ngram]
            if length < len(counts) and ngram[-1] != END:
                fields.append(f"{math.log10(model.backoff.get(ngram, 1)):.4f}")
            lines.append(" ".join(fields))
    return "\n".join([*lines, "", "\\end\\", ""])
