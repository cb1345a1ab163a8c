"""Text normalisation for names: cuts ASCII into tokens, and puts numbers into words.

A number's words are keys of the letter-to-sound file's entries, such as "7" and "20th", or words.
"""

from ..portable import const

_LONGEST_PREFIX = const(3)  # "McDonald" and "DeShawn" are one word, and "LivingRoom" is two
_SIGNS = const(b"&+@%#")
_ENDINGS = const((b"st", b"nd", b"rd", b"th", b"'s", b"s"))
_DIGITS = const(b"0123456789")


def tokens_of(text: bytes) -> "list[bytes]":
    """Words, numbers and signs. Other punctuation parts them, and is not said."""
    tokens = []
    at = 0
    while at < len(text):
        first, end = text[at : at + 1], at + 1
        if first.isalpha():
            end = _end_of_word(text, at)
        elif first.isdigit():
            end = _end_of_number(text, at)
        if first.isalpha() or first.isdigit() or first in _SIGNS:
            tokens.append(text[at:end])
        at = end
    return tokens


def _end_of_word(text: bytes, start: int) -> int:
    end = start + 1
    while text[end : end + 1].isalpha() or _joins(text, end, b"'"):
        is_hump = text[end - 1 : end].islower() and text[end : end + 1].isupper()
        if is_hump and end - start > _LONGEST_PREFIX:
            break
        end += 1
    return end


def _joins(text: bytes, at: int, mark: bytes) -> bool:
    return text[at : at + 1] == mark and text[at + 1 : at + 2].isalpha()


def _end_of_number(text: bytes, end: int) -> int:
    while True:
        mark, rest = text[end : end + 1], text[end + 1 : end + 4]
        is_point = mark == b"." and rest[:1].isdigit()
        if not (mark.isdigit() or is_point or (mark == b"," and len(rest) == 3 and rest.isdigit())):
            break
        end += 1
    if text[end : end + 1].isalpha() or _joins(text, end, b"'"):
        after = _end_of_word(text, end)
        if text[end:after].lower() in _ENDINGS:
            return after
    return end


def readings_of(number: bytes) -> "list[list[bytes]]":
    """Of "101", "1,000", "97.3" or "2nd", the likeliest first."""
    whole, *fractions = number.replace(b",", b"").split(b".")
    if fractions:
        rest = [word for part in fractions for word in [b"point"] + _one_by_one(part)]  # noqa: RUF005
        return [words + rest for words in readings_of(whole)]
    if not whole.isdigit():
        words = _cardinal(int(whole[:-2]))
        last = words.pop()
        return [words + [last + b"th"]]  # noqa: RUF005
    zeros = _one_by_one(whole)
    ohs = [b"oh" if digit == b"0" else digit for digit in zeros]
    if whole[:1] == b"0" or (len(whole) > 4 and b"," not in number):
        return [zeros, ohs]
    value = int(whole)
    found = [_cardinal(value)]
    hundreds, rest_value = divmod(value, 100)
    if 0 < hundreds < 100 and value % 1000:
        tail = [b"oh"] * (0 < rest_value < 10) + (_cardinal(rest_value) if rest_value else [])
        found.insert(int(hundreds == 20 and rest_value < 10), _cardinal(hundreds) + tail)
        if not tail:
            found[0].append(b"hundred")
    if hundreds and rest_value:
        found.append(_cardinal(value - rest_value) + [b"and"] + _cardinal(rest_value))  # noqa: RUF005
        found.append(ohs)
    return found


def _one_by_one(digits: bytes) -> "list[bytes]":
    return [bytes((digit,)) for digit in digits if bytes((digit,)) in _DIGITS]


def _cardinal(value: int) -> "list[bytes]":
    words = []
    for scale, word in ((1000000, b"million"), (1000, b"thousand"), (100, b"hundred")):
        if value >= scale:
            words += _cardinal(value // scale)
            words.append(word)
            value %= scale
    if value > 20:
        words.append(str(value - value % 10).encode())
        value %= 10
    if value or not words:
        words.append(str(value).encode())
    return words
