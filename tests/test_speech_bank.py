"""Finding corpora, downloading the default ones from a server on loopback, and keeping the bank."""

import hashlib
import http.server
import io
import shutil
import tarfile
import threading

import numpy as np
import pytest

from harklet_host import audio
from harklet_host.errors import HarkletError
from harklet_host.learning import bank_cache
from harklet_host.learning.bank import download
from harklet_host.learning.bank.discovery import discover

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def publisher(tiny_corpora, monkeypatch):
    """It breaks off after `cut` bytes of a reply, and notes from where each was asked for."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(tiny_corpora / "LibriSpeech", "LibriSpeech")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.starts.append(start := int(self.headers["Range"][len("bytes=") : -1]))
            body = server.content[start * server.ranges :]
            self.send_response(206 if server.ranges else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: server.cut])

        def log_message(self, *arguments):
            pass

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.content, server.cut, server.starts, server.ranges = packed.getvalue(), None, [], True
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    listed = download.Archive("a.tgz", len(server.content), hashlib.md5(server.content).hexdigest())
    monkeypatch.setattr(download, "ARCHIVES", [listed])
    monkeypatch.setattr(download, "PUBLISHER", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def bank(agree=lambda question: True):
    return bank_cache.speech_bank(None, agree, lambda line: None)


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_goes_on_where_it_broke_and_is_made_once(publisher, empty_cache, ranges):
    publisher.cut, publisher.ranges = 300_000, ranges
    with pytest.raises(HarkletError, match=r"Check the network.*--corpora FOLDER"):
        bank()
    publisher.cut = None
    made = bank()
    assert publisher.starts[0] == 0 and 200_000 < publisher.starts[1] <= 300_000
    assert made.taught.hours > 2 * made.unheard.hours > 0
    assert bank(agree=None).name == made.name and len(publisher.starts) == 2
    assert not list(empty_cache.rglob("*.flac"))


def test_nothing_is_downloaded_unasked(publisher, cli, tmp_path):
    (tmp_path / "a.gram").write_text("public <a> = open the gate;")
    result = cli("tune", tmp_path / "a.gram")
    assert result.exit_code == 1 and not publisher.starts
    assert " MB " in result.stderr and "--yes" in result.stderr and "--corpora" in result.stderr


def test_a_download_with_another_checksum_is_not_used(publisher, empty_cache):
    publisher.content = publisher.content[:-1] + b"?"
    with pytest.raises(HarkletError, match="checksum"):
        bank()
    assert not list(empty_cache.rglob("*.tgz")) and not list(empty_cache.rglob("*.flac"))


def test_corpora_are_found_at_any_depth_once_and_only_in_english(tiny_corpora, tmp_path):
    root = tmp_path / "all"
    shutil.copytree(tiny_corpora, root / "deep/er")
    shutil.copytree(tiny_corpora, root / "a copy")
    (root / "loop").symlink_to(root)
    for language, text in ("en", "Open the door"), ("de", "Öffne bitte sofort das Fenster"):
        (root / language / "clips").mkdir(parents=True)
        (root / language / "clips/a.mp3").touch()
        (root / language / "validated.tsv").write_text(
            f"client_id\tpath\tsentence\nx\ta.mp3\t{text}"
        )
    (root / "broken").mkdir()
    (root / "broken/validated.tsv").write_text("a\tb\n1\t2")
    (root / "noise").mkdir()
    (root / "noise/rain.wav").touch()
    told = []
    found = discover(root, told.append)
    assert len(found.speech) == len(list(tiny_corpora.rglob("*.flac"))) + 1
    assert found.noises == [root / "noise/rain.wav"]
    assert len(told) == 1 and "broken" in told[0]


def test_a_bank_has_no_test_speaker_and_outlives_a_damaged_file(
    tiny_corpora, tmp_path, monkeypatch
):
    root = shutil.copytree(tiny_corpora, tmp_path / "corpora")
    plain = bank_cache.kept_bank(root, print)
    (folder := root / "61").mkdir()
    (folder / "61-1.trans.txt").write_text("61-1-0 HELLO")
    shutil.copy(next(root.rglob("*.flac")), folder / "61-1-0.flac")
    monkeypatch.setenv("HARKLET_CORPORA", str(root))
    assert bank_cache.kept_bank(None, print).name == plain.name

    next(root.rglob("1-1-0.flac")).write_bytes(b"no sound")
    (root / "noise").mkdir()
    audio.write(root / "noise/hiss.wav", np.random.default_rng(0).integers(-99, 99, 9000, np.int16))
    other = bank_cache.kept_bank(None, print)
    assert other.name != plain.name and len(other.surroundings.noises) == 1


def test_a_folder_without_speech_gets_a_message(tmp_path):
    with pytest.raises(HarkletError, match="found 0 English recordings"):
        bank_cache.kept_bank(tmp_path, print)
    with pytest.raises(HarkletError, match="no folder"):
        bank_cache.kept_bank(tmp_path / "absent", print)
