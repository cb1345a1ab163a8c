"""How a word sounds, by decision trees in flash and the dictionary's corrections to them."""

from struct import unpack

from ..portable import const
from . import english_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

_MARGIN = const(b"\0\0\0\0")  # as many letters as a question sees on each side
_WINDOW = const(96)  # bytes of a tree in one read: most decision lists are shorter
# For each of the LETTERS: 0 for none, 1 for a vowel, 2 for a consonant.
_KINDS = const(b"\0\1\2\2\2\1\2\2\2\1\2\2\2\2\2\1\2\2\2\2\2\1\2\2\2\1\2\0")


def word_hash(word: bytes) -> int:
    """No step leaves a board's small integers."""
    value = 0
    for letter in word:
        value = (value * 109 + letter ^ value >> 13) & (1 << english_format.HASH_BITS) - 1
    return value


class Context:
    """A word as the trees see it. It is read from its end, as endings decide English vowels."""

    def __init__(self, word: bytes) -> None:
        numbers = bytes([27 if letter == 39 else letter - 96 for letter in word])
        self._letters = _MARGIN + numbers + _MARGIN
        self._kinds = kinds = bytes([_KINDS[letter] for letter in self._letters])
        self._at = len(word) + 3
        self._vowels_after = 0
        self._vowels_before = sum([kinds[n] == 1 != kinds[n + 1] for n in range(4, self._at + 1)])
        self.phones = b"\0\0\0"  # so far, and three of none

    def letter(self) -> int:
        """The one whose turn it is, or 0 once all are said."""
        return self._letters[self._at]

    def features(self) -> bytes:
        letters, kinds, at = self._letters, self._kinds, self._at
        counts = (
            min(self._vowels_after, 3),
            min(self._vowels_before, 3),
            kinds[at - 1] * 9 + kinds[at - 2] * 3 + kinds[at - 3],
            kinds[at + 1] * 9 + kinds[at + 2] * 3 + kinds[at + 3],
            0,
        )
        return letters[at - 4 : at] + letters[at + 1 : at + 5] + self.phones[:3] + bytes(counts)

    def say(self, phones: bytes) -> None:
        """Give the letter those phones, and move on to the one before it."""
        kinds, at = self._kinds, self._at
        self.phones = phones + self.phones
        for phone in phones:
            self._vowels_after += phone <= english_format.LAST_VOWEL
        self._vowels_before -= kinds[at] == 1 != kinds[at + 1]
        self._at = at - 1


class English:
    """Phones are bytes. `file` is as `english_format` describes."""

    def __init__(self, file: "BinaryIO") -> None:
        self._file = file
        length = file.seek(0, 2)
        header = self._read(0, english_format.HEADER_BYTES)
        fields = unpack(english_format.HEADER, header) if length > len(header) else (b"",)
        if fields[0] != english_format.MAGIC or fields[-1] != length:
            raise OSError(english_format.FILE_NAME + " is damaged; run `harklet flash` again")
        self._outputs = file.read(2 * english_format.OUTPUTS)
        self._entries = file.read(fields[2] - fields[1]) + english_format.ENTRY
        self._plain, self._buckets, self._corrections = fields[2:5]
        self._trees = fields[4:]  # by letter, from 1

    def _read(self, at: int, size: int) -> bytes:
        self._file.seek(at)
        return self._file.read(size)

    def entry(self, key: bytes) -> "list[bytes]":
        """The pronunciations of what is listed under that key, if anything is."""
        entries = self._entries
        at = entries.find(english_format.ENTRY + key + english_format.WAY)
        if at < 0:
            return []
        return entries[at : entries.find(english_format.ENTRY, at + 1)].split(english_format.WAY)[
            1:
        ]

    def plain(self, code: int) -> bytes:
        """The ASCII for an accented letter or a mark of punctuation. Else nothing."""
        at = self._plain
        for first, end in english_format.PLAIN_RANGES:
            if first <= code < end:
                return self._read(at + 2 * (code - first), 2).rstrip() or b" "
            at += 2 * (end - first)
        return b""

    def word(self, word: bytes) -> "list[bytes]":
        """One or two pronunciations of a word in the lower-case LETTERS."""
        key = word_hash(word)
        first, end = unpack(
            "<HH", self._read(self._buckets + 2 * (key % english_format.BUCKETS), 4)
        )
        bucket = self._read(self._corrections + 3 * first, 3 * (end - first))
        key >>= english_format.BUCKET_BITS
        corrections: list[dict[int, int]] = [{}, {}]
        for at in range(0, len(bucket), 3):
            head = bucket[at] << 8 | bucket[at + 1]
            if head >> 5 == key:
                corrections[head >> 4 & 1][head & 15] = bucket[at + 2]
        return [self.say(word, each) for each in corrections[: 2 if corrections[1] else 1]]

    def say(self, word: bytes, corrections: "dict[int, int]") -> bytes:
        """By the trees, but for the outputs that are given by distance from the end."""
        context = Context(word)
        for distance in range(len(word)):
            output = corrections.get(distance)
            if output is None:
                output = self.decide(context.letter(), context.features())
            context.say(self._outputs[2 * output : 2 * output + 2].rstrip(b"\0"))
        return context.phones[:-3]

    def decide(self, letter: int, features: bytes) -> int:
        """The output that the letter's tree gives."""
        start = place = self._trees[letter]
        while True:
            window = self._read(place, _WINDOW)
            for at in range(0, _WINDOW, 3):
                asked = window[at] << 2 | window[at + 1] >> 6
                if features[asked >> 6] == asked & 63:
                    answer = (window[at + 1] & 63) << 8 | window[at + 2]
                    if answer < english_format.OUTPUTS:
                        return answer
                    place = start + 3 * (answer - english_format.OUTPUTS)
                    break
            else:
                place += _WINDOW
