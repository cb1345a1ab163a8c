"""Saving a figure in the format that its file's name asks for."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, write_atomically

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def format_of(path: FilePath) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise HarkletError(f"cannot draw {path}; end its name in .png, .svg or .pdf")
    return kind


def save(figure: Figure, path: FilePath) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=format_of(path))
    write_atomically(path, content.getvalue())
