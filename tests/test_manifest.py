import json
import os
from dataclasses import replace

import pytest

from harklet_host.errors import HarkletError
from harklet_host.evaluation import manifest
from harklet_host.files import write_atomically

ROWS = [
    {"audio": "takes/a.wav", "intent": "order", "slots": {"drink": "café"}, "speaker": 7},
    {"audio": "b.wav", "intent": None},
    {"audio": "c.wav", "text": "one\u2028two"},
]
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)


def read(folder, content):
    (folder / "manifest.jsonl").write_bytes(content)
    return [replace(entry, where="") for entry in manifest.read(folder)]


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        LINES.replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        ("\n# takes\n" + LINES.replace("\n", ", \n\n") + "\n\n").encode(),
        LINES.replace("takes/", "takes\\\\").replace('"audio"', '"Audio"').encode(),
        LINES.replace(": 7", ": 7.0").encode(),
        json.dumps(ROWS, indent=2).encode(),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == [
        manifest.Entry(tmp_path / "takes/a.wav", None, "7", "order", {"drink": "café"}, True),
        manifest.Entry(tmp_path / "b.wav", labelled=True),
        manifest.Entry(tmp_path / "c.wav", text="one\u2028two"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "lists no recordings"),
        (b"audio,text\na.wav,on", ":1: expected a JSON object"),
        (b'{"audio": "a.wav"}\n\n{"audio": a.wav}', ":3:11: this is not JSON"),
        (b'{"audio": "a.wav"}\n{"file": "a.wav"}', ':2: there is no "audio"'),
        (b'{"audio": "a.wav", "slots": []}', '"slots" should be'),
        (b'{"audio": "my\\takes.wav"}', "lone backslash"),
        (LINES.replace("\u2028", " ").encode("cp1252"), ":1: this is not UTF-8"),
    ],
)
def test_a_bad_line_is_named(tmp_path, content, message):
    with pytest.raises(HarkletError, match=message):
        read(tmp_path, content)


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    write_atomically(tmp_path / "a", b"old")
    with pytest.raises(HarkletError, match="already exists"):
        write_atomically(tmp_path / "a", b"new", overwrite=False)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "a", b"new")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"old")]
