"""Comparing, checking and drawing the machines of protocols."""

from pathlib import Path

import pytest

import nerode

EXAMPLES = Path(__file__).parents[2] / "examples"
OLD, NEW = (
    nerode.Machine.load(EXAMPLES / f"server-{age}.dot") for age in ("old", "new")
)


def test_compare_lists_every_difference() -> None:
    result = nerode.compare(OLD, NEW)
    assert [(each.kind, each.input) for each in result.changes] == [
        ("output", "pass"),
        ("target", "logout"),
    ]
    outputs = {row.word: row.outputs for row in result.differences}
    assert outputs["user pass logout data"] == ["E530", "OK"]
    assert "user pass logout data" in repr(result.differences)


def test_check_takes_one_property_or_many() -> None:
    needs_login = "logout (!pass)* data/OK"
    assert nerode.check(OLD, never=needs_login, within=OLD).holds
    result = nerode.check(NEW, never=[needs_login, "data/BYE"])
    assert [each.holds for each in result.properties] == [False, True]
    assert result.counterexample == "user pass logout data"
    assert result.properties[0].outputs == ["MORE", "OK", "BYE", "OK"]
    assert set(result) == {"holds", "counterexample", "undecided", "properties"}
    assert nerode.check("tomita7", within="tomita1").counterexample == "0"


def test_an_unknown_symbol_is_an_error() -> None:
    with pytest.raises(nerode.InputError, match="logot"):
        nerode.check(OLD, never="logot")


def test_loops_can_be_hidden() -> None:
    picture = nerode.convert(OLD, to="svg", hide_loops="E5*").text
    assert picture is not None and "hidden: " in picture and "/ E5" not in picture
