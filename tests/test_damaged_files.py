"""Tables and models whose JSON is wrong, although every checksum is right."""

import json

import pytest

from harklet.table import table_format
from harklet_host import api, audio, resources
from harklet_host.errors import HarkletError
from harklet_host.model.container import pack, to_json, unpack

LAMP = resources.examples() / "lamp"
WRONG = (None, "x", -1, 1.5, 10**12, [], {}, [[]])


def mutations(value):
    """The value with one part missing or wrong. Of a list, only the ends are changed."""
    yield from WRONG
    if isinstance(value, dict):
        for key in value:
            yield {other: item for other, item in value.items() if other != key}
            yield from (value | {key: item} for item in mutations(value[key]))
    elif isinstance(value, list) and value:
        yield value[:-1]
        for at in {0, len(value) - 1}:
            yield from ([*value[:at], item, *value[at + 1 :]] for item in mutations(value[at]))


def damaged(content, tag):
    sections = unpack(content)
    whole = b"".join(part for own, part in sections if own == tag)
    at = [own for own, _ in sections].index(tag)
    rest = [section for section in sections[at:] if section[0] != tag]
    for text in (whole[:-1], b"\xff", b"[" * 9000, *map(to_json, mutations(json.loads(whole)))):
        yield pack([*sections[:at], (tag, text), *rest])


def count_refusals(use, contents):
    """Each must work, or be refused in one line."""
    refused = 0
    for content in contents:
        try:
            use(content)
        except HarkletError as error:
            assert "\n" not in str(error)
            refused += 1
    return refused


@pytest.fixture(scope="module")
def table():
    return api.build(LAMP / "lamp.gram")


@pytest.fixture(scope="module")
def hear():
    samples = audio.read(LAMP / "dim_the_lamp.flac")
    return lambda content: [command.as_dict() for command in api.recognize(content, samples)]


@pytest.mark.parametrize("tag", [table_format.MODEL, table_format.GRAMMAR])
def test_a_tables_description(table, hear, tag):
    assert count_refusals(hear, damaged(table, tag)) > 50


@pytest.mark.parametrize(
    "label",
    [
        b"[",
        b"\xff",
        b'["a",[[3,"b"]]]',
        b"[99,[],0]",
        b"[null,1]",
        b"\xff\0\0\0\0",
        b"\xff\1\0\xff\xff",
    ],
)
def test_a_tables_labels(cli, table, tmp_path, label):
    sections = [each for each in unpack(table) if each[0] != table_format.LABELS]
    offsets = (400, *range(804, 804 + 401 * len(label), len(label)))
    labels = b"".join(offset.to_bytes(2, "little") for offset in offsets) + label * 400
    (tmp_path / "a.hark").write_bytes(pack([*sections, (table_format.LABELS, labels)]))
    for command in (["check"], ["recognize", LAMP / "dim_the_lamp.flac"]):
        result = cli(command[0], tmp_path / "a.hark", *command[1:])
        assert result.exit_code == 1
        assert "damaged" in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("tag", [table_format.MODEL, table_format.UNITS])
def test_a_models_description(tmp_path, tag):
    (tmp_path / "a.gram").write_text("zebra on")

    def build(content):
        (tmp_path / "a.model").write_bytes(content)
        api.build(tmp_path / "a.gram", model=tmp_path / "a.model")

    model = (resources.models() / "small.model").read_bytes()
    assert count_refusals(build, damaged(model, tag)) > 50
