"""The checksummed file of typed sections that holds a table or a model."""

import io
import json
import struct
from binascii import crc32
from collections.abc import Sequence

from harklet.table import table_format
from harklet.table.loader import read_directory, read_section
from harklet_host.errors import HarkletError

Section = tuple[bytes, bytes]  # tag, content

OLDEST_VERSION = 5  # that the host reads. A board reads only the newest


def to_json(value: object) -> bytes:
    """The same value gives the same bytes, and few of them."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()


def pack(sections: Sequence[Section], version: int = table_format.VERSION) -> bytes:
    if len(sections) > table_format.MAX_SECTIONS:
        raise HarkletError(
            f"a table holds at most {table_format.MAX_SECTIONS} sections; use fewer words"
        )
    directory = b""
    offset = table_format.HEADER_BYTES + len(sections) * table_format.ENTRY_BYTES
    for tag, content in sections:
        if not 0 < len(content) <= table_format.MAX_SECTION:
            raise ValueError(f"section {tag!r} has {len(content)} bytes")
        directory += struct.pack(table_format.ENTRY, tag, offset, len(content), crc32(content))
        offset += len(content)
    header = struct.pack(
        table_format.HEADER,
        table_format.MAGIC,
        version,
        len(sections),
        crc32(directory),
    )
    return b"".join([header, directory, *(content for _, content in sections)])


def unpack(data: bytes) -> list[Section]:
    """Raises the firmware's `loader.Unusable`."""
    file = io.BytesIO(data)
    return [
        (entry[0], bytes(read_section(file, entry)))
        for entry in read_directory(file, OLDEST_VERSION)
    ]
