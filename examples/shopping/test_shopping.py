from pathlib import Path

from harklet_host.testing import run_on_board

HERE = Path(__file__).parent


def test_items_are_added_even_in_words_that_the_text_never_joined():
    said = ["add_olive_oil", "put_frozen_strawberries", "read_the_list"]
    run = run_on_board(
        HERE / "main.py", [HERE / "shopping.gram"], [HERE / f"{name}.flac" for name in said]
    )
    assert run.printed == ["The list: a bottle of olive oil, frozen strawberries"]
