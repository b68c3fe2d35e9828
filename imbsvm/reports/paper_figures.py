"""The papers' twelve figures: which is drawn from what, and its caption."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from imbsvm.experiments.results import Record
from imbsvm.reports import charts, illustrations, labels
from imbsvm.reports.names import method_label, task_label
from imbsvm.reports.reproduction import Reproduction


class Drawn(NamedTuple):
    figure: Figure
    caption: str
    records: list[Record]  # the results that it shows, whose labels it must carry


def figures(run: Reproduction, paper: str) -> Iterator[Drawn]:
    """In the paper's order."""
    return _rifsvm(run) if paper == "rifsvm" else _wgmm(run)


def _rifsvm(run: Reproduction) -> Iterator[Drawn]:
    models, settings = {}, {}
    for method in ("ifsvm", "rifsvm"):
        chosen = {record.dataset: record.best_params for record in run.select("rifsvm_synthetic", method=method)}
        params = {task: chosen.get(task, {}) for task in illustrations.SYNTHETIC}
        models[method] = {task: illustrations.fit_synthetic(method, task, params[task]) for task in params}
        each = (f"{task_label(task)}: {labels.parameters(params[task]) or 'defaults'}" for task in params)
        settings[method] = f"{method_label(method)} ({'; '.join(each)})"
    yield Drawn(illustrations.weights("ifsvm", models["ifsvm"]), f"The weights of {settings['ifsvm']} at 20 rows.", [])
    yield Drawn(
        illustrations.weights("rifsvm", models["rifsvm"]),
        "The weights of RIFSVM at the same rows. Those of the majority include the class ratio.",
        [],
    )
    yield Drawn(illustrations.boundaries(models), f"Boundaries of {' and '.join(settings.values())}.", [])
    table3 = run.select("rifsvm")
    yield Drawn(charts.class_rates(run), "Sensitivity and specificity on tasks of growing imbalance.", table3)
    yield Drawn(charts.mean_ranks(run), "Mean ranks, ours and those that the published table gives.", table3)
    yield Drawn(
        charts.critical_differences(run),
        "Critical-difference diagrams, best on the right. A bar joins methods that do not differ significantly.",
        table3,
    )
    yield Drawn(
        charts.k_sweep(run),
        "G-mean and F-measure against the number of neighbours k, with one standard deviation over repetitions.",
        run.select("rifsvm_k"),
    )


def _wgmm(run: Reproduction) -> Iterator[Drawn]:
    yield Drawn(
        illustrations.influence(),
        "Each row's range of influence, and the boundary, on a small synthetic set with the linear kernel: WGMM with "
        "λ₁ to λ₄ = 4, 2.30, 11.31, 4, and GMM with λ = 11.31, m = 111.43 and (our choice) C = 11.31. "
        "The minority's side is shaded.",
        [],
    )
    yield Drawn(charts.boxes(run), "G-mean over the tasks.", run.select("wgmm_linear", "wgmm_rbf"))
    yield Drawn(
        charts.lambdas(run),
        "The memory costs chosen for each task, in order of growing imbalance.",
        run.select("wgmm_linear", "wgmm_rbf", method="wgmm"),
    )
    yield Drawn(
        illustrations.memory_costs(),
        "Linear WGMM on features 1 and 4 of yeast-1-4-5-8_vs_7 with unequal and equal memory costs (λ₃ = 1, λ₄ = 4), "
        "without the look-up of training rows. The minority's side is shaded.",
        [],
    )
    yield Drawn(
        charts.surfaces(run),
        "G-mean (%) of linear WGMM in selection, over λ₁ and λ₂ with the best λ₃ and λ₄ for each. A dot marks the "
        "chosen cell. Colours span each panel's own range, given in its title.",
        run.select("wgmm_linear", method="wgmm"),
    )
