"""Word error rate: the fewest edits that turn what was said into what was heard."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from harklet_host.compiler import lexicon
from harklet_host.errors import HarkletError

Words = Sequence[str]


@dataclass(frozen=True)
class WordErrors:
    words: int
    substitutions: int
    insertions: int
    deletions: int

    @property
    def rate(self) -> float:
        return (self.substitutions + self.insertions + self.deletions) / max(self.words, 1)

    def __str__(self) -> str:
        return (
            f"{100 * self.rate:.1f} % of {self.words} words (substituted {self.substitutions}, "
            f"inserted {self.insertions}, deleted {self.deletions})"
        )


def count_word_errors(pairs: Iterable[tuple[Words, Words]]) -> WordErrors:
    """Each pair is what was said and what was heard."""
    words = 0
    edits: Counter[str] = Counter()
    for said, heard in pairs:
        words += len(said)
        edits.update(edit.tag for edit in Levenshtein.editops(said, heard))
    return WordErrors(words, edits["replace"], edits["insert"], edits["delete"])


def words_of(text: str) -> list[str]:
    """As spoken, so that "40%" equals "forty percent"."""
    try:
        return lexicon.spoken(text)
    except HarkletError:  # not English: a model of the user's own words
        return text.casefold().split()


def is_in_n_best(said: Words, phrases: Iterable[Iterable[Words]]) -> bool:
    """Whether one hypothesis of each phrase, in turn, makes up what was said."""
    reached = {0}
    for hypotheses in phrases:
        reached = {
            at + len(words)
            for words in hypotheses
            for at in reached
            if list(said[at : at + len(words)]) == list(words)
        }
    return len(said) in reached
