"""A command's text with its numbers in digits, for programs that read sentences.

People say "a hundred" and "one oh five", which few such programs know.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A word's place is its value, or a tenth of it.
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "oh nought twenty thirty forty fifty sixty seventy eighty ninety"
_OTHERS = "a and hundred thousand point half quarter quarters minus negative plus"


def in_digits(text: str, slots: "dict[str, Any]") -> str:
    """Only a number that stands in a slot's value is rewritten, so no meaning can change."""
    values = {word: number for number, word in enumerate(_UNITS.split())}
    for number, word in enumerate(_TENS.split()):
        values[word] = 10 * number if number > 1 else 0
    numerals = []
    for value in slots.values():
        for item in value if isinstance(value, list) else (value,):
            tokens = str(item).split()
            numerals += [it for it in tokens if it.lstrip("-").replace(".", "", 1).isdigit()]

    words, others = text.split(), _OTHERS.split()
    start = 0
    while start < len(words):
        end = start
        while end < len(words) and (words[end] in values or words[end] in others):
            end += 1
        while end > start and words[end - 1] in ("a", "and", "point"):
            end -= 1
        if end > start and not _only_joins(words[start:end], values):
            said = _value(words[start:end], values)
            found = [it for it in numerals if abs(float(it) - said) <= 1e-6 * abs(said)]
            if found:
                words[start:end] = found[:1]
            else:
                start = end - 1
        start += 1
    return " ".join(words)


def _only_joins(words: "list[str]", values: "dict[str, int]") -> bool:
    """Whether the first is no part of the number, as in "a ten minute timer"."""
    return words[0] == "and" or (words[0] == "a" and words[1] in values)


def _value(words: "list[str]", values: "dict[str, int]") -> float:
    if not words:
        return 0
    if words[0] in ("minus", "negative"):
        return -_value(words[1:], values)
    if words[-1] in ("half", "quarter", "quarters"):
        parts = values.get(words[-2], 1) if len(words) > 1 else 1
        return _value(words[:-2], values) + parts / (2 if words[-1] == "half" else 4)
    if "point" in words:
        at = words.index("point")
        fraction = float("0." + _digits(words[at:], values) + "0")
        return _value(words[:at], values) + fraction
    for word, scale in (("thousand", 1000), ("hundred", 100)):
        if word in words:
            at = words.index(word)
            count = _value(words[:at], values) or 1
            return count * scale + _value(words[at + 1 :], values)
    return int("0" + _digits(words, values))


def _digits(words: "list[str]", values: "dict[str, int]") -> str:
    """As they are read out: "one twenty five" is 125."""
    digits, before = "", 0
    for word in words:
        if word in values:
            number = values[word]
            digits = (digits[:-1] if before >= 20 and 0 < number < 10 else digits) + str(number)
            before = number
    return digits
