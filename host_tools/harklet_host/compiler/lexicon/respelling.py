"""A user's own account of how a word sounds: other words ("room bah") or phones."""

import re
from itertools import chain, islice, product

from harklet_host.compiler.lexicon.phones import CONSONANTS, VOWELS, Phones, from_cmudict
from harklet_host.compiler.lexicon.pronunciation import pronounce
from harklet_host.compiler.lexicon.written import is_foreign, readings
from harklet_host.errors import HarkletError

_MAX_WAYS = 8
_IPA = "[\u0250-\u02bb\u02c8-\u02d0]"


def _phones(pieces: list[str]) -> Phones:
    """Nothing if the pieces are words or letters: "oh no" and "D V D" are not phones."""
    if not all(re.fullmatch("[A-Za-z]{1,2}[012]?", piece) for piece in pieces):
        return ()
    phones = tuple(from_cmudict(piece.upper()) for piece in pieces)
    wrong = [phone for phone in phones if phone not in VOWELS + CONSONANTS]
    capitals = "".join(pieces).isupper()
    if not wrong:
        has_vowel = any(phone in VOWELS for phone in phones)
        return phones if has_vowel and (capitals or len(phones) > 2) else ()
    if capitals and 2 * len(wrong) < len(phones) and any(len(phone) == 2 for phone in phones):
        raise HarkletError(f"{wrong[0]} is not a phone. They are: {' '.join(VOWELS + CONSONANTS)}")
    return ()


def respell(text: str) -> list[Phones]:
    pieces = text.strip("/[] ").split()
    if phones := _phones(pieces):
        return [phones]
    named = ("a." if piece == "A" else piece for piece in pieces)  # as in "A B C"
    words = [word for piece in named for word in readings(piece)[0]]
    if not words or is_foreign(text) or re.search(_IPA, text):
        raise HarkletError('respell in English letters ("room bah") or in phones ("R UW M B AA")')
    ways = islice(product(*map(pronounce, words)), _MAX_WAYS)
    return [tuple(chain.from_iterable(way)) for way in ways]
