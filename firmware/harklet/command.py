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
        names = ("intent", "slots", "text", "confidence", "start", "end", "days")
        return {name: getattr(self, name) for name in names[: 7 if self.days else 6]}

    def __repr__(self) -> str:
        return f"<Command {self.intent} {self.slots} {self.confidence}>"
