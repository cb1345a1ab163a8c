"""The words of a user's takes, and whether each is said often enough to learn."""

from collections import Counter
from collections.abc import Iterable

from harklet_host.errors import HarkletError
from harklet_host.learning.personal.takes import Report, Take

MAX_WORDS = 100
FEWEST_TAKES = 3
ENOUGH_TAKES = 5


def word_counts(takes: Iterable[Take]) -> Counter[str]:
    return Counter(word for take in takes for word in take.words)


def checked_counts(takes: Iterable[Take], report: Report) -> Counter[str]:
    counts = word_counts(takes)
    if len(counts) > MAX_WORDS:
        raise HarkletError(
            f"the takes hold {len(counts)} different words, and the limit is {MAX_WORDS}. "
            "For English sentences, use harklet adapt"
        )
    if lacking := [word for word, count in counts.items() if count < FEWEST_TAKES]:
        raise HarkletError(
            f"each word needs {FEWEST_TAKES} usable takes, and {ENOUGH_TAKES} are better. "
            f"Record more of these, or mend their spelling: {listed(lacking)}"
        )
    if few := [word for word, count in counts.items() if count < ENOUGH_TAKES]:
        report(f"Fewer than {ENOUGH_TAKES} takes, so less surely heard: {listed(few)}.")
    return counts


def listed(words: list[str]) -> str:
    return ", ".join(sorted(words)[:20]) + ", ..." * (len(words) > 20)
