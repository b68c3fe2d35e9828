"""The papers' figures of small models in the plane: the only place where a report fits anything."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

import imbsvm
from imbsvm import datasets, metrics
from imbsvm.reports.names import method_label
from imbsvm.reports.style import COLUMN, INK, LOOKS, MAJORITY, MINORITY, new_figure, styled

SYNTHETIC = ("synthetic/data1", "synthetic/data2")
MARKED_PER_CLASS = 10
LABEL_SIZE = np.array([0.125, 0.1])  # the room that a marked point and its weight need, as a share of the axes
CLASSES = ((0, "Majority", MAJORITY, "o"), (1, "Minority", MINORITY, "^"))


def fit_synthetic(method: str, task: str, params: Mapping[str, Any]) -> Any:
    data = datasets.load(task)
    return {"ifsvm": imbsvm.IFSVM, "rifsvm": imbsvm.RIFSVM}[method](**params).fit(data.X, data.y)


@styled()
def weights(method: str, models: Mapping[str, Any]) -> Figure:
    """RIFSVM Figs. 1 and 2: a method's weights at 20 points of each synthetic set. `models` is by task."""
    figure = _figure(6.6)
    for ax, (task, model) in zip(figure.subplots(2, 1), models.items(), strict=True):
        data = datasets.load(task)
        _points(ax, data.X, data.y, f"{method_label(method)} weights on {_title(task)}", alpha=0.45)
        marked = marked_rows(data.X, data.y)
        for label, _, colour, marker in CLASSES:
            ax.plot(*data.X[marked[data.y[marked] == label]].T, marker, color=colour, markeredgecolor=INK, markersize=5)
        for row in marked:
            ax.annotate(
                f"{model.memberships_[row]:.2f}",
                data.X[row],
                xytext=(0, 4.5),
                textcoords="offset points",
                ha="center",
                fontsize=7,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.85},
            )
    return figure


def marked_rows(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Ten rows of each class, drawn at random among those whose labels do not collide."""
    room = LABEL_SIZE * np.ptp(X, axis=0)
    chosen: list[int] = []
    for row in np.random.default_rng(0).permutation(len(y)):
        if np.sum(y[chosen] == y[row]) < MARKED_PER_CLASS and (np.abs(X[chosen] - X[row]) > room).any(axis=1).all():
            chosen.append(row)
    return np.array(chosen)


@styled()
def boundaries(models: Mapping[str, Mapping[str, Any]]) -> Figure:
    """RIFSVM Fig. 3. `models` is by method, then by task."""
    figure = _figure(6.6, [(method_label(m), LOOKS[m].color, _dash(m)) for m in models])
    for ax, task in zip(figure.subplots(2, 1), SYNTHETIC, strict=True):
        data = datasets.load(task)
        _points(ax, data.X, data.y, _title(task), alpha=0.6)
        for method, by_task in models.items():
            _boundary(ax, by_task[task], method)
    return figure


@styled()
def influence() -> Figure:
    """WGMM Fig. 1: the range of each row's influence (three standard deviations of its Gaussian) and the boundary."""
    random = np.random.default_rng(0)
    X = np.vstack([random.normal((0.9, 0.9), 0.42, (24, 2)), random.normal((1.7, 1.7), 0.42, (8, 2))])
    y = np.repeat([0, 1], [24, 8])
    wgmm = imbsvm.WGMM(lambda1=4, lambda2=2.30, lambda3=11.31, lambda4=4, kernel="linear").fit(X, y)
    gmm = imbsvm.GMM(C=11.31, memory_penalty=11.31, memory_gamma=111.43, kernel="linear").fit(X, y)
    ranges = {"wgmm": wgmm.radii_ / 2, "gmm": np.full(len(y), 3 / np.sqrt(2 * gmm.memory_gamma))}
    figure = _figure(6.6, [(method_label(m), LOOKS[m].color, "solid") for m in ranges])
    axes = figure.subplots(2, 1, sharex=True, sharey=True)
    for ax, (method, radii) in zip(axes, ranges.items(), strict=True):
        circles = [Circle(tuple(centre), radius) for centre, radius in zip(X, radii, strict=True)]
        colours = [CLASSES[label][2] for label in y]
        ax.add_collection(PatchCollection(circles, facecolor="none", edgecolor=colours, linewidth=0.5))
        _points(ax, X, y, method_label(method), size=3.5)
    for ax, method, model in zip(axes, ranges, (wgmm, gmm), strict=True):
        _boundary(ax, model, method, mesh=200, shaded=True)
    return figure


@styled()
def memory_costs() -> Figure:
    """WGMM Fig. 4: unequal against equal memory costs, on two features of yeast-1-4-5-8_vs_7."""
    data = datasets.load("keel/yeast-1-4-5-8_vs_7")
    X = data.X[:, [0, 3]]
    figure = _figure(5.6, [("Boundary", LOOKS["wgmm"].color, "solid")])
    for ax, (lambda1, lambda2) in zip(figure.subplots(2, 1, sharey=True), ((4, 1 / 16), (16, 16)), strict=True):
        model = imbsvm.WGMM(lambda1=lambda1, lambda2=lambda2, lambda3=1, lambda4=4, kernel="linear", memorize=False)
        counts = metrics.Counts.of(data.y, model.fit(X, data.y).predict(X) == 1)
        title = f"λ₁ = {lambda1:g}, λ₂ = {lambda2:g}: {counts.tp} of {data.y.sum()} minority rows right"
        _points(ax, X, data.y, title)
        ax.set(xlabel=data.feature_names[0], ylabel=data.feature_names[3], aspect="auto")
        _boundary(ax, model, "wgmm", mesh=200, shaded=True)
    return figure


def _title(task: str) -> str:
    return task.removeprefix("synthetic/").capitalize()


def _dash(method: str) -> Any:
    return "dashed" if method == "ifsvm" else "solid"


def _figure(height: float, lines: Sequence[tuple[str, str, Any]] = ()) -> Figure:
    """A figure with a legend of the two classes, and of `lines` (label, colour, dash)."""
    figure = new_figure(COLUMN, height)
    handles = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=name) for _, name, colour, marker in CLASSES
    ]
    handles += [Line2D([], [], color=colour, linestyle=dash, label=name) for name, colour, dash in lines]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), columnspacing=1, handletextpad=0.4)
    return figure


def _points(ax: Axes, X: np.ndarray, y: np.ndarray, title: str, size: float = 2.2, alpha: float = 1.0) -> None:
    for label, _, colour, marker in CLASSES:
        ax.plot(*X[y == label].T, marker, color=colour, markersize=size + label, markeredgewidth=0, alpha=alpha)
    ax.locator_params(nbins=6)
    ax.set(title=title, aspect="equal", xlabel="x₁", ylabel="x₂")


def _boundary(ax: Axes, model: Any, method: str, mesh: int = 100, shaded: bool = False) -> None:
    first, second = np.meshgrid(np.linspace(*ax.get_xlim(), mesh), np.linspace(*ax.get_ylim(), mesh))
    decision = model.decision_function(np.column_stack([first.ravel(), second.ravel()])).reshape(first.shape)
    if decision.min() < 0 < decision.max():
        width = 0.6 if shaded else 1.2
        ax.contour(first, second, decision, [0], colors=LOOKS[method].color, linewidths=width, linestyles=_dash(method))
        if shaded:
            ax.contourf(first, second, decision, [0, np.inf], colors=MINORITY, alpha=0.1, zorder=0)
