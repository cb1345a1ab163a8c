"""Reads what a language model is made from: prose, lists of phrases, or an ARPA file."""

import gzip
import io
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path

from harklet_host import resources
from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.written import trim
from harklet_host.compiler.ngram import arpa
from harklet_host.compiler.ngram.backoff import BEGIN, END, LanguageModel, Ngram
from harklet_host.compiler.ngram.ngrams import estimate, restrict
from harklet_host.compiler.ngram.prose import split_sentences
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, decode_text, read_bytes

GENERAL = "general"  # names the shipped model
MAX_TEXT_BYTES = 50_000_000
_MAX_TOKEN = 40  # letters; longer ones are addresses and the like
_FIRST = " "  # marks the first token of a sentence; no token holds a space


@dataclass
class Source:
    """`sentences` is empty for an ARPA file. `unread` counts the tokens that nobody could say."""

    model: LanguageModel
    sentences: list[list[str]]
    spellings: dict[str, str] = field(default_factory=dict)  # by spoken word, where they differ
    unread: Counter[str] = field(default_factory=Counter)

    def frequencies(self) -> dict[str, float]:
        """Each word's share of all words. Kneser-Ney's unigrams would not tell."""
        seen: Mapping[str, float] = Counter(chain.from_iterable(self.sentences))
        seen = seen or {word: self.model.unigrams[word] for word in self.model.words}
        total = sum(seen.values())
        return {word: amount / total for word, amount in seen.items()}


def read_source(path: FilePath, as_written: bool = False) -> Source:
    """`as_written`: each token is one word, as for a model of the user's own words."""
    if str(path) == GENERAL and not Path(path).is_file():
        path = resources.models() / f"{GENERAL}.arpa.gz"
    text = _read(path)
    if arpa.is_arpa(text):
        source = _from_arpa(arpa.parse(text, str(path)), as_written)
    else:
        source = from_prose(text, as_written)
    if not source.model.words:
        raise HarkletError(f"{path} has no words to learn from; give it sample sentences")
    return source


def from_prose(text: str, as_written: bool = False) -> Source:
    say = {case: cache(partial(_say, cased=case, as_written=as_written)) for case in (False, True)}
    sentences = []
    unread: Counter[str] = Counter()
    cased_tokens: Counter[str] = Counter()
    for tokens in split_sentences(text):
        cased = not " ".join(tokens).isupper()
        said = list(map(say[cased], tokens))
        if None in said:
            unread.update(token for token, words in zip(tokens, said, strict=True) if words is None)
        if sentence := list(chain.from_iterable(filter(None, said))):
            sentences.append(sentence)
            if cased:
                first = next(at for at, words in enumerate(said) if words)
                # A first word has a capital whatever it is, so it is noted but not counted.
                cased_tokens[_FIRST + tokens[first]] = 0
                cased_tokens.update(tokens[first + 1 :])
    spellings = _spellings(cased_tokens, say[True])
    return Source(estimate(sentences or [[]]), sentences, spellings, unread)


def _spellings(
    tokens: Counter[str], say: Callable[[str], tuple[str, ...] | None]
) -> dict[str, str]:
    """The commonest spelling of each spoken word, where it differs."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for marked, count in tokens.items():
        token = marked.removeprefix(_FIRST)
        words, written = say(token), trim(token)
        if words and len(words) == 1 and not re.search(r"\d", written):
            usual = written.lower() if token != marked and written.istitle() else written
            counts[words[0]][usual] = counts[words[0]].get(usual, 0) + count
    commonest = {word: max(seen, key=seen.__getitem__) for word, seen in counts.items()}
    return {word: text for word, text in commonest.items() if _same_letters(word, text)}


def _say(token: str, cased: bool, as_written: bool) -> tuple[str, ...] | None:
    """The spoken words of a written token, or None if it cannot be said."""
    if len(token) > _MAX_TOKEN:
        return None
    if as_written:
        return tuple(trim(token).casefold().split())
    try:
        words = lexicon.readings(token, cased)[0]
    except HarkletError:
        return None
    return words if all(map(str.isascii, words)) else None


def _same_letters(word: str, text: str) -> bool:
    """True of "TV" and "café", but not of "kg" or "&", which are better written as said."""
    return text != word and sum(map(str.isalpha, text)) == sum(map(str.isalpha, word))


def _read(path: FilePath) -> str:
    data = read_bytes(path, MAX_TEXT_BYTES)
    if data.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(io.BytesIO(data)) as file:
                data = file.read(MAX_TEXT_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise HarkletError(f"cannot unpack {path}: {error}") from error
        if len(data) > MAX_TEXT_BYTES:
            raise HarkletError(f"{path} unpacks to over {MAX_TEXT_BYTES:,} bytes; use part of it")
    return decode_text(data, path)


def _from_arpa(listed: dict[Ngram, float], as_written: bool) -> Source:
    tokens = [ngram[0] for ngram in listed if len(ngram) == 1]
    spoken = {mark: mark.lower() for mark in (BEGIN, END, BEGIN.upper(), END.upper())}
    unread: Counter[str] = Counter()
    for token in tokens:
        if token[0] not in "<[":  # <unk> and noises
            words = _say(token, False, as_written)
            if words and len(words) == 1:
                spoken[token] = words[0]
            else:
                unread[token] += 1
    merged: dict[Ngram, float] = {(END,): 0.01}
    for ngram, probability in sorted(listed.items(), key=lambda item: item[1]):
        if all(token in spoken for token in ngram) and spoken[ngram[-1]] != BEGIN:
            merged[tuple(spoken[token] for token in ngram)] = probability
    words_left = {ngram[0] for ngram in merged if len(ngram) == 1}
    return Source(restrict(LanguageModel.from_listed(merged), words_left), [], {}, unread)
