"""Cuts prose, or a list of phrases, into sentences of written tokens."""

import re
from collections.abc import Iterator
from functools import lru_cache

from harklet_host.compiler.lexicon.abbreviations import ABBREVIATIONS
from harklet_host.compiler.lexicon.written import trim

_WRAPPED_LINE = 40  # letters; a shorter line ends where its writer meant it to
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x09\x0e-\x1f\x7f]")  # colours from a terminal too
_SENTENCE_END = re.compile(r"[.!?…][\"')\]\u2019\u201d]*$")


def split_sentences(text: str) -> Iterator[list[str]]:
    for paragraph in re.split(r"\n\s*\n", _CONTROLS.sub(" ", text)):
        punctuated = _SENTENCE_END.search(paragraph.rstrip()[-8:])
        tokens: list[str] = []
        for line in paragraph.splitlines():
            for token in re.sub(r"--+|[\u2013\u2014](?!\d)", " ", _unlisted(line)).split():
                tokens.append(token)
                if not token[-1].isalnum() and _ends_sentence(token):
                    yield tokens
                    tokens = []
            if not punctuated or len(line.strip()) < _WRAPPED_LINE:
                yield tokens
                tokens = []
        yield tokens


def _unlisted(line: str) -> str:
    """Without a list's bullet or number, or a heading's marks."""
    return re.sub(r"^\s*(?:#+|[-*+•]|\d{1,3}[.)])\s+", "", line)


@lru_cache(maxsize=1 << 14)
def _ends_sentence(token: str) -> bool:
    if not _SENTENCE_END.search(token[-8:]):
        return False
    word = trim(token)
    return not (token.endswith(".") and (word.endswith(".") or word.lower() in ABBREVIATIONS))
