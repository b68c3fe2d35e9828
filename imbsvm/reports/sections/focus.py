"""What a paper about one method shows besides scores: the datasets, the chosen parameters, times and sensitivity."""

from collections.abc import Callable
from functools import partial

import numpy as np

from imbsvm import datasets
from imbsvm.experiments.results import Record
from imbsvm.reports import charts, names
from imbsvm.reports.names import in_prose
from imbsvm.reports.render.blocks import Block, Cell, Drawing, Table, bold_best
from imbsvm.reports.render.figures import COLUMN, PAGE
from imbsvm.reports.sections.scores import prefix
from imbsvm.reports.study import Study, finished
from imbsvm.wording import listed

MOST_SURFACES = 12


def blocks(study: Study) -> list[Block]:
    """They describe the first level, and the lowest seed."""
    if not study.focus:
        return []
    level = study.levels[0]
    seed = min((entry.seed for entry in level.entries), default=0)
    records = [record for record in finished(level.entries) if record.seed == seed]
    own = [record for record in records if record.method == study.focus]
    where = f" with {level.title}" if level.title else ""
    return [
        _datasets(study, records),
        _parameters(study, own, where),
        _times(study, records, where),
        _sensitivity(study, own, where),
    ]


def _datasets(study: Study, records: list[Record]) -> Table:
    rows = []
    for dataset, y in {record.dataset: record.y for record in records}.items():
        features = study.data(dataset).get("features")
        if features is None and dataset in datasets.names():
            features = datasets.load(dataset).X.shape[1]
        positives = int(y.sum())
        classes = (positives, len(y) - positives)
        counts, ratio = (len(y), features, *classes), max(classes) / min(classes)
        rows.append([study.dataset_cell(dataset), *(Cell(count, format=",") for count in counts), Cell(ratio)])
    caption = "The datasets. IR is the imbalance ratio: the rows of the larger class per row of the smaller."
    return Table(
        f"{prefix(study)}datasets", caption, ["Dataset", "Rows", "Features", "Positive", "Negative", "IR"], rows
    )


def _parameters(study: Study, records: list[Record], where: str) -> Table:
    tuned = list(dict.fromkeys(name for record in records for name in record.best_params))
    rows = [
        [
            study.dataset_cell(record.dataset),
            *(_value(record.swept.get(key, "")) for key in study.parameters),
            *(_value(record.best_params.get(name, "")) for name in tuned),
            Cell(f"{np.bincount(record.chosen_cells).max()} of {len(record.chosen_cells)}"),
        ]
        for record in records
        if tuned
    ]
    caption = f"The parameters that were chosen most often for {study.label(study.focus or '')}{where}."
    header = ["Dataset", *study.parameters, *tuned, "Times chosen"]
    return Table(f"{prefix(study)}parameters", caption, header, rows, 1 + len(study.parameters), names.notes(records))


def _value(value: object) -> Cell:
    return Cell(value, format="g") if isinstance(value, float) else Cell(str(value))


def _times(study: Study, records: list[Record], where: str) -> Table:
    entrants = study.focus_first(map(study.entrant, records))
    jobs = {(record.dataset, study.entrant(record)): record for record in records}
    shown = list(dict.fromkeys(record.dataset for record in records))

    def milliseconds(of: Callable[[Record], float]) -> np.ndarray:
        found = [[jobs.get((dataset, entrant)) for entrant in entrants] for dataset in shown]
        return 1000 * np.array([[of(r) if r else np.nan for r in row] for row in found])

    def row(title: Cell, times: np.ndarray) -> list[Cell]:
        return [title, *bold_best([Cell(time, format=",.1f") for time in times], higher_is_better=False)]

    fitting = milliseconds(lambda r: r.evaluation_seconds / r.fold_scores[study.metric].size)
    tuning = milliseconds(lambda r: r.selection_seconds / len(r.chosen_cells))
    rows = [row(study.dataset_cell(dataset), times) for dataset, times in zip(shown, fitting, strict=True)]
    footer = (
        [row(Cell("Average"), fitting.mean(axis=0)), row(Cell("Average search"), tuning.mean(axis=0))] if rows else []
    )
    caption = (
        f"Training time{where}, in milliseconds per split, for preparing the features, one fit at the chosen "
        "parameters and predicting the test rows. Lower is better. The last row gives the time of one search for "
        "parameters. Jobs ran side by side, so small differences mean little."
    )
    return Table(f"{prefix(study)}times", caption, ["Dataset", *map(study.label, entrants)], rows, footer=footer)


def _sensitivity(study: Study, records: list[Record], where: str) -> Drawing:
    name = f"{prefix(study)}sensitivity_surfaces"
    scored = {
        r.dataset: r for r in records if np.isfinite(r.grid_scores).all(axis=0).any() and charts.tuned_parameters(r)
    }
    if not scored:
        return Drawing(name, "", None)
    tuned = charts.tuned_parameters(next(iter(scored.values())))
    usable = [record for record in scored.values() if set(tuned[:2]).issubset(charts.tuned_parameters(record))]
    picks = np.linspace(0, len(usable) - 1, min(len(usable), MOST_SURFACES)).round().astype(int)
    shown = {usable[i].dataset: usable[i] for i in picks}
    metric = in_prose(usable[0].protocol.metric)
    caption = (
        f"The {metric} (%) of {study.label(usable[0].method)} in the search{where}, averaged over the splits, for each "
        f"{listed(tuned[:2])}"
    )
    if len(tuned) > 2:
        caption += f", with the best {listed(tuned[2:])}"
    if len(shown) < len(usable):
        caption += f", on {len(shown)} of the {len(usable)} datasets, at even steps through their list"
    caption += ". A dot marks the cell that was chosen most often. Colours span each panel's range, given in its title."
    if any(np.isnan(record.grid_scores).any() for record in shown.values()):
        caption += " The search gave up on blank cells, or they failed."
    across = len(shown) if len(shown) <= 4 else 3 if len(shown) in (5, 6, 9) else 4
    width = COLUMN if across <= 2 else PAGE * across / 4
    draw = partial(charts.surfaces, shown, {each: each for each in tuned[:2]}, metric, across, width)
    return Drawing(name, caption, draw, names.notes(usable))
