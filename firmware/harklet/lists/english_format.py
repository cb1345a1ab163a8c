"""The format of the file from which a board works out how English words sound.

It stays in flash, and is read a few bytes at a time. After the header come these parts:

    outputs      256 pairs of phones: what one letter may give. Phone 0 is none
    entries      what no rule gives: abbreviations, numbers, letters' and phones' names.
                 Each is ENTRY and its key, then WAY and the phones of each pronunciation.
                 One more ENTRY ends them
    plain        two ASCII letters, or blanks, for each character of PLAIN_RANGES
    buckets      BUCKETS + 1 16-bit indices into the corrections
    corrections  where the dictionary differs from the trees, by the hash of the word
    trees        a decision tree for each letter, which gives its output

A tree is made of decision lists. A question is 24 bits: the value that it asks for (6), the top of
its answer (2), its feature (4), and the rest of its answer (12). That is an output, or OUTPUTS plus
the index of a later list's first question. A list ends by asking for feature ALWAYS, which is 0.

A correction is 24 bits: the rest of the hash, which pronunciation it is of, the letter's distance
from the word's end, and the output.
"""

from ..portable import const

FILE_NAME = const("english.bin")
MAGIC = const(b"HKE1")
# Magic, then where the entries, plain, buckets, corrections and 27 trees start, and the length.
HEADER = const("<4s32I")
HEADER_BYTES = const(132)

LETTERS = const(b" abcdefghijklmnopqrstuvwxyz'")  # the first is beyond the word's ends
LAST_VOWEL = const(16)  # among the phones, whose order is that of the host's lexicon
PHONE_COUNT = const(41)
OUTPUTS = const(256)

ENTRY = const(b"\xff")
WAY = const(b"\xfe")
# Latin letters with accents; those of Vietnamese; dashes and quotation marks.
PLAIN_RANGES = const(((0xA0, 0x2C0), (0x1E00, 0x1F00), (0x2010, 0x2020)))

BUCKET_BITS = const(12)
BUCKETS = const(1 << BUCKET_BITS)
HASH_BITS = const(23)
CORRECTED_LETTERS = const(16)

FEATURES = const(16)
ALWAYS = const(15)
VALUES = const(64)
MAX_ANSWER = const(16383)
