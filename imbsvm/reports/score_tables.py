"""Tables of the scores of jobs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from imbsvm.experiments.results import Entry, Record
from imbsvm.grid import Grid
from imbsvm.metrics import METRICS
from imbsvm.reports import names
from imbsvm.reports.leaderboard import Leaderboard
from imbsvm.reports.names import metric_label
from imbsvm.reports.render.blocks import Cell, Table, bold_best
from imbsvm.reports.stats import Versus, format_p, holm, versus
from imbsvm.reports.study import Level, Study, finished
from imbsvm.wording import counted


def score_cell(entry: Entry | None, metric: str, with_std: bool = True, details: bool = True) -> Cell:
    """A score with what stands behind it, or the reason why there is none."""
    if isinstance(entry, Record) and metric in entry.repeat_scores:
        value, std = entry.score(metric)
        spread = [] if with_std or math.isnan(std) else [f"± {std:.2f}"]
        return Cell(value, std if with_std else None, detail="\n".join([*spread, *_details(entry)] if details else []))
    if entry is None or isinstance(entry, Record):
        return Cell(None)
    if entry.status == "missing":
        return Cell(None, detail=entry.reason)
    return Cell(entry.status, verdict="failed", detail=entry.reason)


def _details(record: Record) -> list[str]:
    lines = ["Nothing is tuned."]
    if best := record.best_params:
        cells = record.chosen_cells
        often = f" in {np.bincount(cells).max()} of {len(cells)} splits" if len(cells) > 1 else ""
        lines = [f"Chosen{often}:", *(names.parameters({name: value}) for name, value in best.items())]
    if record.unconverged:
        lines.append(f"{counted(record.unconverged, 'fit')} of {record.fits:,} did not converge.")
    if record.failed_fits:
        lines.append(f"{counted(record.failed_fits, 'fit')} of {record.fits:,} failed: {record.first_error}")
    return lines


def metrics_of(entries: Sequence[Entry]) -> list[str]:
    """Every metric that the jobs have or will have, then those that only some methods or versions give."""
    return list(dict.fromkeys([*METRICS, *(metric for record in finished(entries) for metric in record.repeat_scores)]))


def every_score(records: Sequence[Record], caption: str, name: str = "") -> Table:
    """A row per job and a column per metric."""
    labels = names.method_labels(records)
    metrics = [metric for metric in metrics_of(records) if any(metric in record.repeat_scores for record in records)]
    rows = [
        [Cell(record.dataset), Cell(f"{labels[record.method]} {names.parameters(record.swept)}".strip())]
        + [Cell(record.score(metric)[0] if metric in record.repeat_scores else None) for metric in metrics]
        for record in records
    ]
    return Table(name, caption, ["Dataset", "Method", *map(metric_label, metrics)], rows, 2, names.notes(records))


def by_dataset(study: Study, entries: Sequence[Entry], name: str, metric: str, level: Level | None = None) -> Table:
    """A row per dataset and swept setting, and a column per method. Given a level, its setting needs no column.

    A method that lacks a swept parameter has one result, which stands in each row of that sweep.
    """
    swept = [key for key in study.swept if not level or key not in study.conditions]
    methods = study.focus_first(entry.method for entry in entries)
    found: dict[str, dict[frozenset[tuple[str, Any]], dict[str, Entry]]] = {}
    for entry in entries:
        found.setdefault(entry.dataset, {}).setdefault(frozenset(entry.swept.items()), {})[entry.method] = entry
    rows = []
    for dataset, settings in found.items():
        for setting, own in settings.items():
            wider = [settings[other] for other in settings if other > setting]
            if wider and all(own.keys().isdisjoint(row) for row in wider):
                continue
            shared = {m: entry for other in settings if other < setting for m, entry in settings[other].items()}
            values = (dict(setting).get(key, "") for key in swept)
            cells = [
                score_cell((shared | own).get(method), metric, details=metric == study.metric) for method in methods
            ]
            rows.append(
                [
                    study.dataset_cell(dataset),
                    *(Cell(v, format=".10g") if type(v) in (int, float) else Cell(str(v)) for v in values),
                    *(bold_best(cells) if metric in METRICS else cells),
                ]
            )
    where = f" with {level.title}" if level and level.title else ""
    over = {"repetitions" if entry.protocol.repeats > 1 else "folds" for entry in entries}
    unit = over.pop() if len(over) == 1 else "repetitions or the folds"
    spread = (
        f": mean ± standard deviation over the {unit}" if any(c.spread is not None for row in rows for c in row) else ""
    )
    caption = f"{metric_label(metric)} (%){where}{spread}.{' The best is in bold.' if metric in METRICS else ''}"
    header = ["Dataset", *map(study.heading, swept), *map(study.label, methods)]
    return Table(name, caption, header, rows, 1 + len(swept), names.notes(entries))


def main_table(study: Study, level: Level, name: str = "") -> Table:
    """The scores that rank. If each method has one column of them, rows of means, ranks and wins follow."""
    table = by_dataset(study, level.entries, name, study.metric, level)
    if table.keys > 1:
        return table
    methods = study.focus_first(entry.method for entry in level.entries)
    footer, caption = [], table.caption
    if ranking := study.ranking(level):
        footer = [
            [Cell("Average"), *bold_best([Cell(ranking.scores.mean().get(method)) for method in methods])],
            [Cell("Mean rank"), *bold_best([Cell(ranking.mean_ranks.get(m)) for m in methods], higher_is_better=False)],
            [Cell("W/T/L"), *(_wins_cell(ranking.versus.get(method)) for method in methods)],
        ]
        caption += f" W/T/L counts the wins, ties and losses of {study.label(ranking.control)} against each method."
        caption += f" {ranking.gaps(study.label).replace('Left out', 'Left out of the last rows')}".rstrip()
    footer.append([Cell("Grid cells"), *(_grid_cells(level.entries, method) for method in methods)])
    return replace(table, caption=caption, footer=footer)


def ablation_table(study: Study, level: Level, varied: str, name: str = "") -> Table:
    """A method beside its ablations, each tested against it alone."""
    entries = [entry for entry in level.entries if entry.method == varied]
    entries += [entry for entry in level.ablations if entry.info["ablation_of"] == varied]
    table = by_dataset(study, entries, name, study.metric, level)
    methods = study.focus_first(entry.method for entry in entries)
    scores, label = study.scores(entries).dropna(), study.labels.get(varied, varied)
    caption = f"Ablations of {label}. {table.caption}"
    if table.keys > 1 or scores.empty or varied not in scores:
        return replace(table, caption=caption)
    tests = versus(scores, varied)
    footer = [
        [Cell("Change"), *(Cell(-tests[m].mean_lead, format="+.2f") if m in tests else Cell("") for m in methods)]
    ]
    if len(scores) > 1:
        p_values, test = {method: each.p_holm for method, each in tests.items()}, "Wilcoxon's test over the datasets"
        footer.insert(0, [Cell("Average"), *bold_best([Cell(scores[method].mean()) for method in methods])])
        footer.append([Cell("W/T/L"), *(_wins_cell(tests.get(method)) for method in methods)])
        caption += f" W/T/L counts the wins, ties and losses of {label}."
    else:
        records = [record for record in finished(entries) if record.dataset in scores.index]
        board = Leaderboard("", records, study.metric, study.labels)
        adjusted = holm(np.array([board.raw_p(varied, method) for method in tests]))
        p_values, test = dict(zip(tests, adjusted.tolist(), strict=True)), board.uncertainty.test
    footer.append([Cell("Holm p"), *(Cell(format_p(p_values[m], False) if m in tests else "") for m in methods)])
    return replace(table, caption=f"{caption} The p-values are against {label} alone, by {test}.", footer=footer)


def varied_methods(level: Level) -> list[str]:
    return list(dict.fromkeys(entry.info["ablation_of"] for entry in level.ablations))


def _wins_cell(test: Versus | None) -> Cell:
    return Cell(test.tally if test else "")


def _grid_cells(entries: Sequence[Entry], method: str) -> Cell:
    sizes = sorted({len(Grid.of(entry.grid)) for entry in entries if entry.method == method})
    return Cell(f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else ""))
