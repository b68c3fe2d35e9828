"""The views of a `Ranking`: the critical-difference diagram and the table of ranks."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from imbsvm.reports.names import RECONSTRUCTED, counted, method_label
from imbsvm.reports.stats import Ranking, format_f, format_p
from imbsvm.reports.style import INK, Look, SavedFigure, looks, save_figure, styled
from imbsvm.reports.tables import Cell, Table, save_table

# The diagram is laid out in inches, with the axis at height 0.
AXIS_LENGTH = 1.5  # for up to ten methods
HEADROOM = 0.62
BAR_STEP = 0.07
LABEL_STEP = 0.16
OVERHANG = 0.06
LABEL_POINTS = 7


@dataclass(frozen=True)
class RankingView:
    """What the `ranking` macro of the templates shows."""

    sentence: str
    figure: SavedFigure
    table: Table


def save_ranking(
    ranking: Ranking,
    folder: Path,
    name: str,
    title: str = "",
    notes: Sequence[str] = (),
    reconstructed: Collection[str] = (),
    palette: Mapping[str, Look] | None = None,
) -> RankingView:
    """Write the diagram into `folder/figures` and the table into `folder/tables`."""
    notes = [*notes, *([RECONSTRUCTED] if set(reconstructed) & set(ranking.mean_ranks) else [])]
    figure = diagram(ranking, title, reconstructed, palette)
    caption = "Mean ranks, best on the right. A bar joins methods that do not differ significantly."
    return RankingView(
        ranking.sentence(partial(method_label, reconstructed=reconstructed)),
        save_figure(figure, folder / "figures", name, caption, notes),
        save_table(rank_table(ranking, name, title, notes, reconstructed), folder / "tables"),
    )


def rank_table(
    ranking: Ranking, name: str, title: str = "", notes: Sequence[str] = (), reconstructed: Collection[str] = ()
) -> Table:
    label = partial(method_label, reconstructed=reconstructed)
    rows = []
    for method, mean_rank in ranking.mean_ranks.items():
        mean = ranking.scores[method].mean()
        row = [
            Cell(label(method)),
            Cell(mean_rank, bold=method in ranking.leaders),
            Cell(mean, format=".2f" if abs(mean) >= 10 else "#.4g"),
        ]
        if versus := ranking.versus.get(method):
            row += [
                Cell(f"{versus.wins} / {versus.ties} / {versus.losses}"),
                Cell(format_p(versus.p_holm, prefix=False)),
                Cell("yes" if versus.p_holm < ranking.alpha else "no"),
                Cell("yes" if ranking.differ(ranking.control, method) else "no"),
            ]
        rows.append(row + [Cell("")] * (7 - len(row)))
    control = label(ranking.control)
    caption = (
        f"{title + ': mean' if title else 'Mean'} ranks on {counted(len(ranking.scores), 'dataset')}. W/T/L are "
        f"the wins, ties and losses of {control} against each method; the last two columns say whether the two "
        f"differ at alpha = {ranking.alpha:g}. {ranking.gaps(label)}"
    )
    header = ["Method", "Mean rank", "Mean score", "W/T/L", "Holm p", "Wilcoxon-Holm", "Nemenyi"]
    return Table(name, caption.strip(), header, rows, notes=list(notes))


@styled()
def diagram(
    ranking: Ranking, title: str = "", reconstructed: Collection[str] = (), palette: Mapping[str, Look] | None = None
) -> Figure:
    return diagrams({title: ranking}, reconstructed, palette)


@styled()
def diagrams(
    rankings: Mapping[str, Ranking], reconstructed: Collection[str] = (), palette: Mapping[str, Look] | None = None
) -> Figure:
    """Critical-difference diagrams, one under the other, each under its title."""
    palette = palette or looks(method for ranking in rankings.values() for method in ranking.mean_ranks)
    heights = [HEADROOM + 0.2 * bool(title) + _depth(ranking) for title, ranking in rankings.items()]
    length = AXIS_LENGTH * max(1, *(len(ranking.mean_ranks) / 10 for ranking in rankings.values()))
    margin = 0.95  # labels may be longer: the saved figure grows to hold them
    figure = Figure(figsize=(length + 2 * margin, sum(heights)))
    top = 1.0
    for (title, ranking), height in zip(rankings.items(), heights, strict=True):
        top -= height / sum(heights)
        ax = figure.add_axes((0, top, 1, height / sum(heights)))
        ax.set(xlim=(-margin, length + margin), ylim=(-_depth(ranking), height - _depth(ranking)))
        ax.set_axis_off()
        ax.text(length / 2, HEADROOM, title, ha="center", va="baseline", fontweight="bold")
        _draw(ax, ranking, length, reconstructed, palette)
    return figure


def _depth(ranking: Ranking) -> float:
    return BAR_STEP * (len(ranking.groups) + 1) + LABEL_STEP * (math.ceil(len(ranking.mean_ranks) / 2) + 1)


def _draw(
    ax: Axes, ranking: Ranking, length: float, reconstructed: Collection[str], palette: Mapping[str, Look]
) -> None:
    k, cd = len(ranking.mean_ranks), ranking.critical_difference

    def x(rank: float) -> float:
        return length * (k - rank) / (k - 1)

    ax.plot([0, length], [0, 0], color=INK, linewidth=0.8)
    ax.vlines([x(tick) for tick in range(1, k + 1)], 0, 0.05, color=INK, linewidth=0.8)
    for tick in range(1, k + 1):
        ax.text(x(tick), 0.08, str(tick), ha="center", va="baseline", fontsize=7)

    # With few datasets the critical difference is longer than the axis, and no bar could show it.
    fits = cd <= k - 1
    if fits:
        ax.plot([0, x(k - cd)], [0.25, 0.25], color=INK, marker="|", linewidth=0.8, markeredgewidth=0.8)
    ax.text(0, 0.3, f"CD = {cd:.2f}" + ("" if fits else ", longer than the axis"), va="baseline", fontsize=7)
    friedman = f"Friedman F = {format_f(ranking.friedman_f)}, {format_p(ranking.p_value)}"
    test = f"{friedman}; Nemenyi, alpha = {ranking.alpha:g}; {counted(len(ranking.scores), 'dataset')}"
    ax.text(length / 2, 0.47, test, ha="center", va="baseline", fontsize=6.5, color="#555555")

    for row, group in enumerate(ranking.groups, start=1):
        ends = [x(ranking.mean_ranks[group[-1]]) - 0.02, x(ranking.mean_ranks[group[0]]) + 0.02]
        ax.plot(ends, [-BAR_STEP * (row + 0.5)] * 2, color=INK, linewidth=2.2, solid_capstyle="butt", zorder=3)

    first_label = BAR_STEP * (len(ranking.groups) + 1) + LABEL_STEP / 2
    for position, (method, rank) in enumerate(ranking.mean_ranks.items()):
        right = position < k / 2
        y = -first_label - LABEL_STEP * (position if right else k - 1 - position)
        end = length + OVERHANG if right else -OVERHANG
        ax.plot([x(rank), x(rank), end], [0, y, y], markevery=[0], linewidth=0.9, **palette[method]._asdict())
        name = method_label(method, reconstructed)
        ax.text(
            end + (0.03 if right else -0.03),
            y,
            f"{name} ({rank:.2f})",
            ha="left" if right else "right",
            va="center",
            fontsize=LABEL_POINTS,
        )
