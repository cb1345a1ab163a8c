"""Makes a board's letter-to-sound file: `python -m harklet_host.compiler.lists.training`."""

import io
import itertools
import re
import string
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from anyascii import anyascii

from harklet.lists import english_format
from harklet.lists.letter_to_sound import Context, English, word_hash
from harklet_host import resources
from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon import abbreviations, numbers
from harklet_host.compiler.lexicon.phones import PHONES, Phones
from harklet_host.compiler.lexicon.training import Entry, align, split_dictionary
from harklet_host.compiler.lists import trees

Alignment = list[bytes]  # the phones of each letter, from the last letter to the first
Aligned = dict[str, list[Alignment]]


def numbered(phones: Phones) -> bytes:
    return bytes(map(PHONES.index, phones))


def _align(entries: Sequence[Entry]) -> Aligned:
    graphones, alignments = align(entries)
    outputs = [numbered(phones) for _, phones in graphones]
    aligned = defaultdict(list)
    words = (word for word, ways in entries for _ in ways)
    for word, alignment in zip(words, alignments, strict=True):
        if alignment:
            aligned[word].append([outputs[graphone] for graphone in alignment])
    return dict(aligned)


def train(entries: Sequence[Entry], held_out: Sequence[str] = ()) -> bytes:
    """The file. The trees learn nothing from the words `held_out`, but these are corrected too.

    A possessive is left out, as a board makes it from its stem.
    """
    entries = [(word, ways) for word, ways in entries if not word.endswith("'s")]
    aligned = _align(entries)
    listed = _entries({word: ways for word, ways in entries if word[1:] and word not in aligned})
    counts = Counter(output for ways in aligned.values() for way in ways for output in way)
    outputs = {output: n for n, (output, _) in enumerate(counts.most_common())}
    assert len(outputs) <= english_format.OUTPUTS
    unseen = set(held_out)
    grown = _grow_trees({w: ways for w, ways in aligned.items() if w not in unseen}, outputs)
    with io.BytesIO(_join(list(outputs), listed, {}, grown)) as file:
        corrections = _corrections(English(file), aligned, outputs)
    return _join(list(outputs), listed, corrections, grown)


def _samples(word: str, alignment: Alignment) -> Iterator[tuple[int, bytes, bytes]]:
    """For each letter, backwards: its number, its features and its phones."""
    context = Context(word.encode())
    for phones in alignment:
        yield context.letter, bytes(context.features), phones
        context.say(*phones.ljust(2, b"\0"))


def _grow_trees(aligned: Aligned, outputs: dict[bytes, int]) -> list[bytes]:
    rows = [bytearray() for _ in english_format.LETTERS]
    for word, ways in aligned.items():
        for letter, features, phones in _samples(word, ways[0]):
            rows[letter] += features
            rows[letter].append(outputs[phones])
    tables = (np.frombuffer(row, np.uint8).reshape(-1, english_format.FEATURES + 1) for row in rows)
    grown = (
        trees.grow(table[:, :-1], table[:, -1])[0] if len(table) else trees.DecisionList(0)
        for table in tables
    )
    return [trees.pack(tree) for tree in grown][1:]


def _corrections(
    english: English, aligned: Aligned, outputs: dict[bytes, int]
) -> dict[int, list[int]]:
    """By bucket. The pronunciation that needs the fewest comes first, as the second needs one."""
    buckets: dict[int, list[int]] = defaultdict(list)
    taken = set()
    for word in sorted(aligned, key=len):  # of two with one hash, the shorter is likelier a name
        ways = [
            [
                (distance, outputs[phones])
                for distance, (letter, features, phones) in enumerate(_samples(word, way))
                if distance < english_format.CORRECTED_LETTERS
                and english.decide(letter, features) != outputs[phones]
            ]
            for way in aligned[word][:2]
        ]
        key = word_hash(word.encode())
        if any(ways) and key not in taken:
            taken.add(key)
            rest, bucket = divmod(key, english_format.BUCKETS)
            for rank, way in enumerate(sorted(ways, key=len)):
                buckets[bucket] += [rest << 13 | rank << 12 | at << 8 | to for at, to in way]
    return buckets


