"""Warnings for what is valid JSGF, but was likely written with another notation in mind."""

import re
from collections.abc import Iterable
from itertools import pairwise

from harklet_host.compiler.grammar.problems import Place, Problems
from harklet_host.compiler.grammar.syntax import (
    Choice,
    Node,
    Range,
    Reference,
    Sequence,
    Tag,
    Token,
    children,
)
from harklet_host.compiler.lexicon.word_lists import FUNCTION_WORDS, POLITE_WORDS

_COMMA = (
    "a comma is only punctuation, so all of these must be said; "
    "alternatives are parted by |, as in (on | off)"
)
_NOT_COLUMNS = re.compile(r'"[^"]*"|\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|^[^=]*=.*')


def check_word(token: Token, problems: Problems) -> None:
    written = token.written
    if (span := re.fullmatch(r"(\d{1,9})[-\u2013](\d{1,9})", written)) and (
        int(span[1]) < int(span[2])
    ):
        problems.warn(
            token.place, f"{written} is said as two numbers; a range is ({span[1]}..{span[2]})"
        )
    elif re.fullmatch("[a-z]{2,}([/,][a-z]{2,})+", written):
        choice = re.sub("[/,]", " | ", written)
        problems.warn(token.place, f"all of {written} must be said; a choice is ({choice})")


def check_sequence(items: list[Node], problems: Problems) -> None:
    commas = _commas(items)
    if commas and len(commas) == len(items) - 1 and (len(items) > 2 or commas[0].written == ","):
        problems.warn(commas[0].place, _COMMA)
    for item in items:
        # Brackets with no | in them, where a choice would stand.
        group = item.item if isinstance(item, Tag) and item.value is None else item
        if isinstance(group, Sequence) and (group is not item or len(items) > 1):
            _check_group(group, problems)
    for item, after, size in zip(items, items[1:], items[2:], strict=False):
        words = [each.written.lower() for each in (after, size) if isinstance(each, Token)]
        if isinstance(item, Range) and re.fullmatch(r"(step|by) [-.,]?\d[\d.,/]*", " ".join(words)):
            assert isinstance(after, Token)
            problems.error(after.place, "a range's step is written as in (15..28 step 0.5)")
    for item, after in pairwise(items):
        word = _word_in_slot(after)
        if isinstance(item, Token) and item.written.endswith("?"):
            problems.warn(item.place, "? is only punctuation; an optional part stands in [ ]")
        elif not word or not isinstance(after, Tag):
            continue
        elif isinstance(item, Range):
            problems.warn(
                after.place,
                f"this slot holds only '{word}'; "
                f"for the number, put {{{after.slot}}} straight after the range",
            )
        elif word.lower() in FUNCTION_WORDS and word.lower() != after.slot.lower():
            problems.warn(
                after.place,
                f"a tag names what stands before it, so this slot holds only '{word}'; write what "
                f"may be said, as in {word} (0..100) {{{after.slot}}} "
                f"or {word} (low | high) {{{after.slot}}}",
            )


def check_outer_choice(alternatives: list[list[Node]], problems: Problems) -> None:
    """Of a whole rule: in `fan on | off {state}`, the tag was meant for both."""
    *earlier, (tag, *_) = alternatives
    if not (earlier and isinstance(tag, Tag) and (word := _word_in_slot(tag))):
        return
    if all(isinstance(items[-1], Token) for items in earlier) and not any(
        _fills(item, tag.slot) for items in earlier for item in items
    ):
        problems.warn(
            tag.place,
            f"| splits the whole rule, so '{word}' needs none of the words before it, and it alone "
            f"fills the slot; put the choice in brackets, as in turn (on | off) {{{tag.slot}}}",
        )


