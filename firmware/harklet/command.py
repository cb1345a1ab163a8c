"""What the recogniser gives to the user's program."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Command:
    """Times are in seconds from the first sample, less `days` whole days.

    Confidences are chances of being right.
    """

    days = 0

    labels: "list[Any]"  # as `meaning.read` took them
    reason = ""  # why it was rejected
    refused: "str | int" = ""  # the words that the grammar lacks, where they were heard
    log_odds = 0  # the verifier's, in 1/16 nat

    def __init__(
        self, intent: str, slots: "dict[str, Any]", text: str, start: float, end: float
    ) -> None:
        self.intent = intent
        self.slots = slots
        self.text = text
        self.start = start
        self.end = end
        self.confidence = 0.0
        self.slot_confidence: dict[str, float] = {}
        self.words: list[tuple[str, float, float, float]] = []  # text, start, end, confidence
        self.alternatives: list[Command] = []  # other meanings that it may have had, best first
        self.evidence: tuple[int, ...] = ()  # the measures behind the confidence: see decision/

    def as_dict(self) -> "dict[str, Any]":
        """The fields of a JSON line."""
        names = ("intent", "slots", "text", "confidence", "start", "end", "days", "reason")
        return {n: getattr(self, n) for n in names if n in names[:6] or getattr(self, n)}

    def __repr__(self) -> str:
        return f"<Command {self.intent} {self.slots} {self.confidence}>"
