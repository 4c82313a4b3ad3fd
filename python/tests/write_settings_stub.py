"""Prints `nerode/_settings.pyi`, the types of each function's keywords.

Run it with the package installed, whenever a setting changes. A test compares the two.
"""

from nerode._schema import SETTINGS, Setting

HEAD = '''"""Each function's keywords, as `write_settings_stub.py` prints them."""

# fmt: off
# ruff: noqa: E501
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

from ._external import MakeModule
from ._inputs import Source
from ._progress import Progress

class General(TypedDict, total=False):
    progress: Progress
    threads: int | None'''
TYPES = {
    "switch": "bool",
    "count": "int",
    "number": "float",
    "text": "str",
    "path": "str | PathLike[str]",
    "range": "int | tuple[int, int] | range | str",
    "symbols": "str | Iterable[Any] | PathLike[str]",
    "input": "Source",
}
OTHER_FORMS = {"probe": "Mapping[Any, Any]", "shard": "tuple[int, int]", "at": "str"}


def annotation(command: str, setting: Setting) -> str:
    choices = ", ".join(f'"{choice}"' for choice in setting.choices)
    item = TYPES.get(setting.form, f"Literal[{choices}]")
    forms = [item, f"Iterable[{item}]"] if setting.is_list else [item]
    if setting.key in OTHER_FORMS:
        forms.append(OTHER_FORMS[setting.key])
    if (command, setting.key) == ("train", "arch"):
        forms.append("MakeModule")
    return " | ".join([*forms, "None"])


def main() -> None:
    print(HEAD)
    for command, settings in SETTINGS.items():
        print(f"\nclass {command.title()}(General, total=False):")
        for setting in settings:
            print(f"    {setting.keyword}: {annotation(command, setting)}")


if __name__ == "__main__":
    main()
