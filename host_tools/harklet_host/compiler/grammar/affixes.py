"""Joins a word to the brackets that touch it, where they hold a part of it: light[s], [un]lock."""

from itertools import product

from lark import Token

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.word_lists import ENDINGS, SHORT_WORDS

_CLOSERS = {"(": ")", "[": "]"}
_MOST_PIECES = 4  # of one word, and in one pair of brackets

_Piece = list[str]  # its alternatives; "" where it may be left out


def join_affixes(tokens: list[Token]) -> list[Token]:
    """Each such word becomes a choice of whole words. `turn(on|off)` stays as it is."""
    joined: list[Token] = []
    at = 0
    while at < len(tokens):
        pieces, end = _touching(tokens, at)
        if len(pieces) > 1 and (words := _words(pieces)):
            first = tokens[at]
            joined.append(first.update("LPAR", "("))
            for word in words:
                joined += [first.update("WORD", word), first.update("VBAR", "|")]
            joined[-1] = first.update("RPAR", ")")
            at = end
        else:
            joined.append(tokens[at])
            at += 1
    return joined


def _touching(tokens: list[Token], at: int) -> tuple[list[_Piece], int]:
    pieces: list[_Piece] = []
    while at < len(tokens) and len(pieces) < _MOST_PIECES:
        before = tokens[at - 1]
        if pieces and (before.start_pos or 0) + len(before) != tokens[at].start_pos:
            break
        piece, end = (
            ([str(tokens[at])], at + 1) if tokens[at].type == "WORD" else _group(tokens, at)
        )
        if not piece:
            break
        pieces.append(piece)
        at = end
    return pieces, at


def _group(tokens: list[Token], at: int) -> tuple[_Piece, int]:
    """Brackets that hold nothing but single words."""
    closer = _CLOSERS.get(tokens[at].value)
    for end in range(at + 2, min(at + 2 * _MOST_PIECES + 1, len(tokens)), 2) if closer else ():
        if tokens[end - 1].type != "WORD" or tokens[end].value not in (closer, "|"):
            break
        if tokens[end].value == closer:
            words = [str(token) for token in tokens[at + 1 : end : 2]]
            may_lack = closer == "]" or words in (["s"], ["es"])
            return [""] * may_lack + words, end + 1
    return [], at


def _words(pieces: list[_Piece]) -> list[str]:
    """Nothing if the pieces are words of their own."""
    words = ["".join(parts) for parts in product(*pieces)]
    later = [part for piece in pieces[1:] for part in piece if part]
    if all(words) and (
        all(part.lower() in ENDINGS or _is_foreign_ending(part) for part in later)
        or (all(lexicon.known(word.lower()) for word in words) and not _are_particles(later))
    ):
        return words
    return []


def _is_foreign_ending(part: str) -> bool:
    return len(part) <= 2 and part.islower() and part not in SHORT_WORDS


def _are_particles(parts: list[str]) -> bool:
    return all(part.lower() in SHORT_WORDS for part in parts)
