"""The ways to say a name, from how it is written or from the caller's own sounds.

A way is the name's phones as bytes, with a GAP between its words.
"""

from ..portable import const
from .english_format import LAST_VOWEL
from .letter_to_sound import English
from .written import readings_of, tokens_of

GAP = const(b"\0")
_MOST_WAYS = const(4)  # from one text
_LONGEST_ACRONYM = const(4)


class Speller:
    """Its methods raise ValueError with what is wrong."""

    def __init__(self, english: English) -> None:
        self._english = english
        self._r, self._er = self._r_phones = self._phones(b"R ER")
        self._schwa = self._phones(b"AX")[0]
        self._centring = self._phones(b"IH IY EH UH UW AY AW")

    def ways(self, text: str) -> "list[bytes]":
        """The likeliest first."""
        ways = _joined([self._token(token) for token in tokens_of(self._ascii(text))])
        if not ways[0]:
            raise ValueError("it has nothing to say")
        return ways

    def sounds(self, text: str) -> "list[bytes]":
        """Of a respelling, "shiv awn", or of phones, "SH AX V AO N". Either is one word."""
        if any(["\u0250" <= character <= "\u02bb" or character == "\u02c8" for character in text]):
            raise ValueError('respell in English letters ("shiv awn") or phones ("SH AX V AO N")')
        plain = self._ascii(text)
        pieces = plain.strip(b"/[] ").upper().split()
        names = [b"AX" if piece == b"AH0" else piece.rstrip(b"012") or piece for piece in pieces]
        right = [name for name in names if name.isalpha() and self._english.entry(name)]
        wrong = [name for name in names if name not in right]
        if right and not wrong:
            phones = self._phones(b" ".join(names))
            if min(phones) <= LAST_VOWEL and (plain.isupper() or len(phones) > 2):
                return [phones]
        elif plain.isupper() and len(wrong) < len(right) < len(b"".join(right)):
            raise ValueError(wrong[0].decode() + " is not a phone")
        return [way.replace(GAP, b"") for way in self.ways(text)]

    def non_rhotic(self, way: bytes) -> bytes:
        """As in England, India and Australia, where an "r" is said only before a vowel."""
        if self._r_phones[:1] not in way and self._r_phones[1:] not in way:
            return way
        said = bytearray()
        before = 0
        for at, phone in enumerate(way):
            if phone == self._er or phone == self._r:
                is_linked = at + 1 < len(way) and 0 < way[at + 1] <= LAST_VOWEL
                follows_vowel = 0 < before <= LAST_VOWEL
                glides = bytes((before,)) in self._centring  # "near" and "chair"
                if phone == self._er or (glides and not is_linked):
                    said.append(self._schwa)
                if is_linked or (phone == self._r and not follows_vowel):
                    said.append(self._r)
            else:
                said.append(phone)
            before = phone
        return bytes(said)

    def _ascii(self, text: str) -> bytes:
        plain = text.encode()
        if len(plain) == len(text):
            return plain
        plain = b""
        for character in text:
            code = ord(character)
            if code < 128:
                plain += character.encode()
            elif 0x300 <= code < 0x370 or code in (0xAD, 0xFEFF):
                pass  # an accent that is stored after its letter, or an unseen mark
            elif letters := self._english.plain(code):
                plain += letters
            elif 0x2000 <= code < 0x2C00 or 0xFE00 <= code < 0xFE10 or code >> 12 in (0x1F, 0xE0):
                plain += b" "  # emoji and ornaments are not said
            else:
                raise ValueError("it is not in English letters")
        return plain

    def _token(self, token: bytes) -> "list[bytes]":
        word, is_number = token.lower(), token[:1].isdigit()
        if word[-2:] == b"'s" or (is_number and word[-1:] == b"s"):
            return [self._possessive(stem) for stem in self._token(token[:-1].rstrip(b"'"))]
        if is_number:
            return [self._in_turn(words) for words in readings_of(word)]
        if listed := self._english.entry(word):
            return listed
        ways = []
        if len(word) > 1 and any([bytes((vowel,)) in word for vowel in b"aeiouy"]):
            ways = [way for way in self._english.word(word) if way and min(way) <= LAST_VOWEL]
        if not ways or (token.isupper() and len(word) <= _LONGEST_ACRONYM):
            letters = [bytes((letter,)) + b"." for letter in word.replace(b"'", b"")]
            ways.append(self._in_turn(letters).replace(GAP, b""))
        if word == b"a":
            ways.append(bytes((self._schwa,)))
        return ways

    def _in_turn(self, words: "list[bytes]") -> bytes:
        english = self._english
        return GAP.join([(english.entry(word) or english.word(word))[0] for word in words])

    def _possessive(self, stem: bytes) -> bytes:
        if stem[-1:] in self._phones(b"S Z SH ZH CH JH"):
            return stem + self._phones(b"IH Z")
        return stem + self._phones(b"S" if stem[-1:] in self._phones(b"P T K F TH") else b"Z")

    def _phones(self, names: bytes) -> bytes:
        return b"".join([self._english.entry(name)[0] for name in names.split()])


def _joined(words: "list[list[bytes]]") -> "list[bytes]":
    """Each word has its ways. The names with the fewest rare ones are kept."""
    found = [(0, b"")]
    for ways in words:
        distinct = [way for n, way in enumerate(ways) if way not in ways[:n]]
        longer = [(n + m, head + GAP + way) for n, head in found for m, way in enumerate(distinct)]
        found = sorted(longer)[:_MOST_WAYS]
    return [way[1:] for _, way in found]