def check_count(item: Node, tag: str, place: Place, problems: Problems) -> None:
    """In a regular expression {4} repeats. On a word or two, as in `four {4}`, it is a slot."""
    if not (count := re.fullmatch(r"(\d+) ?(?:(,|\.\.) ?(\d*))?", tag)):
        return
    is_many = isinstance(item, Choice) and len(item.items) > 3
    touches = not place.source.text[place.offset - 1].isspace()
    inner = item.item if isinstance(item, Tag) else item
    if count[2] or isinstance(inner, Range) or is_many or (isinstance(item, Reference) and touches):
        span = f"{count[1]}..{count[3]}" if count[3] else count[1]
        problems.error(
            place,
            f"{{{tag}}} would name a slot, not repeat. For digits write <DIGITS:{span}>; "
            "anything else is written out that many times, or repeated with +",
        )


def check_optional_range(written: str, place: Place, problems: Problems) -> None:
    """For a range that stands bare in [ ]."""
    problems.warn(
        place,
        f"[ ] makes the number optional; write ({written}), or [({written})] if it may be left out",
    )


def check_columns(phrases: list[tuple[str, Place]], problems: Problems) -> None:
    """A list that was saved from a spreadsheet, with more than its phrases."""
    if phrases and re.fullmatch(r"sep=[,;|\t]?\s*", phrases[0][0]):
        problems.refuse(phrases[0][1], "this line is a spreadsheet's, of a CSV file; delete it")
    filled = [(text.strip(" \t,;"), place) for text, place in phrases if text.strip(" \t,;")]
    is_table = bool(filled) and filled[0][1].source.name.lower().endswith((".csv", ".tsv"))
    parting = re.compile(r"[\t,;]" if is_table else r"\t|;|,(?! |\d{3}\b)")
    split = [
        (found, place)
        for text, place in filled
        if (found := parting.search(_NOT_COLUMNS.sub(lambda part: "x" * len(part[0]), text)))
    ]
    if split and (is_table or 2 * len(split) > len(filled)):
        found, place = split[0]
        kind = "tabs (TSV)" if found[0] == "\t" else f"'{found[0]}' (CSV)"
        problems.refuse(
            Place(place.source, place.offset + found.start()),
            f"this list has columns, parted by {kind}, and all of them would have to be said. "
            "Save only the column of phrases, one on each line",
        )
    commas = {_NOT_COLUMNS.sub("", text).count(",") for text, _ in filled}
    if len(filled) > 1 and len(commas) == 1 and 0 not in commas:
        problems.warn(
            filled[0][1],
            "each line has a comma, and what follows it must be said too. "
            "If these are columns (CSV), save only the column of phrases",
        )


def check_phrase(phrase: str, place: Place, problems: Problems) -> None:
    """A line of a list. A colon after several words may be a title's, unless they come again."""
    if labelled := re.match(r"([^\W\d][\w -]{0,40}):\s*(\S.*)", phrase):
        label, rest = labelled[1].split(), labelled[2].strip()
        if len(label) == 1 or set(labelled[1].lower().split()) <= set(rest.lower().split()):
            problems.warn(
                place,
                f"a colon names nothing, so '{' '.join(label)}' must be said too; remove it, or "
                f"write every line as a rule, as in public <{'_'.join(label)}> = words;",
            )


def _check_group(group: Sequence, problems: Problems) -> None:
    last = group.items[-1] if group.items else None
    polite = isinstance(last, Token) and last.written.lower() in POLITE_WORDS
    if not polite and (commas := _commas(group.items[:-1])):
        problems.warn(commas[0].place, _COMMA)


def _commas(items: Iterable[Node]) -> list[Token]:
    return [item for item in items if isinstance(item, Token) and item.written.endswith(",")]


def _word_in_slot(node: Node) -> str:
    """The one word that a tag with no value stands on, if it does."""
    if isinstance(node, Tag) and node.value is None and isinstance(node.item, Token):
        return node.item.written
    return ""


def _fills(node: Node, slot: str) -> bool:
    tagged = isinstance(node, Tag) and node.slot == slot
    return tagged or any(_fills(item, slot) for item in children(node))
