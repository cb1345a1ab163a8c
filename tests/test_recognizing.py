"""`recognize`, `evaluate` and the Python API, on the examples' synthetic clips."""

import json

import numpy as np
import pytest
import soundfile

import harklet_host
from harklet_host import audio, resources
from harklet_host.cli.live_line import LiveLine

LAMP = resources.examples() / "lamp"
ON, DIM, OTHER = (LAMP / f"{n}.flac" for n in ("turn_on_the_lamp", "dim_the_lamp", "unrelated"))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "lamp.hark"
    path.write_bytes(harklet_host.build(LAMP / "lamp.gram"))
    return path


def test_json_lines_are_the_only_output(cli, table):
    result = cli("recognize", table, DIM, OTHER, "--json")
    line = json.loads(result.stdout)
    assert list(line) == ["file", "intent", "slots", "text", "confidence", "start", "end"]
    assert (line["file"], line["intent"], line["slots"]) == (str(DIM), "dim", {"level": 75})
    assert (result.exit_code, result.stderr) == (0, f"{OTHER}: no command\n")


def test_a_bad_file_fails_the_run_but_not_the_other_files(cli, table, tmp_path):
    audio.write(tmp_path / "dead.wav", np.zeros(8000, np.int16))
    result = cli("recognize", table, LAMP / "lamp.gram", tmp_path / "dead.wav", ON)
    assert result.exit_code == 1
    assert 'switch state="on"' in result.stdout
    bad, dead = result.stderr.splitlines()
    assert "lamp.gram as audio" in bad
    assert "L/R pin" in dead


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [("a.wav", "ULAW", 8000), ("a.wav", "FLOAT", 48000), ("a.mp3", "MPEG_LAYER_III", 44100)],
)
def test_other_formats_give_the_same_command(table, tmp_path, name, subtype, rate):
    left = audio.read(DIM, rate) / 32768
    soundfile.write(tmp_path / name, np.column_stack([left, 0 * left]), rate, subtype)
    assert [c.slots for c in harklet_host.recognize(table, tmp_path / name)] == [{"level": 75}]


def test_the_api_takes_samples_and_refuses_other_arrays(table):
    samples = np.frombuffer(audio.read(ON).repeat(2).tobytes(), np.int16)[::2]
    (command,) = harklet_host.recognize(table.read_bytes(), samples)
    assert (command.intent, command.text) == ("switch", "turn on the lamp")
    assert len(harklet_host.recognize(bytearray(table.read_bytes()), samples)) == 1
    for bad in (samples / 32768, samples.tolist(), samples.tobytes()):
        with pytest.raises(harklet_host.HarkletError, match="array of int16"):
            harklet_host.recognize(table, bad)
    with pytest.raises(harklet_host.HarkletError, match="rate"):
        harklet_host.recognize(table, samples, rate=44100)


def test_a_terminal_is_shown_how_far_it_has_come(cli, table, monkeypatch):
    shown = []
    monkeypatch.setattr(LiveLine, "show", lambda line, text: shown.append(text))
    cli("recognize", table, DIM)
    assert (shown[0], shown[-1]) == ("2 s heard", "")


def test_evaluate_counts_lists_and_plots(cli, table, tmp_path):
    rows = [
        {"audio": str(ON), "intent": "switch", "slots": {"state": "on"}},
        {"audio": str(DIM), "intent": "dim", "slots": {"level": 70}},
        {"audio": str(OTHER), "intent": None},
    ]
    (tmp_path / "manifest.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = cli("evaluate", table, tmp_path, "--errors", "--plot", tmp_path / "plot.png")
    assert "66.7 % (2 of 3)" in result.stdout
    assert "0 commands in 2 s" in result.stdout and '"slots"' not in result.stderr
    assert f"{DIM}: level: 70 -> 75" in result.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")

    hiss = np.random.default_rng(0).normal(0, 99, 16000).astype(np.int16)
    audio.write(tmp_path / "hiss.wav", hiss)
    drowned = ("--noise", tmp_path / "hiss.wav", "--snr", -30, "--json")
    assert json.loads(cli("evaluate", table, tmp_path, *drowned).stdout)["missed"] == 2


def test_evaluate_says_when_it_has_no_slots_to_compare(cli, table, tmp_path):
    row = {"audio": str(DIM), "intent": "dim", "slot": {"level": 70}}
    (tmp_path / "manifest.jsonl").write_text(json.dumps(row))
    assert 'manifest.jsonl:1: there is no "slots"' in cli("evaluate", table, tmp_path).stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [({"audio": "a.wav", "text": "on"}, ":1: there is no file"), ({"audio": "a"}, 'no "intent"')],
)
def test_evaluate_refuses_what_it_cannot_score(cli, table, tmp_path, row, message):
    (tmp_path / "manifest.jsonl").write_text(json.dumps(row))
    result = cli("evaluate", table, tmp_path)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_pause_is_set_from_the_command_line(cli, tmp_path):
    said = audio.read(ON)
    audio.write(tmp_path / "a.wav", np.concatenate([said, np.zeros(24000, np.int16), said]))
    (tmp_path / "a.gram").write_text("public <on> = turn on the lamp [turn on the lamp];")

    def commands(*options):
        return cli("recognize", tmp_path / "a.gram", tmp_path / "a.wav", *options).stdout.count(
            "\n"
        )

    assert (commands(), commands("--pause", 3000)) == (2, 1)
