"""The figures that matplotlib is given to draw, whether they are shown, saved or left open.

A figure is known by the things drawn in it, so one that is saved and then shown is kept once.
"""

import functools
import io
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MOST_FIGURES = 12
MOST_PIXELS = 900  # along the longer side
DOTS_PER_INCH = 90
CONTENTS = ("lines", "collections", "patches", "images", "tables")


def contents(figure: Any) -> frozenset[Any]:
    return frozenset(
        each for axes in figure.axes for kind in CONTENTS for each in getattr(axes, kind)
    )


def open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [each.canvas.figure for each in helpers.Gcf.get_all_fig_managers()] if helpers else []


class Figures:
    def __init__(self, here: Callable[[], str]) -> None:
        self.here = here
        self.save: Any = None  # matplotlib's own savefig
        self.seen: dict[Any, tuple[frozenset[Any], str]] = {}  # contents, and where they changed
        self.kept: dict[frozenset[Any], dict[str, str]] = {}

    def add_to_figure(self, module: Any) -> None:
        self.save = module.Figure.savefig

        @functools.wraps(self.save)
        def savefig(figure: Any, *arguments: Any, **options: Any) -> Any:
            self.keep(figure)
            return self.save(figure, *arguments, **options)

        module.Figure.savefig = savefig
        module.Figure.show = lambda figure, *_, **__: self.keep(figure)

    def add_to_pyplot(self, pyplot: Any) -> None:
        pyplot.show = lambda *_, **__: self.show()

    def note(self, *figures: Any) -> None:
        for figure in figures or open_figures():
            if (drawn := contents(figure)) != self.seen.get(figure, [None])[0]:
                self.seen[figure] = drawn, self.here()

    def keep(self, figure: Any) -> None:
        self.note(figure)
        drawn, place = self.seen[figure]
        if drawn and (drawn in self.kept or len(self.kept) < MOST_FIGURES):
            with suppress(Exception):  # such as a label that is not valid TeX
                dpi = min(DOTS_PER_INCH, MOST_PIXELS / max(figure.get_size_inches()))
                self.save(figure, png := io.BytesIO(), format="png", dpi=dpi, bbox_inches="tight")
                self.kept[drawn] = {"place": place, "hex": png.getvalue().hex()}

    def show(self) -> None:
        """As when its window is closed or its cell ends, the next plot starts a new figure."""
        for figure in open_figures():
            self.keep(figure)
            sys.modules["matplotlib.pyplot"].close(figure)

    def take(self) -> list[dict[str, str]]:
        self.show()
        for figure, (drawn, _) in list(self.seen.items()):
            if drawn in self.kept and contents(figure) != drawn:  # a later cell added to it
                self.keep(figure)
        taken, self.kept, self.seen = list(self.kept.values()), {}, {}
        return taken
