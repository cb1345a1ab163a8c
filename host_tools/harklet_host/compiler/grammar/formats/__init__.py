"""Reads other products' files. A reader, and its libraries, are imported only for its files."""

import importlib
import re
from pathlib import Path

from harklet_host.compiler.grammar.problems import Place, Problems, Source
from harklet_host.compiler.grammar.syntax import Module

# The first that matches is the file's reader.
_SIGNS = {
    "yaml_files": r"""^[ \t]*["']?(?:intents|context)["']?[ \t]*:[ \t]*(?:$|#|\{)|\A\s*\{\s*\"""",
    "vosk": r"""\A\s*\[\s*(["']).*?\1\s*(?:,|\]\s*\Z)""",
    "rhasspy": r"\A(?:[ \t]*(?:[#;].*)?\n)*[ \t]*\[[^][|\n]+\][ \t]*(?:[#;].*)?$",
    "keywords": r"^[^/\n]*/[ \t]*[-+.\deE]{1,30}[ \t]*/[ \t]*(?:#.*)?$",
}
_SUFFIXES = {".yaml": "yaml_files", ".yml": "yaml_files", ".json": "vosk", ".ini": "rhasspy"}


def _reader_of(source: Source) -> str | None:
    for reader, sign in _SIGNS.items():
        if re.search(sign, source.text, re.M):
            return reader
    return _SUFFIXES.get(Path(source.name).suffix.lower())


def read(source: Source, problems: Problems) -> Module | None:
    """None for a file of Harklet's own."""
    if not (reader := _reader_of(source)):
        return None
    from harklet_host.compiler.grammar.formats.assembly import Assembly

    assembly = Assembly(source, problems)
    try:
        importlib.import_module(f".{reader}", __name__).read(assembly)
        return assembly.finish()
    except RecursionError:
        problems.refuse(Place(source, 0), "the file's brackets or rules are nested too deeply")
