"""An acoustic model as the host keeps it: what goes into a table, and the units to build with."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harklet.table import table_format
from harklet.table.loader import Unusable, check_model
from harklet_host import resources
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_bytes, write_atomically
from harklet_host.model.container import OLDEST_VERSION, Section, pack, to_json, unpack
from harklet_host.model.migration import upgraded_info
from harklet_host.model.units import Units


@dataclass(frozen=True)
class Model:
    """`info` becomes a table's `.model`: "scorer", "step_ms", "senones" and so on.

    Its "hash" is worked out whenever the model is written, so it need not be given.
    """

    info: dict[str, Any]
    sections: list[Section]
    units: Units
    tuned_to: str = ""  # the fingerprint of a grammar, which stays on the host

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Read a model's file, or the shipped model of that name."""
        shipped = {file.stem: file for file in sorted(resources.models().glob("*.model"))}
        if not Path(path).is_file():
            if str(path) not in shipped:
                raise HarkletError(
                    f"there is no model {path}; give a model's file, or one of: "
                    + ", ".join(shipped)
                )
            path = shipped[str(path)]
        try:
            return cls._from_sections(unpack(read_bytes(path)), path)
        except Unusable as error:
            raise HarkletError(f"cannot use the model {path}: {error}") from error
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise HarkletError(f"cannot use the model {path}: damaged (its description)") from error

    @classmethod
    def _from_sections(cls, sections: list[Section], path: FilePath) -> "Model":
        info = _checked_info(sections)
        units = b"".join(content for tag, content in sections if tag == table_format.UNITS)
        if not units:
            raise HarkletError(f"{path} is a table, not a model; give it in place of the grammar")
        described = (table_format.MODEL, table_format.UNITS)
        rest = [section for section in sections if section[0] not in described]
        if info["hash"] != model_hash(info, rest):
            raise Unusable("damaged (its model)")
        fields = json.loads(units)
        own = _units_from_json(fields, info["senones"]), str(fields.get("tuned_to", ""))
        return cls(upgraded_info(info), rest, *own)

    def save(self, path: FilePath, *, overwrite: bool = True) -> None:
        units = _units_to_json(self.units, self.tuned_to)
        pieces = [
            (table_format.UNITS, units[at : at + table_format.MAX_SECTION])
            for at in range(0, len(units), table_format.MAX_SECTION)
        ]
        write_atomically(path, pack(self.table_sections() + pieces), overwrite=overwrite)

    @property
    def hash(self) -> str:
        """Names the model, by all of it that a board holds."""
        return model_hash(self.info, self.sections)

    @property
    def is_classic(self) -> bool:
        """Such a scorer knows only its own words, in any language, as they are written."""
        return self.units.lexicon is not None

    @property
    def size_bytes(self) -> int:
        """What it adds to a table."""
        return len(pack(self.table_sections()))

    def table_sections(self) -> list[Section]:
        return [(table_format.MODEL, to_json({**self.info, "hash": self.hash})), *self.sections]


def model_hash(info: dict[str, Any], sections: list[Section]) -> str:
    """It does not change with the format's version."""
    unhashed = {key: value for key, value in info.items() if key != "hash"}
    content = pack([(table_format.MODEL, to_json(unhashed)), *sections], OLDEST_VERSION)
    return hashlib.sha256(content).hexdigest()[:16]


def _checked_info(sections: list[Section]) -> dict[str, Any]:
    by_tag = defaultdict(list)
    for tag, content in sections:
        by_tag[tag].append(bytearray(content))
    if table_format.MODEL not in by_tag:
        raise Unusable("holds no model")
    info: dict[str, Any] = json.loads(by_tag[table_format.MODEL][0])
    check_model(by_tag, info["senones"])
    return info


def _units_to_json(units: Units, tuned_to: str) -> bytes:
    fields = {**vars(units), "first": units.first.tolist(), "second": units.second.tolist()}
    return to_json(fields | ({"tuned_to": tuned_to} if tuned_to else {}))


def _units_from_json(fields: dict[str, Any], senones: int) -> Units:
    phones = tuple(fields["phones"])

    def require(sound: object) -> None:
        if not sound:
            raise Unusable("damaged (its phones)")

    def by_context(rows: list[list[int]]) -> NDArray[np.uint16]:
        table = np.array(rows, np.uint16)
        require(table.shape == (len(phones), len(phones)) and table.max() < senones)
        return table

    def pronunciations(words: dict[str, list[list[str]]]) -> dict[str, list[tuple[str, ...]]]:
        require(isinstance(words, dict))
        require({phone for ways in words.values() for way in ways for phone in way} <= set(phones))
        return {word: [tuple(way) for way in ways] for word, ways in words.items()}

    require(all(isinstance(phone, str) for phone in phones))
    if (distances := fields.get("distances")) is not None:
        require(np.array(distances, np.float32).shape == (len(phones), len(phones)))
    return Units(
        phones,
        by_context(fields["first"]),
        by_context(fields["second"]),
        None if fields["lexicon"] is None else pronunciations(fields["lexicon"]),
        pronunciations(fields["learned"]),
        distances,
    )
