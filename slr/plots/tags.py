"""Short texts beside points and contours, which keep clear of one another."""

import itertools

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from .canvas import GREY, LITERAL, shortened

GAP = 4  # between a tag and its place, in printers' points
LINES = 0, 1, -1, 2, -2, 3, -3, 4, -4  # above its place that a tag may stand, best first
EDGE = withStroke(linewidth=2, foreground="white")  # so that no line strikes a text through


class Tag(Annotation):
    """A text that takes the nearest free spot.

    It chooses as it is drawn, because only then are the size and the limits of the axes settled.
    """

    def draw(self, renderer: RendererBase) -> None:
        ax = self.axes
        assert isinstance(ax, Axes)
        earlier = itertools.takewhile(lambda text: text is not self, ax.texts)
        others = [*earlier, ax.get_legend()]
        taken = [other.get_window_extent(renderer).padded(1) for other in others if other]
        places = [ax.transData.transform(text.xy) for text in ax.texts if isinstance(text, Tag)]

        def faults(spot: tuple[int, int]) -> tuple[int, bool, int]:
            self.move_to(*spot)
            box = self.get_window_extent(renderer)
            is_inside = ax.bbox.count_contains(box.corners()) == 4
            return box.count_overlaps(taken), not is_inside, box.padded(3).count_contains(places)

        # Measuring a text is slow, and the first spot is usually free.
        tried = {}
        for spot in itertools.product(LINES, (1, -1)):
            tried[spot] = faults(spot)
            if not any(tried[spot]):
                break
        lines_up, side = min(tried, key=tried.__getitem__)
        self.move_to(lines_up, side)
        place = ax.transData.transform(self.xy)
        if lines_up and ax.bbox.contains(*place):  # or it could be taken for a neighbour's name
            box = self.get_window_extent(renderer)
            end = box.x0 if side > 0 else box.x1, (box.y0 + box.y1) / 2
            Line2D(*zip(place, end), color=GREY, linewidth=0.6, figure=ax.figure).draw(renderer)
        super().draw(renderer)

    def move_to(self, lines_up: int, side: int) -> None:
        self.set_position((side * GAP, lines_up * 1.2 * float(self.get_fontsize())))
        self.set_horizontalalignment("left" if side > 0 else "right")


def tag(ax: Axes, words: str, x: float, y: float, colour: str | None = None) -> None:
    text = Tag(
        shortened(words), (x, y), (GAP, 0), textcoords="offset points", va="center",
        color=colour, fontsize="x-small", clip_on=False, in_layout=False,
        path_effects=[EDGE], **LITERAL,
    )  # fmt: skip
    ax.add_artist(text)
