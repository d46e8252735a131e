"""What all the plots share: figures, colours, labels, and drawing a great many points.

All lengths are in points, 72 to the inch.
"""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ..base.arguments import require
from ..base.arithmetic import Array
from ..data.factors import Factor
from ..data.times import for_reading
from ..display.r_format import printable

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9"
PALETTE = BLUE, RED, GREEN, "#CC79A7", ORANGE, SKY, "#000000"
MARKERS = "os^Dv"
INK, GREY = "#333333", "#999999"
SHADED: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}  # a band
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a name is just a $
MANY = 5_000  # points, above which those that would hide one another are left out
CELLS = 400  # across and up a plot, each of which then keeps one point
MOST_GROUPS = 30
SMALLEST_FONT = 6
LONGEST_NAME = 40  # characters
MOST_LINES = 3  # of a title or an axis's label

Entries = list[tuple[Any, str]]  # of a legend: what was drawn, and its name


class Picture(Figure):
    """A figure that pyplot does not track, and that shows itself in a notebook."""

    def __repr__(self) -> str:
        return '<A picture. To see it outside a notebook, save it: .savefig("picture.png")>'

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def axes_for(ax: Any, count: int) -> list[Axes]:
    """The axes given, or else `count` new ones in a grid."""
    if ax is not None:
        given = np.ravel(np.array(ax, object)).tolist()
        require(
            len(given) == count and all(isinstance(each, Axes) for each in given),
            f"ax must be {count} of matplotlib's Axes, one for each panel.",
        )
        return given  # type: ignore[no-any-return]
    across = 2 if count == 4 else min(count, 3)
    down = math.ceil(count / across)
    size = (6.4, 4.4) if count == 1 else (4.2 * across, 3.6 * down)
    figure = Picture(figsize=size, layout="constrained")
    return [figure.add_subplot(down, across, i + 1) for i in range(count)]


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure  # type: ignore[no-any-return,union-attr,return-value,unused-ignore]


def room(ax: Axes) -> tuple[float, float]:
    """A panel's width and height."""
    return 72 * ax.bbox.width / ax.figure.dpi, 72 * ax.bbox.height / ax.figure.dpi


def text_width(text: str, size: str = "medium") -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)[0]


def shortened(name: str) -> str:
    """A long name loses its middle, since names that are alike tend to differ at one end."""
    name, half = printable(name), LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def wrapped(text: str, space: float) -> str:
    """The text, in lines that are no longer than the space."""
    text = printable(text)
    if (needed := text_width(text)) <= space:
        return text
    letters = max(int(len(text) * space / needed), 12)
    return textwrap.fill(text, letters, max_lines=MOST_LINES, placeholder="…")


def label(ax: Axes, x: str, y: str, title: str = "") -> Figure:
    width, height = room(ax)
    ax.set_xlabel(wrapped(x, width), **LITERAL)
    ax.set_ylabel(wrapped(y, height), **LITERAL)
    entitle(ax, title)
    return figure_of(ax)


def entitle(ax: Axes, title: str) -> None:
    ax.set_title(wrapped(title, room(ax)[0]), fontsize="medium", **LITERAL)


