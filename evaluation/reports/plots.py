"""The paper's figures 2 and 4: where moments start and end. Each plot is the bytes of a PNG file."""

import io
import textwrap

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from svlta.generation.balance.tjsd import CELLS, FIRST_PART, LAST_PART, PARTS, counts_at
from svlta.generation.rows.table import spans

MAX_MAPS = 96
_COLUMNS = 8
_DARKEST = 4  # times a uniform share


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()


def _heat_map(axes: Axes, counts: np.ndarray, left: float = 0, bottom: float = 0) -> AxesImage:
    grid = np.full((PARTS, PARTS), np.nan)
    grid[LAST_PART, FIRST_PART] = counts / counts.sum() * CELLS
    return axes.imshow(
        grid,
        "YlGnBu",
        vmin=0,
        vmax=_DARKEST,
        origin="lower",
        extent=(left, left + 1, bottom, bottom + 1),
        interpolation="nearest",
    )


def overview(rows: pa.Table) -> bytes:
    """The heat map of all rows, and the curves of starts and of ends."""
    figure = Figure((9.5, 3.8), layout="constrained")
    cells, curves = figure.subplots(1, 2)
    figure.colorbar(_heat_map(cells, counts_at(rows, "process")["all"]), label="times a uniform share", extend="max")
    cells.set(xlabel="start, as a fraction of the video", ylabel="end")
    start, end, duration = spans(rows)
    for label, times in (("starts", start), ("ends", end)):
        density, edges = np.histogram(np.minimum(times / duration, 1), 20, (0, 1), density=True)
        curves.plot((edges[1:] + edges[:-1]) / 2, density, label=label, linewidth=2)
    curves.set(xlabel="fraction of the video", ylabel="density", xlim=(0, 1), ylim=(0, None))
    curves.legend(frameon=False)
    return _png(figure)


def heat_maps(counts: dict[str, np.ndarray]) -> bytes:
    """One small heat map for each class, or for the largest of very many."""
    names = sorted(sorted(counts, key=lambda name: -counts[name].sum())[:MAX_MAPS])
    lines = -(-len(names) // _COLUMNS)
    figure = Figure((9.5, 1.38 * lines))
    # All on one set of axes, which draws many times faster than one each.
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    for index, name in enumerate(names):
        left, bottom = index % _COLUMNS * 1.2, -(index // _COLUMNS) * 1.4
        _heat_map(axes, counts[name], left, bottom)
        label = "\n".join(textwrap.wrap(name, 20, max_lines=2, placeholder="…"))
        axes.text(left, bottom + 1.03, label, fontsize=7, va="bottom", parse_math=False)
        axes.text(left + 1, bottom, f"{counts[name].sum():,}", fontsize=7, ha="right", color="#69707c")
    axes.set(xlim=(-0.1, 1.2 * _COLUMNS - 0.1), ylim=(1.35 - 1.4 * lines, 1.35))
    return _png(figure)
