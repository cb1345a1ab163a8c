"""Saving a figure in the format that its file's name asks for."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, check_writable, write_atomically

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def _format_of(path: FilePath) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise HarkletError(f"cannot draw {path}; end its name in .png, .svg or .pdf")
    return kind


def check_output(path: FilePath) -> None:
    """Before the work begins."""
    _format_of(path)
    check_writable(path)


def save(figure: Figure, path: FilePath) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=_format_of(path))
    write_atomically(path, content.getvalue())
