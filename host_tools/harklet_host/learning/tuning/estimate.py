"""How well each intent and slot will be heard, estimated from spliced sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from harklet_host.compiler.grammar.problems import printable
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import summarize
from harklet_host.learning.tuning.trials import Trials, outcomes

PLACES = "near", "across a room"
_FEWEST, _OF_AN_INTENT, _MOST = 300, 24, 1200  # sentences in each place
_SHOWN = 12  # confusions


@dataclass
class Tally:
    """How many sentences were tried, and how many were right, in each place."""

    tried: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)

    def add(self, place: str, right: int, tried: int = 1) -> None:
        self.tried[place] += tried
        self.right[place] += right

    def percent(self, place: str) -> float:
        return 100 * self.right[place] / max(self.tried[place], 1)


@dataclass(frozen=True)
class Estimate:
    """For dictation alone, `overall` counts words."""

    overall: Tally
    intents: dict[str, Tally]
    slots: dict[str, Tally]
    confusions: list[tuple[str, str, int]]  # said, heard, times; commonest first

    def rows(self) -> list[tuple[str, Tally]]:
        whole = "All sentences" if self.intents else "Words"
        slots = [(f"  {{{name}}}", tally) for name, tally in self.slots.items()]
        return [(whole, self.overall), *((f"  {n}", t) for n, t in self.intents.items()), *slots]

    def as_dict(self) -> dict[str, object]:
        def shares(tally: Tally) -> dict[str, object]:
            return {p: {"right": tally.right[p], "tried": tally.tried[p]} for p in PLACES}

        return {
            "estimate": True,
            "overall": shares(self.overall),
            "intents": {name: shares(tally) for name, tally in self.intents.items()},
            "slots": {name: shares(tally) for name, tally in self.slots.items()},
            "confusions": self.confusions,
        }

    def lines(self, before: "Estimate | None" = None) -> Iterator[str]:
        yield "An estimate, from sentences spliced of voices that tuning never hears. Right, in %:"
        earlier = dict(before.rows()) if before else {}
        width = max(len(name) for name, _ in self.rows()) + 2
        yield " " * width + "".join(f"{place:>16}" for place in PLACES) + f"{'tried':>8}"
        for name, tally in self.rows():
            cells = (
                (f"{earlier[name].percent(place):.0f} -> " if name in earlier else "")
                + f"{tally.percent(place):3.0f}"
                for place in PLACES
            )
            figures = "".join(f"{cell:>16}" for cell in cells)
            yield f"{printable(name):<{width}}{figures}{tally.tried.total():>8}"
        if self.confusions:
            yield "Confusions"
        for said, heard, times in self.confusions[:_SHOWN]:
            yield printable(f"{times:>6}  {said} -> {heard}")


def estimate(
    table: bytes, trials: Trials, intents: int, effort: float = 1, sensitivity: float = 0.5
) -> Estimate:
    """`effort` is the share of the usual number of sentences."""
    count = max(round(effort * min(max(_FEWEST, _OF_AN_INTENT * intents), _MOST)), 10)
    overall, by_intent, by_slot = Tally(), dict[str, Tally](), dict[str, Tally]()
    everywhere: list[Outcome] = []
    for far, place in enumerate(PLACES):
        heard = outcomes(table, trials.commands(count, bool(far)), sensitivity)
        everywhere += heard
        errors = summarize(heard).word_errors
        if errors.words:
            overall.add(place, max(round(errors.words * (1 - errors.rate)), 0), errors.words)
        for outcome in heard:
            if (intent := outcome.entry.intent) is None:
                continue
            overall.add(place, outcome.is_right())
            by_intent.setdefault(intent, Tally()).add(place, outcome.is_right())
            answers = [c for c in outcome.answers(outcome.commands) if c.intent == intent]
            wrong = {name for answer in answers for name, *_ in outcome.wrong_slots(answer)}
            for name in outcome.entry.slots or ():
                by_slot.setdefault(name, Tally()).add(place, bool(answers) and name not in wrong)
    by_slot = dict(sorted(by_slot.items()))
    return Estimate(overall, by_intent, by_slot, summarize(everywhere).confusions)
