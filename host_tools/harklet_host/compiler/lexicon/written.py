"""Text normalisation: case, punctuation, accents, digits, units and acronyms.

A spoken word is in lower case. Letters that are spelled out carry full stops: "a.", "t.v.".
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, product

from anyascii import anyascii

from harklet_host.compiler.lexicon import numbers
from harklet_host.compiler.lexicon.abbreviations import (
    ABBREVIATIONS,
    SHOUTED,
    SIGNS,
    UNITS,
    UNITS_AFTER_NUMBER,
    expand,
)
from harklet_host.compiler.lexicon.dictionary import look_up
from harklet_host.compiler.lexicon.numbers import Reading
from harklet_host.compiler.lexicon.pronunciation import known

MAX_READINGS = 16
_SUBSTITUTES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'")
    | {
        "®": "",
        "™": "",
        "\u00ba": "°",
        "№": "#",
        "\u00b5": " micro ",
        "²": " squared",
        "³": " cubed",
    }
)
_PUNCTUATION = ",;:!?\"'()[]{}<>*_~^|\\\u2026\u201c\u201d\u201e\u00ab\u00bb\u00a1\u00bf\u2018\u2019"
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2212"
_PIECE = re.compile(
    r"""(?P<currency>[$£€])(?P<amount>\d{1,3}(?:,\d{3})+|\d+)(?:\.(?P<cents>\d\d))?(?!\.?\d)
      | (?<![\d:])(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)
      | (?<![\d/])(?P<above>\d)/(?P<below>[2-9]|1[06])(?![\d/])
      | (?P<rank>\d{1,9})(?i:st|nd|rd|th)(?![a-z])
      | (?P<decade>(?:19|20)?[2-9]0)'s | (?P<century>(?:19|20)[1-9]0)s(?![a-z])
      | (?P<integer>\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d+(?!\.?\d)))
        (?:(?<!\.\d)\.(?P<fraction>\d+)(?!\.?\d))?
      | (?P<word>°[cfCF](?![a-z])|km/h|(?:[a-zA-Z]\.){2,}|[a-zA-Z]+(?:'[a-zA-Z]+)*)
      | (?P<minus>^-(?=[\d.]))
      | (?P<dot>(?<=[a-zA-Z]{2})\.(?=[a-z]{2})|(?<=\d)\.(?=\d))
      | (?P<other>.)""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_CAMEL_CASE = re.compile(r"[A-Z]+(?:'?s(?![a-z]))|[A-Z]+(?![a-z])|[A-Z]?[a-z][a-z']*")


def trim(token: str) -> str:
    """The token as its author spelled it, less the punctuation of the sentence around it."""
    if token.isascii() and token.isalnum():
        return token
    token = "".join(c for c in token if unicodedata.category(c) != "Cf")  # invisible marks
    token = unicodedata.normalize("NFC", token).strip(_PUNCTUATION)
    if not re.fullmatch(r"(?:[^\W\d]\.){2,}|[aA]\.", token):
        token = token.rstrip("." + _PUNCTUATION + _DASHES)
    return token if re.match(f"[{_DASHES}]?\\.?\\d", token) else token.lstrip(_DASHES + ".")


def is_foreign(word: str) -> bool:
    """Whether it has letters of another script, which only a user's own model can know."""
    if word.isascii():
        return False
    names = (unicodedata.name(c, "") for c in word if c.isalpha() and not c.isascii())
    return not all(
        re.match("LATIN|MODIFIER|FULLWIDTH|M[AI]\\w+ (ORD|SIGN)", name) for name in names
    )


def _fold(character: str) -> str:
    if character.isascii() or character in SIGNS:
        return character
    if unicodedata.category(character)[0] == "S" and character not in "\u2212\u2044":
        return " "  # emoji and ornaments are not said
    return anyascii(character)


def _plain(token: str) -> str:
    token = re.sub("(?<=\\d)(?=[¼-¾\u2150-\u215e])", " and ", token.translate(_SUBSTITUTES))
    return "".join(map(_fold, unicodedata.normalize("NFKC", token)))


def _spelled(letters: str) -> Reading:
    stem = re.sub("(?<=[A-Z])s$|'[sS]$", "", letters)
    spelled = "".join(letter + "." for letter in stem.lower() if letter.isalpha())
    return (spelled + ("'s" if stem != letters else ""),)


def _word(word: str, cased: bool, number: str = "") -> list[Reading]:
    """`number` is the one written just before it, if any."""
    lower = word.lower()
    if entry := (number and UNITS_AFTER_NUMBER.get(lower)) or UNITS.get(lower):
        return expand(entry, singular=number == "1")
    if lower in ABBREVIATIONS:
        return expand(ABBREVIATIONS[lower])
    if "." in word:
        return [(lower,)]
    stem = re.sub("'?s$", "", word)
    capitals = cased and stem.isupper() and len(stem) > 1
    if sounds := known(lower):
        if capitals and len(stem) <= 3 and lower not in SHOUTED:  # LED: a word, or letters?
            letters = _spelled(word)
            return [(lower,)] if known(letters[0])[0] in sounds else [(lower,), letters]
        return [(lower,)]
    if not re.search("[aeiouy]", lower) or (capitals and len(stem) <= 3):
        return [_spelled(word)]
    if capitals and len(stem) <= 5:
        return [_spelled(word), (lower,)]
    parts = _CAMEL_CASE.findall(word)
    if len(parts) > 1 and not word.isupper() and not re.match("Ma?c|.'", word):
        return _joined([_word(part, cased) for part in parts])  # LivingRoom
    return [(lower,)]


def _number(piece: re.Match[str]) -> list[Reading]:
    if piece["currency"]:
        amounts = numbers.whole(piece["amount"].replace(",", ""))
        cents = numbers.two_digits(int(piece["cents"])) if int(piece["cents"] or 0) else ()
        name = expand(SIGNS[piece["currency"]], singular=piece["amount"] == "1")[0]
        return [a + n + cents for n in ([name, ()] if cents else [name]) for a in amounts]
    if piece["hour"]:
        return numbers.clock(int(piece["hour"]), int(piece["minute"]))
    if piece["above"]:
        return numbers.fraction(int(piece["above"]), int(piece["below"]))
    if piece["rank"]:
        return numbers.ordinals(int(piece["rank"]))
    if decade := piece["decade"] or piece["century"]:
        *head, last = numbers.whole(decade)[0]
        return [(*head, re.sub("y$", "ie", last) + "s")]
    integer = piece["integer"].replace(",", "")
    if piece["fraction"]:
        return numbers.decimal(integer, piece["fraction"])
    if "," in piece["integer"] and len(integer) <= numbers.MAX_DIGITS:
        return numbers.quantities(int(integer))
    return numbers.whole(integer)


def _pieces(token: str, cased: bool) -> Iterator[list[Reading]]:
    number = ""
    for piece in _PIECE.finditer(token):
        if piece["word"]:
            beside_digit = token[piece.end() : piece.end() + 1].isdigit()
            if beside_digit and len(piece["word"]) <= 2 and not number:
                yield [_spelled(piece["word"])]  # CO2, A4, mp3
            else:
                yield _word(piece["word"], cased, number)
        elif piece["minus"]:
            yield [("minus",), ("negative",)]
        elif piece["dot"]:
            yield [("dot",)]
        elif piece["other"]:
            if piece["other"] in SIGNS:
                yield expand(SIGNS[piece["other"]])
        else:
            yield _number(piece)
        number = piece[0] if piece[0][-1].isdigit() else ""


def _joined(parts: list[list[Reading]]) -> list[Reading]:
    whole = (tuple(chain.from_iterable(choice)) for choice in product(*parts))
    return list(dict.fromkeys(islice(whole, MAX_READINGS)))


@lru_cache(maxsize=1 << 14)
def readings(token: str, cased: bool = True) -> list[Reading]:
    """The ways to say one written token, the likeliest first. Punctuation gives `[()]`.

    `cased` is false where all the text around is in capitals, which then mark no acronym.
    """
    token = trim(token)
    if is_foreign(token):
        return [(token.casefold(),)]
    if token.isascii() and token.isalpha():  # as most are, and then there is nothing to cut up
        return _word(token, cased)
    token = _plain(token)
    lower = token.lower()
    if lower in ABBREVIATIONS:
        return expand(ABBREVIATIONS[lower])
    if not re.fullmatch("[a-z]+(?:'[a-z]+)*", lower) and look_up(lower):
        return [(lower,)]  # wi-fi, a., u.s.
    return _joined(list(_pieces(token, cased)))


def spoken(text: str) -> list[str]:
    """The words that someone reading `text` aloud would most likely say."""
    cased = not text.isupper()
    return [word for token in text.split() for word in readings(token, cased)[0]]
