"""The figures of an evaluation, for people and for programs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.word_errors import (
    WordErrors,
    count_word_errors,
    is_in_n_best,
    words_of,
)

_NOTHING = "(nothing)"
_CONFUSIONS_SHOWN = 15
_N_BEST = 10


@dataclass(frozen=True)
class Summary:
    """Counts are of recordings. `commands` hold a command, and `others` must give none."""

    commands: int
    exact: int
    with_extra_slots: int
    missed: int
    others: int
    others_accepted: int
    false_accepts: int  # the commands heard in the others
    other_seconds: float
    transcribed: int
    word_errors: WordErrors
    truth_in_ten_best: int
    confusions: list[tuple[str, str, int]]  # said, heard, times; commonest first

    @property
    def accuracy(self) -> float | None:
        """Over all labelled recordings, with and without a command."""
        labelled = self.commands + self.others
        return (self.exact + self.others - self.others_accepted) / labelled if labelled else None

    def as_dict(self) -> dict[str, object]:
        rate = self.word_errors.rate if self.transcribed else None
        return {"accuracy": self.accuracy, "word_error_rate": rate, **asdict(self)}

    def lines(self) -> Iterator[str]:
        for name, figure in self._figures():
            yield f"{name:<26}{figure}"
        if self.confusions:
            yield "Confusions"
        for said, heard, times in self.confusions[:_CONFUSIONS_SHOWN]:
            yield f"{times:>6}  {said} -> {heard}"
        if len(self.confusions) > _CONFUSIONS_SHOWN:
            yield f"        and {len(self.confusions) - _CONFUSIONS_SHOWN} more kinds"

    def _figures(self) -> Iterator[tuple[str, str]]:
        if self.commands and self.others:
            right = self.exact + self.others - self.others_accepted
            yield "Accuracy", share(right, self.commands + self.others)
        if self.commands:
            yield "Commands exactly right", share(self.exact, self.commands)
            yield "  forgiving extra slots", share(self.with_extra_slots, self.commands)
            yield "  missed", share(self.missed, self.commands)
        if self.others:
            yield (
                "False accepts",
                (
                    f"{share(self.others_accepted, self.others)}; "
                    f"{self.false_accepts} commands in {duration(self.other_seconds)}"
                ),
            )
        if self.transcribed:
            yield "Word error", str(self.word_errors)
            yield "Truth in the ten best", share(self.truth_in_ten_best, self.transcribed)


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} % ({part} of {whole})"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 60 else f"{seconds / 60:.1f} minutes"


def summarize(outcomes: Sequence[Outcome]) -> Summary:
    commands = [outcome for outcome in outcomes if outcome.entry.intent]
    others = [o for o in outcomes if o.entry.labelled and not o.entry.intent]
    transcribed = [
        (words_of(outcome.entry.text), outcome)
        for outcome in outcomes
        if outcome.entry.text is not None and (outcome.entry.intent or not outcome.entry.labelled)
    ]
    confusions = Counter(pair for outcome in commands + others for pair in _confusions(outcome))
    return Summary(
        commands=len(commands),
        exact=sum(outcome.is_right() for outcome in commands),
        with_extra_slots=sum(outcome.is_right(extra_slots=True) for outcome in commands),
        missed=sum(not outcome.answers(outcome.commands) for outcome in commands),
        others=len(others),
        others_accepted=sum(bool(outcome.commands) for outcome in others),
        false_accepts=sum(len(outcome.commands) for outcome in others),
        other_seconds=sum(outcome.seconds for outcome in others),
        transcribed=len(transcribed),
        word_errors=count_word_errors(
            (said, [word for command in outcome.commands for word in words_of(command.text)])
            for said, outcome in transcribed
        ),
        truth_in_ten_best=sum(is_in_n_best(said, _n_best_lists(o)) for said, o in transcribed),
        confusions=[(*pair, times) for pair, times in confusions.most_common()],
    )


def mistakes(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """A line for each recording that went wrong."""
    for outcome in outcomes:
        entry = outcome.entry
        heard = " / ".join(command.text for command in outcome.commands)
        if entry.labelled:
            faults = [f"{said} -> {got}" for said, got in _confusions(outcome)]
        else:
            faults = [f'said "{entry.text}"'] * (words_of(entry.text or "") != words_of(heard))
        refused = [f'refused "{c.text}" at {c.confidence:.2f}' for c in outcome.rejected]
        if faults:
            yield f"{entry.audio}: " + "; ".join(
                [*faults, *[f'heard "{heard}"'] * bool(heard), *refused]
            )


def unchecked_slots(outcomes: Sequence[Outcome]) -> str | None:
    """A misspelled "slots" would otherwise make every value count as right."""
    unchecked = [
        outcome.entry.where
        for outcome in outcomes
        if outcome.entry.intent
        and outcome.entry.slots is None
        and any(command.slots for command in outcome.commands)
    ]
    if not unchecked:
        return None
    more = f", and {len(unchecked) - 1} more" * (len(unchecked) > 1)
    return f'{unchecked[0]}{more}: there is no "slots", so the slots heard were not compared'


def _n_best_lists(outcome: Outcome) -> list[list[list[str]]]:
    return [
        [words_of(hypothesis.text) for hypothesis in [command, *command.alternatives][:_N_BEST]]
        for command in outcome.commands
    ]


def _confusions(outcome: Outcome) -> Iterator[tuple[str, str]]:
    heard = outcome.answers(outcome.commands)
    if [command.intent for command in heard] == [outcome.entry.intent]:
        for name, wanted, value in outcome.wrong_slots(heard[0]):
            yield f"{name}: {wanted or _NOTHING}", value or _NOTHING
    elif not outcome.is_right():
        yield outcome.entry.intent or _NOTHING, " + ".join(c.intent for c in heard) or _NOTHING
