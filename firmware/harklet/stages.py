"""Makes the stages of a `Stream`. A host tool subclasses it to put its own in place of some."""

from .decision.decider import Decider
from .frontend import FrontEnd
from .gate import Gate
from .portable import const, set_up
from .search.viterbi import Search
from .table import Table, TableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

STEP_MS = const(30)


class Stages:
    """Each is called to make its stage. A class costs a board less heap than a method would."""

    front_end: "Callable[..., FrontEnd]" = FrontEnd
    gate: "Callable[..., Gate]" = Gate
    search: "Callable[..., Search]" = Search
    decider: "Callable[..., Decider]" = Decider

    @set_up
    def scorer(self, table: Table, features_at: int) -> "Any":
        """Only the code of the table's own scorer is loaded."""
        kind = table.model.get("step_ms") == STEP_MS and table.model.get("scorer")
        if kind == "network":
            from .scorers.network import Scorer as Network

            return Network(table, features_at)
        if kind == "classic":
            from .scorers.classic import Scorer as Classic

            return Classic(table, features_at)
        raise TableError("its scorer is not one that this firmware has")
