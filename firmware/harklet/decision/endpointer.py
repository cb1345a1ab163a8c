"""When a sentence is over. Times are in steps of 30 ms, and costs in 1/8 nat."""

from ..kernels.records import shorter_lead
from ..kernels.search import AGE, COST, PAUSE_STEPS, SearchState
from ..portable import const, set_up
from ..search.viterbi import Search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..command import Command

    # With its intent's flags, its ending's, its first step, its end step and its level.
    Heard = tuple[Command, int, int, int, int, int]

URGENT_STEPS = const(4)  # for the best end of a keyword to be found

# What an unfinished sentence may cost above a finished one.
_HOPELESS = const(96)
_CLOSE = const(64)
_OVERTAKING = const(-64)

# Reasons to wait for more, as bits.
_MAY_GO_ON = const(1)  # or a close reading of fewer words may: nine digits, where these are ten
_OVERTAKEN = const(2)  # an unfinished one fits far better, so a later ending must tell
COSTLY = const(4)  # if wrong, so a correction is given time
RESUMED = const(8)  # the speaker is heard again, and may be correcting it
SPEAKING = const(16)


class Endpointer:
    """Holds the sentences that end in one kind of tail, from the age `ripe` until they are over.

    They are held outside the search, so that none is lost when its token is.
    """

    @set_up
    def __init__(self, search: Search, urgent: bool, dictation: bool, pause: int) -> None:
        # The age until which each reason holds a command, a keyword and a phrase of dictation.
        rules = (
            (pause, 8, pause),  # _MAY_GO_ON
            (250, 250, 250),  # _OVERTAKEN
            (40, 40, 0),  # COSTLY
            (27, 0, 0),  # RESUMED
            (0, 0, 250),  # SPEAKING
        )
        column = 1 if urgent else 2 * dictation
        self._rules = bytes([rule[column] for rule in rules])
        self.ripe = (PAUSE_STEPS, URGENT_STEPS, pause)[column]
        self.urgent = urgent
        self._search = search
        self.held: list[Heard] = []  # with no pause between them, the last first

    def behind(self, tail: int, age: int) -> int:
        """What the best unfinished sentence costs above that token; or with none, if it leads."""
        search = self._search
        unfinished = search.cheapest_older(age)
        own = search.get(tail, COST) if tail else search.get(SearchState.best, 0) + _CLOSE + 1
        return search.get(unfinished, COST) - own if unfinished else _HOPELESS

    def hold(self, heard: "list[Heard]", behind: int) -> None:
        self.held, self.age = heard, self.ripe - 1
        self.overtaken = 0  # the age at which it was
        self._bar = min(behind, 0) + _OVERTAKING  # the verifier has weighed what it lagged by then

    def waits(self, tail: int, can_go_on: int, reasons: int) -> bool:
        """For each step. `reasons` are those that the search does not know."""
        search = self._search
        self.age = age = self.age + 1
        own = tail if tail and search.work[tail + AGE] == age else 0
        behind = self.behind(own, age)
        went_on = tail != own and search.since_first(tail) > age
        if not self.overtaken and (went_on or behind < (self._bar if own else _OVERTAKING)):
            self.overtaken = age
        if behind < _HOPELESS and (can_go_on or (own and shorter_lead(search.at, own, _CLOSE))):
            reasons |= _MAY_GO_ON
        reasons |= _OVERTAKEN * (self.overtaken > 0)
        for limit in self._rules:
            if reasons & 1 and age < limit:
                return True
            reasons >>= 1
        return False
