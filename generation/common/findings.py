"""What the public functions return: a dictionary that displays as tables and sentences."""

import io
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

Grid = tuple[Sequence[str], Sequence[Sequence[str]]]
"""A table's header and rows. The terminal, a notebook and the pages show the same ones."""

_WIDTH = 110  # characters, where there is no terminal to ask


class Findings(dict[str, Any]):
    """It holds what `--json` prints. A subclass declares the keys as typed attributes, which read the same values."""

    def grids(self) -> list[Grid]:
        return []

    def lines(self) -> list[str]:
        return []

    def print(self, console: Console) -> None:
        for grid in self.grids():
            console.print(_table(grid), soft_wrap=False)
            console.print()
        for line in self.lines():
            console.print(line, soft_wrap=True)

    def __repr__(self) -> str:
        text = io.StringIO()
        self.print(Console(file=text, width=_WIDTH, markup=False, highlight=False, emoji=False, force_jupyter=False))
        return text.getvalue().strip("\n")

    def _repr_html_(self) -> str:
        return "".join([*map(_html_table, self.grids()), *(f"<div>{escape(line)}</div>" for line in self.lines())])

    # Hidden from type checkers, so that they know only the declared attributes.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self:
                raise AttributeError(f"{type(self).__name__} has no {name!r}")
            return self[name]


def _table(grid: Grid) -> Table:
    header, rows = grid
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _html_table(grid: Grid) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    header, rows = grid
    body = "".join(line(row, "td") for row in rows)
    return f"<table><thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"
