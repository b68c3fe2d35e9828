"""The papers' figures of scores, drawn from stored results."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from imbsvm.experiments.results import Record
from imbsvm.reports import published
from imbsvm.reports.claims import WGMM_EXPERIMENTS, chosen_lambdas
from imbsvm.reports.labels import number
from imbsvm.reports.names import metric_label, task_label
from imbsvm.reports.published import CONTROL
from imbsvm.reports.ranking import diagrams
from imbsvm.reports.reproduction import K_TASKS, RANKED_METRICS, Reproduction, layout
from imbsvm.reports.stats import rank
from imbsvm.reports.style import COLUMN, FAINT, INK, LOOKS, MINORITY, PAGE, Look, new_figure, styled
from imbsvm.reports.tasks import counted_tasks

YEAST_TASKS = [f"uci/yeast{i}" for i in range(1, 6)]
SURFACE_TASKS = [
    f"keel/{name}"
    for name in (
        *("glass0", "vehicle2", "ecoli1", "ecoli3", "abalone9-18"),
        *("winequality-red-4", "yeast6", "poker-8-9_vs_6", "poker-8_vs_6"),
    )
]
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@styled()
def class_rates(run: Reproduction) -> Figure:
    """RIFSVM Fig. 4: sensitivity and specificity as the imbalance grows."""
    figure = new_figure(COLUMN, 7.4)
    ratios = counted_tasks("rifsvm")["imbalance_ratio"]
    methods = [*layout("rifsvm")[1], CONTROL]
    for row, tasks in zip(figure.subplots(4, 1).reshape(2, 2), (K_TASKS, YEAST_TASKS), strict=True):
        for ax, metric in zip(row, ("sensitivity", "specificity"), strict=True):
            table = run.wide("rifsvm", metric, control=True).loc[tasks]
            for method in methods:
                ax.plot(range(len(tasks)), table[method].to_numpy(), **_line(method, LOOKS[method]))
            ax.set_xticks(range(len(tasks)), [f"{task_label(task)}\nIR {ratios[task]:.1f}" for task in tasks])
            ax.set(ylabel=f"{metric_label(metric)} (%)", xlim=(-0.3, len(tasks) - 0.7))
            _finish(ax, table.notna().to_numpy().any())
    _legend(figure, {run.label(method): _line(method, LOOKS[method]) for method in methods})
    return figure


@styled()
def mean_ranks(run: Reproduction) -> Figure:
    """RIFSVM Fig. 5."""
    figure = new_figure(COLUMN, 5.4)
    methods = layout("rifsvm")[1][::-1]
    for ax, metric in zip(figure.subplots(3, 1), RANKED_METRICS, strict=True):
        printed = rank(published.wide("rifsvm", metric)).mean_ranks
        ranking = run.ranking("rifsvm", metric)
        for y, method in enumerate(methods):
            ours = ranking.mean_ranks.get(method) if ranking else None
            if ours:
                ax.barh(y, ours, height=0.62, color=LOOKS[method].color)
            ax.text(len(methods) + 1.3, y, f"{ours:.2f}" if ours else "n/a", ha="right", va="center", fontsize=7)
        ax.plot([printed[m] for m in methods], range(len(methods)), "o", color=INK, markerfacecolor="white")
        ax.set(title=metric_label(metric), xlim=(0, len(methods) + 1.3))
        ax.set_xticks(range(1, len(methods) + 1))
        ax.set_yticks(range(len(methods)), [run.label(method) for method in methods])
    ax.set_xlabel("Mean rank (1 is best)")
    circle = Line2D([], [], marker="o", color=INK, markerfacecolor="white", linestyle="", label="Published table")
    figure.legend(handles=[Patch(color=FAINT, label="Ours"), circle], loc="outside lower center", ncols=2)
    return figure


@styled()
def critical_differences(run: Reproduction) -> Figure:
    """RIFSVM Fig. 6."""
    rankings = {metric_label(m): ranking for m in RANKED_METRICS if (ranking := run.ranking("rifsvm", m))}
    if rankings:
        return diagrams(rankings, run.reconstructed)
    figure = new_figure(COLUMN, 1.2)
    ax = figure.subplots()
    ax.set_axis_off()
    _finish(ax, False, "Too few results to rank")
    return figure


@styled()
def k_sweep(run: Reproduction) -> Figure:
    """RIFSVM Fig. 7."""
    figure = new_figure(COLUMN, 5.8)
    scores = run.scores[run.scores["experiment"] == "rifsvm_k"]
    scales = sorted(scores["k_scale"].dropna().unique())
    axes = figure.subplots(len(K_TASKS), 2, sharex=True)
    for column, metric in zip(axes.T, ("g_mean", "f_measure"), strict=True):
        for ax, task in zip(column, K_TASKS, strict=True):
            _curves(ax, scores[(scores["dataset"] == task) & (scores["metric"] == metric)], "k_scale", scales, LOOKS)
        column[0].set_title(f"{metric_label(metric)} (%)")
        column[-1].set_xticks(range(len(scales)), [f"1/{1 / k:.2g}" if k < 1 else f"{k:g}" for k in scales])
        column[-1].set_xlabel("k / √N")
    for ax, task in zip(axes[:, 0], K_TASKS, strict=True):
        ax.set_ylabel(task_label(task))
    figure.align_ylabels()
    _legend(figure, {run.label(method): _line(method, LOOKS[method]) for method in ("rifsvm", CONTROL)})
    return figure


@styled()
def sweep(scores: pd.DataFrame, column: str, label: Callable[[str], str], palette: Mapping[str, Look]) -> Figure:
    """G-mean against a swept value, a panel per dataset. `scores` has a row per dataset, method and value `x`."""
    tasks, values = scores["dataset"].unique(), list(scores["x"].dropna().unique())
    if all(isinstance(value, int | float | np.number) for value in values):
        values.sort()
    across = min(len(tasks), 3)
    down = math.ceil(len(tasks) / across)
    figure = new_figure(COLUMN if across == 1 else PAGE, 1.9 * down + 0.5)
    ticks = [number(value) for value in values]
    for i, task in enumerate(tasks):
        ax = figure.add_subplot(down, across, i + 1, title=task, xlabel=column, ylabel="G-mean (%)")
        _curves(ax, scores[scores["dataset"] == task], "x", values, palette)
        slanted: dict[str, Any] = {"rotation": 45, "ha": "right"} if len("  ".join(ticks)) > 30 else {}
        ax.set_xticks(range(len(values)), ticks, **slanted)
    _legend(figure, {label(m): _line(m, palette[m]) for m in scores["method"].unique()}, 2 if across == 1 else 5)
    return figure


@styled()
def boxes(run: Reproduction) -> Figure:
    """WGMM Fig. 2, with the published columns beside ours."""
    figure = new_figure(COLUMN, 5.2)
    axes = figure.subplots(2, 1, sharey=True)
    for ax, (experiment, title) in zip(axes, WGMM_EXPERIMENTS.items(), strict=True):
        ours, printed = run.wide(experiment, control=True), published.wide(experiment)
        for x, method in enumerate(ours):
            _box(ax, ours[method].dropna(), x - 0.18 * (method in printed), LOOKS[method].color, filled=True)
            if method in printed:
                _box(ax, printed[method], x + 0.18, LOOKS[method].color, filled=False)
        ax.set_xticks(
            range(ours.shape[1]),
            [run.label(method) for method in ours],
            rotation=35,
            rotation_mode="anchor",
            ha="right",
        )
        ax.set(title=f"{title}: ours on {ours.count().max()} of {len(ours)} tasks", xlim=(-0.6, ours.shape[1] - 0.4))
        ax.grid(axis="y")
        ax.set_ylabel("G-mean (%)")
    handles = [Patch(color=FAINT, label="Ours"), Patch(facecolor="white", edgecolor=INK, label="Published, all tasks")]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


@styled()
def lambdas(run: Reproduction) -> Figure:
    """WGMM Fig. 3."""
    figure = new_figure(COLUMN, 7.4)
    marks: dict[str, dict[str, Any]] = {
        "lambda1": {"marker": "^", "color": MINORITY, "markersize": 4},
        "lambda2": {"marker": "o", "color": INK, "markerfacecolor": "none", "markersize": 7, "markeredgewidth": 0.7},
    }
    axes = figure.subplots(2, 1, sharex=True, height_ratios=[len(layout(name)[0]) for name in WGMM_EXPERIMENTS])
    for ax, (experiment, title) in zip(axes, WGMM_EXPERIMENTS.items(), strict=True):
        powers = np.log2(chosen_lambdas(run, experiment).astype(float))
        rows = np.arange(len(powers))
        ax.hlines(rows, powers["lambda1"], powers["lambda2"], color=FAINT)
        for name, mark in marks.items():
            ax.plot(powers[name].to_numpy(), rows, linestyle="", **mark)
        ax.set_yticks(rows, [task_label(task) for task in powers.index])
        ax.set_xticks(range(-8, 7, 2), [_power(2.0**power) for power in range(-8, 7, 2)])
        ax.set(title=title, xlim=(-9, 7), ylim=(len(rows) - 0.3, -0.7))
        ax.grid(axis="x")
    ax.set_xlabel("Chosen value")
    names = {"λ₁ (minority)": "lambda1", "λ₂ (majority)": "lambda2"}
    _legend(figure, {label: marks[name] | {"linestyle": ""} for label, name in names.items()})
    return figure


def surface(record: Record) -> pd.DataFrame:
    """The best selection G-mean per lambda2 (rows) and lambda1 (columns)."""
    return record.grid_frame().groupby(["lambda2", "lambda1"])["g_mean"].max().unstack()


@styled()
def surfaces(run: Reproduction) -> Figure:
    """WGMM Fig. 5. Each panel has its own scale, as the best lambda3 and lambda4 leave only a few points to show."""
    figure = new_figure(COLUMN, 4.7)
    axes = figure.subplots(3, 3)
    for ax, task in zip(axes.flat, SURFACE_TASKS, strict=True):
        record = run.entry("wgmm_linear", task, "wgmm")
        if not isinstance(record, Record) or np.isnan(record.grid_scores).all():
            ax.set_title(f"{task_label(task)}\n", fontsize=7)
            ax.set(xticks=[], aspect="equal")
            _finish(ax, False)
            continue
        table = surface(record)
        ax.imshow(table, cmap="cividis", origin="lower", interpolation="none")
        ax.set_title(f"{task_label(task)}\n{table.min(axis=None):.1f} to {table.max(axis=None):.1f}", fontsize=7)
        best = record.best_params
        at = table.columns.get_loc(best["lambda1"]), table.index.get_loc(best["lambda2"])
        ax.plot(*at, "o", color="white", markeredgecolor=INK, markeredgewidth=0.7)
        for axis, values in ((ax.xaxis, table.columns), (ax.yaxis, table.index)):
            ticks = sorted({0, len(values) // 2, len(values) - 1})
            axis.set_ticks(ticks, [_power(values[tick]) for tick in ticks])
        ax.tick_params(length=2, pad=1)
    axes[-1, 1].set_xlabel("λ₁")
    axes[1, 0].set_ylabel("λ₂")
    bar = figure.colorbar(ScalarMappable(cmap="cividis"), ax=axes, location="bottom", shrink=0.6, pad=0.02, aspect=30)
    bar.set_ticks([0, 1], labels=["lowest G-mean", "highest"])
    return figure


def _line(method: str, look: Look) -> dict[str, Any]:
    return look._asdict() | {
        "linestyle": "dashed" if method == CONTROL else "solid",
        "zorder": 2 + (method == "rifsvm"),
    }


def _legend(figure: Figure, lines: Mapping[str, Mapping[str, Any]], across: int = 3) -> None:
    handles = [Line2D([], [], **line) for line in lines.values()]
    figure.legend(handles, list(lines), loc="outside lower center", ncols=min(len(lines), across), columnspacing=1.2)


def _finish(ax: Axes, has_data: bool, instead: str = "not run") -> None:
    if has_data:
        ax.grid(axis="y")
    else:
        ax.set_yticks([])
        ax.text(0.5, 0.5, instead, transform=ax.transAxes, ha="center", va="center", color="#555555")


def _curves(ax: Axes, scores: pd.DataFrame, column: str, values: Sequence[Any], palette: Mapping[str, Look]) -> None:
    """A line per method over `values`, with its standard deviation; level for a method that was not swept."""
    for method, rows in scores.groupby("method", sort=False):
        swept = rows.dropna(subset=column)
        if swept.empty:
            ax.axhline(rows["value"].iloc[0], **_line(method, palette[method])).set_marker("")
            continue
        curve = swept.set_index(column).reindex(values)
        value, std = curve["value"].to_numpy(), curve["std"].to_numpy()
        ax.plot(range(len(values)), value, **_line(method, palette[method]))
        ax.fill_between(range(len(values)), value - std, value + std, color=palette[method].color, alpha=0.15, lw=0)
    ax.locator_params(axis="y", nbins=4)
    ax.ticklabel_format(axis="y", useOffset=False)
    _finish(ax, scores["value"].notna().any())


def _box(ax: Axes, values: pd.Series, x: float, colour: str, filled: bool) -> None:
    if len(values):
        ax.boxplot(
            values,
            positions=[x],
            widths=0.3,
            patch_artist=True,
            manage_ticks=False,
            showcaps=False,
            boxprops={"facecolor": colour if filled else "white", "edgecolor": colour},
            whiskerprops={"color": colour},
            medianprops={"color": "white" if filled else colour},
            flierprops={"marker": ".", "markerfacecolor": colour, "markeredgewidth": 0},
        )


def _power(value: float) -> str:
    power = math.log2(value)
    return "2" + str(int(power)).translate(SUPERSCRIPT) if power.is_integer() else f"{value:g}"
