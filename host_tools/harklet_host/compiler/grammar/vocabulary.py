"""A grammar's words: how each token is read aloud, and how each spoken word sounds."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import chain, islice

from anyascii import anyascii

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import is_placeholder
from harklet_host.compiler.grammar.limits import MAX_GUESSED, Budget
from harklet_host.compiler.grammar.modules import Linked, nodes_in
from harklet_host.compiler.grammar.problems import Place, Problems, nearest
from harklet_host.compiler.grammar.syntax import Choice, Node, Sequence, SpokenWord, Token, Value
from harklet_host.compiler.grammar.values import ENGLISH, language_of, verbalise
from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.pronunciation import possessive
from harklet_host.errors import HarkletError

OwnWords = Mapping[str, list[Phones]]


def _key(written: str) -> str:
    """What a respelled token is called, whatever its case and accents."""
    key = " ".join(filter(None, map(lexicon.trim, written.split()))).casefold()
    return key if key.isascii() or lexicon.is_foreign(key) else anyascii(key)


class Vocabulary:
    """With `as_written`, each token is one word of any language, and has no English sound.

    Otherwise `own_words` are heard as their takes taught, and every other word as English.
    """

    def __init__(
        self, linked: Linked, as_written: bool, own_words: OwnWords, problems: Problems
    ) -> None:
        self.as_written = as_written
        self._own_words = own_words
        self._problems = problems
        named = linked.modules[0].language
        self.language = language_of(named.written) if named else ENGLISH
        if named and self.language != ENGLISH and not (as_written or own_words):
            problems.refuse(
                named.place,
                f"the grammar's language is '{named.written}', but the model hears English. Teach "
                "it your words (harklet record, then harklet train) and give --model; or, if the "
                "words are English, name the language en",
            )
        self._values: dict[object, Node] = {}
        self._nodes: dict[str, Node] = {}
        self.respellings: dict[str, list[Phones]] = {}  # by spoken word
        self.readings: dict[str, list[tuple[str, ...]]] = {}  # by written word
        self._respelled_at: dict[str, Place] = {}
        for module in () if as_written else reversed(linked.modules):
            ways: dict[str, list[Phones]] = {}
            for respelling in module.respellings:
                key = _key(respelling.word.written)
                for sounds in respelling.sounds:
                    ways.setdefault(key, []).extend(self._sounds_of(sounds))
                if module is linked.modules[0]:
                    self._respelled_at[key] = respelling.word.place
            self.respellings.update({key: list(dict.fromkeys(w)) for key, w in ways.items()})
        tokens = [n.written for r in linked.uses for n in nodes_in(r) if isinstance(n, Token)]
        # In a grammar written all in capitals, they mark no acronym.
        self.cased = not (
            " ".join(tokens).isupper()
            and any(len(token) > 3 and lexicon.known(token.lower()) for token in tokens)
        )

    def node(self, token: Token) -> Node:
        if token.written not in self._nodes:
            whole = _key(token.written) in self.respellings
            words = [" ".join(token.written.split())] if whole else token.written.split()
            parts = tuple(self._word(*each) for each in self._spellings(words, token.written))
            self._nodes[token.written] = parts[0] if len(parts) == 1 else Sequence(parts)
        return self._nodes[token.written]

    def value(self, value: Value, budget: Budget) -> Node:
        key = type(value), *(field for name, field in vars(value).items() if name != "place")
        if key not in self._values:
            try:
                self._values[key] = verbalise(value, self.language, self._own_words, budget)
            except HarkletError as error:
                self._problems.refuse(value.place, str(error))
        return self._values[key]

    def _spellings(self, words: list[str], whole: str) -> list[tuple[str, str]]:
        """Each word that is said, and what it adds to a slot. Joined, those are all of `whole`."""
        trimmed = [lexicon.trim(word) for word in words]
        said = [word for word in trimmed if word and self._is_said(word)]
        exact = "".join(c for c in whole.strip() if c not in "\u200b\u2060\ufeff\xad")
        exact = unicodedata.normalize("NFC", exact.replace("\xa0", " "))
        pieces = exact.split(" ")
        if not len(pieces) == len(said) == len(words):
            pieces = [exact, *[""] * len(said)]
        return list(zip(said, pieces, strict=False))

    def _is_said(self, word: str) -> bool:
        plain = self._is_own(word) or word.isalnum() or _key(word) in self.respellings
        return plain or any(lexicon.readings(word, self.cased))

    def _is_own(self, written: str) -> bool:
        return self.as_written or written.casefold() in self._own_words

    def _word(self, written: str, exact: str) -> Node:
        if self._is_own(written):
            return SpokenWord(written.casefold(), written.lower(), exact)
        key = _key(written)
        if key.endswith("'s") and key[:-2] in self.respellings and key not in self.respellings:
            self.respellings[key] = [possessive(stem) for stem in self.respellings[key[:-2]]]
            self._respelled_at.pop(key[:-2], None)
        readings = lexicon.readings(written, self.cased)
        if key in self.respellings:
            readings = [(key,)]
        self.readings[written] = readings
        ways: list[Node] = []
        for reading in readings:
            texts = [re.sub(r"(?<![a-z]{2})\.(?!\d)", "", word) for word in reading]
            if reading == (key,) and key[-1] != ".":
                texts = [written.lower().replace("\u2019", "'")]  # with its accents
            spellings = chain([exact], [""] * len(reading))
            said = tuple(map(SpokenWord, reading, texts, spellings))
            ways.append(said[0] if len(said) == 1 else Sequence(said))
        return ways[0] if len(ways) == 1 else Choice(tuple(ways))

    def sounds(self, spoken: str) -> list[Phones]:
        """Nothing for a word that English models cannot say."""
        if spoken in self.respellings:
            return self.respellings[spoken]
        if spoken in self._own_words and not self.as_written:
            return self._own_words[spoken]
        return lexicon.pronounce(spoken) if spoken.isascii() and not is_placeholder(spoken) else []

    def is_guessed(self, spoken: str) -> bool:
        return not (self._is_given(spoken) or lexicon.known(spoken)) and bool(self.sounds(spoken))

    def _is_given(self, spoken: str) -> bool:
        return spoken in self.respellings or spoken in self._own_words

    def guess_unknown(self, places: dict[str, Place]) -> None:
        """`places` has the spoken words that the intents use."""
        own = (word for word in places if not self._is_given(word))
        words = lexicon.unknown(word for word in own if not is_placeholder(word))
        if len(words) > MAX_GUESSED:
            self._problems.refuse(
                places[words[MAX_GUESSED]],
                f"the grammar has {len(words):,} words that the dictionary lacks, which passes the "
                f"limit of {MAX_GUESSED:,}; no board has room for so many. Use fewer names",
            )
        lexicon.guess_ahead(words)

    def check(self, places: dict[str, Place]) -> None:
        """`places` has the spoken words that the intents use."""
        for word, place in places.items():
            if self._is_given(word) or is_placeholder(word):
                continue
            if self._own_words:
                self._check_untaught(word, place)
            elif not word.isascii():
                self._problems.error(
                    place,
                    f"'{word}' is not in English letters. Say how it sounds ({word} = \"...\";), "
                    "or use a model of your own words (harklet train)",
                )
        unused = ((key, place) for key, place in self._respelled_at.items() if key not in places)
        for key, place in islice(unused, 5):
            close = nearest(key, places)
            cure = f"did you mean '{close}'?" if close else f"a rule is written <{key}> = ..."
            self._problems.warn(place, f"'{key}' is respelled, but no command uses it; {cure}")

    def _check_untaught(self, word: str, place: Place) -> None:
        is_foreign, is_known = self.language != ENGLISH, bool(lexicon.known(word))
        told, cure = f"the model was not trained on '{word}'", "record the word and train again"
        if not word.isascii() or (is_foreign and not is_known):
            self._problems.error(place, f"{told}; {cure}, or take it out of the grammar")
        elif is_foreign or not is_known:
            self._problems.warn(place, f"{told}, so it is heard as English; if it is not, {cure}")

    def _sounds_of(self, token: Token) -> list[Phones]:
        try:
            return lexicon.respell(token.written)
        except HarkletError as error:
            self._problems.error(token.place, str(error))
            return []
