"""Results and tables of them, which show themselves in a terminal and a notebook."""

from __future__ import annotations

import base64
import gc
import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import _native
from ._errors import Error

_MOST_ROWS = 40
_MOST_CHARACTERS = 80


class _Pictured:
    """Something with a picture, which is drawn when it is first shown."""

    _draw: Callable[[], str | None] | None = None
    _picture: str | None = None

    def picture(self) -> str | None:
        """The drawing or plot that goes with this, as SVG, if there is one."""
        if self._draw is not None:
            self._picture = self._draw()
            self._draw = None
        return self._picture

    def _svg_if_drawable(self) -> str | None:
        try:
            return self.picture()
        except Error:
            return None

    def _image(self) -> str:
        # As an image, since notebooks and the sites that show them strip inline SVG.
        svg = self._svg_if_drawable()
        if svg is None:
            return ""
        data = base64.b64encode(svg.encode()).decode()
        return f'<img src="data:image/svg+xml;base64,{data}" style="max-width:100%">'

    def __getstate__(self) -> dict[str, Any]:
        return {"_picture": self._svg_if_drawable()}


class Result(_Pictured, dict[str, Any]):
    """A command's JSON fields, as attributes and as a dict. Objects replace paths."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            fields = ", ".join(self)
            raise AttributeError(f"no field {name}; there are {fields}") from None

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        fields = (f"{key}={_brief(value)}" for key, value in self.items())
        return f"{type(self).__name__}({', '.join(fields)})"

    def _repr_html_(self) -> str:
        shown = {key: value for key, value in self.items() if not _is_blank(value)}
        rows = "".join(
            _row(f"<th>{html.escape(key)}</th>", [value])
            for key, value in shown.items()
        )
        return f"{self._image()}<table>{rows}</table>"


_Row = TypeVar("_Row", bound=Result)


class Table(_Pictured, list[_Row]):
    """A list of results. `pandas.DataFrame` takes it as it is."""

    # The columns that are shown, if not all are. The rows have the others too.
    _columns: tuple[str, ...] = ()

    def _shown(self) -> tuple[list[str], list[list[Any]]]:
        keys = self._columns or dict.fromkeys(key for row in self for key in row)
        columns = [k for k in keys if not all(_is_blank(row.get(k)) for row in self)]
        return columns, [[row.get(key) for key in columns] for row in self[:_MOST_ROWS]]

    def _rest(self) -> str:
        return f"… and {len(self) - _MOST_ROWS} more" if len(self) > _MOST_ROWS else ""

    def __repr__(self) -> str:
        columns, rows = self._shown()
        lines = [columns, *([_text(value) for value in row] for row in rows)]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([*text, self._rest()]).strip("\n") or "(no rows)"

    def _repr_html_(self) -> str:
        columns, rows = self._shown()
        head = "".join(f"<th>{html.escape(column)}</th>" for column in columns)
        body = "".join(_row("", row) for row in rows)
        return f"{self._image()}<table><tr>{head}</tr>{body}</table>{self._rest()}"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_columns": self._columns}


def table_of(outcome: _native.Outcome, columns: tuple[str, ...] = ()) -> Table[Result]:
    """Takes the rows out of `outcome`. If there are `columns`, only those are shown."""
    table: Table[Result] = Table()
    # The collector would go through all the rows again and again, and find nothing.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        outcome.move_rows(table, Result)
    finally:
        if was_collecting:
            gc.enable()
    table._columns = columns
    table._draw = outcome.svg
    return table


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, list) and not value)


def _brief(value: object) -> str:
    return f"<{len(value)} rows>" if isinstance(value, Table) else _cut(repr(value))


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + " …"


def _text(value: object) -> str:
    if isinstance(value, float):
        # A score that is not perfect must not be rounded up to look so.
        short = f"{value:.4g}"
        return repr(value) if short == "1" and value < 1 else short
    if isinstance(value, Table):
        return f"{len(value)} rows"
    if isinstance(value, dict):
        return _cut(", ".join(f"{key} {_text(each)}" for key, each in value.items()))
    return "" if value is None else _cut(str(value))


def _row(first: str, values: list[Any]) -> str:
    cells = "".join(f"<td>{html.escape(_text(value))}</td>" for value in values)
    return f"<tr>{first}{cells}</tr>"
