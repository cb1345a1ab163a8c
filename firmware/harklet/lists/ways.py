"""The ways to say a list's names, kept as bytes until all are known, since memory is short."""

from ..portable import const
from .cells import allocate_low

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PHONES_END = const(b"\xff")
_BETWEEN = const(b"\xfe")
_BATCH_BYTES = const(512)


class Ways:
    """A way is its phones, PHONES_END, its cost, and the number of its name."""

    def __init__(self) -> None:
        self._batches: list[bytearray] = []
        self._used = _BATCH_BYTES
        self.count = self.phones = self.gaps = 0  # the phones include the gaps

    def add(self, phones: bytes, cost: int, name: int) -> None:
        way = _BETWEEN + phones + PHONES_END + bytes((cost, name))
        if self._used + len(way) > _BATCH_BYTES:
            self._batches.append(allocate_low(_BATCH_BYTES))
            self._used = 0
        self._batches[-1][self._used : self._used + len(way)] = way
        self._used += len(way)
        self.count += 1
        self.phones += len(phones)
        self.gaps += phones.count(b"\0")

    def starting_with(self, phone: int) -> "Iterator[bytes]":
        start = _BETWEEN + bytes((phone,))
        for batch in self._batches:
            end = 0
            while (at := batch.find(start, end)) >= 0:
                end = batch.find(PHONES_END, at) + 3
                yield bytes(batch[at + 1 : end])
