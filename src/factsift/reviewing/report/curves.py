"""Precision-recall curves as SVG."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from factsift.evaluation.ranking import Curve
from factsift.reviewing.report.rendering import render

# Each is legible on both a light and a dark ground. When they run out, the dashes change.
COLOURS = ("#2f7ed8", "#e8710a", "#1a9e5c", "#dc3545", "#9560d6", "#12a9b8", "#b39700", "#e068b0")
DASHES = ("none", "7 4", "1.5 4")

_WIDTH = 560
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 540, 18, 378  # of the plot
_LEGEND_TOP, _LEGEND_ROW = _BOTTOM + 68, 21
_SWATCH_WIDTH, _LETTER_WIDTH = 44, 7  # SVG cannot measure text, so the legend's columns are estimated


@dataclass(frozen=True)
class _Line:
    name: str
    points: str
    colour: str
    dashes: str
    legend_x: int
    legend_y: int


def curves_svg(curves: Mapping[str, Curve]) -> str:
    """The named curves on one pair of axes, with a legend: a file of its own, or a part of a page."""
    entry_width = _SWATCH_WIDTH + _LETTER_WIDTH * max(map(len, curves), default=0)
    n_columns = max((_WIDTH - _LEFT) // entry_width, 1)
    n_rows = ceil(len(curves) / n_columns)
    lines = [
        _Line(
            name,
            _points(curve),
            colour=COLOURS[number % len(COLOURS)],
            dashes=DASHES[number // len(COLOURS) % len(DASHES)],
            legend_x=_LEFT + number // n_rows * ((_WIDTH - _LEFT) // n_columns),
            legend_y=_LEGEND_TOP + number % n_rows * _LEGEND_ROW,
        )
        for number, (name, curve) in enumerate(curves.items())
    ]
    return render(
        "curves.svg",
        lines=lines,
        ticks=[(value, *_place(value, value)) for value in (0, 0.2, 0.4, 0.6, 0.8, 1)],
        plot={"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM},
        width=max(_WIDTH, _LEFT + entry_width),
        height=_LEGEND_TOP + n_rows * _LEGEND_ROW,
    )


def small_curve_svg(curve: Curve) -> str:
    """One curve with no ticks or legend, to stand among many."""
    plot = {"left": _LEFT, "top": _TOP, "width": _RIGHT - _LEFT, "height": _BOTTOM - _TOP}
    return render(
        "small_curve.svg", points=_points(curve), plot=plot, end=_place(max(curve.recall, default=0), 0)
    )


def _points(curve: Curve) -> str:
    # Level from recall 0 to the first point, as average precision counts it.
    start = [(0.0, precision) for precision in curve.precision[:1]]
    points = [*start, *zip(curve.recall, curve.precision, strict=True)]
    return " ".join("{:g},{:g}".format(*_place(*point)) for point in points)


def _place(recall: float, precision: float) -> tuple[float, float]:
    return round(_LEFT + recall * (_RIGHT - _LEFT), 1), round(_BOTTOM - precision * (_BOTTOM - _TOP), 1)
