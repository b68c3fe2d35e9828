"""One look for every figure, one colour and marker for every method, and the writing of figure files."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

COLUMN, PAGE = 3.5, 7.0  # figure widths in inches
INK, FAINT = "#222222", "#bbbbbb"
MINORITY, MAJORITY = "#AA3377", "#999999"
NOTE_POINTS = 6.5
NOTE_CHARACTERS_PER_INCH = 21

RC: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "text.parse_math": False,  # a "$" in a user's name is a dollar sign
    "text.hinting": "no_hinting",  # measure text as wide as PDF and SVG set it
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "imbsvm",
}


class Look(NamedTuple):
    """Keyword arguments of `Axes.plot`: `ax.plot(x, y, **look._asdict())`."""

    color: str
    marker: str


# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. Markers carry the same information in grey.
LOOKS = {
    "rifsvm": Look("#D55E00", "o"),
    "wgmm": Look("#0072B2", "s"),
    "weighted_svm": Look("#000000", "X"),
    "ifsvm": Look("#332288", "^"),
    "acfsvm": Look("#88CCEE", "v"),
    "gfsvm": Look("#44AA99", "D"),
    "eftwsvm": Look("#117733", "<"),
    "rflstsvm": Look("#DDCC77", ">"),
    "fsvm_bd": Look("#882255", "P"),
    "fsvm_wd": Look("#AA4499", "p"),
    "lr": Look("#999999", "h"),
    "fsvm_cil": Look("#009E73", "d"),
    "gmm": Look("#56B4E9", "*"),
    "smote_svm": Look("#E69F00", "^"),
    "rus_svm": Look("#CC79A7", "v"),
    "logistic": Look("#777777", "H"),
    "boosting": Look("#AA4499", "d"),
    "forest": Look("#009E73", "P"),
}
SPARE_COLOURS = ("#228833", "#AA3377", "#66CCEE", "#999933", "#EE99AA", "#004488", "#663333", "#777777")
SPARE_MARKERS = "D<>Pp*h"


def looks(methods: Iterable[str]) -> dict[str, Look]:
    """A look per method. Pass all the methods of a report, so that an unknown one looks the same in all its figures."""
    spare = (Look(SPARE_COLOURS[i % len(SPARE_COLOURS)], SPARE_MARKERS[i % len(SPARE_MARKERS)]) for i in count())
    return {method: LOOKS.get(method) or next(spare) for method in sorted(set(methods))}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this, whatever the user's own matplotlib settings are. Also works as `@styled()`."""
    with matplotlib.style.context("default"), mpl.rc_context(RC), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # SVG keeps the text; the viewer has the fonts
        yield


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


@dataclass(frozen=True)
class SavedFigure:
    """What a page needs to show a figure."""

    name: str
    caption: str
    width: float


@styled()
def save_figure(figure: Figure, folder: Path, name: str, caption: str = "", notes: Sequence[str] = ()) -> SavedFigure:
    """Write `name.pdf` and `name.svg`. `notes` (quick run, protocol, reconstructed) are printed under the drawing."""
    width = figure.get_figwidth()
    if notes:
        wrapped = "\n".join(textwrap.fill(note, int(width * NOTE_CHARACTERS_PER_INCH)) for note in notes)
        figure.text(0.01, -0.01, wrapped, va="top", fontsize=NOTE_POINTS, color="#555555")
    # Lay out once for both formats, instead of twice for each.
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    for legend in figure.legends:  # or it would follow the edge of the file, down onto the notes
        legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
    box = figure.get_tightbbox().padded(0.04)
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / f"{name}.pdf", bbox_inches=box, dpi=200, metadata={"CreationDate": None})
    figure.savefig(folder / f"{name}.svg", bbox_inches=box, dpi=200, metadata={"Date": None})
    return SavedFigure(name, caption, box.width)
