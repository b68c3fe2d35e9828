"""The papers' six tables, filled with our numbers."""

from dataclasses import replace

import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import labels, published
from imbsvm.reports.names import metric_label, task_label
from imbsvm.reports.published import CONTROL
from imbsvm.reports.reproduction import RANKED_METRICS, Reproduction, layout
from imbsvm.reports.tables import Cell, Table, bold_best
from imbsvm.reports.tasks import ALTERNATIVE_GLASS, counted_tasks, slips
from imbsvm.reports.verdicts import RULE

SHORT = {"sensitivity": "Se", "specificity": "Sp", "f_measure": "F", "balanced_accuracy": "AUC"}
AUC = "AUC is (Se + Sp) / 2, as in the paper; ROC AUC is the area under the curve."
BOLD = "The best of the paper's methods is in bold; Weighted SVM is our control."


def score_cell(entry: Entry | None, metric: str, with_std: bool = True) -> Cell:
    """A score with what stands behind it, or the reason why there is none."""
    if isinstance(entry, Record) and metric in entry.repeat_scores:
        value, std = entry.score(metric)
        return Cell(value, std if with_std else None, detail=labels.details(entry, metric))
    if entry is None or entry.status == "done":
        return Cell(None)
    if entry.status == "missing":
        return Cell(None, detail=entry.reason)
    return Cell(entry.status, verdict="failed", detail=entry.reason)


def task_table(paper: str, quick: bool) -> Table:
    """RIFSVM Table 2 or WGMM Table 1, counted from the data."""
    source, printed, wrong = published.TASK_TABLES[paper], published.tasks(paper), slips(paper)
    rows = [
        [Cell(task_label(task))]
        + [
            Cell(
                value,
                format=".2f" if column == "imbalance_ratio" else ".0f",
                aside=f"printed {printed.at[task, column]:g}" if column in wrong and wrong.at[task, column] else "",
            )
            for column, value in counts.items()
        ]
        for task, counts in counted_tasks(paper).iterrows()
    ]
    header = ["Dataset", "Features", "Rows", "Minority", "Majority", "IR", "Duplicates"]
    caption = f"{source}: the tasks, counted from the data. IR is majority rows per minority row."
    return Table(source.name, caption, header, rows, notes=[labels.QUICK] if quick else [])


def score_table(run: Reproduction, experiment: str) -> Table:
    """RIFSVM Table 1 or 3, or WGMM Table 2 or 3."""
    source = published.SCORE_TABLES[experiment]
    tasks, methods = layout(experiment)
    judged = run.verdicts[run.verdicts["experiment"] == experiment]
    by_cell = {(cell.dataset, cell.method, cell.metric): cell for cell in judged.itertuples()}

    def scores(task: str, metric: str) -> list[Cell]:
        cells = []
        for method in (*methods, CONTROL):
            cell = score_cell(run.entry(experiment, task, method), metric, with_std=source.paper == "wgmm")
            if (found := by_cell.get((task, method, metric))) is not None:
                cell = replace(cell, aside=f"paper {found.published:.2f}")
                if cell.number is not None:
                    printed = Cell(found.published, found.published_std).text
                    cell = replace(
                        cell,
                        verdict=found.verdict,
                        aside=f"{found.published:.2f} ({found.difference:+.2f})",
                        detail=f"{cell.detail}\nPaper: {printed}\nTolerance: {found.tolerance:.2f}",
                    )
            cells.append(cell)
        return bold_best(cells, among=range(len(methods)))

    if source.paper == "wgmm":
        ratios = counted_tasks("wgmm")["imbalance_ratio"]
        second = "IR"
        rows = [[Cell(task_label(task)), Cell(ratios[task]), *scores(task, "g_mean")] for task in tasks]
        kernel = "linear" if experiment == "wgmm_linear" else "RBF"
        caption = f"{source}: G-mean (%) with the {kernel} kernel, mean ± standard deviation over repetitions. {BOLD}"
    else:
        rates = ["sensitivity", "specificity"] if experiment == "rifsvm_synthetic" else []
        second = "Metric"
        rows = [
            [Cell(task_label(task)), Cell(SHORT.get(metric) or metric_label(metric)), *scores(task, metric)]
            for task in tasks
            for metric in (*rates, *RANKED_METRICS, "roc_auc")
        ]
        extra = f" {task_label(ALTERNATIVE_GLASS)} is a second reading of glass." if ALTERNATIVE_GLASS in tasks else ""
        caption = f"{source}: scores (%) on the {'synthetic' if rates else 'benchmark'} tasks. {AUC} {BOLD}{extra}"
    header = ["Dataset", second, *map(run.label, (*methods, CONTROL))]
    return Table(source.name, caption, header, rows, 1 + (second == "Metric"), _notes(run, experiment))


def verdict_table(run: Reproduction, experiment: str) -> Table:
    """A row per published score."""
    source = published.SCORE_TABLES[experiment]
    rows = [
        [
            Cell(task_label(cell.dataset)),
            Cell(run.label(cell.method)),
            Cell(metric_label(cell.metric)),
            Cell(cell.published, cell.published_std),
            Cell(cell.value, cell.std),
            Cell(cell.difference, format="+.2f"),
            Cell(cell.tolerance if pd.notna(cell.value) else None),
            Cell(cell.verdict),
        ]
        for cell in run.verdicts[run.verdicts["experiment"] == experiment].itertuples()
    ]
    header = ["Dataset", "Method", "Metric", "Published", "Ours", "Difference", "Tolerance", "Verdict"]
    caption = f"{source}: each published score (%) beside ours. {RULE}"
    return Table(f"{source.name}_verdicts", caption, header, rows, 3, _notes(run, experiment))


def memorisation(run: Reproduction) -> pd.DataFrame:
    """WGMM's G-mean with and without memorisation on the tasks that have duplicate rows."""
    duplicates = counted_tasks("wgmm")["duplicates"]
    rows = [
        (r.dataset, r.experiment, duplicates[r.dataset], r.score()[0], r.score("g_mean_no_memory")[0])
        for r in run.select("wgmm_linear", "wgmm_rbf", method="wgmm")
        if duplicates[r.dataset] and "g_mean_no_memory" in r.repeat_scores
    ]
    frame = pd.DataFrame(rows, columns=["task", "experiment", "duplicates", "memorised", "plain"])
    return frame.assign(gain=frame["memorised"] - frame["plain"]).sort_values("gain", ascending=False, kind="stable")


def memorisation_table(run: Reproduction) -> Table:
    rows = [
        [
            Cell(task_label(row.task)),
            Cell("linear" if row.experiment == "wgmm_linear" else "RBF"),
            Cell(row.duplicates, format=".0f"),
            Cell(row.memorised),
            Cell(row.plain),
            Cell(row.gain, format="+.2f"),
        ]
        for row in memorisation(run).itertuples()
    ]
    caption = "WGMM's G-mean (%) with and without memorisation, at the same parameters, on tasks with duplicate rows."
    header = ["Dataset", "Kernel", "Duplicates", "With", "Without", "Gain"]
    return Table("wgmm_memorisation", caption, header, rows, 2, _notes(run, "wgmm_linear", "wgmm_rbf"))


def _notes(run: Reproduction, *experiments: str) -> list[str]:
    entries = [entry for entry in (*run.records, *run.gaps) if entry.experiment in experiments]
    return labels.notes(entries) if entries else [*([labels.QUICK] if run.quick else []), "Not run."]
