"""Trains a shipped model from its recipe: corpora, labels, network, codebook, calibration."""

import zlib

TEST_SPEAKERS = frozenset({"61", "121", "237", "908", "1089", "1284", "4446", "7021"})


def held_out(speaker: str) -> bool:
    """Whether the shipped models never hear a speaker: one in twenty, and the test speakers."""
    return speaker in TEST_SPEAKERS or (speaker != "" and zlib.crc32(speaker.encode()) % 20 == 0)