def legend(ax: Axes, entries: Entries, title: str = "", where: str = "") -> None:
    """A key inside the panel, or beside it if it would hide much of the panel."""
    if not entries:
        return
    width, height = room(ax)
    names, title = [shortened(words) for _, words in entries], shortened(title)
    line = 1.6 * FontProperties(size="small").get_size_in_points()
    columns = math.ceil(len(names) / max(height // line - 2, 1))
    across = columns * (max(text_width(name, "small") for name in [*names, title]) + 3 * line)
    down = line * (math.ceil(len(names) / columns) + bool(title))
    place: dict[str, Any] = {"loc": where or "best"}
    figure = figure_of(ax)
    # Only a layout engine makes room beside a panel, and only slr's own figure may be widened.
    if not where and across * down > width * height / 7 and figure.get_layout_engine():
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        if isinstance(figure, Picture):
            figure.set_figwidth(figure.get_figwidth() + across / 72)
    # The texts are set afterwards, because matplotlib would drop one that starts with _.
    artists = [artist for artist, _ in entries]
    box = ax.legend(artists, ["-"] * len(names), fontsize="small", ncols=columns, **place)
    box.get_frame().set_alpha(0.5)
    box.set_title(title)
    box.get_title().set(fontsize="small", **LITERAL)
    for text, name in zip(box.get_texts(), names):
        text.set(text=name, **LITERAL)


def name_levels(ax: Axes, levels: Sequence[str]) -> None:
    """Names that do not fit side by side are turned, then made smaller, then thinned out."""
    names, size = [*map(shortened, levels)], FontProperties(size="medium").get_size_in_points()
    width, height = room(ax)
    each, longest = width / len(names), max(map(text_width, names))
    turned = longest + size / 2 > each
    if turned:
        size = max(min(size, each / 1.3, size * height / 2 / longest), SMALLEST_FONT)
    step = math.ceil(1.25 * size / each) if turned else 1
    places = range(0, len(names), step)
    ax.set_xticks(places, names[::step], rotation=90 * turned, fontsize=size, **LITERAL)
    ax.set_xlim(-0.5, len(names) - 0.5)


def cell(values: Array) -> Array:
    return ((values - values.min()) / (np.ptp(values) or 1) * (CELLS - 1)).astype(int)  # type: ignore[no-any-return]


def visible(x: Array, y: Array) -> Array:
    """The positions of the points worth drawing. No outlier is lost, as it would be by sampling."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) <= MANY:
        return finite
    owner = np.full(CELLS * CELLS, -1)
    owner[cell(x[finite]) * CELLS + cell(y[finite])] = finite
    return np.sort(owner[owner >= 0])


def points(
    ax: Axes, x: Array, y: Array, rows: Any = slice(None), colour: str = INK, marker: str = "o"
) -> Any:
    """Draw some of the rows, at a size that suits how many there are in all."""
    many = len(x) > MANY
    size = 1.5 if many else 3 if len(x) > 300 else 4.5
    shown = visible(x := x[rows], y := y[rows])
    style = {"color": colour, "markersize": size, "markeredgewidth": 0, "alpha": 0.7}
    return ax.plot(x[shown], y[shown], marker, rasterized=many, **style)[0]  # type: ignore[arg-type]


def sticks(ax: Axes, x: Array, start: Any, end: Array, colour: str = GREY) -> None:
    """Vertical lines. A great many are merged, column by column, into what they would cover."""
    low, high = np.minimum(start, end), np.maximum(start, end)
    if len(x) > MANY:
        columns, bounds = cell(x), np.full((3, CELLS), np.nan)
        bounds[0, columns] = x
        np.fmin.at(bounds[1], columns, low)
        np.fmax.at(bounds[2], columns, high)
        x, low, high = bounds
    ax.vlines(x, low, high, colors=colour, linewidth=0.9, zorder=1)


def trace(ax: Axes, x: Array, y: Array, colour: str = GREY) -> Any:
    """Join the points of a series, unless they are too many for the line to be seen."""
    if len(x) > MANY:
        return points(ax, x, y, colour=colour)
    return ax.plot(x, y, color=colour, linewidth=0.8, zorder=1)[0]


def groups(by: Factor | None) -> Iterator[tuple[str, Any, str, str]]:
    """Each group's name, rows, colour and marker. Markers differ too, for print in grey."""
    if by is None:
        yield "", slice(None), INK, "o"
        return
    require(len(by.levels) <= MOST_GROUPS, f"A plot can tell apart at most {MOST_GROUPS} groups.")
    for i, level in enumerate(by.levels):
        yield level, by.codes == i, PALETTE[i % len(PALETTE)], MARKERS[i % len(MARKERS)]
    if (by.codes < 0).any():
        yield "NA", by.codes < 0, GREY, "X"


def on_calendar(ax: Axes, x: Array) -> Array:
    """A column's values for an axis, which shows dates as dates."""
    x = for_reading(x)
    ax.xaxis.update_units(x)  # type: ignore[no-untyped-call]
    if x.dtype.kind == "M":
        # Each tick names only what has changed, such as the month, and so stays short.
        most = min(max(int(room(ax)[0] / 45), 6), 12)
        ticks = AutoDateLocator(minticks=2, maxticks=most)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(ticks)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]
    return np.asarray(ax.convert_xunits(x), float)  # type: ignore[no-untyped-call]
