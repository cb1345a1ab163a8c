"""The phones of the shipped models: CMUdict's, with unstressed AH set apart as AX."""

from functools import cache

Phones = tuple[str, ...]

SILENCE = "SIL"
VOWELS = (
    "AA", "AE", "AH", "AO", "AW", "AX", "AY", "EH",
    "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW",
)  # fmt: skip
CONSONANTS = (
    "B", "CH", "D", "DH", "F", "G", "HH", "JH", "K", "L", "M", "N",
    "NG", "P", "R", "S", "SH", "T", "TH", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONES = (SILENCE, *VOWELS, *CONSONANTS)
# Groups of phones that are easily taken for each other.
CONFUSABLE = (
    "P B", "T D", "K G", "F V TH DH", "S Z", "SH ZH CH JH", "M N NG", "AA AO", "EH AE", "IH AX",
)  # fmt: skip


@cache
def from_cmudict(symbol: str) -> str:
    return "AX" if symbol == "AH0" else symbol.rstrip("012")
