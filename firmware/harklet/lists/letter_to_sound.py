"""How a word sounds, by decision trees in flash and the dictionary's corrections to them."""

from struct import unpack

from ..portable import const
from . import english_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARGIN = const(b"\0\0\0\0")  # as many letters as a question sees on each side
_WINDOW = const(288)  # bytes of a tree in one read
# For each of the LETTERS: 0 for none, 1 for a vowel, 2 for a consonant.
_KINDS = const(b"\0\1\2\2\2\1\2\2\2\1\2\2\2\2\2\1\2\2\2\2\2\1\2\2\2\1\2\0")


def word_hash(word: bytes) -> int:
    """No step leaves a board's small integers."""
    value = 0
    for letter in word:
        value = (value * 109 + letter ^ value >> 13) & (1 << english_format.HASH_BITS) - 1
    return value


class Context:
    """A word as the trees see it. It is read from its end, as endings decide English vowels.

    `letter` is the one whose turn it is, and `features` are what a question may ask of it. They
    are changed in place, since allocating is what takes a board the longest.
    """

    def __init__(self, word: bytes) -> None:
        self._letters = letters = bytearray(_MARGIN + word + _MARGIN)
        self._at = len(word) + len(_MARGIN)
        self._syllables = kind = 0
        for at in range(len(_MARGIN), self._at):
            letter = letters[at] = letters[at] - 96 if letters[at] > 96 else 27
            self._syllables += _KINDS[letter] == 1 != kind
            kind = _KINDS[letter]
        self.features = bytearray(english_format.FEATURES)
        self._move()

    def say(self, first: int, second: int) -> None:
        """Give the letter those phones, either of which may be 0, and move to the one before."""
        features = self.features
        for phone in (second, first):
            if phone:
                features[10], features[9], features[8] = features[9], features[8], phone
                if phone <= english_format.LAST_VOWEL and features[11] < 3:
                    features[11] += 1
        self._syllables -= _KINDS[self.letter] == 1 != _KINDS[features[4]]
        self._move()

    def _move(self) -> None:
        """Features: 4 letters before, 4 after, 3 phones after, vowels after, syllables up to here,
        and the kinds of 3 letters before and after."""
        features, letters, kinds = self.features, self._letters, _KINDS
        at = self._at = self._at - 1
        self.letter = letters[at]
        for n in range(4):
            features[n], features[n + 4] = letters[at + n - 4], letters[at + n + 1]
        features[12] = self._syllables if self._syllables < 3 else 3
        features[13] = kinds[features[3]] * 9 + kinds[features[2]] * 3 + kinds[features[1]]
        features[14] = kinds[features[4]] * 9 + kinds[features[5]] * 3 + kinds[features[6]]


class English:
    """Phones are bytes. `file` is as `english_format` describes."""

    def __init__(self, file: "Any") -> None:
        self._file = file
        self._window = bytearray(_WINDOW)
        length = file.seek(0, 2)
        header = self._read(0, english_format.HEADER_BYTES)
        fields = unpack(english_format.HEADER, header) if length > len(header) else (b"",)
        if fields[0] != english_format.MAGIC or fields[-1] != length:
            raise OSError(english_format.FILE_NAME + " is damaged; run `harklet flash` again")
        self._outputs: bytes = file.read(2 * english_format.OUTPUTS)
        self._entries: bytes = file.read(fields[2] - fields[1])
        self._plain, self._buckets, self._corrections = fields[2:5]
        self._trees = fields[4:]  # by letter, from 1

    def _read(self, at: int, size: int) -> bytes:
        self._file.seek(at)
        content: bytes = self._file.read(size)
        return content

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
        context, outputs = Context(word), self._outputs
        phones, at = bytearray(2 * len(word)), 2 * len(word)
        for distance in range(len(word)):
            if distance in corrections:
                output = corrections[distance]
            else:
                output = self.decide(context.letter, context.features)
            at -= 2
            phones[at], phones[at + 1] = outputs[2 * output], outputs[2 * output + 1]
            context.say(phones[at], phones[at + 1])
        return bytes(phones).replace(b"\0", b"")

    def decide(self, letter: int, features: "bytes | bytearray") -> int:
        """The output that the letter's tree gives."""
        window, file = self._window, self._file
        start = self._trees[letter]
        first = at = 0  # the window's place in the tree, and the question's in the window
        while True:
            first += at
            file.seek(start + first)
            file.readinto(window)
            at = 0
            while at < _WINDOW:
                if features[window[at + 1] >> 4] == window[at] >> 2:
                    answer = (window[at] & 3) << 12 | (window[at + 1] & 15) << 8 | window[at + 2]
                    if answer < english_format.OUTPUTS:
                        return answer
                    at = 3 * (answer - english_format.OUTPUTS) - first
                else:
                    at += 3
