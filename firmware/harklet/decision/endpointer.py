"""When a sentence is over. Times are in steps of 30 ms, and costs in 1/8 nat."""

from ..kernels.records import has_shorter
from ..kernels.search import AGE, COST, HASH, LABEL, PAUSE_STEPS, PAUSED, PHONE_BITS, TALLY
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table.table_format import ALWAYS, WAKE

URGENT_STEPS = const(4)  # for the best end of a keyword to be found
_UNFINISHED_STEPS = const(70)  # of silence, in which a sentence that cannot yet end may go on
_OPTIONAL_STEPS = const(37)  # and by default, one that can
_PHRASE_STEPS = const(15)  # and a phrase of dictation
_FAINT_WORD_STEPS = const(13)  # by which a faint last word lengthens the silence
_STOP_STEPS = const(4)  # of silence, which no stop within a word has

# What an unfinished sentence may cost above a finished one.
_HOPELESS = const(96)
_CLOSE = const(64)
_AHEAD = const(-8)
_OVERTAKEN = const(-64)
_NO_PHONES = const(52)  # if it lacks only the last word: see `_allowance`
_FAINT_PHONE = const(36)  # less, for each phone of that word

# What `judge` makes of a finished sentence.
WAIT = const(0)
OVER = const(1)
OVERTAKEN = const(2)


class Endpointer:
    """`quiet` counts the steps since speech was heard.

    At `settled`, every finished sentence is decided. After `longest_pause`, no other goes on.
    """

    @set_up
    def __init__(self, search: Search, pause_steps: int, dictation: bool) -> None:
        """`pause_steps` is how long a sentence that could go on waits, or 0 for the default."""
        self._search = search
        self._dictation = dictation
        self._patience = pause_steps or (_PHRASE_STEPS if dictation else _OPTIONAL_STEPS)
        self.settled = max(self._patience, _OPTIONAL_STEPS) + _FAINT_WORD_STEPS
        self.quiet = self.longest_pause = max(self.settled, _UNFINISHED_STEPS)

    def judge(self, tail: int, urgent: bool, intent_flags: int, can_go_on: int) -> int:
        """Of the sentence whose token is `tail`. An `urgent` one needs no pause after it."""
        search = self._search
        age = search.work[tail + AGE]
        unfinished = search.cheapest_older(age)
        behind = search.get(unfinished, COST) - search.get(tail, COST) if unfinished else _HOPELESS
        if urgent:
            # A keyword gives way to a longer one; the wake phrase and <ALWAYS> to nothing.
            if not can_go_on and intent_flags & (WAKE | ALWAYS):
                return OVER
            if behind < (_HOPELESS if can_go_on else _AHEAD) and age < 2 * URGENT_STEPS:
                return WAIT
            return OVER if behind > (_OVERTAKEN if can_go_on else _AHEAD) else OVERTAKEN
        if behind < _AHEAD and behind <= self._allowance(search.follow(tail), unfinished):
            return OVERTAKEN
        patience = 0 if self.quiet == self.settled else self._patience
        if behind < _AHEAD and age < patience + PAUSE_STEPS:
            return WAIT
        # A reading of fewer words may be the true one and want more: nine digits, where these
        # ten hold an "oh" that was never said.
        if (
            behind < _HOPELESS
            and age < patience
            and (can_go_on or has_shorter(search.at, tail, _CLOSE))
        ):
            return WAIT
        # In dictation the next word may have begun, and would be dropped with this phrase.
        return WAIT if self._dictation and self.quiet < _STOP_STEPS else OVER

    def _allowance(self, end: int, unfinished: int) -> int:
        """How far ahead an unfinished sentence may be, before it rules out the one at `end`.

        It may be the same one, less its last word. A long word that trails off in noise costs
        more than a short one that was never said.
        """
        search = self._search
        word = search.follow(end)
        so_far = search.get(search.follow(word), HASH)
        if (
            search.get(search.follow(unfinished), HASH) != so_far
            or search.get(word, LABEL) == PAUSED
        ):
            return _OVERTAKEN
        return _NO_PHONES - _FAINT_PHONE * min(search.get(word, TALLY) & (1 << PHONE_BITS) - 1, 5)