def _entries(irregular: dict[str, list[Phones]]) -> bytes:
    """`irregular` has the words whose letters cannot be aligned with their phones."""
    listed = irregular | {phone: [(phone,)] for phone in PHONES[1:]}
    listed |= {letter + ".": lexicon.known(letter + ".") for letter in string.ascii_lowercase}
    written = [*abbreviations.ABBREVIATIONS, "mrs", "ms", "ng", "&", "+", "@", "%", "#"]
    readings = {key: lexicon.readings(key) for key in written if "/" not in key}
    readings |= {"ms": [("ms",)], "#": [("number",)]}
    for number, numeral in enumerate(("ii", "iii", "iv"), 2):
        readings[numeral] = [("the", *numbers.ordinals(number)[0]), numbers.cardinal(number)]
    for number in (*range(20), *range(20, 100, 10)):
        readings[str(number)] = [numbers.cardinal(number)]
        readings[f"{number}th"] = numbers.ordinals(number)
    for key, ways in readings.items():
        listed[key] = [sum((lexicon.pronounce(word)[0] for word in words), ()) for words in ways]
    return b"".join(
        english_format.ENTRY + english_format.WAY.join([key.encode(), *map(numbered, ways)])
        for key, ways in listed.items()
    )


def _plain(character: str) -> bytes:
    if character in "\u00b4\u02bb\u02bc\u2018\u2019":
        return b"' "
    letters = anyascii(character) if character.isalnum() else ""
    return re.sub("[^A-Za-z0-9]", "", letters).encode()[:2].ljust(2)


def _join(
    outputs: list[bytes], entries: bytes, corrections: dict[int, list[int]], grown: list[bytes]
) -> bytes:
    buckets = [corrections.get(number, []) for number in range(english_format.BUCKETS)]
    codes = (code for first, end in english_format.PLAIN_RANGES for code in range(first, end))
    parts = [
        b"".join(phones.ljust(2, b"\0") for phones in outputs).ljust(2 * english_format.OUTPUTS),
        entries + english_format.ENTRY,
        b"".join(_plain(chr(code)) for code in codes),
        struct.pack(f"<{len(buckets) + 1}H", 0, *itertools.accumulate(map(len, buckets))),
        b"".join(correction.to_bytes(3) for bucket in buckets for correction in bucket),
        *grown,
    ]
    _, *ends = itertools.accumulate(map(len, parts), initial=english_format.HEADER_BYTES)
    return struct.pack(english_format.HEADER, english_format.MAGIC, *ends) + b"".join(parts)


def word_error(english: English, entries: Sequence[Entry], corrected: bool) -> float:
    """The share of words whose first pronunciation is none of the dictionary's."""
    wrong = 0
    for word, ways in entries:
        said = english.word(word.encode())[0] if corrected else english.say(word.encode(), {})
        wrong += said not in map(numbered, ways)
    return wrong / len(entries)


@click.command()
@click.option("-o", "--output", type=Path, default=str(resources.english()))
def main(output: Path) -> None:
    """Train a board's letter-to-sound on the dictionary, and measure it on the words held out."""
    training, held_out = split_dictionary()
    content = train(training + held_out, [word for word, _ in held_out])
    output.write_bytes(content)
    english = English(io.BytesIO(content))
    held_out = [(word, ways) for word, ways in held_out if not word.endswith("'s")]
    guessed, corrected = (word_error(english, held_out, each) for each in (False, True))
    click.echo(
        f"{len(content):,} bytes. Word error on {len(held_out):,} held-out words: "
        f"{guessed:.1%} by the trees alone, and {corrected:.1%} with the corrections"
    )


if __name__ == "__main__":
    main()
